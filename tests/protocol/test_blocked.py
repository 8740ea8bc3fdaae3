"""A session at a prompt: the user is told, and nobody else answers it."""

import pytest

from actors.base.words import AwaitArrivals
from actors.ports.assistant import Deliver
from actors.ports.instructions import Implement, Remind, Review
from actors.ports.terminal import FindBlocked
from runtime import MINUTE, SECOND, Failed

AGENT = "agent-m1-1"

pytestmark = pytest.mark.rule("blocked.tell")


@pytest.fixture(autouse=True)
def _at_a_prompt(t):
    t.ticket(1)
    t.session(AGENT, Implement, "prompts", takes="1m")
    t.begin()
    t.reaches(1, "executing")
    t.tells("shows a prompt", within="62s")


def test_a_prompt_is_told_once_with_session_and_tab_and_spends_no_reminder(t):
    t.passes("5h")
    t.crash()
    t.passes("5h")

    [told] = t.told("shows a prompt")
    assert f"{AGENT} shows a prompt in the tab of that name" in told
    assert "make install" in told
    t.outside.answer_prompt(AGENT)
    t.reaches(1, "finished")
    assert not t.seen(Deliver, instruction=Remind)


def test_an_answer_just_before_the_turns_limit_spends_no_reminder(t):
    t.passes("119m")
    t.outside.answer_prompt(AGENT)

    t.reaches(1, "executed")
    assert t.now > 125 * MINUTE
    assert not t.seen(Deliver, instruction=Remind)


def test_each_further_prompt_is_told_under_its_own_session(t):
    t.session("reviewer", Review, "prompts")
    t.outside.answer_prompt(AGENT)

    t.tells("reviewer-m1-1-1 shows a prompt")


def test_each_arrival_and_each_list_names_the_blocked_sessions(t):
    line = f"{AGENT} waits at a prompt in the tab of that name: Allow `make install`?"

    assert t.user(AwaitArrivals()).blocked == t.inbox().blocked == (line,)
    t.outside.answer_prompt(AGENT)
    assert t.inbox().blocked == ()


@pytest.mark.parametrize("outcome", [None, Failed("herdr is down", transient=True)])
def test_a_failed_look_changes_no_item_and_hardly_delays_the_inbox(t, outcome):
    before, asked = t.inbox(), t.now
    t.fault(FindBlocked, outcome, times=2)

    listing = t.inbox()
    assert t.now - asked < 2.1 * SECOND
    assert listing.reports == before.reports == t.user(AwaitArrivals()).arrivals
    assert t.now - asked < 4.2 * SECOND
    assert listing.blocked[-1].startswith("Could not look")
