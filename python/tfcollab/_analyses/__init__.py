"""What users call: each analysis prepares data, uses the pipeline, and returns a value."""
