"""A ticket that waits for a blocker which nobody will finish is a question for the user."""

from actors.agent.work.job import ABORT, PARK
from actors.base import names
from actors.base.items import Choice, Question
from actors.base.words import Declined, RetryTicket
from actors.board.graph import is_blocked_by, open_blockers
from actors.board.messages import Park, Revive, Trigger
from actors.board.stages import Stage
from actors.board.task import ALL, FOLLOWERS, GIVEN_UP, STARTABLE, TASKS, Task
from actors.consult import Decided, Voice
from actors.ports.issues import RemoveBlocker
from runtime import Context, Data, Message, Procedure, Step, actor


class Asking(Step, tag="orchestrator.asking"):
    task: str


class OpenQuestion(Data, tag="orchestrator.open-question"):
    blocker: str
    call: int


def ask_about_stranded(
    voice: Voice, asked: dict[str, OpenQuestion], ctx: Context, *, at_rest: bool
) -> None:
    """Brings `asked` up to date, so that each stranded ticket has a question and no other has."""
    for ticket, question in list(asked.items()):
        if not _is_stranded(ticket, question.blocker, ctx):
            ctx.cancel(asked.pop(ticket).call)
    for ticket, blocker in _find_stranded(voice.slug, ctx, at_rest=at_rest).items():
        if ticket not in asked:
            stranded = Stranded(Voice(voice.slug, voice.name, ticket), blocker)
            asked[ticket] = OpenQuestion(blocker, ctx.call(stranded, then=Asking(ticket)))


def plight(blocker: Task, ctx: Context) -> str:
    """Why nobody will finish this blocker; empty if somebody will."""
    if blocker.stage == Stage.CANCELLED:
        return "was cancelled"
    if blocker.taken:
        return "is taken by you"
    if blocker.parked or blocker.on_hold:
        return "is parked" if blocker.parked else "is on hold"
    if not ctx.is_alive(names.orchestrator(blocker.slug)):
        return "is in no running milestone"
    return ""


def _find_stranded(slug: str, ctx: Context, *, at_rest: bool) -> dict[str, str]:
    """Tickets and their blockers. Most are asked about only once nothing else can run."""
    tasks = ctx.read(TASKS)
    if at_rest:
        return {
            ticket.id: blocker.id
            for ticket in tasks.scan(STARTABLE, slug)
            for blocker in reversed(open_blockers(tasks, ticket))
            if plight(blocker, ctx)
        }
    return {
        ticket.id: blocker.id
        for blocker in tasks.scan(GIVEN_UP, ALL)
        for ticket in tasks.scan(FOLLOWERS, blocker.id)
        if ticket.slug == slug and ticket.wants_agent and is_blocked_by(ticket, blocker.id)
        if not blocker.is_done and (blocker.stage == Stage.CANCELLED or ticket.started)
    }


def _is_stranded(ticket: str, blocker: str, ctx: Context) -> bool:
    tasks = ctx.read(TASKS)
    waits = tasks[ticket].wants_agent and is_blocked_by(tasks[ticket], blocker)
    return waits and not tasks[blocker].is_done and bool(plight(tasks[blocker], ctx))


def _could_run_again(ticket: Task, ctx: Context) -> bool:
    """One that is stranded itself would only bring its own question back."""
    stopped = (
        ticket.slug and (ticket.parked or ticket.has_ended) and not (ticket.closed or ticket.taken)
    )
    blockers = open_blockers(ctx.read(TASKS), ticket)
    stranded = any(plight(blocker, ctx) for blocker in blockers)
    return bool(stopped) and _has_operator(ticket, ctx) and not stranded


def _has_operator(ticket: Task, ctx: Context) -> bool:
    """Without one, nobody would start an orchestrator for a ticket that is taken up again."""
    return ctx.is_alive(names.operator(ticket.slug))


class AskUser(Step, tag="stranded.ask-user"):
    pass


class Act(Step, tag="stranded.act"):
    pass


@actor("stranded")
class Stranded(Procedure):
    voice: Voice
    blocker: str

    def start(self, ctx: Context) -> None:
        ticket, blocker = self.voice.task, ctx.read(TASKS)[self.blocker]
        ctx.rule("pick.cancelled" if blocker.stage == Stage.CANCELLED else "close.begin")
        choices = [PARK, Choice("unlink", f"Go on without {blocker.id}", "The link is removed.")]
        if _could_run_again(blocker, ctx):
            choices.append(
                Choice("revive", f"Take {blocker.id} up again", f"{ticket} waits for it.")
            )
        else:
            choices.append(Choice("look", "Look again", "The tracker is read once more."))
        event = f"{ticket} waits for {blocker.id}, which {plight(blocker, ctx) or 'had stopped'}."
        question = Question("scope", event, (*choices, ABORT), "park")
        self.voice.ask(ctx, f"asks what becomes of {ticket}", question, then=AskUser())

    def on(self, step: Step, outcome: Message, ctx: Context) -> None:
        tasks = ctx.read(TASKS)
        ticket, blocker = tasks[self.voice.task], tasks[self.blocker]
        match step, outcome:
            case AskUser(), Decided("park"):
                ctx.ask(names.BOARD, Park(ticket.id), then=Act())
            case AskUser(), Decided("abort"):
                ctx.ask(names.BOARD, Trigger(ticket.id, "cancel"), then=Act())
            case AskUser(), Decided("revive") if ctx.is_alive(names.orchestrator(blocker.slug)):
                ctx.ask(names.BOARD, Revive(blocker.id), then=Act())
            case AskUser(), Decided("revive"):
                # Only its operator knows whether that milestone can run again.
                ctx.ask(names.INBOX, RetryTicket(blocker.id), then=Act())
            case Act(), Declined(reason):
                self.voice.report(ctx, f"could not take {blocker.id} up again", reason)
                ctx.finish()
            case AskUser(), Decided("unlink"):
                unlink = RemoveBlocker(ticket.number, blocker.number)
                self.voice.ask_or_escalate(
                    ctx, unlink, f"remove the blocker of {ticket.id}", then=Act()
                )
            case _:
                ctx.finish()
