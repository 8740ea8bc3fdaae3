"""What every operator does: it takes the user's words about its slug's roles and tickets."""

from actors.base import names, words
from actors.base.words import Declined, Heard
from actors.board.messages import Refused, Revive
from actors.board.task import TASKS
from actors.consult import Voice
from actors.messages.session import SuggestHandoff
from actors.operator import steps as s
from actors.operator.close import AwaitReport, ReportWait
from actors.operator.dismissal import dismiss, dismissal_of
from actors.operator.handoffs import Go, hand_off_on_word
from actors.operator.shutdown import after_own_session, take_leave
from actors.operator.steps import Life
from actors.ports.issues import Milestone
from actors.session.tabs import session_of
from runtime import Actor, Context, Message, Step, Trouble, actor


@actor("any-operator")
class Operator(Actor):
    slug: str
    home: str = ""  # the repository's web address, for links
    life: Life = "idle"
    milestone: Milestone | None = None
    revivals: int = 0  # that the board has yet to answer

    @property
    def voice(self) -> Voice:
        return Voice.of_operator(self.slug)

    @property
    def orchestrator(self) -> str:
        return names.orchestrator(self.slug)

    @property
    def business(self) -> str:
        """What it must finish before it ends, if anything."""
        doing = {"opening": "its search", "running": "the close"}.get(self.life, "")
        return doing or ("your retry" if self.revivals else "")

    def receive(self, message: Message, ctx: Context) -> None:
        match message:
            case words.Dismiss(name=name):
                self._dismiss(name, ctx)
            case words.HandOff(name=name):
                ctx.reply(hand_off_on_word(self.voice, name, ctx))
            case SuggestHandoff(session):
                ctx.call(Go(self.slug, session), then=s.GivingGo(ctx.asked))
            case words.RetryTicket(task):
                self.revivals += 1
                ctx.ask(names.BOARD, Revive(task), then=s.Reviving(task, ctx.asked))
            case words.Recommend() | words.Say():
                ctx.forward(names.keeper(self.slug), message)
            case AwaitReport():
                wait = ReportWait(self.voice, message, ctx.asked)
                ctx.spawn(f"{ctx.name}/report-{ctx.asked}", wait)
            case _:
                super().receive(message, ctx)

    def on(self, step: Step, outcome: Message, ctx: Context) -> None:
        match step, outcome:
            case s.Reviving(_, ask), Refused(_, why) | Trouble(why):
                self.revivals -= 1
                ctx.reply(Declined(f"{why}."), to=ask)
            case s.Reviving(task, ask), _:
                self.revivals -= 1
                reminder = " It is with you until you give it back." * ctx.read(TASKS)[task].taken
                ctx.reply(Heard(f"{task} is taken up again.{reminder}"), to=ask)
                self._run_again_if_needed(ctx)
            case s.GivingGo(ask), _:
                ctx.reply(outcome, to=ask)
            case s.StopOwnSession(), _:
                after_own_session(self.voice, self.business, self.home, outcome, ctx)

    def _run_again_if_needed(self, ctx: Context) -> None:
        """There may be tickets on the board that no orchestrator runs."""
        raise NotImplementedError

    def _dismiss(self, name: str, ctx: Context) -> None:
        if name == session_of(ctx, ctx.name):
            name = ctx.name
        if ctx.is_alive(dismissal_of(self.slug, name)):
            ctx.reply(Declined(f"The stop of {name} is under way, or waits for your answer."))
        elif name == ctx.name:
            take_leave(self.voice, self.business, ctx)
        else:
            is_closed = self.life == "closed"
            ctx.reply(dismiss(self.voice, name, ctx, is_closed=is_closed, then=s.Dismissing()))
