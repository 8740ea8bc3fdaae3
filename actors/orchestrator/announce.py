"""Tells of new issues whoever can set them running."""

from actors import names
from actors.orchestrator.messages import TicketsChanged
from runtime import Context, Message, Procedure, Step, Trouble, actor


class TellOrchestrator(Step, tag="announce.tell-orchestrator"):
    pass


@actor("announce")
class Announce(Procedure):
    """That is the slug's orchestrator, or else its operator, who starts one."""

    slug: str

    def start(self, ctx: Context) -> None:
        ctx.ask(names.orchestrator(self.slug), TicketsChanged(), then=TellOrchestrator())

    def on(self, step: Step, outcome: Message, ctx: Context) -> None:
        if isinstance(outcome, Trouble) and ctx.is_alive(operator := names.operator(self.slug)):
            ctx.send(operator, TicketsChanged())
        ctx.finish()
