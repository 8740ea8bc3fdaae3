"""Runs, seats and decisions as the wire shows them. None of them holds a token or its hash."""

import re

from actors.board.rows import BoardReader
from actors.board.runs.rows import (
    BY_KEY_PREFIX,
    DECISIONS,
    MICRODOLLARS,
    RUNS,
    Decision,
    Run,
    Seat,
    Spend,
)
from actors.board.task import SHORT_ID
from actors.board.tasks.reads import runs
from adapters.daemon.board_tools.envelope import Json, WireError
from runtime import SECOND

_CHOSEN = re.compile(r"id:[0-9a-f]{8,32}")


# A decision has its question's id. One that its raiser chose is kept as its dedupe key.


def key_for(chosen: str) -> str:
    return f"id:{chosen.lower().replace('-', '')}"


def question_id(board: BoardReader, name: str) -> str:
    """A name that no raiser chose stays as it is, for the board to find or refuse."""
    if not _CHOSEN.fullmatch(start := key_for(name)):
        return name
    near = board.read(DECISIONS).scan(BY_KEY_PREFIX, start[:SHORT_ID])
    found = [row for row in near if row.dedupe_key.startswith(start)]
    found = [row for row in found if not row.is_withdrawn] or found  # which frees its key
    if len(found) > 1:
        candidates = {"candidates": [row.id for row in found]}
        raise WireError("ambiguous_id", f"{len(found)} decisions go by {name}", candidates)
    return found[0].id if found else name


def run_view(run: Run) -> Json:
    budget = {
        "tokens": run.limit("tokens"),
        "costUsd": run.limit("microdollars") / MICRODOLLARS,
        "attemptsPerSeat": run.budget.attempts_per_seat,
        "maxActiveSeats": run.budget.max_active_seats,
    }
    return _filled(
        runId=run.id,
        state=run.state,
        title=run.title,
        slug=run.slug,
        rootId=run.root,
        coordinator=run.coordinator,
        budget=_filled(**budget),
        usage=_usage(run.used),
        stallAfterSeconds=run.stall_after // SECOND,
        pauseReason=run.pause and run.pause.reason,
        pauseDecisionId=run.pause and run.pause.decision,
        closeReason=run.close_reason,
        openedAt=run.opened_at,
        closedAt=run.closed_at,
    )


def seat_view(board: BoardReader, seat: Seat) -> Json:
    return _filled(
        assignmentId=seat.id,
        runId=seat.run,
        itemId=seat.task,
        seat=seat.name,
        attempt=seat.attempt,
        principal=seat.holder,
        state="ended" if seat.outcome else "active",
        stalled=runs.is_stalled(board, board.read(RUNS)[seat.run], seat),
        outcome=seat.outcome,
        usage=_usage(seat.used),
        assignedAt=seat.assigned_at,
        heardAt=seat.heard_at,
        endedAt=seat.ended_at,
    )


def decision_view(board: BoardReader, decision: Decision) -> Json:
    question, ruling = decision.question, decision.ruling
    return _filled(
        decisionId=decision.id,
        state=decision.state,
        **{"class": decision.kind},
        question=question.event,
        options=[
            _filled(key=each.key, label=each.label, effect=each.effect) for each in question.choices
        ],
        recommended=question.recommended,
        answerers=decision.answerers,
        itemId=decision.task,
        runId=decision.run,
        raisedBy=decision.raised_by,
        raisedAt=decision.raised_at,
        overdue=decision.is_overdue(board.now),
        acknowledgedBy=decision.acknowledged_by,
        answer=ruling
        and _filled(
            option=ruling.option, text=ruling.text, rationale=ruling.rationale, by=ruling.by
        ),
    )


def _usage(used: Spend) -> Json:
    return {"tokens": used.tokens, "costUsd": used.microdollars / MICRODOLLARS}


def _filled(**fields: object) -> Json:
    return {name: value for name, value in fields.items() if value}
