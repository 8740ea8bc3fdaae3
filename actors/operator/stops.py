"""The operator's stops, which never overlap with the handoff of its own session."""

from actors.base import names
from actors.messages.endings import await_end
from runtime import AnyMessage, Context, Message, Procedure, Step, actor


def stop_under_way(slug: str, ctx: Context) -> str | None:
    """One of the operator's own, or that with which another role's handoff ends."""
    roles = (names.planner(slug), names.orchestrator(slug))
    stops = (_stops_of(slug), *map(names.stop_of, roles))
    return next((name for name in ctx.names() if name.startswith(stops)), None)


def new_stop(slug: str, ctx: Context) -> str:
    """A name by which `stop_under_way` finds it."""
    return f"{_stops_of(slug)}{ctx.next_id()}"


def _stops_of(slug: str) -> str:
    return f"{names.operator(slug)}/stop-"


class AwaitHandoff(Step, tag="stops.await-handoff"):
    pass


class AwaitStop(Step, tag="stops.await-stop"):
    pass


@actor("stop-in-turn")
class StopInTurn(Procedure):
    """Asks for a stop once the operator is not being handed off. Finishes with its outcome."""

    slug: str
    to: str
    request: AnyMessage

    def start(self, ctx: Context) -> None:
        if ctx.is_alive(handoff := names.handoff_of(names.operator(self.slug))):
            ctx.rule("handoff.operator")
            await_end(ctx, handoff, then=AwaitHandoff())
        else:
            name = new_stop(self.slug, ctx)
            ctx.call(StopUnderWay(self.to, self.request), then=AwaitStop(), name=name)

    def on(self, step: Step, outcome: Message, ctx: Context) -> None:
        if isinstance(step, AwaitHandoff):
            self.start(ctx)
        else:
            ctx.finish(outcome)


@actor("stop-under-way")
class StopUnderWay(Procedure):
    """Lives for just as long as the stop, so a handoff can await its end."""

    to: str
    request: AnyMessage

    def start(self, ctx: Context) -> None:
        ctx.ask(self.to, self.request, then=AwaitStop())

    def on(self, step: Step, outcome: Message, ctx: Context) -> None:
        ctx.finish(outcome)
