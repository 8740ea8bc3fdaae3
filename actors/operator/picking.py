"""The part of an operator that sets its orchestrator to work, and knows when the close is due."""

import attrs

from actors.base import names
from actors.messages.endings import await_end
from actors.messages.orchestrator import AwaitLastTicket, MoveTo
from actors.operator.steps import AwaitTickets, Moving
from actors.orchestrator.orchestrator import Orchestrator
from runtime import Context


@attrs.define
class Picking:
    """`AwaitTickets` gets `Done` when the close is due, or trouble if the orchestrator ends."""

    is_long_running: bool = False
    moves_on: bool = False  # the user has said so, and the close is not over
    milestone: int = 0  # the one that the orchestrator was last given
    watch: int = 0  # on a long-running orchestrator, until it moves on

    @property
    def needs_a_word(self) -> bool:
        return self.is_long_running and not self.moves_on

    def run(self, slug: str, milestone: int, ctx: Context) -> None:
        orchestrator = names.orchestrator(slug)
        if not ctx.is_alive(orchestrator):
            ctx.spawn(orchestrator, Orchestrator(slug, milestone))
        elif milestone != self.milestone:
            ctx.rule("close.long-running")
            ctx.ask(orchestrator, MoveTo(milestone), then=Moving())
        self.milestone = milestone
        if self.needs_a_word:
            ctx.rule("close.long-running")
            self.watch = await_end(ctx, orchestrator, then=AwaitTickets())
        else:
            ctx.ask(orchestrator, AwaitLastTicket(), then=AwaitTickets())

    def move_on(self, slug: str, ctx: Context) -> str:
        """Gives what the user is told."""
        ctx.rule("close.long-running")
        if self.needs_a_word:
            self.moves_on = True
            ctx.cancel(self.watch)
            ctx.ask(names.orchestrator(slug), AwaitLastTicket(), then=AwaitTickets())
        return f"The close of {slug} follows its last ticket."
