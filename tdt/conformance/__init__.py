"""Checks that a component keeps the rules that make results trustworthy."""

__all__: list[str] = []
