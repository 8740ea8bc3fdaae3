"""What the board gives for an op, in the words of the wire."""

from typing import Any

import msgspec

from actors.board.messages import Cascade, Transition
from actors.board.refusals import Refused
from actors.board.tasks import ops, run_ops
from adapters.daemon.board_tools.board_view import BoardView
from adapters.daemon.board_tools.envelope import Json, WireError
from adapters.daemon.board_tools.run_views import decision_view, run_view, seat_view
from runtime import Message


def error_of(refused: Refused) -> WireError:
    detail = _untagged(msgspec.to_builtins(refused.facts))
    return WireError(refused.code, refused.reason, detail, retry_after_ms=refused.retry_after)


def result_of(result: Message, board: BoardView) -> Json:
    match result:
        case Transition():
            return {
                "itemId": result.task,
                "previousRole": result.before,
                "newRole": result.after,
                "trigger": result.trigger,
                "cascades": [_cascade(each, board) for each in result.cascades],
                "unblocked": [board.name_of(task) for task in result.unblocked],
                "expectedNotes": [
                    {"key": key, "role": result.after} for key in result.expected_notes
                ],
                "guidanceKey": result.guidance_key or None,
                "warnings": _untagged(msgspec.to_builtins(result.warnings)) or None,
            }
        case ops.Saved():
            return {
                "id": result.task,
                "version": result.version,
                "role": result.role,
                "schemaVersion": result.schema or None,
                "expectedNotes": [
                    {"key": key, "role": result.role} for key in result.expected_notes
                ],
                **_consequences(result, board),
            }
        case ops.Deleted():
            return {"deleted": result.tasks, **_consequences(result, board)}
        case ops.Planted():
            return {"ids": result.tasks, "edges": list(map(_edge, result.edges))}
        case ops.Completed():
            skipped = [
                board.name_of(each.task) | {"error": error_of(each.refused).body}
                for each in result.skipped
            ]
            return {"ended": result.ended, "skipped": skipped}
        case ops.Noted():
            return {
                "itemId": result.task,
                "key": result.key,
                "version": result.version,
                "guidanceKey": result.guidance_key or None,
            }
        case ops.Edges():
            unblocked = [board.name_of(task) for task in result.unblocked]
            return {"edges": list(map(_edge, result.edges)), "unblocked": unblocked or None}
        case ops.Claimed():
            return {
                "itemId": result.task or None,
                "holder": result.holder or None,
                "expiresAt": result.expires or None,
                "releasedItemId": result.released or None,
                "reason": result.reason or None,
                "pauseReason": result.pause_reason or None,
                "pauseDecisionId": result.pause_decision or None,
            }
        case run_ops.RunSaved(run):
            return run_view(run)
        case run_ops.Seated(seat):
            return seat_view(board, seat)
        case run_ops.DecisionSaved(decision, existed):
            return decision_view(board, decision) | {"existed": existed or None}
    raise TypeError(f"the wire has no words for {type(result).__name__}")


def _consequences(result: ops.Saved | ops.Deleted, board: BoardView) -> Json:
    return {
        "cascades": [_cascade(each, board) for each in result.cascades] or None,
        "unblocked": [board.name_of(task) for task in result.unblocked] or None,
    }


def _cascade(cascade: Cascade, board: BoardView) -> Json:
    return board.name_of(cascade.task) | {
        "previousRole": cascade.before,
        "targetRole": cascade.to,
        "applied": not cascade.stopped_by,
        "reason": cascade.stopped_by or None,
        "missing": _untagged(msgspec.to_builtins(cascade.missing)) or None,
        "violations": _untagged(msgspec.to_builtins(cascade.violations)) or None,
        "blockers": cascade.blockers or None,
        "resources": cascade.resources or None,
        "retryAfterMs": cascade.retry_after or None,
        "warnings": _untagged(msgspec.to_builtins(cascade.warnings)) or None,
    }


def _edge(edge: ops.Edge) -> Json:
    return {"from": edge.source, "to": edge.target, "type": edge.kind, "unblockAt": edge.until}


def _untagged(value: object) -> Any:
    """Stored values carry their type's tag, which is no part of the wire."""
    match value:
        case dict():
            return {key: _untagged(each) for key, each in value.items() if key != "type"}
        case list() | tuple():
            return [_untagged(each) for each in value]
    return value
