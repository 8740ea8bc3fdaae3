import pytest

from actors.ports import issues as port
from actors.ports.forge import (
    Checks,
    Dequeue,
    Enqueue,
    MergePull,
    OpenPull,
    Protection,
    ReadChecks,
    ReadProtection,
    ReadPull,
    ReadStanding,
    RerunChecks,
)
from actors.ports.repo import CreateWorktree
from adapters.daemon import tracker_choice
from adapters.daemon.layout import Layout
from adapters.ports.trackers.registry import PLANS, TRACKERS
from adapters.ports.trackers.router import Router, open_reader, open_tracker
from adapters.project.home import Home
from adapters.project.settings import DEFAULTS
from adapters.support.errors import SetupError
from runtime import Failed

FOR_THE_FORGE = (
    RerunChecks("k", "a"),
    *(OpenPull("b", "trunk", "t", ""), ReadPull(1), MergePull(1, "a", "merge")),
    *(ReadStanding(1), Enqueue(1, "a"), Dequeue(1)),
)


@pytest.fixture
def home(tmp_path):
    return Home(tmp_path, tmp_path / "state")


async def test_each_request_goes_to_its_own_side():
    async def issues(request):
        return "issues", request

    async def forge(request):
        return "forge", request

    ask = Router(issues, forge)
    for request in (*FOR_THE_FORGE, ReadChecks("a"), ReadProtection()):
        assert await ask(request) == ("forge", request)
    assert await ask(port.ReadIssue(1)) == ("issues", port.ReadIssue(1))
    assert await ask(CreateWorktree(1)) == Failed("the tracker does not serve CreateWorktree")


@pytest.mark.parametrize("name", TRACKERS)
async def test_with_no_forge_nothing_is_protected_and_the_rest_names_the_fix(home, name):
    ask, _ = open_tracker(home, TRACKERS[name], lambda: DEFAULTS, None)
    assert await ask(ReadProtection()) == Protection()
    assert await ask(ReadChecks("a")) == Checks("off")
    for request in FOR_THE_FORGE:
        reply = await ask(request)
        assert reply == Failed(reply.error)
        assert "Fix: set `github" in reply.error


async def test_a_reader_of_plans_writes_nothing(home):
    assert isinstance(await open_reader(home, PLANS)(port.PostMilestone("M1", "")), Failed)
    assert not home.state.exists()


@pytest.mark.parametrize("name", ["plans", "github"])
def test_the_choice_is_stored_by_name(home, name):
    tracker_choice.choose(home, TRACKERS[name])
    assert f'"{name}"' in Layout(home).tracker.read_text()
    assert tracker_choice.current(home) is TRACKERS[name]


def test_a_stored_name_that_is_no_trackers_is_refused(home):
    tracker_choice.choose(home, PLANS)
    Layout(home).tracker.write_text('{"tracker": "linear"}')
    with pytest.raises(SetupError, match="linear"):
        tracker_choice.current(home)
