"""What keeps simulated sessions from their model, or one of them from its message."""

from typing import Literal

from msgspec.structs import replace

from actors.base.output import as_output
from actors.ports import assistant as port
from adapters.sim.twins.assistant.mind import MINDS, Mind, mind_of
from adapters.sim.twins.faults import Faults
from adapters.sim.twins.twin import Happening
from runtime import HOUR, MINUTE, SECOND, Context, Done, Step

NOTICED_AFTER = 10 * SECOND
SCREEN = "Do you trust this folder? sk-on-the-screen"


class LosesModel(Happening, tag="sim.loses-model"):
    """Each turn fails: in an outage until then, and with no login until `LogsIn`."""

    cause: Literal["login", "outage"]
    until: int = 0
    kind: str = ""  # empty for every kind

    def holds(self, now: int) -> bool:
        return self.cause == "login" or now < self.until

    @property
    def notice(self) -> port.Troubled:
        return port.Troubled(self.cause, as_output("API Error"))


HAS_MODEL = LosesModel("outage")


class LogsIn(Happening, tag="sim.logs-in"):
    """The user does."""


class Hinders(Happening, tag="sim.hinders"):
    """The next message of each of so many sessions, whose names start so, meets this."""

    session: str
    cause: port.TroubleCause
    times: int = 1


class ClearsTab(Happening, tag="sim.clears-tab"):
    """The user deals with whatever keeps the session from its message."""

    session: str


class Noticing(Step, tag="sim.noticing"):
    message: port.Deliver
    ask: int


class WatchHindrance(Step, tag="sim.watch-hindrance"):
    watch: port.AwaitClear
    ask: int


def draw_loss(kind: str, faults: Faults, ctx: Context) -> LosesModel | None:
    if ctx.chooser.chance(faults.expired_login):
        return LosesModel("login", kind=kind)
    if ctx.chooser.chance(faults.model_outage):
        return LosesModel("outage", ctx.now + ctx.chooser.between(SECOND, HOUR), kind)
    return None


def met_by(
    message: port.Deliver, mind: Mind, planned: list[Hinders], faults: Faults, ctx: Context
) -> port.Troubled | None:
    """Only an idle session is typed to, and a message meets a new hindrance only once."""
    if mind.hindrance or mind.is_working or mind.halted_by or message.id in mind.unread:
        return mind.hindrance
    for place, plan in enumerate(planned):
        if message.session.startswith(plan.session):
            planned[place : place + 1] = [replace(plan, times=plan.times - 1)] * (plan.times > 1)
            return _hindrance(plan.cause)
    first: tuple[port.TroubleCause, ...] = ("opening", "unread")
    later: tuple[port.TroubleCause, ...] = ("dialog", "draft", "changed", "stuck")
    if ctx.chooser.chance(faults.hindered_message if mind.read else faults.hindered_start):
        return _hindrance(ctx.chooser.pick(later if mind.read else first))
    return None


def _hindrance(cause: port.TroubleCause) -> port.Troubled:
    return port.Troubled(cause, as_output(SCREEN), can_type=cause not in ("unread", "stuck"))


def watch(request: port.AwaitClear, ask: int, ctx: Context) -> Done | None:
    """Nothing tells this twin that a pane has closed, so it looks again from time to time."""
    mind = mind_of(request.session, ctx)
    if not (mind and mind.hindrance and mind.hindrance.cause == request.cause):
        return Done()
    listeners = tuple(filter(ctx.is_open, dict.fromkeys((*mind.clear_listeners, ask))))
    ctx.write(MINDS).put(request.session, replace(mind, clear_listeners=listeners))
    ctx.poll(10 * MINUTE, then=WatchHindrance(request, ask))
    return None


def clear(session: str, ctx: Context) -> None:
    if (mind := mind_of(session, ctx)) and mind.hindrance:
        ctx.write(MINDS).put(session, replace(mind, hindrance=None, clear_listeners=()))
        for ask in mind.clear_listeners:
            ctx.reply(Done(), to=ask)
