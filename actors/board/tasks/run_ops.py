"""The ops of a batch on runs, seats and decisions. Tokens come as hashes, which the door makes."""

from actors.base.items import Choice
from actors.board.runs.rows import CloseReason, Decision, Run, RunBudget, Seat
from actors.board.tasks.ops import Op
from runtime import MINUTE, Message


class OpenRun(Op, tag="runs.open"):
    """Gives `RunSaved`. With no tasks, the members are those below the root, or else the root."""

    minted = ("id", "token_hash")

    id: str  # a new UUID
    token_hash: str  # of the coordinator's token
    root: str = ""
    tasks: tuple[str, ...] = ()
    title: str = ""
    budget: RunBudget = RunBudget()
    stall_after: int = 10 * MINUTE


class UpdateRun(Op, tag="runs.update"):
    """Gives `RunSaved`. None leaves a field as it is."""

    run: str
    add: tuple[str, ...] = ()
    remove: tuple[str, ...] = ()
    title: str | None = None
    budget: RunBudget | None = None
    stall_after: int | None = None


class CloseRun(Op, tag="runs.close"):
    """Gives `RunSaved`."""

    run: str
    reason: CloseReason = "completed"


class PauseRun(Op, tag="runs.pause-run"):
    """Gives `RunSaved`."""

    run: str


class ResumeRun(Op, tag="runs.resume-run"):
    """Gives `RunSaved`."""

    run: str


class RunSaved(Message, tag="runs.saved"):
    run: Run


class Assign(Op, tag="runs.assign"):
    """Gives `Seated`. The token works for the principal alone, by default the caller."""

    minted = ("id", "token_hash")

    id: str  # a new UUID: the wire's `assignmentId`
    token_hash: str
    run: str
    task: str
    seat: str
    principal: str = ""


class EndSeat(Op, tag="runs.end-seat"):
    """Gives `Seated`. With no assignment, it is the one whose token the caller bears."""

    assignment: str = ""
    outcome: str = "done"


class Seated(Message, tag="runs.seated"):
    seat: Seat


class RaiseDecision(Op, tag="runs.raise"):
    """Gives `DecisionSaved`. Its run is the task's, or else that of the caller's token."""

    question: str
    options: tuple[Choice, ...]
    kind: str = "question"  # the wire's `class`
    dedupe_key: str = ""
    task: str = ""
    run: str = ""
    recommended: str = ""
    block: bool = False


class Acknowledge(Op, tag="runs.acknowledge"):
    """Gives `DecisionSaved`, as the next two do."""

    decision: str


class Withdraw(Op, tag="runs.withdraw"):
    decision: str


class AnswerDecision(Op, tag="runs.answer"):
    decision: str
    option: str = ""
    text: str = ""
    rationale: str = ""
    amount: float | None = None  # of an extension: dollars or tokens, whichever ran out


class DecisionSaved(Message, tag="runs.decision-saved"):
    decision: Decision
    existed: bool = False  # a raise has met its dedupe key
