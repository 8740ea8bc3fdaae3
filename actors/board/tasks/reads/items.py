"""The selects of `items_read` that are about one task."""

from msgspec.structs import asdict

from actors.base.items import ITEMS, is_pending
from actors.base.phases import BlockReason, LivePhase, Phase
from actors.board import leases, triggers
from actors.board.graph import ancestors
from actors.board.limits import MAX_PAGE
from actors.board.refusals import GateViolation
from actors.board.rows import (
    HISTORIES,
    RELATIONS,
    RELATIONS_OF,
    BoardReader,
    Change,
    TaskHistory,
    notes_of,
)
from actors.board.schemas import FREE, schema_of
from actors.board.stages import PHASE_OF
from actors.board.task import CHILDREN, DEPENDENTS, TASKS, Task
from actors.board.tasks import claims
from actors.board.tasks.cascades import gate_of
from actors.board.tasks.lookup import resolve
from actors.board.tasks.reads.views import PAGE, Brief, Listing, Shown, brief, page_of, type_of
from actors.board.tickets.readiness import blockers_of
from actors.ports.issues import Priority
from runtime import SECOND


class ClaimView(Shown, frozen=True):
    holder: str
    expires_at: int = 0  # a ticket's agent keeps it with no end


class Item(Shown, frozen=True):
    id: str
    title: str
    role: str
    priority: Priority
    version: int
    type: str = ""
    description: str = ""
    parent_id: str = ""
    complexity: int = 0
    tags: tuple[str, ...] = ()
    traits: tuple[str, ...] = ()
    schema_version: str = ""
    created_at: int = 0
    cancelled: bool = False
    stage: str = ""  # of a ticket
    slug: str = ""
    moved_by: str = ""
    blocked_reason: BlockReason | None = None
    previous_role: Phase | None = None  # to which it resumes
    decision_id: str = ""
    resumable: bool | None = None
    claim: ClaimView | None = None


class NoteEntry(Shown, frozen=True):
    key: str
    role: LivePhase
    required: bool
    filled: bool
    max_length: int
    description: str = ""
    seat: str = ""
    shared: bool = False
    independent_of: tuple[str, ...] = ()


class Finding(Shown, frozen=True):
    gate: str
    finding: str | None
    key: str
    seat: str
    waived: bool = False


class LeaseView(Shown, frozen=True):
    key: str
    holder_item_id: str
    expires_at: int


class TaskContext(Shown, frozen=True):
    item: Item
    can_advance: bool  # whether `start` would pass its blockers, notes and leases
    allowed: tuple[str, ...]
    missing: tuple[str, ...]
    next_role: Phase | None = None
    blockers: tuple[str, ...] = ()
    violations: tuple[Finding, ...] = ()
    warnings: tuple[Finding, ...] = ()
    guidance_key: str = ""
    guidance: str = ""
    skill: str = ""
    schema: tuple[NoteEntry, ...] = ()
    resource_leases: tuple[LeaseView, ...] = ()
    dispatch: dict[str, str] | None = None
    ancestors: tuple[Brief, ...] = ()


class SeatEntry(Shown, frozen=True):
    name: str
    phase: LivePhase
    enters: bool
    transitions: tuple[str, ...]


class ResourceEntry(Shown, frozen=True):
    key: str
    mode: str
    ttl_seconds: int


class SchemaView(Shown, frozen=True):
    schema_free: bool
    version: str = ""
    lifecycle: str = ""
    independence: str = ""
    notes: tuple[NoteEntry, ...] = ()
    seats: tuple[SeatEntry, ...] = ()
    resources: tuple[ResourceEntry, ...] = ()


class Event(Shown, frozen=True):
    event: str
    at: int = 0
    by: str = ""
    previous_role: Phase | None = None
    new_role: Phase | None = None
    summary: str = ""


class Past(Listing[Event], frozen=True):
    dropped: int = 0  # older entries that are no longer kept


class Related(Shown, frozen=True):
    ancestors: tuple[Brief, ...]  # the parent first
    children: Listing[Brief]
    blockers: tuple[Brief, ...]
    dependents: tuple[Brief, ...]
    relates_to: tuple[Brief, ...]


def get(board: BoardReader, item: str) -> Item:
    task = resolve(board.read(TASKS), item)
    return Item(
        task.id,
        task.title,
        task.role,
        task.priority,
        task.version,
        type=type_of(task),
        description=task.body,
        parent_id=task.parent,
        complexity=task.complexity,
        tags=task.tags,
        traits=task.traits,
        schema_version=task.schema,
        created_at=task.created,
        cancelled=task.stage == "cancelled",
        stage=brief(task).stage,
        slug=task.slug,
        moved_by=task.moved_by,
        blocked_reason=task.block.reason if task.block else None,
        previous_role=PHASE_OF[task.stage] if task.block else None,
        decision_id=task.block.decision if task.block else "",
        resumable=is_resumable(board, task),
        claim=_claim(board, task),
    )


def context(board: BoardReader, item: str) -> TaskContext:
    tasks = board.read(TASKS)
    task = resolve(tasks, item)
    pinned, phase = schema_of(board, task), PHASE_OF[task.stage]
    gate, blockers = gate_of(board, task, (phase,)), blockers_of(tasks, task)
    target = None if task.moved_by else triggers.target_of(board, task, "start")
    is_contended = target == "work" and leases.contended(board, task)
    wanted = pinned.note(gate.guidance_key)
    advice = next((each for key, each in pinned.dispatch.items() if key == phase), None)
    return TaskContext(
        get(board, task.id),
        can_advance=bool(target and gate.is_open and not blockers and not is_contended),
        allowed=() if task.moved_by else triggers.allowed(task),
        missing=tuple(note.key for note in gate.missing),
        next_role=target,
        blockers=blockers,
        violations=tuple(map(_finding, gate.violations)),
        warnings=tuple(map(_finding, gate.warnings)),
        guidance_key=gate.guidance_key,
        guidance=wanted.guidance if wanted else "",
        skill=wanted.skill if wanted else "",
        schema=_note_entries(board, task),
        resource_leases=tuple(
            LeaseView(resource.key, lease.holder, lease.expires)
            for resource in pinned.resources
            if (lease := leases.live(board, resource.key))
        ),
        dispatch={key: value for key, value in asdict(advice).items() if value} if advice else None,
        ancestors=tuple(map(brief, ancestors(tasks, task))),
    )


def schema(board: BoardReader, item: str) -> SchemaView:
    task = resolve(board.read(TASKS), item)
    pinned = schema_of(board, task)
    if pinned is FREE:
        return SchemaView(schema_free=True)
    return SchemaView(
        False,
        task.schema,
        pinned.lifecycle,
        pinned.independence,
        _note_entries(board, task),
        tuple(SeatEntry(**asdict(seat)) for seat in pinned.seats),
        tuple(ResourceEntry(each.key, each.mode, each.ttl // SECOND) for each in pinned.resources),
    )


def history(board: BoardReader, item: str, limit: int = PAGE, cursor: str = "") -> Past:
    """The newest first."""
    kept = board.read(HISTORIES).get(resolve(board.read(TASKS), item).id) or TaskHistory()
    listing = page_of(kept.changes[::-1], _event, limit, cursor)
    return Past(listing.items, listing.page, dropped=kept.dropped)


def related(board: BoardReader, item: str) -> Related:
    tasks = board.read(TASKS)
    task = resolve(tasks, item)
    relations = board.read(RELATIONS).scan(RELATIONS_OF, task.id)
    others = (each.target if each.source == task.id else each.source for each in relations)
    return Related(
        tuple(map(brief, ancestors(tasks, task))),
        page_of(tasks.find(CHILDREN, task.id), brief, MAX_PAGE, ""),
        tuple(brief(tasks[blocker.task]) for blocker in task.blocked_by),
        tuple(map(brief, tasks.scan(DEPENDENTS, task.id))),
        tuple(brief(tasks[other]) for other in dict.fromkeys(others)),
    )


def is_resumable(board: BoardReader, task: Task) -> bool | None:
    """None unless it awaits a decision."""
    if not (task.block and task.block.decision):
        return None
    return not is_pending(board.read(ITEMS), task.block.decision)


def _claim(board: BoardReader, task: Task) -> ClaimView | None:
    if claim := claims.live(board, task.id):
        return ClaimView(claim.holder, claim.expires)
    return ClaimView(task.agent) if task.agent else None


def _note_entries(board: BoardReader, task: Task) -> tuple[NoteEntry, ...]:
    filled = {key for key, note in notes_of(board, task.id).items() if note.body.strip()}
    return tuple(
        NoteEntry(
            spec.key,
            spec.role,
            spec.required,
            spec.key in filled,
            spec.max_length,
            spec.description,
            spec.seat,
            spec.shared,
            spec.independent_of,
        )
        for spec in schema_of(board, task).notes
    )


def _finding(violation: GateViolation) -> Finding:
    return Finding(**asdict(violation))


def _event(change: Change) -> Event:
    return Event(change.event, change.at, change.by, change.before, change.after, change.summary)
