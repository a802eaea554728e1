"""Studies: variants of a system, run on corpora and tasks under one protocol."""
