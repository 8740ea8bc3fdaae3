"""The operator's go for a handoff, whether a session suggests it or the user asks for it."""

from actors.base import names
from actors.base.words import Declined, Heard
from actors.consult import Voice, describe
from actors.messages.endings import await_end
from actors.messages.session import HandOff
from actors.operator.close import is_closing
from actors.operator.stops import stop_under_way
from actors.session.tabs import TABS, session_of
from runtime import Context, Done, Failed, Message, Procedure, Step, Trouble, actor

_IN_THE_CLOSE = "No handoff starts during the close."


class AwaitStops(Step, tag="handoffs.await-stops"):
    pass


class AwaitGo(Step, tag="handoffs.await-go"):
    pass


class AwaitSuccessor(Step, tag="handoffs.await-successor"):
    pass


@actor("handoff-go")
class Go(Procedure):
    """Finishes with `Done`, which is the go, or with `Failed`."""

    slug: str
    session: str

    def start(self, ctx: Context) -> None:
        if is_closing(self.slug, ctx):
            ctx.rule("close.no-handoff")
            ctx.finish(Failed(_IN_THE_CLOSE))
        elif self.session == names.operator(self.slug) and (stop := stop_under_way(self.slug, ctx)):
            ctx.rule("handoff.operator")
            await_end(ctx, stop, then=AwaitStops())
        else:
            ctx.finish()

    def on(self, step: Step, outcome: Message, ctx: Context) -> None:
        self.start(ctx)


def hand_off_on_word(voice: Voice, session: str, ctx: Context) -> Heard | Declined:
    session = names.role_of(session)
    listed, name = ctx.read(TABS).get(session_of(ctx, session)), f"{ctx.name}/handoff-of-{session}"
    is_ours = listed is not None and listed.seat.voice.slug == voice.slug
    if not (is_ours and ctx.is_alive(names.session_actor(session))):
        return Declined(f"{voice.slug} has no session {session} at work.")
    if is_closing(voice.slug, ctx):
        ctx.rule("close.no-handoff")
        return Declined(_IN_THE_CLOSE)
    if ctx.is_alive(name) or ctx.is_alive(names.handoff_of(session)):
        return Declined(f"The handoff of {session} is under way.")
    ctx.spawn(name, HandoffOnWord(voice, session))
    return Heard(f"{session} finishes what it is doing, and is then handed off.")


@actor("handoff-on-word")
class HandoffOnWord(Procedure):
    voice: Voice
    session: str

    def start(self, ctx: Context) -> None:
        ctx.call(Go(self.voice.slug, self.session), then=AwaitGo())

    def on(self, step: Step, outcome: Message, ctx: Context) -> None:
        match step, outcome:
            case AwaitGo(), Done():
                ctx.ask(names.session_actor(self.session), HandOff(), then=AwaitSuccessor())
                return
            case _, Trouble():
                ctx.rule("failure.tell")
                self.voice.report(ctx, f"could not hand off {self.session}", describe(outcome))
        ctx.finish()
