from typing import get_args

import pytest

from actors.base.words import AbortTicket, Declined, ParkTicket
from actors.board.messages import Move
from actors.board.stages import Event, Stage, after
from actors.ports.assistant import Deliver
from actors.ports.instructions import Implement
from actors.ports.issues import CloseIssue, Comment
from actors.ports.repo import BuildTrain, BuiltTrain, LeftOut, Merge, RemoveWorktree

# Each line is a stage, and where each event leads from it. `back` is where its command began.
TABLE = """
queued: start provisioning
provisioning: done workspace_ready
workspace_ready: plan planning, close finishing, revert executed, update updating_branch
planning: done awaiting_plan_review
refining: done awaiting_plan_review
awaiting_plan_review: refine refining, approve approved, update updating_branch
approved: unapprove awaiting_plan_review, execute executing, update updating_branch
executing: done executed, dispute awaiting_work_review
executed: verify verifying, close finishing, mark-landed landed, update updating_branch
verifying: done awaiting_work_review
awaiting_work_review: review reviewing, refine refining, accept accepted, update updating_branch
awaiting_work_review: findings reviewed
reviewing: done awaiting_work_review, findings reviewed
reviewed: refine refining, dismiss awaiting_work_review, update updating_branch
updating_branch: moved back, unmoved back
accepted: push pushing, reopen refining, merge merging, mark-landed landed, update updating_branch
pushing: done pushed
pushed: open-pr opening_pr, reopen refining, mark-landed landed, update updating_branch
opening_pr: done in_peer_review
in_peer_review: merge merging, mark-landed landed, update updating_branch
in_peer_review: push pushing, reopen refining
merging: done landed, moved back
landed: finish finishing, dropped failed
finishing: done finished, fail cleanup_failed, dropped failed
cleanup_failed: finish finishing, done finished
failed: retry back, refine refining
interrupted: resume back
quota_blocked: resume back
awaiting_quota_approval: resume back
"""
WITH_A_SESSION = ["planning", "refining", "executing", "reviewing"]
WITH_A_TOOL = ["verifying", "updating_branch", "pushing", "opening_pr", "merging"]
WITH_A_CHANGE = [
    "executed",
    "awaiting_work_review",
    "reviewed",
    "accepted",
    "pushed",
    "in_peer_review",
]
ON_THE_BASE = ["landed", "finishing", "cleanup_failed"]

PIPELINE = [
    *("provisioning", "workspace_ready", "planning", "awaiting_plan_review", "approved"),
    *("executing", "executed", "verifying", "awaiting_work_review", "reviewing"),
    *("awaiting_work_review", "accepted", "merging", "landed", "finishing", "finished"),
]
STOPPABLE = [*dict.fromkeys(PIPELINE[: PIPELINE.index("merging")]), "updating_branch"]

pytestmark = pytest.mark.rule("ticket.stages")


def expected_moves():
    moves = {}
    for line in TABLE.strip().splitlines():
        stage, _, own = line.partition(": ")
        targets = dict(move.split() for move in own.split(", "))
        if stage not in ON_THE_BASE and stage != "failed":
            targets["fail"] = "failed"
        if stage not in ON_THE_BASE and stage != "merging":
            targets["abort"] = "cancelled"
        if stage in WITH_A_SESSION + WITH_A_TOOL:
            targets["interrupt"] = "interrupted"
        if stage in WITH_A_CHANGE:
            targets["fix"] = "executing"
        if stage in [*WITH_A_SESSION, "updating_branch"]:
            targets |= {"quota": "quota_blocked", "ask-credits": "awaiting_quota_approval"}
        moves |= {(stage, event): target for event, target in targets.items()}
    return moves


def walk(stage, events):
    stage = origin = Stage(stage)
    for event in events.split():
        stage, origin = after(stage, origin, event)
    return stage


def bring_to(t, stage):
    t.ticket(1)
    if stage == "updating_branch":
        t.fault(BuildTrain, BuiltTrain("tip", left_out=(LeftOut(1, "differs"),)))
    t.begin()
    t.reaches(1, stage)


def test_ticket_stages_take_these_moves_and_no_other():
    moves = {
        (stage, event): "back" if move[0] == Stage.QUEUED else move[0]
        for stage in Stage
        for event in get_args(Event)
        if (move := after(stage, Stage.QUEUED, event))
    }
    assert moves == expected_moves()


@pytest.mark.parametrize(
    ("start", "events", "end"),
    [
        ("workspace_ready", "plan quota resume", "workspace_ready"),
        ("reviewed", "refine interrupt resume", "reviewed"),
        ("executed", "verify fail refine fail retry", "awaiting_plan_review"),
        ("accepted", "reopen fail retry", "accepted"),
        ("approved", "execute interrupt fail retry", "approved"),
        ("executed", "verify fail retry", "executed"),
        ("awaiting_work_review", "review ask-credits resume", "awaiting_work_review"),
        ("pushed", "open-pr fail retry", "pushed"),
        ("in_peer_review", "merge fail retry", "in_peer_review"),
        ("approved", "update unmoved", "approved"),
        ("approved", "update moved", "awaiting_plan_review"),
        ("workspace_ready", "update moved", "workspace_ready"),
        ("awaiting_work_review", "update moved", "executed"),
        ("reviewed", "update moved", "executed"),
        ("accepted", "merge moved update moved", "executed"),
        ("landed", "dropped retry", "accepted"),
        ("landed", "finish dropped retry", "accepted"),
        ("pushed", "update moved", "executed"),
        ("in_peer_review", "update moved", "executed"),
    ],
)
def test_ticket_stages_rewind_by_where_a_command_began(start, events, end):
    assert walk(start, events) == end


def test_ticket_stages_of_a_smooth_ticket(t):
    t.ticket(1)
    t.begin()

    for step in (Merge, CloseIssue, Comment, RemoveWorktree):
        t.expect(step)
    t.reaches(1, "finished")
    assert t.stages(1) == PIPELINE


def test_ticket_stages_refuse_any_other_move(t):
    t.ticket(1)
    t.begin()
    t.reaches(1, "executing")
    task = t.task(1)

    refusal = t.ask("board", Move(task.id, task.revision, "merge", task.work))
    assert refusal.code == "invalid_transition"
    assert t.task(1).stage == "executing"


@pytest.mark.parametrize("stage", dict.fromkeys(PIPELINE))
def test_ticket_stages_go_on_after_a_crash(t, stage):
    bring_to(t, stage)

    t.crash()
    t.settle()
    assert t.stages(1) == PIPELINE


def test_ticket_stages_go_on_after_a_crash_in_an_update(t):
    bring_to(t, "updating_branch")

    t.crash()
    t.settle()
    merge = PIPELINE.index("merging")
    assert t.stages(1) == [*PIPELINE[:merge], "updating_branch", "accepted", *PIPELINE[merge:]]


@pytest.mark.parametrize("pause", ["1s", "1h"])
@pytest.mark.parametrize("stage", STOPPABLE)
def test_ticket_stages_go_on_after_a_park(t, stage, pause):
    bring_to(t, stage)

    t.user.park(1)
    t.passes(pause)
    t.user.retry(1)
    t.settle()
    assert t.landings() == [1]
    assert len(t.seen(Deliver, instruction=Implement)) == 1


@pytest.mark.parametrize("stage", STOPPABLE)
def test_ticket_stages_end_with_an_abort_that_keeps_the_work(t, stage):
    bring_to(t, stage)

    t.user.abort(1)
    t.passes("5m")
    assert t.task(1).stage == "cancelled"
    assert not t.is_alive("agent-m1-1")
    assert not t.seen(Merge) + t.seen(RemoveWorktree)

    t.user.retry(1)
    t.settle()
    assert t.landings() == [1]


@pytest.mark.parametrize("word", [ParkTicket, AbortTicket])
@pytest.mark.parametrize("stage", ["merging", "landed", "finishing"])
def test_ticket_stages_cannot_be_stopped_from_the_merge_on(t, stage, word):
    bring_to(t, stage)

    assert isinstance(t.user(word("#1")), Declined)
    t.reaches(1, "finished")


@pytest.mark.parametrize("stage", ["landed", "finishing"])
def test_ticket_stages_run_to_the_end_if_a_hold_comes_after_the_merge(t, stage):
    t.ticket(1)
    t.fault(CloseIssue, None)
    t.begin()
    t.reaches(1, stage)

    t.ticket(1, on_hold=True)
    t.begin()
    t.reaches(1, "finished")
