"""The calls that the commands wrap."""

from importlib import import_module
from typing import TYPE_CHECKING

from tdt.api.plugins import list_plugins, show_plugin
from tdt.api.scoring import evaluate
from tdt.api.tasks import Options, link, new_events, run, track

if TYPE_CHECKING:
    from tdt.api.explaining import explain
    from tdt.api.inputs import Inspection, convert, inspect
    from tdt.api.studies import FailedVariantWarning, ablate, compare, plan
    from tdt.base.folders import cache_folder
    from tdt.evaluation.significance import contrast, estimates, holm
    from tdt.experiments.cache.folder import cache_contents, clear_cache
    from tdt.report.explanation import Explanation
    from tdt.report.studies.report import Comparison, Report
else:
    # A single run does not pay for importing these.
    _ON_FIRST_USE = {
        "tdt.api.explaining": ("explain",),
        "tdt.api.inputs": ("Inspection", "convert", "inspect"),
        "tdt.api.studies": ("FailedVariantWarning", "ablate", "compare", "plan"),
        "tdt.base.folders": ("cache_folder",),
        "tdt.evaluation.significance": ("contrast", "estimates", "holm"),
        "tdt.experiments.cache.folder": ("cache_contents", "clear_cache"),
        "tdt.report.explanation": ("Explanation",),
        "tdt.report.studies.report": ("Comparison", "Report"),
    }

    def __getattr__(name: str) -> object:
        for module, names in _ON_FIRST_USE.items():
            if name in names:
                return getattr(import_module(module), name)
        raise AttributeError(f"module 'tdt.api' has no attribute {name!r}")


__all__ = [
    "Comparison",
    "Explanation",
    "FailedVariantWarning",
    "Inspection",
    "Options",
    "Report",
    "ablate",
    "cache_contents",
    "cache_folder",
    "clear_cache",
    "compare",
    "contrast",
    "convert",
    "estimates",
    "evaluate",
    "explain",
    "holm",
    "inspect",
    "link",
    "list_plugins",
    "new_events",
    "plan",
    "run",
    "show_plugin",
    "track",
]
