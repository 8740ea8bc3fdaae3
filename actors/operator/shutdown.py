"""The operator ends last, and its own session just before it."""

from actors.base import names
from actors.base.items import ITEMS, OPEN, SHELF
from actors.base.names import front_of
from actors.base.words import Declined, Heard
from actors.consult import Voice
from actors.items.keeper import OperatorEnded
from actors.messages.session import Ended, EndSession
from actors.operator.dismissal import dismissal_of
from actors.operator.session import ensure_own_session, open_front
from actors.operator.steps import StopOwnSession
from actors.operator.stops import StopInTurn
from actors.session.tabs import TABS, session_of
from runtime import Context, Message


def take_leave(voice: Voice, business: str, ctx: Context) -> None:
    """Answers the user's word. With a session, `StopOwnSession` follows."""
    ctx.rule("close.planner")
    has_tab = session_of(ctx, voice.name) in ctx.read(TABS)
    if waiting := _ends_after(voice.slug, business, ctx):
        ctx.reply(Declined(f"The operator ends last: after {waiting}."))
    elif has_tab or ctx.is_alive(names.session_actor(voice.name)):
        ctx.stop(front_of(voice.slug))
        stop = StopInTurn(voice.slug, ensure_own_session(voice, ctx), EndSession(announce=has_tab))
        ctx.call(stop, then=StopOwnSession(), name=dismissal_of(voice.slug, voice.name))
        ctx.reply(Heard(f"{voice.name} ends once its session has stopped."))
    else:
        ctx.reply(Heard(f"{voice.name} has ended."))
        _end(voice, ctx)


def after_own_session(
    voice: Voice, business: str, home: str, outcome: Message, ctx: Context
) -> None:
    if isinstance(outcome, Ended) and outcome.findings:
        voice.report(ctx, "leaves findings to you", "\n".join(outcome.findings))
    if not (isinstance(outcome, Ended) and outcome.closed):
        voice.report(ctx, "runs on, since its session was not stopped")
        open_front(voice, home, ctx)
    elif waiting := _ends_after(voice.slug, business, ctx):
        voice.report(ctx, f"has stopped its session, and ends only after {waiting}")
    else:
        voice.report(ctx, "has ended")
        _end(voice, ctx)


def _ends_after(slug: str, business: str, ctx: Context) -> str:
    """The roles and questions that must end first. Those of its own session end with it."""
    roles = (names.planner(slug), names.orchestrator(slug))
    own = (front_of(slug), names.session_actor(names.operator(slug)))
    questions = (item for item in ctx.read(ITEMS).scan(SHELF, (OPEN, slug)) if item.numbers("open"))
    others = [item.id for item in questions if not item.reply_to.startswith(own)]
    return ", ".join((*filter(ctx.is_alive, roles), *others)) or business


def _end(voice: Voice, ctx: Context) -> None:
    ctx.send(names.keeper(voice.slug), OperatorEnded())
    ctx.finish()
