import pytest

from actors.ports.assistant import Deliver, Launch, Prepare
from actors.ports.files import ReadConfig
from actors.ports.repo import CreateWorktree
from actors.ports.terminal import ClosePane, CreateTab, FindRows, ModelChoice, StartAgent
from actors.session.tabs import TABS
from adapters.sim.twins.assistant import ClearsTab, Hinders
from adapters.sim.twins.terminal import FolderGoes, PanePrompts, UserOpensPane
from runtime import Failed

AGENT = "agent-m1-1"


def listed(t):
    return [name for name, _ in t.simulation.watch.read(TABS).items()]


@pytest.mark.rule("start.steps")
def test_start_steps_are_config_then_a_listed_tab_then_the_session(t):
    t.ticket(1)
    t.begin()

    t.expect(ReadConfig, sender=AGENT)
    t.expect(CreateTab, label=AGENT, cwd="worktrees/1")
    assert t.expect(StartAgent, name=AGENT).kind == "claude"
    assert listed(t) == [AGENT]
    t.expect(Deliver, session=AGENT)


@pytest.mark.rule("start.steps")
@pytest.mark.parametrize(("step", "tabs"), [(ReadConfig, []), (CreateTab, []), (Prepare, [AGENT])])
def test_start_steps_end_at_the_one_that_fails(t, step, tabs):
    t.ticket(1)
    t.fault(step, sender=AGENT)
    t.begin()

    t.tells("agent-m1-1 did not start: it broke.")
    assert listed(t) == tabs
    assert not t.seen(StartAgent)


@pytest.mark.rule("start.steps")
@pytest.mark.parametrize("step", [CreateTab, Prepare, StartAgent, Deliver])
def test_start_steps_are_completed_after_a_crash(t, step):
    t.ticket(1)
    t.begin()

    t.expect(step)
    t.crash()
    t.reaches(1, "finished")
    assert len({start.pane for start in t.seen(StartAgent, name=AGENT)}) == 1
    assert not listed(t)


@pytest.mark.rule("start.steps")
@pytest.mark.parametrize("step", [CreateWorktree, Prepare], ids=["before its tab", "in its tab"])
def test_start_steps_bring_back_a_worktree_that_was_deleted(t, step):
    t.ticket(1)
    t.begin()

    t.expect(step)
    t.happens("terminal", FolderGoes(AGENT))
    t.expect(CreateWorktree, ticket=1)
    t.expect(StartAgent, name=AGENT)
    t.reaches(1, "finished")
    assert len(t.seen(CreateWorktree)) == 2


@pytest.mark.rule("start.failed")
def test_start_failed_if_the_worktree_stays_away(t):
    t.ticket(1)
    t.happens("terminal", FolderGoes(AGENT))
    t.happens("terminal", FolderGoes(AGENT))
    t.begin()

    t.tells("agent-m1-1 did not start: the folder of agent-m1-1 is gone.")
    assert len(t.seen(CreateWorktree)) == 2


@pytest.mark.rule("start.flags")
def test_start_flags_carry_the_model_and_effort_of_the_role_alone(t):
    t.configure(sessions={"models": {"agent": {"model": "opus", "effort": "high"}}})
    t.ticket(1)
    t.begin()

    author, reviewer = t.expect(StartAgent), t.expect(StartAgent)
    assert (author.args, author.choice) == (("-n", AGENT), ModelChoice("opus", "high"))
    assert (reviewer.args, reviewer.choice) == (("-n", "reviewer-m1-1-1"), ModelChoice())


@pytest.mark.rule("start.flags")
def test_start_flags_hold_no_newline(t):
    t.ticket(1)
    t.fault(Prepare, Launch(("one\ntwo\r\nthree",)))
    t.begin()

    assert t.expect(StartAgent).args == ("one two three",)


@pytest.mark.rule("start.doubtful")
@pytest.mark.parametrize("code", ["timeout", "agent_name_not_found"])
def test_start_doubtful_counts_a_session_that_runs_as_started(t, code):
    t.ticket(1)
    t.fault(StartAgent, Failed("no sign of it", code), has_effect=True)
    t.begin()

    t.expect(StartAgent, name="agent-m1-1")
    t.expect(FindRows, title="agent-m1-1")
    t.expect(Deliver, session="agent-m1-1")
    t.reaches(1, "finished")
    assert len(t.seen(CreateTab, label="agent-m1-1")) == 1
    assert not t.told("did not start")


@pytest.mark.rule("start.failed")
def test_start_failed_is_told_and_a_retry_uses_the_same_tab(t):
    t.ticket(1)
    t.fault(StartAgent, Failed("timed out", "timeout"))
    t.begin()

    t.tells("agent-m1-1 did not start: timed out. Its tab stays open.")
    t.answer("did not start", "Try again")
    t.settle()
    assert t.task(1).stage == "finished"
    assert len(t.seen(CreateTab, label="agent-m1-1")) == 1


@pytest.mark.rule("start.doubtful")
def test_start_doubtful_looks_after_silence_too(t):
    t.ticket(1)
    t.fault(StartAgent, None, has_effect=True)
    t.begin()

    t.reaches(1, "finished")
    assert len(t.seen(StartAgent, name=AGENT)) == 1


@pytest.mark.rule("start.doubtful", "start.failed")
def test_start_doubtful_adopts_on_a_retry_what_it_could_not_look_at(t):
    t.ticket(1)
    t.fault(StartAgent, Failed("timed out", "timeout"), has_effect=True)
    t.fault(FindRows)
    t.begin()

    t.answer("did not start", "Try again")
    t.reaches(1, "finished")
    assert len(t.seen(StartAgent, name=AGENT)) == 1


@pytest.mark.rule("start.doubtful", "session.trouble")
def test_a_doubtful_start_that_shows_a_dialog_is_never_launched_again(t):
    t.ticket(1)
    t.fault(StartAgent, None, has_effect=True)
    t.begin()
    t.expect(StartAgent)
    t.happens("terminal", PanePrompts(AGENT, showing=True))
    t.happens("assistant", Hinders(AGENT, "opening"))

    t.answer("shows a dialog", "Look again")
    t.question("shows a dialog")
    t.happens("terminal", PanePrompts(AGENT, showing=False))
    t.happens("assistant", ClearsTab(AGENT))
    t.reaches(1, "finished")
    assert len(t.seen(StartAgent, name=AGENT)) == 1


@pytest.mark.rule("start.failed")
def test_start_failed_opens_a_new_tab_once_the_user_has_closed_the_old(t):
    t.ticket(1)
    t.fault(StartAgent)
    t.begin()

    t.tells("did not start")
    t.outside.close_tab(AGENT)
    t.answer("did not start", "Try again")
    t.reaches(1, "finished")
    assert len(t.seen(CreateTab, label=AGENT)) == 2


@pytest.mark.rule("start.failed")
def test_start_failed_gives_up_a_tab_that_holds_only_the_users_pane(t):
    t.ticket(1)
    t.fault(StartAgent, has_effect=True)
    t.begin()
    t.tells("did not start")
    t.happens("terminal", UserOpensPane(beside=AGENT))
    t.outside.close_tab(AGENT)

    t.answer("did not start", "Try again")
    t.reaches(1, "finished", within="1h")


@pytest.mark.rule("start.failed")
def test_start_failed_keeps_the_tab_until_the_user_says_to_close_it(t):
    t.ticket(1)
    t.ticket(2, on_hold=True)
    t.fault(StartAgent)
    t.begin()
    t.tells("did not start")
    t.user.park(1)
    t.answer("its tab is open", "Leave it open")
    t.passes("1h")
    assert listed(t) == [AGENT]
    assert not t.seen(ClosePane)

    t.user.stop(AGENT)
    t.passes("1m")
    assert not listed(t)
