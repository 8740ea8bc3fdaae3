"""The actors that differ in a forecast: they take work up where it stands, at a fitted pace.

They live for one run and are never saved, so they keep the tags of those whom they stand in for.
"""

from msgspec import field

from actors.base import names
from actors.board.task import IN_FLIGHT, TASKS
from actors.orchestrator.orchestrator import Orchestrator
from actors.ports.assistant import Deliver
from actors.ports.instructions import TicketWork
from actors.ports.repo import CreateWorktree, VerifyCommit, VerifyHead
from adapters.sim.forecast.estimates import Pace
from adapters.sim.twins import usage
from adapters.sim.twins.account import UsesUp
from adapters.sim.twins.assistant import AssistantTwin, Conduct, Mind, Script, model
from adapters.sim.twins.assistant.mind import pane_of
from adapters.sim.twins.history import work_at
from adapters.sim.twins.repo import RepoTwin
from adapters.sim.twins.twin import World
from runtime import Context, Message
from runtime.data import tag_of

Rests = dict[tuple[str, type], int]  # by ticket or lander, and request: the time that is left

_SHARES = 100_000


class FittedWorld(World, tag="sim.fitted-world"):
    spreads: dict[int, float] = field(default_factory=dict)  # by median, which a twin asks with

    def duration(self, median: int, ctx: Context) -> int:
        if median not in self.spreads:
            return super().duration(median, ctx)
        share = (ctx.chooser.below(_SHARES) + 0.5) / _SHARES
        return Pace.around(median, self.spreads[median]).quantile(share)


class ResumingOrchestrator(Orchestrator):
    def start(self, ctx: Context) -> None:
        for ticket in ctx.read(TASKS).find(IN_FLIGHT, self.slug):
            self._start_agent(ticket, self.config, ctx)
        super().start(ctx)


class ResumingAssistant(AssistantTwin):
    def __init__(
        self,
        world: World,
        limits: dict[str, UsesUp],
        rests: Rests,
        delays: dict[str, int],
        *,
        charges_time: bool,
    ) -> None:
        super().__init__(world)
        self.limits = dict(limits)
        self.rests = rests
        self.delays = delays  # by ticket, until the user lets it go on
        self.charges_time = charges_time  # the usage windows hold time of work, and not money

    def read(self, message: Deliver, mind: Mind, ctx: Context) -> None:
        if isinstance(instruction := message.instruction, TicketWork):
            ticket, settings = names.ticket_id(instruction.brief.number), self.world.settings
            median = model.median_time(instruction, settings.durations, ctx)
            rest = self.rests.pop((ticket, type(instruction)), 0)
            takes = rest or self.world.duration(median, ctx)
            if self.charges_time:
                usage.charge(takes, pane_of(message.session, ctx).kind, settings, ctx)
            takes += self.delays.pop(ticket, 0)
            stops = ctx.chooser.chance(self.world.faults.prompt)
            conduct: Conduct = "prompts" if stops else "reports"
            self.scripts.append(Script(message.session, tag_of(instruction), conduct, takes=takes))
        super().read(message, mind, ctx)


class ResumingRepo(RepoTwin):
    def __init__(self, world: World, rests: Rests) -> None:
        super().__init__(world)
        self.rests = rests
        self.rest = 0  # of the request that it is serving

    def start(self, ctx: Context) -> None:
        """Its commits are there already."""

    def serve(self, request: Message, ask: int, ctx: Context) -> Message | None:
        self.rest = 0
        if isinstance(request, CreateWorktree | VerifyHead):
            self.rest = self.rests.pop((names.ticket_id(request.ticket), type(request)), 0)
        elif isinstance(request, VerifyCommit):
            work = work_at(request.commit, ctx)
            owner = names.ticket_id(work.ticket) if work else names.LANDER
            self.rest = self.rests.pop((owner, VerifyCommit), 0)
        return super().serve(request, ask, ctx)

    def reply_after(self, delay: int, reply: Message, ask: int, ctx: Context) -> None:
        super().reply_after(self.rest or delay, reply, ask, ctx)
