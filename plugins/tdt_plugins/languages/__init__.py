"""Streams in several languages: detection, translation by dictionary, and native comparison."""
