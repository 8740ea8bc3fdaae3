"""The stubs that scenarios share. They hold less than the twins, so a walk has fewer states."""

from typing import TypeVar

from actors.base.config import Config
from actors.ports.assistant import AwaitTabState, TabState
from actors.ports.files import Configured, ReadConfig
from actors.ports.judge import Judge
from actors.ports.terminal import Notify
from actors.session.tab_watch import TabWatch
from adapters.ports.judge.answers import judge
from runtime import Actor, Context, Cue, Done, Failed, Message, UnhandledError, Unknown, actor
from runtime.state import Envelope, State

SLUG = "m1"

A = TypeVar("A", bound=Actor)


def find(state: State, name: str, kind: type[A]) -> A:
    found = state.cells[name].actor
    if not isinstance(found, kind):
        raise TypeError(f"{name} is no {kind.__name__}")
    return found


def is_an_attendants(envelope: Envelope) -> bool:
    """With nobody in the tabs, an attendant asks once and then only waits."""
    return any(f"/{TabWatch.tag}-" in name for name in (envelope.sender, envelope.to))


class GiveUp(Cue, tag="stub.give-up"):
    pass


@actor("stub-whim")
class Whim(Actor):
    """Tells an actor to give up what it waits for: at any moment, or never."""

    outside = True

    target: str

    def start(self, ctx: Context) -> None:
        if ctx.chooser.pick((False, True)):
            ctx.send(self.target, GiveUp())


@actor("stub-port")
class Port(Actor):
    """Serves the requests that need no memory. Any call can meet a fault of the budget."""

    outside = True

    def receive(self, message: Message, ctx: Context) -> None:
        if not ctx.is_open(ctx.asked):
            return  # as the live driver, which serves no request that was given up
        if not ctx.chooser.chance(1):
            if reply := self.serve(message, ctx.asked, ctx):
                ctx.reply(reply)
        elif ctx.chooser.pick(("refused", "unanswered")) == "refused":
            ctx.reply(Failed(f"{ctx.name} refused the call"))
        else:
            self.serve(message, 0, ctx)
            ctx.reply(Unknown(f"the connection to {ctx.name} broke"))

    def serve(self, request: Message, ask: int, ctx: Context) -> Message | None:
        """Gives the reply, or None if the stub replies to `ask` later."""
        match request:
            case ReadConfig():
                return Configured(Config(), prompts="")
            case Judge():
                return judge(request)
            case Notify():
                return Done()
            case AwaitTabState(known=known):  # nobody steps in
                return None if known == TabState().mark else TabState()
        raise UnhandledError(f"{ctx.name} takes no {request!r}")
