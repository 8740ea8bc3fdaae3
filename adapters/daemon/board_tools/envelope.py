"""The one shape of every answer, what a caller can do about each error, and a call's limits."""

import re
import secrets
from collections.abc import Iterable
from typing import Any

import msgspec

Json = dict[str, Any]

_TRANSIENT = ("claim_held", "resource_unavailable", "run_at_capacity", "internal")
_SHEDDING = ("unavailable",)

_FIXES = {
    "ambiguous_id": "Give more digits, or one of detail.candidates.",
    "claim_held": "Work on another item, or try again after retryAfterMs.",
    "config_invalid": "Correct huntaway.toml, then send this again.",
    "cycle_detected": "Leave out or delete one of the edges on detail.path.",
    "decision_closed": "Read the decision with runs_read. Raise a new one if it is still needed.",
    "dependency_unmet": "Advance detail.blockers first. items_read blocked lists what each needs.",
    "duplicate": "It exists already. Read it, and change it if it is not what you want.",
    "forbidden": "Leave this to someone who may do it. Sending it again changes nothing.",
    "gate_blocked": (
        "Write each of detail.missing with notes_write, then send this again."
        " Only another writer, or a review, clears detail.violations."
    ),
    "idempotency_mismatch": "Repeat the first request exactly, or use a new key.",
    "internal": "Send it again. Give writes an idempotencyKey, so that none is done twice.",
    "invalid_cursor": "Pass page.next unchanged and with the same arguments, or leave it out.",
    "invalid_request": "Correct detail.fields, and send it again.",
    "invalid_run_state": "Read the run with runs_read get, and send what its state allows.",
    "invalid_transition": "Send one of detail.allowed. If there is none, leave the item as it is.",
    "not_claim_holder": "Leave the item to its holder, or wait until the claim expires.",
    "not_found": "Look the id up, as with items_read search.",
    "note_owned_by_other": "Leave the note to the seat that owns it, or use another key.",
    "note_too_long": "Shorten the body to detail.limit characters.",
    "payload_too_large": "Stay within detail.limit: shorten the request, or split it.",
    "resource_unavailable": "Work on another item, and try again after retryAfterMs.",
    "run_at_capacity": "End a seat or wait for one to end, then send this again.",
    "run_closed": "Open a new run.",
    "run_paused": "Do not retry. The run goes on when its decision is answered, or on resume.",
    "schema_pinned_conflict": "Repin the item with items_write, or keep to the schema that it has.",
    "schema_violation": "Read the item's schema with items_read, and keep to it.",
    "seat_forbidden": "Leave it to one of detail.allowedSeats, who sends it with a seatToken.",
    "unauthenticated": "Use the newest token of your own seat. The coordinator can assign one.",
    "unavailable": "Wait for retryAfterMs, then send it again.",
    "unknown_parameter": "Leave out detail.fields. detail.allowed lists what is taken here.",
    "version_conflict": "Read it again, and send the change with detail.currentVersion.",
}


MAX_BYTES = 512 * 1024
MAX_NESTING = 16

_KEPT_NESTING = 4 * MAX_NESTING
_STRING_OR_BRACKET = re.compile(r'"(?:[^"\\]++|\\.)*+"?|[\[\]{}]')


# The one shape of every answer, and what a caller can do about each error.


class WireError(Exception):
    """With no `fix`, it has that of its code."""

    def __init__(
        self,
        code: str,
        message: str,
        detail: Json | None = None,
        *,
        fix: str = "",
        retry_after_ms: int = 0,
    ) -> None:
        super().__init__(message)
        kind = (
            "transient" if code in _TRANSIENT else "shedding" if code in _SHEDDING else "permanent"
        )
        self.body: Json = {
            "code": code,
            "kind": kind,
            "message": message,
            "detail": detail or None,
            "fix": fix or _FIXES.get(code),
            "retryAfterMs": retry_after_ms or None,
        }


def at_field(code: str, field: str, message: str, **detail: object) -> WireError:
    """`field` is a JSON pointer."""
    fields = [{"field": field, "message": message}]
    return WireError(code, f"{field or 'the request'}: {message}", {"fields": fields, **detail})


def success(data: Json) -> Json:
    return _sealed(data, None)


def failure(error: WireError, index: int | None = None) -> Json:
    """`index` is that of the op for which an atomic batch was undone."""
    return _sealed(None, error.body | {"index": index})


def batch(outcomes: list[Json | WireError]) -> Json:
    results = [
        {"ok": False, "error": each.body} if isinstance(each, WireError) else {"ok": True, **each}
        for each in outcomes
    ]
    failed = sum(not result["ok"] for result in results)
    data = {"results": results, "summary": {"ok": len(results) - failed, "failed": failed}}
    partial = WireError("partial_failure", f"{failed} of {len(results)} failed: see data.results")
    return _sealed(data, partial.body if failed else None)


def _sealed(data: Json | None, error: Json | None) -> Json:
    meta = {"reqId": secrets.token_hex(4)}
    envelope: Json = _without_nulls({"ok": not error, "data": data, "error": error, "meta": meta})
    return envelope


def _without_nulls(value: object) -> Any:
    match value:
        case dict():
            return {key: _without_nulls(each) for key, each in value.items() if each is not None}
        case list() | tuple():
            return [_without_nulls(each) for each in value]
    return value


# How large and how deep the arguments of one call may be.


def require_within_limits(arguments: Json) -> None:
    level: list[object] = [arguments]
    for _ in range(MAX_NESTING):
        level = [part for value in level for part in _parts(value)]
    if any(isinstance(value, dict | list) for value in level):
        reason = f"the arguments are nested more than {MAX_NESTING} levels deep"
        raise WireError("payload_too_large", reason, {"limit": MAX_NESTING, "unit": "levels"})
    try:
        size = len(msgspec.json.encode(arguments))
    except UnicodeEncodeError:
        raise WireError("invalid_request", "an argument is not UTF-8", fix="Send UTF-8.") from None
    if size > MAX_BYTES:
        reason = f"the arguments take {size:,} bytes, and the limit is {MAX_BYTES:,}"
        raise WireError("payload_too_large", reason, {"limit": MAX_BYTES, "unit": "bytes"})


def pruned(line: str) -> str:
    """Empties what lies far too deep in a line of JSON, which leaves it too deep.

    The SDK's parser gives up on such a line, and its caller would never learn the limit.
    """
    if line.count("[") + line.count("{") <= _KEPT_NESTING:
        return line
    kept, start, depth = [], 0, 0
    for token in _STRING_OR_BRACKET.finditer(line):
        if token[0] in "[{":
            depth += 1
            if depth == _KEPT_NESTING:
                kept.append(line[start : token.end()])
        elif token[0] in "]}":
            if depth == _KEPT_NESTING:
                start = token.start()
            depth -= 1
    return "".join((*kept, line[start:])) if depth == 0 else line


def _parts(value: object) -> Iterable[object]:
    return value.values() if isinstance(value, dict) else value if isinstance(value, list) else ()
