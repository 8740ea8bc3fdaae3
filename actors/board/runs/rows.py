"""The rows of runs, seats and decisions. Everyone may read them; only the board writes them."""

from typing import Literal

from actors.base.items import Question
from actors.board.task import ALL, SHORT_ID
from runtime import MINUTE, Data, Table

MICRODOLLARS = 1_000_000

RunState = Literal["open", "paused", "closed"]
PauseReason = Literal["budget", "attempts", "manual"]
CloseReason = Literal["completed", "cancelled", "budget_exhausted"]
Measure = Literal["microdollars", "tokens"]
MEASURES: tuple[Measure, ...] = ("microdollars", "tokens")


class Spend(Data, tag="runs.spend"):
    tokens: int = 0
    microdollars: int = 0

    def __add__(self, other: "Spend") -> "Spend":
        return Spend(self.tokens + other.tokens, self.microdollars + other.microdollars)

    def of(self, measure: Measure) -> int:
        return self.tokens if measure == "tokens" else self.microdollars

    def beyond(self, earlier: "Spend") -> "Spend":
        """What a running total adds to an earlier one. A lower report takes nothing back."""
        tokens, microdollars = (
            self.tokens - earlier.tokens,
            self.microdollars - earlier.microdollars,
        )
        return Spend(max(tokens, 0), max(microdollars, 0))


class RunBudget(Data, tag="runs.budget"):
    """0 is no limit."""

    tokens: int = 0
    microdollars: int = 0
    attempts_per_seat: int = 0
    max_active_seats: int = 0

    @property
    def spend(self) -> Spend:
        return Spend(self.tokens, self.microdollars)


class RunPause(Data, tag="runs.pause"):
    reason: PauseReason
    decision: str = ""  # which alone ends a pause on a limit


class Run(Data, tag="runs.run"):
    id: str
    order: int
    opened_at: int
    coordinator: str  # a principal, or a milestone's orchestrator
    token_hash: str = ""
    title: str = ""
    root: str = ""
    slug: str = ""  # of a milestone, whose members are its tickets
    milestone: int = 0
    budget: RunBudget = RunBudget()
    extended: Spend = Spend()  # by decisions, on top of the budget
    used: Spend = Spend()
    stall_after: int = 10 * MINUTE
    pause: RunPause | None = None
    close_reason: CloseReason | None = None
    closed_at: int = 0

    @property
    def state(self) -> RunState:
        return "closed" if self.close_reason else "paused" if self.pause else "open"

    @property
    def name(self) -> str:
        return self.slug or (f"the run “{self.title}”" if self.title else f"the run {self.id}")

    @property
    def holds_starts(self) -> bool:
        """For a milestone, which a ticket that is taken up again may open after its end."""
        return self.pause is not None or self.close_reason == "budget_exhausted"

    def limit(self, measure: Measure) -> int:
        """0 if there is none."""
        budget = self.budget.spend.of(measure)
        return budget and budget + self.extended.of(measure)

    @property
    def exceeded(self) -> Measure | None:
        return next((each for each in MEASURES if 0 < self.limit(each) < self.used.of(each)), None)

    @property
    def is_on_a_limit(self) -> bool:
        return self.pause is not None and self.pause.reason != "manual"


class Member(Data, tag="runs.member"):
    """A task in a run that is no milestone."""

    run: str
    task: str
    order: int
    is_live: bool = True  # False once the run has closed
    is_skipped: bool = False
    extra_attempts: tuple[str, ...] = ()  # a seat's name for each attempt that was allowed

    @property
    def key(self) -> str:
        return member_key(self.run, self.task)


def member_key(run: str, task: str) -> str:
    return f"{run} {task}"


class Seat(Data, tag="runs.seat"):
    """One attempt at one part of a task."""

    id: str
    order: int
    run: str
    task: str
    name: str
    attempt: int
    holder: str  # a principal, or the name of a ticket's session
    assigned_at: int
    heard_at: int
    token_hash: str = ""
    used: Spend = Spend()
    outcome: str = ""  # empty while it is active
    ended_at: int = 0


class Meter(Data, tag="runs.meter"):
    """The highest reading of one launch of a milestone's session."""

    used: Spend


Answerers = Literal["any-actor", "director-or-human", "human-only", "inbox"]


class DecisionAnswer(Data, tag="runs.ruling"):
    option: str
    text: str
    by: str  # a principal, or who settled it in the inbox
    rationale: str = ""
    amount: int = 0  # of an extension, in the measure that ran out


class Overrun(Data, tag="runs.overrun"):
    measure: Measure
    amount: int  # of an extension that names none


class AttemptCap(Data, tag="runs.attempt-cap"):
    task: str
    seat: str


class Decision(Data, tag="runs.decision"):
    """What the board knows of a question that it raised, also after the inbox has dropped it."""

    id: str  # the question's
    order: int
    kind: str  # its class
    answerers: Answerers
    question: Question
    raised_by: str
    raised_at: int = 0
    overdue_at: int = 0  # 0 is never
    run: str = ""
    task: str = ""
    dedupe_key: str = ""
    limit: Overrun | AttemptCap | None = None  # for which its run is paused
    acknowledged_by: str = ""
    ruling: DecisionAnswer | None = None
    is_withdrawn: bool = False

    @property
    def state(self) -> Literal["open", "acknowledged", "answered", "withdrawn"]:
        if self.is_withdrawn:
            return "withdrawn"
        return "answered" if self.ruling else "acknowledged" if self.acknowledged_by else "open"

    @property
    def is_pending(self) -> bool:
        return not (self.is_withdrawn or self.ruling)

    def is_overdue(self, now: int) -> bool:
        return self.is_pending and 0 < self.overdue_at < now


RUNS = Table("runs", Run, writers=["board"])
MEMBERS = Table("run-members", Member, writers=["board"])
SEATS = Table("seats", Seat, writers=["board"])
METERS = Table("meters", Meter, writers=["board"])
DECISIONS = Table("decisions", Decision, writers=["board"])

RUNS_BY_STATE = RUNS.index(lambda run: (run.state, ALL), lambda run: -run.order)
RUNS_BY_SLUG = RUNS.index(lambda run: (run.slug,) if run.slug else (), lambda run: -run.order)
RUNS_BY_PREFIX = RUNS.index(lambda run: () if run.slug else (run.id[:SHORT_ID],))
RUN_BY_TOKEN = RUNS.index(lambda run: (run.token_hash,) if run.token_hash else ())

MEMBERS_OF_RUN = MEMBERS.index(lambda member: (member.run,), lambda member: member.order)
LIVE_MEMBER = MEMBERS.index(lambda member: (member.task,) if member.is_live else ())

SEATS_OF_RUN = SEATS.index(lambda seat: (seat.run,), lambda seat: seat.order)
ACTIVE_IN_RUN = SEATS.index(
    lambda seat: () if seat.outcome else (seat.run,), lambda seat: seat.order
)
SEATS_OF_TASK = SEATS.index(lambda seat: (seat.task,), lambda seat: -seat.order)
SEATS_BY_PREFIX = SEATS.index(lambda seat: (seat.id[:SHORT_ID],))
SEAT_BY_TOKEN = SEATS.index(lambda seat: (seat.token_hash,) if seat.token_hash else ())

DECISIONS_OF_TASK = DECISIONS.index(lambda each: (each.task,) if each.task else ())
DECISIONS_OF_RUN = DECISIONS.index(lambda each: (each.run, ALL) if each.run else (ALL,))
PENDING = DECISIONS.index(lambda each: (ALL,) if each.is_pending else ())
BY_KEY_PREFIX = DECISIONS.index(
    lambda each: (each.dedupe_key[:SHORT_ID],) if each.dedupe_key else ()
)
BY_DEDUPE_KEY = DECISIONS.index(
    lambda each: ((each.run, each.dedupe_key),) if each.dedupe_key and not each.is_withdrawn else ()
)
