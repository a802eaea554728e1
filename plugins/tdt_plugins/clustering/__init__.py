"""Online clustering: each story joins an event or starts one, and never moves again."""

from importlib import import_module
from typing import TYPE_CHECKING

__all__ = ["Clustering", "cluster", "events"]

if TYPE_CHECKING:
    from tdt_plugins.clustering.api import Clustering, cluster, events
else:

    def __getattr__(name: str) -> object:  # `tdt --help` imports this package
        if name not in __all__:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(import_module(f"{__name__}.api"), name)
