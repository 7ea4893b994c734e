"""What every stage needs. Nothing here knows of any stage."""
