"""A permission prompt finds the user by itself, whatever its session is doing."""

import pytest

from actors.chat.relay.views import inbox_text
from actors.ports.instructions import Review
from actors.ports.terminal import Notify

COMMAND = "Bash: make deploy"

pytestmark = pytest.mark.rule("week.prompt")


@pytest.mark.parametrize("session", ["agent-m1-1", "operator-m1"])
def test_a_prompt_between_errands_notifies_heads_the_inbox_and_goes_when_answered(t, session):
    t.configure(sessions={"operator": True})
    t.ticket(1)
    t.session("reviewer", Review, takes="1h")
    t.begin()
    t.expect("assistant.deliver", instruction=Review)
    t.passes("1m")
    notified = len(t.seen(Notify))

    t.outside.show_prompt(session, COMMAND)
    t.passes("2s")
    assert len(t.seen(Notify)) == notified + 1
    t.crash()
    listing = t.inbox()
    [line] = listing.blocked
    assert line.startswith(f"{session} waits at a prompt in the tab of that name")
    assert line.endswith(COMMAND)
    assert inbox_text(listing).startswith(line)
    assert not listing.questions  # so there is nothing to answer but in the tab

    t.outside.answer_prompt(session)
    t.passes("2s")
    assert "prompt" not in inbox_text(t.inbox())
    assert len(t.told("shows a prompt")) == 1


def test_a_prompt_is_told_while_the_session_is_with_the_user(t):
    t.ticket(1)
    t.begin()
    t.expect("assistant.deliver", instruction=Review)
    t.outside.type("agent-m1-1", "Deploy it.")
    t.outside.show_prompt("agent-m1-1", COMMAND)

    t.tells(COMMAND, within="2s")
