"""Ranked retrieval: the task `search`, its parts, its measures and pooling.

The names below load on first use, so that `tdt --help` imports no numerical library.
"""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from tdt_plugins.retrieval.api import *  # noqa: F403
else:

    def __getattr__(name: str) -> object:
        # Python asks here for a submodule too, before it imports one. No export shares such a name.
        from importlib.util import find_spec

        if not name.startswith("_") and find_spec(f"{__name__}.{name}") is None:
            api = import_module(f"{__name__}.api")
            if name in api.__all__:
                return getattr(api, name)
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
