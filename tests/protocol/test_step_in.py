"""The user steps into a session's tab, and huntaway leaves it alone."""

import pytest

from actors.base import names
from actors.base.items import Choice, Question
from actors.base.words import Declined, Heard, Say
from actors.messages.session import Inform
from actors.ports.assistant import Deliver, Receipt
from actors.ports.instructions import (
    Asked,
    Implement,
    Implemented,
    Notice,
    Plan,
    Remind,
    Review,
    WritePlan,
)
from actors.ports.issues import Comment
from actors.ports.terminal import ClosePane, StartAgent
from adapters.sim.twins.assistant import PressesEsc, Types

AGENT = "agent-m1-1"
QUIET = "has been quiet"
TABS = Question("design", "Tabs or spaces?", (Choice("tabs", "Tabs", ""),), "tabs")
WIDTH = Question("design", "How wide?")

pytestmark = pytest.mark.rule("week.step-in")


def in_tab(t, happening):
    t.happens("assistant", happening)
    t.passes("5s")


def open_questions(t):
    return [question.event for question in t.inbox().questions]


@pytest.fixture
def _interrupted(t):
    t.ticket(1)
    t.session(AGENT, Implement, takes="20m")
    t.begin()
    t.reaches(1, "executing")
    t.passes("1m")
    in_tab(t, PressesEsc(AGENT))


@pytest.fixture
def _between_errands(t):
    t.ticket(1)
    t.session("reviewer", Review, takes="10m")
    t.begin()
    t.expect(Deliver, instruction=Review)
    in_tab(t, Types(AGENT, "Why this name?"))


@pytest.mark.usefixtures("_interrupted")
class TestAfterEsc:
    def test_nothing_times_out_and_one_question_asks_whether_to_go_on(self, t):
        sent = len(t.seen(Deliver))
        t.passes("29m")
        assert not t.told(QUIET)
        t.passes("10h")
        t.crash()
        t.passes("10h")

        assert len(t.seen(Deliver)) == sent
        assert len(t.told(QUIET)) == len(t.seen(StartAgent)) == 1
        t.answer(QUIET, "Go on")
        t.reaches(1, "finished")
        assert len(t.seen(Deliver, instruction=Remind)) == 1

    def test_typing_again_withdraws_that_question_and_the_quiet_begins_anew(self, t):
        t.question(QUIET)
        in_tab(t, Types(AGENT, "One moment."))
        t.passes("29m")
        assert not open_questions(t)
        t.passes("2m")
        assert len(open_questions(t)) == 1

    def test_its_report_ends_the_visit_and_the_reviewer_reads_the_users_words(self, t):
        in_tab(t, Types(AGENT, "Keep the old name.", goes_on=True))

        t.reaches(1, "finished")
        [review] = t.seen(Deliver, instruction=Review)
        assert review.instruction.said == ("From the user: Keep the old name.",)
        assert not t.seen(Deliver, instruction=Remind)
        assert not t.told(QUIET)

    def test_it_can_be_given_back(self, t):
        assert isinstance(t.user.give_back(1), Heard)

        t.reaches(1, "finished")
        assert not t.told(QUIET)

    def test_only_the_users_own_words_get_through(self, t):
        assert t.user.tell(AGENT, "Mind the quotes.") == Heard(f"{AGENT} has read your words.")
        receipts, notice = len(t.seen(Receipt)), Inform(Notice(("The config has changed.",)))
        t.simulation.simulator.admit("client", names.session_actor(AGENT), notice, ask=True)
        t.passes("20m")
        assert len(t.seen(Receipt)) == receipts

        t.user.give_back(1)
        t.passes("5s")
        assert len(t.seen(Receipt)) == receipts + 2  # and the reminder

    def test_an_abort_is_the_users_word_to_close_it(self, t):
        t.user.abort(1)

        t.expect(ClosePane, within="1m")


@pytest.mark.usefixtures("_between_errands")
def test_a_landed_tickets_tab_stays_open_under_the_user(t):
    t.passes("10h")
    assert t.landings() == [1]
    assert len(t.seen(ClosePane)) == 1  # the reviewer's

    t.answer(QUIET, "Go on")
    t.expect(ClosePane, within="1m")


def test_questions_that_were_settled_in_the_tab_are_withdrawn(t):
    t.ticket(1)
    t.session(AGENT, Implement, Asked((TABS, WIDTH)))
    t.begin()
    settled = t.question(TABS.event)

    in_tab(t, Types(AGENT, "Hm.", revision=Asked((TABS, WIDTH))))
    assert t.question(TABS.event).id == settled.id
    in_tab(t, Types(AGENT, "Tabs.", revision=Asked((WIDTH,))))
    assert open_questions(t) == [WIDTH.event]
    assert isinstance(t.user(Say(settled.id, "a")), Declined)

    in_tab(t, Types(AGENT, "Four.", revision=Implemented("Four wide.")))
    assert not open_questions(t)
    t.reaches(1, "finished")


def test_a_plans_questions_are_withdrawn_too_and_the_talk_stays_off_the_issue(t):
    t.ticket(1, "reader.py")
    t.session(AGENT, WritePlan, Plan("Indent.", ("reader.py",), questions=(TABS,)))
    t.begin()
    t.question(TABS.event)

    in_tab(t, Types(AGENT, "Tabs, of course.", revision=Plan("Use tabs.", ("reader.py",))))
    assert not open_questions(t)
    t.reaches(1, "finished")
    assert (
        "From the user: Tabs, of course."
        in t.seen(Deliver, instruction=WritePlan)[1].instruction.feedback
    )
    assert not t.seen(Comment, text=lambda text: "of course" in text)


def test_an_answer_in_the_inbox_hands_the_session_back(t):
    t.ticket(1)
    t.session(AGENT, Implement, Asked((TABS,)))
    t.begin()
    t.question(TABS.event)
    in_tab(t, Types(AGENT, "What would you pick?"))

    t.answer(TABS.event, "Tabs")
    t.reaches(1, "finished")
    assert not t.told(QUIET)
