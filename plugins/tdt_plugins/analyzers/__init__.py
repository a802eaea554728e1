"""Analyzers: from words to terms, in each language."""
