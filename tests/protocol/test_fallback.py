"""Each role has its kinds of assistant, and a usage limit holds only those of its own."""

import pytest

from actors.base.words import Pause
from actors.ports.assistant import Deliver, Prepare
from actors.ports.instructions import DraftIssues, Implement, Notice, Remind, Review, WriteHandoff
from actors.ports.terminal import FindRows, ModelChoice, StartAgent
from adapters.sim.twins.account import AddsCredits, FillsWindow, UsesUp
from adapters.sim.twins.assistant import Types
from adapters.sim.twins.terminal import RESUME_FLAG, HerdrRestarts
from adapters.views.status import status_of
from runtime import DAY, HOUR

AGENT, REVIEWER = "agent-m1-1", "reviewer-m1-1-1"
BOTH = ["claude", "codex"]

falls_back = pytest.mark.rule("session.fallback")


def configure(t, sessions=None, **kinds):
    limits = {"reminders": 0, "replacements": 0, "agents": 2}
    t.configure(limits=limits, sessions={"kinds": kinds, **(sessions or {})})


def kinds_of(t, session):
    return [start.kind for start in t.seen(StartAgent, name=session)]


def status(t):
    return status_of(t.simulation.simulator.state, {}, t.now, running=True)


def meet_in_mid_step(t, limit, stage="executing"):
    t.begin()
    t.reaches(1, stage)
    t.passes("1m")
    t.happens("assistant", limit)


@pytest.mark.rule("start.flags")
@pytest.mark.parametrize(
    ("models_for", "choice"),
    [
        ({}, ModelChoice()),
        ({"codex": {"reviewer": {"model": "gpt", "effort": "low"}}}, ModelChoice("gpt", "low")),
    ],
)
def test_a_model_goes_only_to_its_own_kind(t, models_for, choice):
    models = {role: {"model": "opus", "effort": "max"} for role in ("agent", "reviewer")}
    configure(t, {"models": models, "models_for": models_for}, reviewer="codex")
    t.ticket(1)
    t.begin()

    author, reviewer = t.expect(StartAgent), t.expect(StartAgent)
    assert (author.kind, author.choice) == ("claude", ModelChoice("opus", "max"))
    assert (reviewer.kind, reviewer.choice) == ("codex", choice)


@falls_back
def test_a_session_in_mid_step_is_replaced_in_its_worktree_and_told_what_it_needs(t):
    configure(t, agent=BOTH, reviewer="codex")
    t.ticket(1)
    t.begin()
    t.reaches(1, "planning")
    t.passes("1m")
    t.happens("assistant", Types(AGENT, "Keep the old name."))
    t.reaches(1, "executing")
    t.passes("1m")
    t.happens("assistant", UsesUp(7 * DAY, kind="claude"))

    t.reaches(1, "finished", within="2h")
    first, second = t.seen(Prepare, session=AGENT)
    assert (first.kind, second.kind, second.cwd) == ("claude", "codex", first.cwd)
    notice, again = [each.instruction for each in t.seen(Deliver, session=AGENT)][2:4]
    assert (type(notice), type(again)) == (Notice, Implement)
    assert "met its usage limit" in notice.lines[0]
    assert "From the user: Keep the old name." in notice.lines
    assert "quota_blocked" not in t.stages(1)
    assert not t.fired("ticket.silent")
    assert len(t.told("limit is reached for claude")) == len(t.told("Agents go on with codex")) == 1


@falls_back
def test_new_sessions_take_the_next_kind_until_the_reset_and_a_resume_keeps_its_own(t):
    configure(t, agent=BOTH, reviewer=BOTH)
    t.ticket(1)
    t.session("agent-m1-2", Implement, takes="90m")
    meet_in_mid_step(t, UsesUp(HOUR, kind="claude"))
    t.passes("15m")
    t.ticket(2)
    t.begin()
    t.passes("1m")
    assert [(each.kind, each.retry_at) for each in status(t).usage_limits] == [
        ("claude", HOUR + 60_000)
    ]
    t.passes("1h")
    t.happens("terminal", HerdrRestarts(False))

    t.reaches(2, "finished")
    assert kinds_of(t, REVIEWER) == ["codex"]
    assert kinds_of(t, "agent-m1-2") == ["codex", "codex"]
    assert RESUME_FLAG in t.seen(StartAgent, name="agent-m1-2")[1].args
    assert kinds_of(t, "reviewer-m1-2-1") == ["claude"]
    assert not status(t).usage_limits


@falls_back
@pytest.mark.parametrize("first", [UsesUp(7 * DAY), UsesUp(0, needs_credits=True)])
def test_with_all_its_kinds_limited_it_goes_on_with_the_first_to_reset(t, first):
    configure(t, agent=["codex", "claude"], reviewer="codex")
    t.ticket(1)
    t.happens("assistant", first)
    t.happens("assistant", UsesUp(2 * HOUR, kind="codex"))
    t.begin()
    t.reaches(1, "quota_blocked" if first.until else "awaiting_quota_approval")
    t.crash()
    t.passes("10m")
    assert "the usage limit of claude" in status(t).tickets[0].waits_on

    t.reaches(1, "finished", within="4h")
    assert kinds_of(t, AGENT) == ["codex", "claude", "codex"]
    assert not [each for each in t.inbox().questions if "credits" in each.event]


def test_a_session_that_went_on_by_itself_is_not_replaced(t):
    configure(t, agent=["codex", "claude"])
    t.ticket(1)
    t.happens("assistant", UsesUp(2 * HOUR - 30_000, kind="codex"))
    t.happens("assistant", UsesUp(2 * HOUR, goes_on=True, kind="claude"))
    t.begin()

    t.reaches(1, "finished")
    assert kinds_of(t, AGENT) == ["codex", "claude"]


@pytest.mark.rule("ticket.quota")
def test_a_limit_of_the_reviewers_kind_lets_the_agents_build_on(t):
    configure(t, reviewer="codex")
    for number in (1, 2, 3, 4):
        t.ticket(number, f"{number}.py")
    t.session("agent-m1-2", Implement, takes="30m")
    t.happens("assistant", UsesUp(DAY, kind="codex"))
    t.begin()

    t.passes("3h")
    stages = [t.task(number).stage for number in (1, 2, 3, 4)]
    assert stages == ["quota_blocked", *["awaiting_work_review"] * 3]
    assert {each.waits_on for each in status(t).tickets} == {"the usage limit of codex to reset"}
    assert len(t.seen(Deliver, instruction=Review)) == 1
    t.settle()
    assert len(t.landings()) == 4
    assert len(t.seen(Deliver, instruction=Remind)) == 1


@pytest.mark.rule("ticket.quota")
def test_a_limit_of_the_agents_kind_holds_starts_and_no_review(t):
    configure(t, reviewer="codex")
    for number in (1, 2, 3):
        t.ticket(number, f"{number}.py")
    t.session("agent-m1-2", Implement, takes="17m")
    t.session(REVIEWER, Review, takes="10m")
    meet_in_mid_step(t, UsesUp(DAY, kind="claude"), stage="reviewing")

    t.passes("3h")
    assert t.landings() == [1]
    assert (t.task(2).stage, t.task(3).stage) == ("quota_blocked", "queued")
    assert status(t).tickets[2].waits_on == "the usage limit of claude to reset"


@falls_back
def test_a_kind_that_needs_credits_is_passed_over_with_one_notice_and_tried_again(t):
    configure(t, agent=BOTH, reviewer="codex")
    t.ticket(1)
    t.ticket(2, blocked_by=[1])
    t.ticket(3, blocked_by=[2])
    t.happens("assistant", UsesUp(0, needs_credits=True, kind="claude"))
    t.begin()
    t.reaches(2, "executing")
    t.happens("assistant", AddsCredits())

    t.reaches(3, "finished")
    assert [kinds_of(t, f"agent-m1-{n}") for n in (1, 2, 3)] == [BOTH, BOTH, ["claude"]]
    assert len(t.told("Only credits will lift it")) == 1


@falls_back
def test_a_kind_that_is_listed_during_the_limit_takes_over_on_resume(t):
    t.ticket(1)
    meet_in_mid_step(t, UsesUp(7 * DAY, kind="claude"))
    t.reaches(1, "quota_blocked")
    configure(t, agent=BOTH, reviewer=BOTH)
    t.user(Pause(on=False))

    t.reaches(1, "verifying", within="1h")
    assert kinds_of(t, AGENT) == BOTH


@falls_back
def test_a_planners_successor_hears_what_was_typed_in_its_tab(t):
    configure(t, planner=BOTH)
    t.milestone("M1", draft=True)
    t.ticket(1)
    t.begin()
    t.answer("would be posted", "a")
    t.expect(Deliver, instruction=DraftIssues)
    t.passes("1m")
    t.happens("assistant", Types("planner-m1", "No more than three tickets."))
    t.happens("assistant", UsesUp(DAY, kind="claude"))

    notice = t.expect(Deliver, session="planner-m1", instruction=Notice).instruction
    assert "From the user: No more than three tickets." in notice.lines
    t.expect(Deliver, instruction=DraftIssues)
    assert kinds_of(t, "planner-m1") == BOTH


@pytest.mark.rule("week.reserve")
@pytest.mark.parametrize(
    ("agent", "full", "starts_on"),
    [
        ("claude", ["codex"], ["claude"]),
        (BOTH, ["claude"], ["codex"]),
        (BOTH, BOTH, []),
    ],
)
def test_a_reserve_holds_starts_only_if_the_agents_have_no_other_kind(t, agent, full, starts_on):
    configure(t, agent=agent, reviewer="codex")
    t.ticket(1)
    for kind in full:
        t.happens("assistant", FillsWindow("weekly", 90, DAY, kind))
    t.passes("1s")
    t.begin()

    t.passes("5m")
    assert kinds_of(t, AGENT) == starts_on
    assert [each.kind for each in status(t).usage_windows] == full
    assert status(t).keeps_reserve == (not starts_on)
    assert len(t.told("usage limit is used for")) == len(full)


@falls_back
def test_a_reviewer_is_replaced_on_the_same_commit(t):
    configure(t, reviewer=["codex", "claude"])
    t.ticket(1)
    meet_in_mid_step(t, UsesUp(DAY, kind="codex"), stage="reviewing")

    t.reaches(1, "finished", within="1h")
    first, second = t.seen(Deliver, session=REVIEWER, instruction=Review)
    assert first.instruction == second.instruction
    assert kinds_of(t, REVIEWER) == ["codex", "claude"]


@falls_back
def test_a_handoff_does_not_wait_for_the_reset(t):
    configure(t, agent=BOTH, reviewer="codex")
    t.configure(handoff={"after": 1})
    t.ticket(1)
    t.begin()
    t.expect(Deliver, instruction=WriteHandoff)
    t.happens("assistant", UsesUp(DAY, kind="claude"))

    t.reaches(1, "finished", within="2h")
    assert kinds_of(t, AGENT)[:2] == BOTH


def test_a_session_in_whose_tab_the_user_is_stays(t):
    configure(t, agent=BOTH)
    t.ticket(1)
    t.happens("assistant", UsesUp(DAY, kind="claude"))
    t.begin()
    t.expect(FindRows, title=AGENT)
    t.happens("assistant", Types(AGENT, "Wait, I will buy more."))

    t.passes("10m")
    assert kinds_of(t, AGENT) == ["claude"]
    assert status(t).tickets[0].with_you


def test_a_resume_before_the_kinds_are_read_holds_no_agent(t):
    configure(t, agent=BOTH)
    t.ticket(1, "a.py")
    t.begin()
    t.reaches(1, "executing")
    t.fault("files.read-config", None, sender="quota")
    t.happens("assistant", FillsWindow("five-hour", 90, 5 * HOUR, "claude"))

    t.user.resume()
    t.passes("10m")
    assert not t.seen("board.keep-reserve")
