"""A correction is a comment on the issue, never an edit, and becomes added work."""

from actors.base import names
from actors.base.items import users_words
from actors.base.words import Declined
from actors.board.messages import Amend, BeginCorrection, Refused
from actors.board.task import TASKS, Task
from actors.board.tickets.added import why_too_late
from actors.consult import describe
from actors.messages.orchestrator import AddWork
from actors.ports.issues import Comment, Commented, Issue, ReadIssue
from actors.ports.request import read_once, request
from actors.scope.notes import HEADING
from runtime import Context, Done, Message, Procedure, Step, Trouble, actor


class Corrected(Message, tag="correction.corrected"):
    link: str


class AwaitTurn(Step, tag="correction.await-turn"):
    pass


class Read(Step, tag="correction.read"):
    pass


class Post(Step, tag="correction.post"):
    issue: Issue


class PassOn(Step, tag="correction.pass-on"):
    link: str


def unread(task: str, trouble: Trouble, ctx: Context) -> Declined:
    ctx.rule("scope.too-late")
    return Declined(f"Nothing is posted, since {task} could not be read: {describe(trouble)}")


def unposted(task: str, trouble: Trouble, ctx: Context) -> Declined:
    ctx.rule("failure.tell")
    return Declined(f"Could not post on {task}: {describe(trouble)}")


@actor("correct")
class Correcting(Procedure):
    """Finishes with `Corrected` or `Declined`. The ticket is not accepted before that."""

    number: int
    said: str

    @property
    def task(self) -> str:
        return names.ticket_id(self.number)

    def start(self, ctx: Context) -> None:
        ctx.ask(names.BOARD, BeginCorrection(self.task), then=AwaitTurn())

    def on(self, step: Step, outcome: Message, ctx: Context) -> None:
        ticket = ctx.read(TASKS).get(self.task)
        match step, outcome:
            case AwaitTurn(), Done() if ticket and (why := why_too_late(ticket)):
                self._refuse(f"{why}.{_way_on(ticket)}", ctx)
            case AwaitTurn(), Done():
                read_once(ctx, ReadIssue(self.number), then=Read())
            case AwaitTurn(), Refused(reason=why):
                ctx.finish(Declined(f"Nothing is posted, since {why}."))
            case Read(), Issue(state="done" | "dropped"):
                self._refuse("is closed.", ctx)
            case Read(), Issue(number):
                text, verbatim = f"{HEADING}\n\n{self.said}", users_words([self.said])
                comment = Comment(f"scope {ctx.next_id()}", number, text, verbatim)
                request(ctx, comment, then=Post(outcome))
            case Read(), Trouble():
                ctx.finish(unread(self.task, outcome, ctx))

            case Post(issue), Commented(link):
                self._pass_on(issue, link, ctx)
            case PassOn(link), Done():
                ctx.rule("scope.correct")
                ctx.finish(Corrected(link))
            case PassOn(link), Refused(reason=why):
                self._decline(f"{why}.", link, ctx)
            case PassOn(link), Trouble():
                self._decline(f"it could not be passed on: {describe(outcome)}", link, ctx)
            case _, Trouble():
                ctx.finish(unposted(self.task, outcome, ctx))

    def _pass_on(self, issue: Issue, link: str, ctx: Context) -> None:
        ticket = ctx.read(TASKS).get(self.task)
        lines = (f"The scope of this ticket has changed. {link}".rstrip(), self.said)
        if not (issue.milestone or (ticket and ticket.slug == names.GENERAL)):
            self._decline(f"{self.task} has no milestone.", link, ctx)
        elif ticket and ticket.agent:
            ctx.ask(names.orchestrator(ticket.slug), AddWork(self.task, lines), then=PassOn(link))
        else:
            ctx.ask(names.BOARD, Amend(self.task, lines, issue.number), then=PassOn(link))

    def _decline(self, why: str, link: str, ctx: Context) -> None:
        ctx.rule("scope.too-late")
        stays = link and f"\nIt is posted as a comment, which no agent reads: {link}"
        ctx.finish(Declined(f"No step takes the correction: {why}{stays}"))

    def _refuse(self, why: str, ctx: Context) -> None:
        ctx.rule("scope.too-late")
        ctx.finish(Declined(f"Nothing is posted or changed, since {self.task} {why}"))


def _way_on(ticket: Task) -> str:
    if ticket.has_ended and not ticket.has_landed:
        return ""
    way = f"\n`huntaway correct --new {ticket.number} WORDS` files your words as a new ticket"
    undo = f", and `huntaway undo {ticket.number}` reverts this one" if ticket.work.merged else ""
    return f"{way}{undo}."
