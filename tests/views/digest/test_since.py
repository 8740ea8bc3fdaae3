"""`--since` takes what people type."""

import time
from datetime import datetime

import pytest

from adapters.views.digest.since import read_since


@pytest.fixture(autouse=True)
def berlin(monkeypatch):
    """Its clocks went forward on the Sunday before `now`."""
    with monkeypatch.context() as patch:
        patch.setenv("TZ", "CET-1CEST,M3.5.0,M10.5.0/3")
        time.tzset()
        yield
    time.tzset()


def at(moment):
    return round(datetime.fromisoformat(moment).timestamp() * 1000)


def now():
    return at("2026-03-30 08:30")  # a Monday


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("8h", "2026-03-30 00:30"),
        ("1h30m", "2026-03-30 07:00"),
        ("1.5 hours ago", "2026-03-30 07:00"),
        ("2d", "2026-03-28 07:30"),
        ("8:00", "2026-03-30 08:00"),
        ("18:00", "2026-03-29 18:00"),
        ("6 PM", "2026-03-29 18:00"),
        ("12am", "2026-03-30 00:00"),
        ("today", "2026-03-30 00:00"),
        (" Yesterday ", "2026-03-29 00:00"),
        ("yesterday 7:15", "2026-03-29 07:15"),
        ("fri 6pm", "2026-03-27 18:00"),
        ("monday 9:00", "2026-03-23 09:00"),
        ("2026-03-01", "2026-03-01 00:00"),
        ("2026-03-01 18:00", "2026-03-01 18:00"),
        ("2026-03-01T18:00Z", "2026-03-01 19:00"),
        ("all", "1970-01-01 01:00"),
        ("999999w", "1970-01-01 01:00"),
    ],
)
def test_it_reads(typed, meant):
    assert read_since(typed, now()) == at(meant)


@pytest.mark.parametrize(
    "typed", ["", "8", "-8h", "8x", "25:00", "13pm", "soon", "03/01", "2026-02-30", "0001-01-01"]
)
def test_it_refuses_the_rest_with_examples(typed):
    with pytest.raises(ValueError, match="is not a time such as 8h"):
        read_since(typed, now())


@pytest.mark.parametrize("typed", ["2026-03-31", "today 9:00"])
def test_it_refuses_the_future(typed):
    with pytest.raises(ValueError, match="is in the future"):
        read_since(typed, now())
