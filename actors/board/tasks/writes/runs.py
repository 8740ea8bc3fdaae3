"""A coordinator's ops on its run: open, update, pause, resume and close."""

from itertools import islice

from msgspec.structs import astuple, replace

from actors.base.board_settings import COORDINATOR
from actors.board.ledger import Ledger
from actors.board.limits import MAX_TITLE, MAX_TREE
from actors.board.refusals import RefusalError, invalid, require_at_most
from actors.board.runs import lifecycle, pauses
from actors.board.runs.amounts import MAX_AMOUNT
from actors.board.runs.lookup import find_run, run_of
from actors.board.runs.rows import (
    ACTIVE_IN_RUN,
    MEMBERS,
    MEMBERS_OF_RUN,
    RUNS,
    SEATS,
    Member,
    Run,
    RunPause,
    member_key,
)
from actors.board.task import Task
from actors.board.tasks import guards, run_ops, tokens
from actors.board.tasks.guards import Call
from actors.board.tasks.lookup import resolve, subtree
from runtime import DAY, SECOND

MAX_MEMBERS = MAX_TREE


def steered(call: Call, name: str) -> Run:
    """The unclosed run of that name, if the caller may steer it."""
    run = find_run(call.ledger, name)
    if run.slug:
        reason = f"{run.name} is a milestone, which its orchestrator steers"
        raise RefusalError("forbidden", reason, moved_by=run.coordinator)
    tokens.require_unclosed(run)
    if not tokens.coordinates(call.ledger, call.caller, run.id):
        call.ledger.ctx.rule("board.seats")
        reason = f"only its coordinator's token steers the run {run.id}"
        raise RefusalError("seat_forbidden", reason, allowed_seats=(COORDINATOR,))
    return run


def open_run(op: run_ops.OpenRun, call: Call) -> run_ops.RunSaved:
    ledger = call.ledger
    if call.caller.task:
        raise RefusalError("forbidden", f"this session works on {call.caller.task} alone")
    guards.require_may_act(call, "open runs")
    if op.id in ledger.read(RUNS):
        raise RefusalError("duplicate", f"the run {op.id} exists")
    root = resolve(ledger.tasks, op.root, "rootId") if op.root else None
    tasks = _named(ledger, op.tasks, "items")
    if root and not tasks:
        tasks = list(islice(subtree(ledger.tasks, root), 1, MAX_MEMBERS + 2)) or [root]
    if not tasks:
        raise invalid("items", "a run needs items, or a rootId")
    run = Run(
        op.id,
        ledger.ctx.next_id(),
        ledger.now,
        call.caller.principal,
        op.token_hash,
        op.title or (root.title if root else ""),
        root.id if root else "",
        budget=op.budget,
        stall_after=op.stall_after,
    )
    lifecycle.save(ledger, _checked(run))
    _add(ledger, run, tasks, "items")
    return run_ops.RunSaved(run)


def update_run(op: run_ops.UpdateRun, call: Call) -> run_ops.RunSaved:
    ledger, run = call.ledger, steered(call, op.run)
    if run.is_on_a_limit:
        raise pauses.refusal(call.ledger, run)
    for task in _named(ledger, op.remove, "removeItems"):
        if member_key(run.id, task.id) not in ledger.read(MEMBERS):
            raise invalid("removeItems", f"{task.id} is no member of the run")
        lifecycle.end_seats_of(ledger, task.id, "removed")
        ledger.store(MEMBERS, member_key(run.id, task.id), None)
    _add(ledger, run, _named(ledger, op.add, "addItems"), "addItems")
    given = {"title": op.title, "budget": op.budget, "stall_after": op.stall_after}
    run = replace(run, **{field: value for field, value in given.items() if value is not None})
    return run_ops.RunSaved(pauses.save_and_check(ledger, _checked(run)))


def close_run(op: run_ops.CloseRun, call: Call) -> run_ops.RunSaved:
    ledger, run = call.ledger, steered(call, op.run)
    if op.reason == "completed" and (active := ledger.read(SEATS).count(ACTIVE_IN_RUN, run.id)):
        reason = f"the run has active seats ({active}): end them, or close it as cancelled"
        raise RefusalError("invalid_run_state", reason)
    return run_ops.RunSaved(lifecycle.close(ledger, run, op.reason))


def pause_run(op: run_ops.PauseRun, call: Call) -> run_ops.RunSaved:
    run = steered(call, op.run)
    if run.pause:
        raise RefusalError("invalid_run_state", f"the run {run.id} is paused already")
    return run_ops.RunSaved(lifecycle.save(call.ledger, replace(run, pause=RunPause("manual"))))


def resume_run(op: run_ops.ResumeRun, call: Call) -> run_ops.RunSaved:
    run = steered(call, op.run)
    if run.is_on_a_limit:
        raise pauses.refusal(call.ledger, run)
    if not run.pause:
        raise RefusalError("invalid_run_state", f"the run {run.id} is not paused")
    return run_ops.RunSaved(lifecycle.save(call.ledger, replace(run, pause=None)))


def _checked(run: Run) -> Run:
    require_at_most(MAX_TITLE, len(run.title), "title", "characters")
    if not all(0 <= limit <= MAX_AMOUNT for limit in astuple(run.budget)):
        raise invalid("budget", "a limit is negative, or too large to be one")
    if not SECOND <= run.stall_after <= DAY:
        raise invalid("stallAfterSeconds", "it must be from 1 to 86,400")
    return run


def _named(ledger: Ledger, names: tuple[str, ...], field: str) -> list[Task]:
    require_at_most(MAX_MEMBERS, len(names), field, "tasks")
    return [resolve(ledger.tasks, name, field) for name in names]


def _add(ledger: Ledger, run: Run, tasks: list[Task], field: str) -> None:
    members = ledger.read(MEMBERS).count(MEMBERS_OF_RUN, run.id)
    require_at_most(MAX_MEMBERS, members + len(tasks), field, "members")
    for task in tasks:
        if task.moved_by:
            raise invalid(field, f"{task.id} joins no run, since {task.moved_by} moves it")
        if other := run_of(ledger, task):
            reason = f"{task.id} is a member of the run {other.id} already"
            raise RefusalError("duplicate", reason, item_id=task.id)
        member = Member(run.id, task.id, ledger.ctx.next_id())
        ledger.store(MEMBERS, member.key, member)
