"""A task's notes: those that it needs before it moves on, and who may not have written them."""

from collections.abc import Collection, Iterator, Mapping
from typing import NamedTuple

from actors.base.board_settings import NoteSpec
from actors.base.phases import LivePhase, Phase
from actors.board.ledger import Ledger
from actors.board.refusals import GateViolation, MissingNote, RefusalError
from actors.board.rows import NOTES, NOTES_OF, Author, Note, Schema, note_key
from runtime import Context

EVERY_PHASE: tuple[Phase, ...] = ("queue", "work", "review")
WAIVER = "independence: temporal-only"

Notes = Mapping[str, Note]  # by key


def put(ledger: Ledger, task: str, key: str, role: LivePhase, body: str, author: Author) -> Note:
    notes = ledger.read(NOTES)
    if old := notes.get(note_key(task, key)):
        version, order = old.version + 1, old.order
    else:
        version, order = 1, 1 + max((note.order for note in notes.scan(NOTES_OF, task)), default=0)
    note = Note(task, key, role, body, author, version, order, ledger.now)
    ledger.store(NOTES, note_key(task, key), note)
    return note


def drop(ledger: Ledger, task: str, key: str) -> None:
    ledger.store(NOTES, note_key(task, key), None)


class Gate(NamedTuple):
    missing: tuple[MissingNote, ...] = ()
    violations: tuple[GateViolation, ...] = ()
    warnings: tuple[GateViolation, ...] = ()

    @property
    def is_open(self) -> bool:
        return not (self.missing or self.violations)

    @property
    def guidance_key(self) -> str:
        return self.missing[0].key if self.missing else ""


def check(schema: Schema, notes: Notes, phases: Collection[Phase], *, waive: bool = True) -> Gate:
    """The gate over these phases' notes. Without `waive`, no note can excuse its own writer."""
    written = {key: note for key, note in notes.items() if note.body.strip()}
    specs = [spec for spec in schema.notes if spec.role in phases]
    missing = tuple(
        MissingNote(spec.key, spec.role, spec.description)
        for spec in specs
        if spec.required and spec.key not in written
    )
    if schema.independence == "off":
        return Gate(missing)
    findings = tuple(
        dict.fromkeys(
            finding
            for spec in specs
            if spec.key in written
            for finding in _findings(spec, schema, written, waive)
        )
    )
    stop = tuple(each for each in findings if schema.independence == "reject" and not each.waived)
    return Gate(missing, stop, tuple(each for each in findings if each not in stop))


def require_open(ctx: Context, task: str, gate: Gate) -> None:
    if gate.violations or gate.warnings:
        ctx.rule("board.independence")
    if gate.is_open:
        return
    ctx.rule("board.gates")
    faults = [f"the note {note.key} is missing" for note in gate.missing]
    faults += (
        f"the note {each.key} is not independent of {each.seat} ({each.finding})"
        for each in gate.violations
    )
    reason = f"{task} cannot move on: {'; '.join(faults)}"
    raise RefusalError("gate_blocked", reason, missing=gate.missing, violations=gate.violations)


def _findings(
    spec: NoteSpec, schema: Schema, written: Notes, waive: bool
) -> Iterator[GateViolation]:
    note = written[spec.key]
    for seat in spec.independent_of:
        for other in written.values():
            if other.key == note.key or not _speaks_for(seat, other, schema):
                continue
            if not (note.author.principal and other.author.principal):
                yield GateViolation("independence", "missing_actor", note.key, seat)
            elif _is_same(note.author, other.author):
                waived = waive and note.order > other.order and note.body.startswith(WAIVER)
                yield GateViolation("independence", "same_actor", note.key, seat, waived)
            elif not (note.author.verified and other.author.verified):
                yield GateViolation("independence", "unverified", note.key, seat)


def _speaks_for(seat: str, note: Note, schema: Schema) -> bool:
    spec = schema.note(note.key)
    return note.author.seat == seat or (spec is not None and spec.seat == seat)


def _is_same(one: Author, other: Author) -> bool:
    """One principal may fill several seats, each with an agent of its own, but a seat proves it."""
    in_two_seats = one.seat and other.seat and one.seat != other.seat
    return one.principal == other.principal and not in_two_seats
