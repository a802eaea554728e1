"""Checks that a component keeps the rules that make results trustworthy, and starts new ones."""

from tdt.conformance.scaffold import new_plugin
from tdt.conformance.suite import Conformance, Finding, check_plugin

__all__ = ["Conformance", "Finding", "check_plugin", "new_plugin"]
