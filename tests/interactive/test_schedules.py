from datetime import time

import pytest

import tdt
from tdt_plugins.interactive.schedules import Schedule


def visits(text, zone, *times):
    stories = tdt.read([{"text": "x", "time": moment} for moment in times])
    found = Schedule.parse(text, zone).buffers(stories).visit
    return (found - found[0]).tolist()


@pytest.mark.parametrize(
    ("name", "count"), [("twice-daily", 10), ("daily", 5), ("mon-wed-fri", 3), ("weekly", 1)]
)
def test_the_papers_schedules(name, count):
    assert visits(name, "UTC", "2024-01-07T12:00", "2024-01-14T12:00") == [0, count]


def test_any_weekly_schedule():
    slots = Schedule.parse("Sat-Mon 7:30, 22:00; wed 0:00", "UTC").slots
    weekend = {(day, clock) for day in (5, 6, 0) for clock in (time(7, 30), time(22))}
    assert slots == weekend | {(2, time(0))}


def test_a_story_at_the_time_of_a_visit_is_in_it():
    times = "2024-01-02T08:59:59", "2024-01-02T09:00:00", "2024-01-02T09:00:01"
    assert visits("daily", "UTC", *times) == [0, 0, 1]


def test_visits_follow_the_clock_when_it_changes():
    # 9:00 in New York is 14:00 UTC on Friday 8 March 2024, and 13:00 on the Monday after.
    times = "2024-03-08T13:30", "2024-03-11T12:30", "2024-03-11T13:30"
    assert visits("daily", "America/New_York", *times) == [0, 1, 2]


@pytest.mark.parametrize("text", ["", "mon", "mon 24:00", "monday 9:00", "mon 9", "mon 9:00;"])
def test_a_malformed_schedule_is_refused(text):
    with pytest.raises(tdt.InputError, match="schedule"):
        Schedule.parse(text, "UTC")


def test_a_schedule_needs_times():
    with pytest.raises(tdt.InputError, match="needs times"):
        visits("daily", "UTC", None, None)
