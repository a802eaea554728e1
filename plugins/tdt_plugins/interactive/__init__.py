"""Interactive tracking (Leuski and Allan, 2002): a tracker that may ask its user."""

from tdt_plugins.interactive.api import interactive

__all__ = ["interactive"]
