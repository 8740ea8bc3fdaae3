import pytest

from actors.base import names
from actors.messages.lander import Offer
from actors.ports.assistant import AwaitReport, Deliver
from actors.ports.files import ReadConfig
from actors.ports.instructions import Implement, Implemented, Remind
from actors.ports.issues import CloseIssue, Comment, ListMilestones
from actors.ports.repo import (
    BuildTrain,
    CreateWorktree,
    Inspect,
    Merge,
    Publish,
    RemoveWorktree,
    Update,
    VerifyCommit,
    VerifyHead,
)
from actors.ports.terminal import ClosePane, StartAgent
from adapters.sim.simulation import CLIENT
from runtime import Failed, Faulted, Unknown

BUSY = Failed("the service is busy", transient=True)


@pytest.mark.rule("failure.tell")
@pytest.mark.parametrize(
    ("command", "dependant"),
    [
        (CreateWorktree, Inspect),
        (Inspect, VerifyHead),
        (VerifyHead, Offer),
        (Update, Publish),
        (CloseIssue, RemoveWorktree),
    ],
)
def test_failure_tell_gives_the_error_and_holds_only_what_depends_on_it(t, command, dependant):
    if command is Update:
        t.configure(landing={"mode": "pull-request", "merged_by": "huntaway"})  # it updates to push
    t.ticket(1)
    t.fault(command, Failed("the disk is full"), sender="agent-m1-1")
    t.ticket(2)
    t.begin()

    t.tells("the disk is full")
    t.passes("2h")
    assert t.task(2).stage == "finished"
    assert not t.seen(dependant, sender="agent-m1-1")

    t.answer("the disk is full", "Try again")
    t.reaches(1, "finished")
    assert sorted(t.landings()) == [1, 2]


@pytest.mark.rule("failure.tell")
@pytest.mark.parametrize(
    ("command", "dependant"),
    [(BuildTrain, VerifyCommit), (VerifyCommit, Merge), (Merge, CloseIssue)],
)
def test_failure_tell_of_the_lander_holds_only_the_tickets_of_that_train(t, command, dependant):
    t.ticket(1)
    t.ticket(2)
    t.session("agent-m1-2", Implement, takes="1h")
    t.fault(command, Failed("the disk is full"))
    t.begin()

    t.tells("the disk is full")
    t.reaches(2, "reviewing")
    assert not t.seen(dependant)
    t.reaches(2, "finished")
    assert (t.landings(), t.seen(CloseIssue, number=1)) == ([2], [])

    t.answer("the disk is full", "Try again")
    t.reaches(1, "finished")


@pytest.mark.rule("failure.tell")
def test_failure_tell_of_a_cleanup_keeps_the_worktree(t):
    t.ticket(1)
    t.fault(RemoveWorktree, Failed("it holds an untracked file"))
    t.begin()

    t.answer("Could not remove worktrees/1: it holds an untracked file", "Finish as it is")
    t.reaches(1, "finished")
    assert t.task(1).work.worktree == "worktrees/1"


@pytest.mark.rule("failure.tell")
def test_failure_tell_loses_no_finding_of_a_ticket_that_is_finished_as_it_is(t):
    t.ticket(1)
    t.session("agent", Implement, Implemented("", ("The docs are out of date.",)))
    t.fault(Comment)
    t.begin()

    t.answer("Could not comment", "Finish as it is")
    t.tells("The docs are out of date.")


@pytest.mark.rule("failure.unknown")
def test_failure_unknown_is_told_as_a_doubt_and_merges_once(t):
    t.ticket(1)
    t.fault(Merge, Unknown("the connection broke"), times=4, has_effect=True)
    t.begin()

    t.tells("Could not merge: the connection broke. It is not known whether it took effect.")
    assert not t.seen(CloseIssue)
    t.answer("Could not merge", "Try again")
    t.reaches(1, "finished")
    assert len({merge.head for merge in t.seen(Merge)}) == 1


@pytest.mark.rule("failure.unknown")
def test_failure_unknown_of_an_update_allows_nothing_before_another(t):
    t.configure(landing={"mode": "pull-request", "merged_by": "huntaway"})  # it updates to push
    t.ticket(1)
    t.fault(Update, None, times=4, has_effect=True)
    t.begin()

    choices = t.question("Could not update").choices
    assert [choice.label for choice in choices] == ["Try again", "Park it", "Abort it"]


@pytest.mark.rule("failure.retry")
@pytest.mark.parametrize("command", [CreateWorktree, Deliver, AwaitReport, Merge, CloseIssue])
def test_failure_retry_hides_a_passing_fault(t, command):
    t.ticket(1)
    t.fault(command, BUSY, times=3)
    t.begin()

    t.reaches(1, "finished")
    assert not t.told("busy")
    assert not t.fired("ticket.silent")


@pytest.mark.rule("failure.retry", "failure.tell")
def test_failure_retry_is_bounded_and_then_offered_to_the_user(t):
    t.ticket(1)
    t.fault(ListMilestones, BUSY, times=4)
    t.begin()

    t.tells("the service is busy")
    assert len(t.seen(ListMilestones)) == 4
    t.answer("the service is busy", "Try again")
    t.reaches(1, "finished")


@pytest.mark.rule("failure.retry", "failure.tell")
def test_failure_retry_blames_no_session_for_a_port_that_cannot_listen(t):
    t.configure(limits={"agents": 1})
    t.ticket(1)
    t.ticket(2)
    t.fault(AwaitReport, BUSY, times=4)
    t.begin()

    t.tells("Could not wait for the report of agent-m1-1: the service is busy.")
    t.passes("1h")
    assert not t.seen(Deliver, instruction=Remind)
    assert not t.seen(ClosePane)
    assert t.task(2).stage == "queued"
    t.answer("Could not wait", "Try again")
    t.reaches(1, "approved")
    assert len(t.seen(Deliver, session="agent-m1-1")) == 1


def test_a_session_that_cannot_be_heard_is_replaced_on_the_users_word(t):
    t.ticket(1)
    t.fault(AwaitReport, BUSY, times=4)
    t.begin()

    t.answer("Could not wait", "Replace it")
    t.expect(ClosePane)
    t.reaches(1, "finished")


@pytest.mark.rule("procedure.fixed")
def test_procedure_fixed_keeps_a_tickets_config_and_gives_the_next_the_new_one(t):
    t.configure(limits={"agents": 1}, verify={"commands": ["old"]})
    t.ticket(1)
    t.ticket(2)
    t.begin()
    t.reaches(1, "planning")
    t.configure(verify={"commands": ["new"]})

    assert t.expect(VerifyHead, ticket=1).verify.commands == ("old",)
    assert t.expect(VerifyHead, ticket=2).verify.commands == ("new",)


@pytest.mark.rule("procedure.fixed")
def test_procedure_fixed_keeps_a_starts_config_and_prompts(t):
    t.ticket(1)
    t.begin()
    t.expect(ReadConfig, sender="agent-m1-1")
    t.configure(sessions={"kind": "other"})

    t.reaches(1, "finished")
    assert [start.kind for start in t.seen(StartAgent)] == ["claude", "other"]
    assert {each.prompts for each in t.seen(Deliver, session="agent-m1-1")} == {"prompts-0"}
    assert t.seen(Deliver, session="reviewer-m1-1-1")[0].prompts == "prompts-1"


@pytest.mark.rule("procedure.fixed")
def test_procedure_fixed_ends_at_a_halt_so_that_a_mended_config_counts(t):
    t.configure(verify={"commands": ["typo"]})
    t.ticket(1)
    t.fault(VerifyHead)
    t.begin()
    t.expect(VerifyHead)
    t.tells("Could not run the verify commands")
    t.configure(verify={"commands": ["mended"]})
    t.answer("Could not run", "Try again")

    assert t.expect(VerifyHead).verify.commands == ("mended",)


@pytest.mark.parametrize(
    ("name", "is_told"),
    [
        ("agent-m1-1", True),
        ("operator-general", True),
        ("operator-general/admission-7", True),
        ("operator-generalise/items", True),
        ("operator-general/items", False),
    ],
)
def test_a_bug_is_reported_unless_it_is_in_the_keeper_of_such_reports(t, name, is_told):
    t.simulation.simulator.admit(CLIENT, names.INBOX, Faulted(name, "word.say", "KeyError: 1"))
    t.passes("1m")

    assert bool(t.told(f"reports a bug in {name}")) == is_told


def test_a_bug_that_keeps_coming_is_reported_once_in_ten_minutes(t):
    for minute in range(15):
        bug = Faulted(f"reception/relay-{minute}", "started", "KeyError: 1")
        t.simulation.simulator.admit(CLIENT, names.INBOX, bug)
        t.passes("1m")

    assert len(t.told("reports a bug in reception")) == 2
