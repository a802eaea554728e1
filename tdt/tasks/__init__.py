"""New event detection, link detection and tracking, and the base class for other tasks."""

from typing import TYPE_CHECKING

from tdt.tasks.base import Highlights, Task
from tdt.tasks.detection import DetectionTask, Key
from tdt.tasks.link import Link
from tdt.tasks.new_events import NewEvents
from tdt.tasks.tracking import TrackedTopic, Tracking

if TYPE_CHECKING:
    from tdt.tasks.nist.index import read_index
else:

    def __getattr__(name: str) -> object:
        if name != "read_index":
            raise AttributeError(f"module 'tdt.tasks' has no attribute {name!r}")
        from tdt.tasks.nist.index import read_index

        return read_index


__all__ = [
    "DetectionTask",
    "Highlights",
    "Key",
    "Link",
    "NewEvents",
    "Task",
    "TrackedTopic",
    "Tracking",
    "read_index",
]
