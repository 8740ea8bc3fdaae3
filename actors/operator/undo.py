"""Files the loose ticket that reverts a landed one."""

from actors.base import names
from actors.base.words import Declined, Heard
from actors.board.messages import FileUndo, Refused
from actors.board.stages import Stage
from actors.board.task import DEPENDENTS, TASKS, Task, base_of
from actors.board.tickets.moves import is_past_stopping
from actors.consult import describe
from actors.ports.issues import NO_MILESTONE, Issue, PostIssue
from actors.ports.request import request
from runtime import Context, Message, Procedure, Step, Trouble, actor

TITLE_CHARACTERS = 100


class File(Step, tag="undo.file"):
    pass


class TellBoard(Step, tag="undo.tell-board"):
    ticket: str


@actor("undo")
class FilingUndo(Procedure):
    """Finishes with `Heard` or `Declined`. Said twice, it still files one ticket."""

    task: str

    def start(self, ctx: Context) -> None:
        ctx.rule("land.undo")
        ticket = ctx.read(TASKS).get(self.task)
        if ticket is None or not ticket.number:
            ctx.finish(Declined(f"The board has no ticket {self.task}."))
        elif ticket.work.merged:
            request(ctx, _issue_for(ticket), then=File())
        elif ticket.has_ended or ticket.has_landed:
            ctx.finish(Declined(f"huntaway has landed nothing for {ticket.id}."))
        else:
            abort = f"`huntaway abort {ticket.number}` cancels it"
            ctx.finish(Declined(f"{ticket.id} has not landed; {abort}."))

    def on(self, step: Step, outcome: Message, ctx: Context) -> None:
        match step, outcome:
            case File(), Issue(number) if known := _filed(number, ctx):
                ctx.finish(Declined(_about_earlier(known, ctx)))
            case File(), Issue(number):
                filing = FileUndo(outcome, self.task)
                ctx.ask(names.BOARD, filing, then=TellBoard(names.ticket_id(number)))
            case _, Trouble():
                ctx.rule("failure.tell")
                ctx.finish(Declined(f"Could not file the revert: {describe(outcome)}"))
            case _, Refused(reason=why):
                ctx.finish(Declined(f"Could not file the revert: {why}."))
            case TellBoard(ticket), _:
                ctx.finish(Heard(_outlook(ctx.read(TASKS)[ticket], ctx)))


def _issue_for(ticket: Task) -> PostIssue:
    commit = ticket.work.merged
    title = f"Revert “{(ticket.work.title or ticket.title)[:TITLE_CHARACTERS]}”"
    body = f"Undo the change of {ticket.id}, which landed as {commit}. Keep all that came after it."
    return PostIssue(
        f"undo {ticket.id} {commit}", NO_MILESTONE.number, title, body, priority="urgent"
    )


def _filed(number: int, ctx: Context) -> Task | None:
    known = ctx.read(TASKS).get(names.ticket_id(number))
    return known if known and known.reverts else None


def _outlook(undo: Task, ctx: Context) -> str:
    lines = [
        f"{undo.id} reverts {undo.reverts}. It is verified, and lands as any other ticket does."
    ]
    if base_of(ctx).broken and not undo.repair:
        lines.append("The base is broken, so it waits for the repair.")
    for other in ctx.read(TASKS).scan(DEPENDENTS, undo.reverts):
        if other.number and is_past_stopping(other):
            lines.append(f"{other.id} builds on {undo.reverts}, and stays on the base.")
        elif other.number and not other.has_ended:
            park = f"`huntaway park {other.number}` holds it back"
            lines.append(f"{other.id} builds on {undo.reverts}, and has yet to land; {park}.")
    return "\n".join(lines)


def _about_earlier(undo: Task, ctx: Context) -> str:
    landed = {task.reverts: task for _, task in ctx.read(TASKS).items() if task.work.merged}
    latest, is_back = undo, False
    while latest.id in landed:
        latest, is_back = landed[latest.id], not is_back
    if is_back:
        again = f"`huntaway undo {latest.number}` takes it off again"
        return f"{latest.id} has brought the change of {undo.reverts} back; {again}."
    if undo.parked or undo.stage == Stage.CANCELLED:
        return f"{undo.id} was filed for that; `huntaway retry {undo.number}` takes it up again."
    return f"{undo.id} {'has undone' if undo.has_landed else 'is undoing'} {undo.reverts} already."
