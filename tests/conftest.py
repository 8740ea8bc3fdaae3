import gc
import math
import signal
import tempfile

import pytest
from hypothesis import HealthCheck, settings

from tests.scratch import SCRATCH

# Each run tries the same examples, but for `pytest -m hypothesis --hypothesis-profile=fuzz`.
_PATIENT = settings(deadline=None, database=None, suppress_health_check=[HealthCheck.too_slow])
settings.register_profile("quick", _PATIENT, derandomize=True, max_examples=100)
settings.register_profile("fuzz", _PATIENT, derandomize=False, max_examples=4_000, print_blob=True)
settings.load_profile("quick")

# Longest first. One of these that began near the end would keep all other workers idle.
_LONGEST = (
    "tests/live/test_milestone.py",
    "tests/live/test_optional_sessions.py",
    "tests/ports/git/test_sequences.py::test_any_sequence",
    "tests/live/landing/test_agents_mistakes.py",
    "tests/sim/explore/test_exhaustive.py::test_no_interleaving_breaks_a_promise[stop-timer",
    "tests/live/test_assignment.py",
    "tests/ports/telegram/test_daemon.py::test_a_run",
    "tests/ui/cli/test_loose_commands.py::test_issues",
    "tests/sim/explore/test_campaign.py::test_a_short_campaign",
)

# As in the command itself: collecting at the default pace takes a good part of a simulation's time.
gc.set_threshold(50_000)

tempfile.tempdir = SCRATCH


def pytest_addoption(parser):
    parser.addoption(
        "--phrases",
        choices=("check", "write", "ignore"),
        default="check",
        help="what to do with tests/protocol/phrases",
    )


def pytest_configure():
    # A shell's background job ignores Ctrl+C, and so would the commands that tests interrupt.
    if signal.getsignal(signal.SIGINT) is signal.SIG_IGN:
        signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.hookimpl(trylast=True)
def pytest_collection_modifyitems(config, items):
    """Each worker starts on an equal slice, so the longest tests are dealt to their heads."""
    if not hasattr(config, "workerinput"):
        return
    workers, count = config.workerinput["workercount"], len(items)
    longest = [
        item
        for start in _LONGEST
        for item in items
        if item.nodeid.startswith(start) and "real-herdr" not in item.nodeid
    ]
    items[:] = [item for item in items if item not in longest]
    for worker in range(workers):
        head = math.ceil(worker * count / workers)
        items[head:head] = longest[worker::workers]


@pytest.fixture
def by_files(t):
    """Any file in common keeps two tickets apart, which sets orders with no conflict to stage."""
    t.configure(overlap={"by": "files"})
