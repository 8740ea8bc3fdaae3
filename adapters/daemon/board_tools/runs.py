"""`runs_read` and `runs_write`."""

from functools import partial
from math import ceil
from typing import Annotated, Literal

from msgspec import Meta, field
from msgspec.structs import replace

from actors.base.items import Choice
from actors.board.runs import rows
from actors.board.runs.lookup import find_decision, find_run
from actors.board.tasks import run_ops
from actors.board.tasks.ops import Op
from actors.board.tasks.reads import runs
from actors.board.tasks.reads.views import page_of
from adapters.daemon.board_tools.arguments import (
    Arguments,
    Count,
    Dollars,
    Id,
    NewId,
    Operation,
    Paged,
    Select,
)
from adapters.daemon.board_tools.board_view import BoardView
from adapters.daemon.board_tools.envelope import at_field
from adapters.daemon.board_tools.ids import IdMaker, hash_of
from adapters.daemon.board_tools.run_views import (
    decision_view,
    key_for,
    question_id,
    run_view,
    seat_view,
)
from runtime import DAY, SECOND

RunId = Annotated[Id, Meta(description="A UUID, its first 8 hex digits, or a milestone's slug.")]
Seconds = Annotated[int, Meta(ge=1, le=DAY // SECOND)]


class Get(Select, frozen=True, kw_only=True):
    """One run: its state, budget, usage and members."""

    run_id: RunId

    def read(self, board: BoardView) -> object:
        run = find_run(board, self.run_id)
        return run_view(run) | {"members": [task.id for task in runs.members(board, run)]}


class Seats(Paged, frozen=True, kw_only=True):
    """Every attempt at a seat of the run. A silent one shows as stalled."""

    run_id: RunId
    active_only: bool = False

    def read(self, board: BoardView) -> object:
        seats = runs.seats(board, find_run(board, self.run_id), active_only=self.active_only)
        return page_of(seats, partial(seat_view, board), self.limit, self.cursor)


class Frontier(Select, frozen=True, kw_only=True):
    """The members that are ready, inFlight and waiting. In a run, it replaces items_read next."""

    is_compact = True

    run_id: RunId

    def read(self, board: BoardView) -> object:
        found = runs.frontier(board, find_run(board, self.run_id))
        return {
            "ready": [board.name_of(task) for task in found.ready],
            "inFlight": [seat_view(board, seat) for seat in found.in_flight],
            "waiting": [
                board.name_of(each.task) | {"reason": each.reason, "blockers": each.on}
                for each in found.waiting
            ],
        }


class List(Paged, frozen=True, kw_only=True):
    """Runs, the latest first."""

    state: rows.RunState | None = None

    def read(self, board: BoardView) -> object:
        return page_of(list(runs.runs(board, self.state)), run_view, self.limit, self.cursor)


class Decisions(Paged, frozen=True, kw_only=True):
    """For the director, or with a coordinator's token: the pending decisions, oldest first."""

    run_id: RunId | None = None
    include_closed: bool = False
    seat_token: str = ""

    def read(self, board: BoardView) -> object:
        caller = replace(board.caller, seat_token=self.seat_token and hash_of(self.seat_token))
        run = find_run(board, self.run_id) if self.run_id else None
        every = runs.decisions(board, caller, run)
        found = [each for each in every if each.is_pending or self.include_closed]
        return page_of(found, partial(decision_view, board), self.limit, self.cursor)


class Decision(Select, frozen=True, kw_only=True):
    """One decision, with its answer if it has one."""

    decision_id: Id

    def read(self, board: BoardView) -> object:
        return decision_view(board, find_decision(board, question_id(board, self.decision_id)))


class Budget(Arguments, frozen=True, kw_only=True):
    """What is left out has no limit."""

    tokens: Count = 0
    cost_usd: Dollars = 0.0
    attempts_per_seat: Count = 0
    max_active_seats: Count = 0

    def budget(self) -> rows.RunBudget:
        microdollars = round(self.cost_usd * rows.MICRODOLLARS) or ceil(self.cost_usd)  # 0 is none
        return rows.RunBudget(
            self.tokens, microdollars, self.attempts_per_seat, self.max_active_seats
        )


class Open(Operation, frozen=True, kw_only=True):
    """Opens a run of these items, or else of those below rootId. Gives coordinatorToken."""

    root_id: str = ""
    items: tuple[Id, ...] = ()
    title: str = ""
    budget: Budget = Budget()
    stall_after_seconds: Seconds = 600
    id: NewId | None = None

    def op(self, mint: IdMaker) -> Op:
        return run_ops.OpenRun(
            mint.id(self.id),
            mint.token_hash("coordinatorToken"),
            self.root_id,
            self.items,
            self.title,
            self.budget.budget(),
            self.stall_after_seconds * SECOND,
        )


class _OfRun(Operation, frozen=True, kw_only=True):
    run_id: RunId


class Update(_OfRun, frozen=True, kw_only=True):
    """Adds and removes members. A budget replaces the whole of the last."""

    add_items: tuple[Id, ...] = ()
    remove_items: tuple[Id, ...] = ()
    title: str | None = None
    budget: Budget | None = None
    stall_after_seconds: Seconds | None = None

    def op(self, mint: IdMaker) -> Op:
        return run_ops.UpdateRun(
            self.run_id,
            self.add_items,
            self.remove_items,
            self.title,
            self.budget.budget() if self.budget else None,
            self.stall_after_seconds and self.stall_after_seconds * SECOND,
        )


class Close(_OfRun, frozen=True, kw_only=True):
    """Ends the run and its seats. completed needs every seat ended."""

    reason: rows.CloseReason = "completed"

    def op(self, mint: IdMaker) -> Op:
        return run_ops.CloseRun(self.run_id, self.reason)


class Pause(_OfRun, frozen=True):
    """Pauses the run until resume."""

    def op(self, mint: IdMaker) -> Op:
        return run_ops.PauseRun(self.run_id)


class Resume(_OfRun, frozen=True):
    """Ends a manual pause. One on a limit ends with the answer to its decision."""

    def op(self, mint: IdMaker) -> Op:
        return run_ops.ResumeRun(self.run_id)


class Assign(_OfRun, frozen=True, kw_only=True):
    """Gives a seatToken for one item, and ends that seat's last one."""

    item_id: Id
    seat: str
    principal: Annotated[str, Meta(description="Who may use the token, if not this server.")] = ""

    def op(self, mint: IdMaker) -> Op:
        token = mint.token_hash("seatToken")
        return run_ops.Assign(
            mint.id(), token, self.run_id, self.item_id, self.seat, self.principal
        )


class EndSeat(Operation, frozen=True, kw_only=True):
    """Ends the seat of your seatToken or, for the coordinator, that of assignmentId."""

    outcome: str = "done"
    assignment_id: str = ""

    def op(self, mint: IdMaker) -> Op:
        return run_ops.EndSeat(self.assignment_id, self.outcome)


class Option(Arguments, frozen=True, kw_only=True):
    key: str
    label: str = ""
    effect: Annotated[str, Meta(description="What will happen if it is chosen.")] = ""


class Raise(Operation, frozen=True, kw_only=True):
    """Asks in the user's inbox, with 1 to 8 options. With block, the item waits until resume."""

    question: str
    options: tuple[Option, ...]
    kind: Annotated[
        Literal["question", "deviation", "approval"],
        Meta(description="Who may answer, in turn: anyone; the director or the user; the user."),
    ] = field(name="class", default="question")
    dedupe_key: str = ""
    item_id: str = ""
    run_id: str = ""
    recommended: Annotated[str, Meta(description="An option's key.")] = ""
    block: bool = False
    id: NewId | None = None

    def op(self, mint: IdMaker) -> Op:
        if self.id and self.dedupe_key:
            raise at_field("invalid_request", "/id", "it stands in for dedupeKey: give one of them")
        return run_ops.RaiseDecision(
            self.question,
            tuple(Choice(each.key, each.label, each.effect) for each in self.options),
            self.kind,
            key_for(self.id) if self.id else self.dedupe_key,
            self.item_id,
            self.run_id,
            self.recommended,
            self.block,
        )


class _OfDecision(Operation, frozen=True, kw_only=True):
    decision_id: Id


class Acknowledge(_OfDecision, frozen=True):
    """Says that you will answer it."""

    def op(self, mint: IdMaker) -> Op:
        return run_ops.Acknowledge(self.decision_id)


class Withdraw(_OfDecision, frozen=True):
    """Takes back a decision that you raised."""

    def op(self, mint: IdMaker) -> Op:
        return run_ops.Withdraw(self.decision_id)


class Answer(_OfDecision, frozen=True, kw_only=True):
    """Answers with an option's key, or with text. It resumes no item."""

    option: str = ""
    text: str = ""
    rationale: str = ""
    amount: Annotated[float, Meta(description="For extend: more tokens, or dollars.")] | None = None

    def op(self, mint: IdMaker) -> Op:
        return run_ops.AnswerDecision(
            self.decision_id, self.option, self.text, self.rationale, self.amount
        )


SELECTS: dict[str, type[Select]] = {
    "get": Get,
    "seats": Seats,
    "frontier": Frontier,
    "list": List,
    "decisions": Decisions,
    "decision": Decision,
}
OPS: dict[str, type[Operation]] = {
    "open": Open,
    "update": Update,
    "close": Close,
    "pause": Pause,
    "resume": Resume,
    "assign": Assign,
    "end_seat": EndSeat,
    "raise": Raise,
    "ack": Acknowledge,
    "withdraw": Withdraw,
    "answer": Answer,
}
