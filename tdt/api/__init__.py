"""The calls that the commands wrap."""

from tdt.api.plugins import list_plugins, show_plugin
from tdt.api.scoring import evaluate
from tdt.api.tasks import Options, link, new_events, run, track

__all__ = [
    "Options",
    "evaluate",
    "link",
    "list_plugins",
    "new_events",
    "run",
    "show_plugin",
    "track",
]
