"""A study's report: for the terminal, for programs, for a paper and for a browser."""
