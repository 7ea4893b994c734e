"""Everything that is made from a finished analysis: its folder, exports, views and report."""
