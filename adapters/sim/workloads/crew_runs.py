"""The crew's moves on runs, seats and decisions."""

from actors.base.items import Choice
from actors.board.runs.rows import DECISIONS, MEMBERS, MEMBERS_OF_RUN, RunBudget
from actors.board.tasks import run_ops
from actors.board.tasks.ops import Advance, Caller, Heartbeat, Usage
from adapters.sim.workloads.crew_tasks import SEATS
from adapters.sim.workloads.crew_view import AGENTS, DIRECTOR, HUMAN, Batch, Batches, CrewView

_OPTIONS = (Choice("left", "Left", "It goes left."), Choice("right", "Right", "It goes right."))


def _budget(view: CrewView) -> RunBudget:
    pick = view.luck.pick
    return RunBudget(pick((0, 1_000)), pick((0, 0, 2_000_000)), pick((0, 1, 2)), pick((0, 0, 2)))


def _open(view: CrewView) -> Batch:
    run, tasks = view.new_id(), tuple(dict.fromkeys(view.task().id for _ in range(2)))
    return Caller("lead"), [run_ops.OpenRun(run, f"token-{run}", tasks=tasks, budget=_budget(view))]


def _assign(view: CrewView) -> Batch | None:
    if not view.runs:
        return _open(view)
    run, seat, luck = view.luck.mostly(view.runs[-1], *view.runs), view.new_id(), view.luck
    members = [member.task for member in view.ctx.read(MEMBERS).scan(MEMBERS_OF_RUN, run.id)]
    task = luck.pick(members) if members else view.task().id
    op = run_ops.Assign(seat, f"token-{seat}", run.id, task, luck.pick(SEATS), luck.pick(AGENTS))
    return view.bearer(run), [op]


def _sit(view: CrewView) -> Batch | None:
    """What the holder of a seat does, which may have ended."""
    if not view.seats:
        return _assign(view)
    seat, luck = view.luck.recent(view.seats), view.luck
    beat = Heartbeat(seat.task, Usage(luck.below(2_500), luck.below(4)))
    moves = (Advance(seat.task, luck.pick(("start", "complete", "block"))), run_ops.EndSeat())
    return view.bearer(seat), [luck.pick((beat, beat, *moves))]


def _steer(view: CrewView) -> Batch | None:
    if not view.runs:
        return None
    run, task = view.luck.recent(view.runs), view.task().id
    steerings = (
        run_ops.UpdateRun(run.id, add=(task,)),
        run_ops.UpdateRun(run.id, remove=(task,)),
        run_ops.UpdateRun(run.id, budget=_budget(view)),
        run_ops.ResumeRun(run.id) if run.pause else run_ops.PauseRun(run.id),
        run_ops.CloseRun(run.id, view.luck.pick(("completed", "cancelled"))),
    )
    return view.bearer(run), [view.luck.pick(steerings)]


def _raise(view: CrewView) -> Batch:
    task, luck = view.task(), view.luck
    kind, key = luck.pick(("question", "deviation", "approval")), luck.mostly("", "which-way")
    op = run_ops.RaiseDecision("Which way?", _OPTIONS, kind, key, task.id, block=luck.chance(0.7))
    return view.in_charge_of(task), [op]


def _answer(view: CrewView) -> Batch | None:
    decisions = [each for _, each in view.ctx.read(DECISIONS).items()]
    if not decisions:
        return None
    luck = view.luck
    decision = luck.recent(sorted(decisions, key=lambda each: (each.is_pending, each.order)))
    option = luck.pick(decision.question.choices).key
    answer = run_ops.AnswerDecision(decision.id, option, amount=500 if option == "extend" else None)
    op = luck.mostly(answer, run_ops.Acknowledge(decision.id), run_ops.Withdraw(decision.id))
    return luck.pick((DIRECTOR, DIRECTOR, HUMAN, Caller(decision.raised_by))), [op]


BATCHES: Batches = {
    "open-run": (2, _open),
    "assign": (5, _assign),
    "sit": (5, _sit),
    "steer-run": (2, _steer),
    "raise": (3, _raise),
    "answer": (4, _answer),
}
