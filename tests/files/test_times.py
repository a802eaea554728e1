from datetime import UTC, date, datetime, timedelta, timezone
from email.utils import format_datetime

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import tdt

NOON = datetime(2021, 3, 14, 12, 30, tzinfo=UTC)
MIDNIGHT = datetime(2021, 3, 14, tzinfo=UTC)


def times(*values, **options):
    frame = tdt.read([{"text": "x", "time": value} for value in values], **options).frame
    return frame.sort(frame["id"].cast(int))["time"].to_list()


SPELLINGS = {
    NOON: [
        *("2021-03-14T12:30:00Z", "2021-03-14 12:30", "2021-03-14t12:30:00.000z"),
        *("2021-03-14T18:00:00+05:30", "2021-03-14T07:30:00-0500", "2021-03-14 14:30:00+02"),
        *("2021-03-14 12:30:00 UTC", "2021-03-14 15:30 UTC+3", "2021-03-14 13:30:00 +0100 CET"),
        *("2021-03-14T13:30:00+01:00[Europe/Oslo]", "2021/03/14 12:30", "2021年3月14日 12:30"),
        *("20210314T123000Z", "20210314123000", "202103141230", "20210314T1330+0100"),
        *("Sun, 14 Mar 2021 12:30:00 GMT", "Sun, 14 Mar 2021 08:30:00 -0400 (EDT)"),
        *("14 Mar 2021 07:30 EST", "Sun Mar 14 12:30:00 +0000 2021", "Sun Mar 14 12:30:00 2021"),
        *("March 14th, 2021 at 12:30 p.m.", "3/14/2021 12:30 PM", "3/14/21 12:30"),
        *("44269.5208333333", "44269,5208333333", 44269.5208333333, 1615725000, 1615725000000),
        *("1615725000.0", 1615725000000000, 1615725000000000000, NOON, NOON.replace(tzinfo=None)),
        *(pd.Timestamp(NOON), np.datetime64("2021-03-14T12:30:00.000000000")),
    ],
    MIDNIGHT: [
        *("2021-03-14", "20210314", 20210314, "14.03.2021", "14-Mar-21", "14 March 2021", 44269),
        *("14/03/2021 12:00 AM", "2021-03-14T00Z", "2021-W10-7", date(2021, 3, 14)),
    ],
}


@pytest.mark.parametrize(("time", "text"), [(t, s) for t in SPELLINGS for s in SPELLINGS[t]])
def test_spellings(time, text):
    assert times(text) == [time]


def test_spellings_may_be_mixed():
    assert set(times(*SPELLINGS[NOON])) == {NOON}


@given(
    st.lists(
        st.tuples(st.datetimes(datetime(1900, 1, 1), datetime(2100, 1, 1)), st.integers(-48, 56)),
        min_size=1,
    )
)
def test_what_python_writes_is_read_back(drawn):
    moments = [time.replace(tzinfo=timezone(timedelta(minutes=15 * n))) for time, n in drawn]
    assert times(*(time.isoformat() for time in moments)) == moments
    assert times(*map(format_datetime, moments)) == [t.replace(microsecond=0) for t in moments]


def test_other_dates_settle_the_order_of_day_and_month():
    assert times("03/04/2021", "13/04/2021")[0].month == 4
    assert times("03/04/2021", "04/13/2021")[0].month == 3
    assert times("03.04.2021")[0].month == 4
    assert times("04/04/2021")[0].month == 4


def test_an_ambiguous_date_needs_the_flag(cli, file):
    path = file("a.csv", "date,text\n2021-01-01,a\n03/04/2021,b\n")
    result = cli("inspect", path)
    assert result.exit_code == 2
    assert "line 3: the time '03/04/2021'" in result.stderr and "--day-first" in result.stderr
    assert "to 2021-04-03" in cli("inspect", path, "--day-first").stdout
    assert "to 2021-03-04" in cli("inspect", path, "--month-first").stdout


def test_dates_that_contradict_each_other_or_the_flag():
    with pytest.raises(tdt.InputError, match=r"row 2: .*month first, but '13/04/2021'"):
        times("13/04/2021", "04/13/2021")
    with pytest.raises(tdt.InputError, match="unreadable"):
        times("04/13/2021", day_first=True)


@pytest.mark.parametrize(
    "text",
    [
        *("yesterday", "March 2021", "14 March", "Sunday", "Sun March 2021", "2021", "7", "12:30"),
        *("2021-02-30", "2021-03-14T25:00", "2021-03-14 13:00 PM", "2021-03", "21-03-14", "inf"),
        *(
            "2021-03-14 12:30 IST",
            "2021-03-14 12:30 EST+3",
            "14 March 2021 3pm",
            "0000-01-01",
            True,
        ),
    ],
)
def test_nothing_is_guessed(text):
    with pytest.raises(tdt.InputError, match="row 2: the time"):
        times("2021-03-14", text)


def test_gaps_are_undated():
    assert times(None, "", " ", "NA", "NaT", float("nan"), pd.NaT) == [None] * 7
