"""What a member of the crew sees of the board, and who they can be."""

from collections.abc import Callable
from functools import cached_property
from typing import TypeAlias

import attrs

from actors.base.board_settings import BoardSettings
from actors.board.rows import CLAIMS
from actors.board.runs.rows import LIVE_MEMBER, MEMBERS, RUNS, SEATS, Run, Seat
from actors.board.task import TASKS, Task
from actors.board.tasks.ops import Caller, Op
from adapters.sim.workloads.script import Luck
from runtime import Context

RESOURCES = ("database", "staging")
AGENTS = ("ann", "bo", "cy")
DIRECTOR, HUMAN = Caller("director", "director"), Caller("user", "human")

Batch: TypeAlias = tuple[Caller, list[Op]]
# By kind of move: how often it comes, and what makes it.
Batches: TypeAlias = "dict[str, tuple[int, Callable[[CrewView], Batch | None]]]"


@attrs.frozen(slots=False)
class CrewView:
    ctx: Context
    luck: Luck
    settings: BoardSettings
    tokens: dict[str, str]

    @cached_property
    def tasks(self) -> list[Task]:
        """The crew's own, oldest first."""
        own = (task for _, task in self.ctx.read(TASKS).items() if not task.moved_by)
        return sorted(own, key=lambda task: task.serial)

    @cached_property
    def runs(self) -> list[Run]:
        runs = (run for _, run in self.ctx.read(RUNS).items() if run.id in self.tokens)
        return sorted(runs, key=lambda run: (not run.close_reason, run.order))

    @cached_property
    def seats(self) -> list[Seat]:
        seats = (seat for _, seat in self.ctx.read(SEATS).items() if seat.id in self.tokens)
        return sorted(seats, key=lambda seat: (not seat.outcome, seat.order))

    def task(self) -> Task:
        """Now and then one that has ended, a ticket or an assignment."""
        live = [task for task in self.tasks if not task.has_ended]
        if live and self.luck.chance(0.85):
            return self.luck.recent(live)
        return self.luck.pick(self.ctx.read(TASKS).items())[1]

    def new_id(self) -> str:
        return f"{self.luck.below(16**8):08x}-0000-4000-8000-000000000000"

    def agent(self) -> Caller:
        return Caller(self.luck.pick(AGENTS), verified=self.luck.chance(0.9))

    def bearer(self, held: Run | Seat) -> Caller:
        principal = held.coordinator if isinstance(held, Run) else held.holder
        return Caller(principal, seat_token=self.tokens[held.id])

    def anybody(self) -> Caller:
        bearers = [*map(self.bearer, self.runs[-2:]), *map(self.bearer, self.seats[-4:])]
        confined = Caller("session", task=self.tasks[0].id if self.tasks else "")
        return self.luck.pick([DIRECTOR, DIRECTOR, HUMAN, self.agent(), confined, *bearers])

    def in_charge_of(self, task: Task, seat: str = "") -> Caller:
        """Who should act on it: the holder of that seat, its coordinator or its claimant."""
        for each in self.seats:
            if (each.task, each.name, each.outcome) == (task.id, seat, ""):
                return self.bearer(each)
        member = self.ctx.read(MEMBERS).first(LIVE_MEMBER, task.id)
        if member and member.run in self.tokens:
            return HUMAN if seat else self.bearer(self.ctx.read(RUNS)[member.run])
        claim = self.ctx.read(CLAIMS).get(task.id)
        return Caller(claim.holder) if claim else self.agent()
