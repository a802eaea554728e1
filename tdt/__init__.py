"""Topic Detection and Tracking: tasks, swappable components and their evaluation.

The public API is every name in a layer's `__all__`, reached as `tdt.NAME`. Layers load on first
use, so that `tdt --help` imports no numerical library.
"""

from importlib import import_module
from typing import TYPE_CHECKING

__version__ = "0.1.0"

if TYPE_CHECKING:
    from tdt.api import *
    from tdt.base import *
    from tdt.components import *
    from tdt.conformance import *
    from tdt.corpus import *
    from tdt.evaluation import *
    from tdt.experiments import *
    from tdt.report import *
    from tdt.space import *
    from tdt.tasks import *
else:
    _LAYERS = (
        "base corpus evaluation space components tasks experiments report api conformance".split()
    )

    def __getattr__(name: str) -> object:
        if not name.startswith("_"):
            for layer in _LAYERS:
                module = import_module(f"tdt.{layer}")
                if name in module.__all__:
                    globals()[name] = getattr(module, name)
                    return globals()[name]
        raise AttributeError(f"module 'tdt' has no attribute {name!r}")

    def __dir__() -> list[str]:
        return [name for layer in _LAYERS for name in import_module(f"tdt.{layer}").__all__]
