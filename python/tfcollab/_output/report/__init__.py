"""Reports: one HTML file that works offline, drawn from the tables of an analysis."""
