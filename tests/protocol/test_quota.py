"""A usage limit: the work pauses, and is neither done nor failed."""

from itertools import pairwise

import pytest

from actors.ports.assistant import Deliver, Limited
from actors.ports.instructions import DraftIssues, Implement, Remind
from actors.ports.terminal import StartAgent
from adapters.sim.twins.account import AddsCredits, UsesUp
from runtime import HOUR, MINUTE

NOTICE = "the usage limit is reached"
CREDITS = UsesUp(0, needs_credits=True)

pytestmark = [pytest.mark.rule("ticket.quota"), pytest.mark.usefixtures("by_files")]


def three_agents_meet(t, limit):
    t.configure(limits={"reminders": 0, "replacements": 0, "agents": 4})
    for number in (1, 2, 3):
        t.ticket(number)
    t.begin()
    t.passes("10m")
    t.happens("assistant", limit)
    t.passes("10m")


def nudges(t):
    lines = (line for line in t.log if isinstance(line.message, Deliver))
    return [line.at for line in lines if isinstance(line.message.instruction, Remind)]


def test_a_limit_pauses_with_one_notice_and_each_resumes_once_after_the_reset(t):
    three_agents_meet(t, UsesUp(2 * HOUR))
    t.ticket(4)
    t.begin()
    t.passes("30m")
    t.crash()
    t.passes("30m")

    assert [t.task(n).stage for n in (1, 2, 3, 4)] == [*["quota_blocked"] * 3, "queued"]
    assert not t.task(4).agent
    assert not t.inbox().questions
    t.settle()
    assert len(t.told(NOTICE)) == 1
    assert [at // MINUTE for at in nudges(t)] == [121, 122, 123]
    assert len(t.seen(Deliver, instruction=Implement)) == len(t.landings()) == 4
    assert len(t.seen(StartAgent, name="agent-m1-1")) == 1
    assert not t.fired("ticket.silent")


def test_a_session_that_went_on_by_itself_is_told_nothing(t):
    three_agents_meet(t, UsesUp(2 * HOUR, goes_on=True))

    t.settle()
    assert not nudges(t)
    assert len(t.seen(Deliver, instruction=Implement)) == len(t.landings()) == 3


def test_a_session_that_went_on_into_another_limit_waits_for_that_one(t):
    three_agents_meet(t, UsesUp(2 * HOUR, goes_on=True))
    t.happens("assistant", UsesUp(5 * HOUR))

    t.settle()
    assert [at // MINUTE for at in nudges(t)] == [301, 302, 303]


def test_an_unknown_reset_is_probed_by_one_session_at_a_bounded_rate(t):
    three_agents_meet(t, UsesUp(2 * HOUR, tells_when=False))

    t.settle()
    probes = [at for at in nudges(t) if at < 2 * HOUR]
    assert len(probes) > 3
    assert all(later - earlier >= 15 * MINUTE for earlier, later in pairwise(probes))
    assert (len(t.told(NOTICE)), len(t.landings())) == (1, 3)


def test_a_reset_in_the_past_counts_as_unknown(t):
    t.ticket(1)
    t.fault("assistant.await-report", Limited(1), times=2)
    t.begin()
    t.reaches(1, "quota_blocked")

    t.expect(Deliver, instruction=Remind)
    assert t.now // MINUTE == 15


def test_only_the_user_approves_credits(t):
    three_agents_meet(t, CREDITS)
    assert {t.task(n).stage for n in (1, 2, 3)} == {"awaiting_quota_approval"}
    t.passes("48h")
    assert (nudges(t), len(t.inbox().questions)) == ([], 1)

    t.happens("assistant", AddsCredits())
    t.answer("only credits", "a")
    t.settle()
    assert len(nudges(t)) == len(t.landings()) == 3


def test_recommendation_mode_approves_no_credits_and_an_abort_withdraws_the_question(t):
    t.ticket(1)
    t.happens("assistant", CREDITS)
    t.begin()
    t.user.recommend("m1")
    t.question("only credits")

    t.user.abort(1)
    t.passes("1m")
    assert not nudges(t)
    assert not [question for question in t.inbox().questions if "credits" in question.event]


def test_a_planner_sits_it_out_too(t):
    t.milestone("M1", draft=True)
    t.ticket(1)
    t.happens("assistant", UsesUp(2 * HOUR))
    t.begin()

    t.settle()
    assert (len(t.told(NOTICE)), len(t.seen(Deliver, instruction=DraftIssues))) == (1, 1)
    assert t.landings() == [1]


@pytest.mark.parametrize("stage", ["planning", "executing", "reviewing"])
def test_the_ticket_goes_on_in_the_stage_that_it_was_in(t, stage):
    t.ticket(1)
    t.begin()
    t.reaches(1, stage)
    t.happens("assistant", UsesUp(2 * HOUR))

    t.reaches(1, "quota_blocked")
    t.reaches(1, "finished")
    assert t.stages(1)[t.stages(1).index("quota_blocked") + 1] == stage


def test_a_ticket_that_is_parked_meanwhile_can_be_taken_up_again(t):
    three_agents_meet(t, UsesUp(2 * HOUR))
    t.user.park(1)
    t.passes("4h")
    assert (t.task(1).agent, sorted(t.landings())) == ("", [2, 3])

    t.user.retry(1)
    t.reaches(1, "finished")


@pytest.mark.rule("hold.halted")
def test_a_ticket_that_is_held_behind_a_limited_one_is_put_to_the_user(t):
    t.ticket(1, "a.py")
    t.ticket(2, "a.py", milestone="m2")
    t.session("agent-m1-1", Implement, takes="1h")
    t.begin()
    t.passes("50m")
    t.happens("assistant", UsesUp(5 * HOUR))

    t.reaches(1, "quota_blocked")
    t.question("#2 is held for #1, which is quota_blocked")
    t.reaches(1, "executing")
    t.passes("1s")
    assert not t.inbox().questions
