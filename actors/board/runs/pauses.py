"""A run that meets a limit pauses on a decision, whose answer lets it go on or closes it."""

from msgspec.structs import replace

from actors.base import names
from actors.base.items import Choice, Question
from actors.board.ledger import Ledger
from actors.board.refusals import RefusalError
from actors.board.runs import amounts, lifecycle
from actors.board.runs.rows import (
    LIVE_MEMBER,
    MEMBERS,
    RUNS,
    AttemptCap,
    Decision,
    DecisionAnswer,
    Overrun,
    Run,
    RunPause,
    Spend,
)
from actors.board.task import Task

RUN_BUDGET, ATTEMPT_CAP = "run-budget", "attempt-cap"
EXTEND, ALLOW_ONE, SKIP_ITEM, STOP = "extend", "allow_one", "skip_item", "stop"

_CLOSE = Choice(STOP, "Stop", "The run closes, and its seats end.")
_DRAIN = Choice(STOP, "Stop", "Tickets in flight finish. No other starts until you begin it again.")


def save_and_check(ledger: Ledger, run: Run) -> Run:
    """Saves a run, and pauses it if it is over its budget."""
    measure = run.exceeded
    if measure is None or run.close_reason or run.is_on_a_limit:
        return lifecycle.save(ledger, run)
    used, limit, step = run.used.of(measure), run.limit(measure), run.budget.spend.of(measure)
    overrun = Overrun(measure, amount=((used - limit) // step + 1) * step)
    shown, other = amounts.show(overrun.amount, measure), amounts.example(measure)
    effect = f"The budget grows by {shown}. For another amount, say “extend: {other}”."
    event = (
        f"{run.name} has used {amounts.show(used, measure)}, and its budget is"
        f" {amounts.show(limit, measure)}. Nothing new starts until you answer."
    )
    choices = (Choice(EXTEND, "Extend", effect), _DRAIN if run.slug else _CLOSE)
    question = Question("user-only", event, choices, EXTEND)
    return _pause(ledger, run, overrun, question, f"says that {run.name} is over its budget")


def charge(ledger: Ledger, run: Run, added: Spend) -> None:
    save_and_check(ledger, replace(run, used=run.used + added))


def pause_on_attempts(ledger: Ledger, run: Run, task: Task, seat: str, attempts: int) -> Run:
    event = f"The seat {seat} of “{task.title}” has used up its attempts, after {attempts}."
    choices = (
        Choice(ALLOW_ONE, "Allow one more", "The seat can be assigned once more."),
        Choice(SKIP_ITEM, "Skip the task", "The run goes on without it."),
        _CLOSE,
    )
    question = Question("user-only", event, choices, SKIP_ITEM)
    topic = f"says that {run.name} has met its limit of attempts"
    return _pause(ledger, run, AttemptCap(task.id, seat), question, topic)


def refusal(ledger: Ledger, run: Run) -> RefusalError:
    why, decision = (run.pause.reason, run.pause.decision) if run.pause else ("", "")
    if decision:
        ledger.ctx.rule("board.budget")
    until = f"{decision} is answered" if decision else "it is resumed"
    reason = f"the run {run.id} is paused ({why}) until {until}"
    return RefusalError("run_paused", reason, pause_reason=why, pause_decision_id=decision)


def follow(ledger: Ledger, decision: Decision, ruling: DecisionAnswer) -> None:
    """Does what the answer to a limit's decision says."""
    run = ledger.read(RUNS).get(decision.run)
    if not (run and run.pause and run.pause.decision == decision.id):
        return
    ledger.ctx.rule("board.budget")
    run = replace(run, pause=None)
    match decision.limit:
        case _ if ruling.option == STOP:
            lifecycle.close(ledger, run, "budget_exhausted")
            return
        case Overrun(measure):
            run = replace(run, extended=run.extended + Spend(**{measure: ruling.amount}))
        case AttemptCap() as cap:
            _lift(ledger, cap, ruling.option)
    save_and_check(ledger, run)


def _lift(ledger: Ledger, cap: AttemptCap, option: str) -> None:
    member = ledger.read(MEMBERS).first(LIVE_MEMBER, cap.task)
    if member and option == ALLOW_ONE:
        extra = (*member.extra_attempts, cap.seat)
        ledger.store(MEMBERS, member.key, replace(member, extra_attempts=extra))
    elif member:
        ledger.store(MEMBERS, member.key, replace(member, is_skipped=True))
        lifecycle.end_seats_of(ledger, cap.task, "skipped")


def _pause(
    ledger: Ledger, run: Run, limit: Overrun | AttemptCap, question: Question, topic: str
) -> Run:
    ledger.ctx.rule("board.budget")
    draft = Decision(
        id="",
        order=0,
        kind=RUN_BUDGET if isinstance(limit, Overrun) else ATTEMPT_CAP,
        answerers="inbox" if run.slug else "director-or-human",
        question=question,
        raised_by=names.BOARD,
        run=run.id,
        task=limit.task if isinstance(limit, AttemptCap) else "",
        limit=limit,
    )
    decision = lifecycle.pose(ledger, draft, run.slug, topic)
    pause = RunPause("budget" if isinstance(limit, Overrun) else "attempts", decision.id)
    return lifecycle.save(ledger, replace(run, pause=pause))
