"""Stops the sessions of a ticket that comes back under another slug, and so gets new ones."""

from actors.session.messages import Ended, EndSession
from actors.session.session import ensure_session
from actors.session.tabs import TABS
from runtime import Context, Message, Procedure, Step, actor


class Stopping(Step, tag="vacating.stopping"):
    pass


def vacating_of(task: str) -> str:
    return f"vacating-{task}"


@actor("vacating")
class Vacating(Procedure):
    """Finishes with `Done` once each is closed or left open on the user's word, or with trouble."""

    sessions: tuple[str, ...]

    def start(self, ctx: Context) -> None:
        tabs = ctx.read(TABS)
        if listed := [session for session in self.sessions if session in tabs]:
            self.sessions = tuple(listed[1:])
            ctx.ask(ensure_session(ctx, tabs[listed[0]].seat), EndSession(), then=Stopping())
        else:
            ctx.finish()

    def on(self, step: Step, outcome: Message, ctx: Context) -> None:
        if isinstance(outcome, Ended):
            self.start(ctx)
        else:
            ctx.finish(outcome)
