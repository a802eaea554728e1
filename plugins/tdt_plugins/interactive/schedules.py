"""Weekly schedules of visits, and the buffers that they cut a stream into."""

import re
from dataclasses import dataclass
from datetime import datetime, time, timedelta
from typing import NamedTuple, Self
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

import numpy as np

import tdt

NAMED = {
    "twice-daily": "mon-fri 9:00,16:00",
    "daily": "mon-fri 9:00",
    "mon-wed-fri": "mon,wed,fri 9:00",
    "weekly": "mon 9:00",
}
DAYS = ("mon", "tue", "wed", "thu", "fri", "sat", "sun")
SECONDS_A_DAY = 86_400

_DAY, _CLOCK = f"(?:{'|'.join(DAYS)})", r"(?:[01]?\d|2[0-3]):[0-5]\d"
_SPAN = f"{_DAY}(?:-{_DAY})?"
_PART = re.compile(rf"({_SPAN}(?:,{_SPAN})*)\s+({_CLOCK}(?:,{_CLOCK})*)")


class Buffers(NamedTuple):
    """For each story, the number of the visit that it waits for, and that visit's stories."""

    visit: tdt.Ints
    start: tdt.Ints
    end: tdt.Ints

    @classmethod
    def of(cls, visit: tdt.Ints) -> Self:
        return cls(visit, np.searchsorted(visit, visit), np.searchsorted(visit, visit, "right"))


@dataclass(frozen=True)
class Schedule:
    """The weekdays (Monday is 0) and clock times at which the user visits."""

    slots: frozenset[tuple[int, time]]
    zone: ZoneInfo

    @classmethod
    def parse(cls, text: str, time_zone: str) -> Self:
        slots: set[tuple[int, time]] = set()
        for part in NAMED.get(text, text).lower().split(";"):
            if not (found := _PART.fullmatch(re.sub(r"\s*,\s*", ",", part.strip()))):
                raise tdt.InputError(
                    f"the schedule {text!r} is neither one of {', '.join(NAMED)}, "
                    "nor days and times such as 'mon-fri 9:00,16:00; sat 10:00'"
                )
            clocks = [time.fromisoformat(clock.zfill(5)) for clock in found[2].split(",")]
            days = [day for span in found[1].split(",") for day in _days(span)]
            slots.update((day, clock) for day in days for clock in clocks)
        return cls(frozenset(slots), zone_named(time_zone))

    def buffers(self, stories: tdt.Stories) -> Buffers:
        """A story waits for the first visit at or after its time."""
        if not stories.dated:
            raise tdt.InputError("a schedule needs times, but no story has one", stories.name)
        first, last = (
            datetime.fromtimestamp(day * SECONDS_A_DAY, self.zone).date()
            for day in stories.days[[0, -1]]
        )
        monday = first - timedelta(first.weekday())
        visits = [
            datetime.combine(monday + timedelta(7 * week + day), clock, self.zone).timestamp()
            for week in range((last - monday).days // 7 + 2)
            for day, clock in self.slots
        ]
        return Buffers.of(np.searchsorted(np.unique(visits) / SECONDS_A_DAY, stories.days))


def zone_named(name: str) -> ZoneInfo:
    try:
        return ZoneInfo(name)
    except (ZoneInfoNotFoundError, ValueError, OSError):
        raise tdt.InputError(
            f"unknown time zone {name!r}. Give one such as Asia/Shanghai."
        ) from None


def _days(span: str) -> list[int]:
    """A span may run over the weekend, as sun-thu does."""
    first, last = DAYS.index(span[:3]), DAYS.index(span[-3:])
    return [(first + step) % 7 for step in range((last - first) % 7 + 1)]
