"""The promise to leave a visited session alone can fail: a bug is planted for each of its parts."""

import pytest

from actors.ports.assistant import Deliver, HandBack, WithUser
from actors.ports.instructions import Implement, Remind, Review
from actors.session import instruction
from actors.session.stop import StopSession
from actors.session.tab_watch import TabWatch
from adapters.testkit import Transcript

AGENT = "agent-m1-1"


def esc_during_a_turn(t):
    t.session(AGENT, Implement, takes="20m")
    t.begin()
    t.expect(Deliver, instruction=Implement)
    t.passes("1m")
    t.outside.press_esc(AGENT)


def talk_during_the_review(t):
    t.session("reviewer", Review, takes="10m")
    t.begin()
    t.expect(Deliver, instruction=Review)
    t.outside.type(AGENT, "Why this name?")


def takes_the_session_back_unasked(patch):
    def hand_back(attendant, ctx):
        ctx.send(HandBack.port, HandBack(attendant.seat.name))

    patch.setattr(TabWatch, "_ask_to_go_on", hand_back)


def reminds_as_if_on_the_users_word(patch):
    on = instruction.RunInstruction.on

    def remind(self, step, outcome, ctx):
        if isinstance(outcome, WithUser):
            self._deliver(Remind(), ctx, step.since)
        else:
            on(self, step, outcome, ctx)

    patch.setattr(instruction.RunInstruction, "on", remind)
    patch.setattr(instruction, "has_users_words", lambda _: True)


def closes_the_tab_under_the_user(patch):
    patch.setattr(StopSession, "_spares_the_user", False)


@pytest.mark.parametrize(
    ("visit", "plant", "complaint"),
    [
        (esc_during_a_turn, takes_the_session_back_unasked, "consent.*taken from the user"),
        (esc_during_a_turn, reminds_as_if_on_the_users_word, "consent.*got a message"),
        (talk_during_the_review, closes_the_tab_under_the_user, "safe-close.*with the user"),
    ],
)
def test_a_planted_bug_breaks_the_promise(visit, plant, complaint, monkeypatch):
    def play():
        t = Transcript()
        t.ticket(1)
        visit(t)
        t.passes("3h")
        t.check()

    play()
    plant(monkeypatch)
    with pytest.raises(AssertionError, match=complaint):
        play()
