"""Takes the user's words to a session, or adds them to the work of a ticket's agent."""

from actors.base import names
from actors.base.items import FROM_THE_USER
from actors.base.words import Declined, Heard
from actors.board.messages import Amend, Refused
from actors.board.stages import Stage
from actors.board.task import TASKS, Task
from actors.consult import describe
from actors.messages.orchestrator import AddWork
from actors.messages.session import Inform
from actors.ports.instructions import Notice
from actors.session.tabs import TABS, session_of
from runtime import Context, Failed, Message, Procedure, Step, Trouble, actor

_WRITING = (Stage.PLANNING, Stage.REFINING, Stage.EXECUTING)


class Informing(Step, tag="telling.informing"):
    pass


class AskOrchestrator(Step, tag="telling.ask-orchestrator"):
    task: str


class AskBoard(Step, tag="telling.ask-board"):
    task: str


def slug_for(session: str, ctx: Context) -> str:
    """Empty if there is no such session, and no ticket whose agent has that name."""
    if ticket := _ticket_of(session, ctx):
        return ticket.slug
    listed = ctx.read(TABS).get(session_of(ctx, session))
    return listed.seat.voice.slug if listed else ""


def _ticket_of(agent: str, ctx: Context) -> Task | None:
    ticket = ctx.read(TASKS).get(f"#{agent.rpartition('-')[2]}")
    return ticket if ticket and agent == names.agent(ticket.slug, ticket.number) else None


@actor("telling")
class Telling(Procedure):
    """Finishes with `Heard` or `Declined`, which says what became of the words."""

    session: str
    words: str

    @property
    def lines(self) -> tuple[str, ...]:
        return (FROM_THE_USER + self.words,)

    def start(self, ctx: Context) -> None:
        ctx.rule("word.relay")
        ticket = _ticket_of(self.session, ctx)
        if ticket and ticket.taken:
            ctx.finish(Declined(f"You have taken {ticket.id}. Say it in its tab, or give it back."))
        elif ticket and not (ticket.agent and ticket.stage in _WRITING):
            work = AddWork(ticket.id, self.lines)
            ctx.ask(names.orchestrator(ticket.slug), work, then=AskOrchestrator(ticket.id))
        else:
            ctx.ask(names.session_actor(self.session), Inform(Notice(self.lines)), then=Informing())

    def on(self, step: Step, outcome: Message, ctx: Context) -> None:
        match step, outcome:
            case Informing(), Failed(code="nobody"):
                ctx.finish(Declined(f"Your words were not read: {self.session} is not at work."))
            case Informing(), Trouble():
                ctx.finish(Declined(f"{self.session} has not read your words: {describe(outcome)}"))
            case Informing(), _:
                ctx.finish(Heard(f"{self.session} has read your words."))

            case AskOrchestrator(task), Failed(code="nobody" | "stopped"):
                ctx.ask(names.BOARD, Amend(task, self.lines), then=AskBoard(task))
            case AskOrchestrator(task) | AskBoard(task), Refused(_, why) | Trouble(why):
                ctx.finish(Declined(f"Your words were not added to {task}: {why.rstrip('.')}."))
            case AskOrchestrator(task) | AskBoard(task), _:
                added = f"Your words are added to the work on {task}"
                ask = f"For a question that changes nothing, use `huntaway ask {task[1:]} WORDS`."
                ctx.finish(Heard(f"{added}. {self.session} reads them in a coming turn.\n{ask}"))
