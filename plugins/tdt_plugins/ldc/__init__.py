"""The Linguistic Data Consortium's corpora, TDT2 to TDT5."""
