"""Stops the sessions of a ticket that comes back under another slug, and so gets new ones."""

from msgspec.structs import replace

from actors.consult import Voice
from actors.messages.session import Ended, EndSession
from actors.session.session import ensure_session
from actors.session.tabs import TABS, TABS_BY_TASK
from runtime import Context, Message, Procedure, Step, actor


class Stopping(Step, tag="vacating.stopping"):
    pass


def vacating_of(task: str) -> str:
    return f"vacating-{task}"


def left_behind(voice: Voice, ctx: Context) -> tuple[str, ...]:
    """The sessions that the ticket of this voice still has under another slug."""
    return tuple(
        tab.seat.name
        for tab in ctx.read(TABS).scan(TABS_BY_TASK, voice.task)
        if tab.seat.voice.slug != voice.slug and not tab.is_spared
    )


@actor("vacating")
class StopOldSessions(Procedure):
    """Finishes with `Done` once each is closed or left open on the user's word, or with trouble."""

    sessions: tuple[str, ...]
    voice: Voice | None = None  # in place of their own, whose operator may have ended

    def start(self, ctx: Context) -> None:
        tabs = ctx.read(TABS)
        if listed := [session for session in self.sessions if session in tabs]:
            self.sessions = tuple(listed[1:])
            seat = tabs[listed[0]].seat
            session = ensure_session(ctx, replace(seat, voice=self.voice or seat.voice))
            ctx.ask(session, EndSession(), then=Stopping())
        else:
            ctx.finish()

    def on(self, step: Step, outcome: Message, ctx: Context) -> None:
        if isinstance(outcome, Ended):
            self.start(ctx)
        else:
            ctx.finish(outcome)
