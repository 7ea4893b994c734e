"""What is drawn, as plain tables and arrays. The report and the figures both start from these."""
