"""A file for each corpus: where it comes from, and how its files become stories."""
