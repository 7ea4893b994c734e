"""What clusters mean: shared genes, terms, activity and TFs to test. Tables in, tables out."""
