"""The ops of `notes_write`."""

from actors.base.board_settings import MAX_NOTE, NoteSpec
from actors.base.phases import PROGRESS, LivePhase
from actors.board import gates
from actors.board.limits import MAX_NOTES
from actors.board.refusals import (
    FieldFault,
    RefusalError,
    require_at_most,
    require_name,
    require_version,
)
from actors.board.rows import NOTES, NOTES_OF, Author, Note, note_key
from actors.board.schemas import schema_of
from actors.board.stages import PHASE_OF
from actors.board.task import Task
from actors.board.tasks import guards
from actors.board.tasks.access import reachable
from actors.board.tasks.cascades import gate_of
from actors.board.tasks.guards import Call
from actors.board.tasks.ops import DeleteNote, Noted, UpsertNote


def upsert(op: UpsertNote, call: Call) -> Noted:
    ledger = call.ledger
    require_name(op.key, "key")
    task = reachable(call, op.task)
    spec = schema_of(ledger, task).note(op.key)
    author = _author(call, task, op.key)
    old = ledger.read(NOTES).get(note_key(task.id, op.key))
    require_version(op.expected_version, old.version if old else 0, f"the note {op.key}")
    if old and not op.body.strip():
        _require_may_erase(call, task, op.key)
    limit = spec.max_length if spec else MAX_NOTE
    if len(op.body) > limit:
        reason = f"the note {op.key} has {len(op.body):,} characters, and may have {limit:,}"
        raise RefusalError("note_too_long", reason, limit=limit)
    if not (old or spec):  # other notes must not crowd out one that a gate needs
        require_at_most(MAX_NOTES, ledger.read(NOTES).count(NOTES_OF, task.id) + 1, "key", "notes")
    note = gates.put(ledger, task.id, op.key, _role(op, task, spec, old), op.body, author)
    return Noted(task.id, op.key, note.version, gate_of(ledger, task, (task.phase,)).guidance_key)


def delete(op: DeleteNote, call: Call) -> Noted:
    ledger, task = call.ledger, reachable(call, op.task)
    _author(call, task, op.key)
    note = ledger.read(NOTES).get(note_key(task.id, op.key))
    if note is None:
        raise RefusalError("not_found", f"{task.id} has no note {op.key!r}")
    require_version(op.expected_version, note.version, f"the note {op.key}")
    _require_may_erase(call, task, op.key)
    gates.drop(ledger, task.id, op.key)
    return Noted(task.id, op.key, 0, gate_of(ledger, task, (task.phase,)).guidance_key)


def _author(call: Call, task: Task, key: str) -> Author:
    if task.moved_by and schema_of(call.ledger, task).note(key):
        reason = f"only {task.moved_by} writes the note {key} of {task.id}"
        raise RefusalError("note_owned_by_other", reason, moved_by=task.moved_by)
    return guards.author_of_note(call, task, key)


def _require_may_erase(call: Call, task: Task, key: str) -> None:
    """A later `start` would not miss the note, and would have no writer to compare with."""
    spec = schema_of(call.ledger, task).note(key)
    if not (spec and (spec.required or spec.seat)) or call.caller.profile == "human":
        return
    if PROGRESS.index(spec.role) < PROGRESS.index(PHASE_OF[task.stage]):
        call.ledger.ctx.rule("board.gates")
        reason = f"{task.id} has left {spec.role}, so its note {key} can be changed but not erased"
        raise RefusalError("forbidden", reason, item_id=task.id)


def _role(op: UpsertNote, task: Task, spec: NoteSpec | None, old: Note | None) -> LivePhase:
    if spec and op.role not in (None, spec.role):
        reason = f"the schema puts the note {op.key} in {spec.role}, not {op.role}"
        raise RefusalError("schema_violation", reason, fields=(FieldFault("/role", reason),))
    if known := spec or old:
        return op.role or known.role
    phase = PHASE_OF[task.stage]
    return op.role or (phase if phase in ("queue", "review") else "work")
