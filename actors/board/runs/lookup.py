"""Finds runs, seats and decisions by what callers call them."""

from typing import TypeVar

from msgspec.structs import replace

from actors.base.items import ITEMS, Answer, Item, find_question, question_id
from actors.board.refusals import RefusalError
from actors.board.rows import BoardReader
from actors.board.runs.rows import (
    DECISIONS,
    LIVE_MEMBER,
    MEMBERS,
    RUNS,
    RUNS_BY_PREFIX,
    RUNS_BY_SLUG,
    SEATS,
    SEATS_BY_PREFIX,
    Decision,
    DecisionAnswer,
    Run,
    Seat,
)
from actors.board.task import SHORT_ID, Task
from runtime import Index, View

Named = TypeVar("Named", Run, Seat)

PROTOCOL = "protocol"  # the class of the questions that huntaway's own roles raise


def find_run(board: BoardReader, name: str) -> Run:
    """Takes an id, a prefix of a UUID, or the slug of a milestone."""
    runs = board.read(RUNS)
    return runs.get(name) or milestone_run(board, name) or _find(runs, RUNS_BY_PREFIX, name, "run")


def find_seat(board: BoardReader, name: str) -> Seat:
    seats = board.read(SEATS)
    return seats.get(name) or _find(seats, SEATS_BY_PREFIX, name, "assignment")


def milestone_run(board: BoardReader, slug: str) -> Run | None:
    """Of the milestone that the slug is at."""
    return board.read(RUNS).first(RUNS_BY_SLUG, slug)


def held_by_budget(board: BoardReader, slug: str) -> Run | None:
    """The milestone's run, if it starts nothing: paused on its decision, or stopped by it."""
    run = milestone_run(board, slug)
    return run if run and run.holds_starts else None


def run_of(board: BoardReader, task: Task) -> Run | None:
    """A ticket's milestone, or the unclosed run of which any other task is a member."""
    if task.number:
        return milestone_run(board, task.slug)
    member = board.read(MEMBERS).first(LIVE_MEMBER, task.id)
    return board.read(RUNS)[member.run] if member else None


def find_decision(board: BoardReader, name: str) -> Decision:
    if row := board.read(DECISIONS).get(name):
        return as_it_stands(board, row)
    found = find_question(board.read(ITEMS), name)
    if found is None:
        raise RefusalError("not_found", f"there is no decision {name[:80]!r}")
    return of_the_protocol(board, *found)


def as_it_stands(board: BoardReader, decision: Decision) -> Decision:
    """With an answer from the inbox that is still on its way to the board."""
    found = find_question(board.read(ITEMS), decision.id) if decision.is_pending else None
    answer = found.posed.answer if found else None
    return replace(decision, ruling=ruling_of(answer)) if answer else decision


def of_the_protocol(board: BoardReader, item: Item, number: int) -> Decision:
    posed, run = item.posed[number - 1], milestone_run(board, item.slug)
    return Decision(
        question_id(item.id, number),
        item.order,
        PROTOCOL,
        "inbox",
        posed.question,
        item.sender,
        run=run.id if run else "",
        task=item.task,
        ruling=ruling_of(posed.answer) if posed.answer else None,
        is_withdrawn=posed.state == "withdrawn",
    )


def ruling_of(answer: Answer) -> DecisionAnswer:
    return DecisionAnswer(answer.choice, "\n".join(answer.words), answer.by)


def _find(rows: View[Named], by_prefix: Index[Named], name: str, what: str) -> Named:
    digits = name.lower().replace("-", "")
    near = rows.scan(by_prefix, digits[:SHORT_ID])
    match [row for row in near if row.id.replace("-", "").startswith(digits)]:
        case []:
            raise RefusalError("not_found", f"there is no {what} {name[:80]!r}")
        case [row]:
            return row
        case several:
            reason = f"{len(several)} ids begin with {name}"
            raise RefusalError("ambiguous_id", reason, candidates=tuple(row.id for row in several))
