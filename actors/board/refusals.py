"""Why the board says no, in a form that a program can act on."""

from typing import Any, Literal

from actors.base.board_settings import MAX_NAME
from actors.base.phases import LivePhase
from runtime import Data, Message


class FieldFault(Data, tag="board.field-fault"):
    field: str  # as on the wire, such as `/decisionId`
    message: str


class MissingNote(Data, tag="board.missing-note"):
    key: str
    role: LivePhase
    description: str = ""


class GateViolation(Data, tag="board.violation", omit_defaults=True):
    gate: Literal["independence", "review-pending"]
    finding: Literal["same_actor", "missing_actor", "unverified"] | None = None
    key: str = ""  # of the note
    seat: str = ""  # of which it must be independent
    waived: bool = False  # by the note itself, so it stops nothing


class Facts(Data, tag="board.facts", rename="camel", omit_defaults=True):
    """Encoded, and without its tags, this is the wire's `detail`."""

    fields: tuple[FieldFault, ...] = ()
    missing: tuple[MissingNote, ...] = ()
    violations: tuple[GateViolation, ...] = ()
    from_role: str = ""
    allowed: tuple[str, ...] | None = None
    path: tuple[str, ...] = ()
    blockers: tuple[str, ...] = ()
    resources: tuple[str, ...] = ()
    candidates: tuple[str, ...] = ()
    cause: str = ""  # why a reply is ambiguous
    item_id: str = ""
    holder: str = ""
    moved_by: str = ""  # who may do what was refused
    current_version: int | None = None
    limit: int | None = None
    allowed_seats: tuple[str, ...] = ()
    pause_reason: str = ""
    pause_decision_id: str = ""


class Refused(Message, tag="board.refused"):
    code: str
    reason: str
    retry_after: int = 0
    facts: Facts = Facts()


class RefusalError(Exception):
    """The ledger undoes whatever the refused request had written. Keywords are `Facts`."""

    def __init__(self, code: str, reason: str, *, retry_after: int = 0, **facts: Any) -> None:
        super().__init__(reason)
        self.refused = Refused(code, reason, retry_after, Facts(**facts))


def invalid(field: str, reason: str) -> RefusalError:
    """`field` is named as on the wire."""
    return RefusalError("invalid_request", reason, fields=(FieldFault(f"/{field}", reason),))


def require_at_most(limit: int, size: int, field: str, what: str) -> None:
    if size > limit:
        reason = f"{size:,} {what} are more than the limit of {limit:,}"
        fault = FieldFault(f"/{field}", reason)
        raise RefusalError("payload_too_large", reason, fields=(fault,), limit=limit)


def require_version(expected: int | None, current: int, of: str) -> None:
    if expected is not None and expected != current:
        reason = f"{of} is at version {current}, not {expected}"
        raise RefusalError("version_conflict", reason, current_version=current)


def require_name(name: str, field: str) -> None:
    require_at_most(MAX_NAME, len(name), field, "characters")
    if not name.strip() or not name.isprintable():
        raise invalid(field, f"{name!r} is no name: give a word or a few, on one line")
