"""Fits a store to another tracker: the milestones go, and the board's own work stays."""

from collections.abc import Callable, Iterator
from typing import Any

from msgspec.structs import replace

from actors.agent.work.verify_queue import TIMES
from actors.assignments.rows import ASSIGNMENTS
from actors.base import names
from actors.base.items import ITEMS
from actors.board.rows import CLAIMS, HISTORIES, NOTES, RELATIONS
from actors.board.runs.rows import DECISIONS, MEMBERS, METERS, RUNS, SEATS
from actors.board.task import BASES, CORRECTIONS, TASKS, Task
from actors.inbox.inbox import Inbox
from actors.planner.findings import PENDING
from actors.session.handoff import HANDOVERS
from actors.session.recap import RECAPS
from actors.session.rounds import FOUND
from actors.session.tabs import INCUMBENTS, TABS
from runtime import Data, Failed, Table, snapshot
from runtime.codec import encode
from runtime.state import KERNEL, Cell, Envelope, State
from runtime.store import Batch, Store

_MILESTONE_ROLES = ("operator", "planner", "orchestrator", "agent", "reviewer")
_ENDED = Failed("its milestone was set aside", "stopped")

Edit = Callable[[str, Any], Data | None]  # of a key and its row. None deletes the row


def carry_over(store: Store, web_address: str) -> None:
    """One transaction, which may be repeated. No replay can cross it, so the journal restarts."""
    state = store.load()
    gone = set(_milestone_actors(state))
    waits = state.waits.values()
    actors: dict[int | str, bytes | None] = dict.fromkeys(gone)
    if (cell := state.cells.get(names.INBOX)) and isinstance(cell.actor, Inbox):
        cell.actor.home = web_address
        changed = Cell(cell.actor, cell.parent, cell.born, cell.call)
        actors[names.INBOX] = encode(snapshot.saved_actor(names.INBOX, changed))
    mail: dict[int | str, bytes | None] = {
        each.id: None for each in state.mail.values() if {each.to, each.sender} & gone
    }
    for wait in waits:
        if wait.target in gone and wait.owner not in gone:
            failure = Envelope(state.next_id(), KERNEL, wait.owner, _ENDED, 0, wait.id)
            mail[failure.id] = encode(failure)
    values: dict[str, dict[int | str, bytes | None]] = {
        "counters": {0: encode(snapshot.counters_of(state))},
        "actors": actors,
        "waits": {wait.id: None for wait in waits if wait.owner in gone},
        "mail": mail,
    }
    rows = {
        (table.name, key): None if new is None else encode(new)
        for table, edit in _edits(state).items()
        for key, row in state.rows(table).items()
        if (new := edit(key, row)) != row
    }
    store.commit(Batch(values, rows, [], restarts_journal=True))


def is_of_a_milestone(name: str) -> bool:
    """Of an actor or a session."""
    role, _, slug = names.role_of(name.partition("/")[0]).partition("-")
    return role in _MILESTONE_ROLES and (role, slug) != ("operator", names.GENERAL)


def _milestone_actors(state: State) -> Iterator[str]:
    # The lookout watches only tickets. The next start makes a new one.
    pending = [name for name in state.cells if is_of_a_milestone(name) or name == names.LOOKOUT]
    while pending:
        yield (name := pending.pop())
        pending += state.cells[name].children


def _edits(state: State) -> dict[Table[Any], Edit]:
    tickets = {key for key, task in state.rows(TASKS).items() if task.number}
    gone = tickets | {key for key, run in state.rows(RUNS).items() if run.slug}

    def unless(is_gone: Callable[[str, Any], object]) -> Edit:
        return lambda key, row: None if is_gone(key, row) else row

    def kept(name: str) -> str:
        return "" if name in gone else name

    def without_tickets(key: str, task: Task) -> Task | None:
        """Every ticket has ended, so none held it up."""
        blockers = tuple(each for each in task.blocked_by if each.task not in gone)
        return None if task.number else replace(task, blocked_by=blockers, parent=kept(task.parent))

    return {
        TASKS: without_tickets,
        BASES: lambda key, base: replace(base, broken=False, commit="", repair="", era=0),
        RUNS: lambda key, run: None if run.slug else replace(run, root=kept(run.root)),
        ASSIGNMENTS: lambda key, row: replace(row, claims=tuple(filter(kept, row.claims))),
        ITEMS: unless(lambda key, item: item.slug != names.GENERAL),
        NOTES: unless(lambda key, note: note.task in gone),
        RELATIONS: unless(lambda key, edge: {edge.source, edge.target} & gone),
        **dict.fromkeys((CLAIMS, HISTORIES), unless(lambda key, row: key in gone)),
        **dict.fromkeys(
            (MEMBERS, SEATS, DECISIONS), unless(lambda key, row: {row.run, row.task} & gone)
        ),
        **dict.fromkeys(
            (TABS, INCUMBENTS, HANDOVERS, RECAPS, FOUND),
            unless(lambda key, row: is_of_a_milestone(key)),
        ),
        **dict.fromkeys((CORRECTIONS, METERS, PENDING, TIMES), lambda key, row: None),
    }
