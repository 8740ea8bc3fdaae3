"""Agents, coordinators and a director, who send the board's ops, sometimes against the rules."""

import attrs
from msgspec.structs import replace

from actors.base import names
from actors.base.config import Config
from actors.board.messages import ClearLease
from actors.board.tasks.ops import Write, Written
from actors.board.tasks.run_ops import Assign, OpenRun, RunSaved, Seated
from adapters.sim.workloads import crew_runs, crew_tasks
from adapters.sim.workloads.crew_view import RESOURCES, Batch, CrewView
from adapters.sim.workloads.script import Deed, Luck, Workload
from runtime import Context, Message, actor

CREW = "crew"

_BATCHES = crew_tasks.BATCHES | crew_runs.BATCHES
# How often each kind of move comes.
CREW_MOVES = {kind: weight for kind, (weight, _) in _BATCHES.items()} | {
    "mix": 4,
    "again": 2,
    "clear-lease": 1,
    "tighten": 1,
}


@actor("sim-crew")
class Crew(Workload):
    config: Config
    tokens: dict[str, str] = attrs.Factory(dict)  # by run or seat, also once it has ended

    def make(self, kind: str, luck: Luck, ctx: Context) -> Deed | None:
        if kind == "clear-lease":
            return names.BOARD, ClearLease(luck.pick(RESOURCES))
        if kind == "tighten":
            self.config = replace(self.config, board=crew_tasks.tightened(self.config.board))
            return None
        view = CrewView(ctx, luck, self.config.board, self.tokens)
        if not view.tasks:
            kind = "create"
        batch = _mix(view) if kind == "mix" else _BATCHES[kind][1](view)
        if batch is None:
            return None
        caller, ops = batch
        if luck.chance(0.5):
            ops = [replace(op, idempotency_key=f"key-{luck.below(200)}") for op in ops]
        caller = luck.mostly(caller, caller, view.anybody())
        return names.BOARD, Write(caller, tuple(ops), luck.chance(0.4), self.config)

    def hear(self, request: Message, reply: Message) -> None:
        if isinstance(request, Write) and isinstance(reply, Written) and reply.undone_at is None:
            for op, element in zip(request.ops, reply.elements, strict=False):
                if isinstance(op, OpenRun | Assign) and isinstance(
                    element.result, RunSaved | Seated
                ):
                    self.tokens[op.id] = op.token_hash


def _mix(view: CrewView) -> Batch | None:
    """One caller sends what several would have."""
    makers = [make for _, make in _BATCHES.values()]
    batches = [
        batch for _ in range(view.luck.between(2, 4)) if (batch := view.luck.pick(makers)(view))
    ]
    return (batches[0][0], [op for _, ops in batches for op in ops]) if batches else None
