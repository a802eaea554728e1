"""NIST's index, key and output files. Only a run that has an index imports this."""
