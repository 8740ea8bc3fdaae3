"""Puts the issues that the user names on the board as loose tickets, or files one first."""

from actors.base import names
from actors.base.words import Declined, Heard, RunLoose
from actors.board.messages import Sync, Synced
from actors.board.task import TASKS
from actors.board.tickets.loose import select
from actors.consult import describe
from actors.ports.issues import NO_MILESTONE, Candidates, FindIssues, Issue, PostIssue
from actors.ports.request import request
from runtime import Context, Message, Procedure, Step, Trouble, actor

TITLE_CHARACTERS = 120


class Find(Step, tag="admission.find"):
    pass


class File(Step, tag="admission.file"):
    pass


class TellBoard(Step, tag="admission.tell-board"):
    lines: tuple[str, ...]


@actor("admission")
class Admission(Procedure):
    """Finishes with `Heard` or `Declined`."""

    word: RunLoose

    def start(self, ctx: Context) -> None:
        ctx.rule("week.loose")
        numbers, label, text = self.word.numbers, self.word.label.strip(), self.word.text.strip()
        if sum(map(bool, (numbers, label, text))) != 1:
            ctx.finish(Declined("Give either issues' numbers, or a label, or a line of text."))
        elif text:
            request(ctx, _issue_of(text, f"loose {ctx.next_id()}"), then=File())
        else:
            request(ctx, FindIssues(numbers, label), then=Find())

    def on(self, step: Step, outcome: Message, ctx: Context) -> None:
        match step, outcome:
            case Find(), Candidates(()):
                ctx.finish(Declined(f"No open issue has the label “{self.word.label}”."))
            case Find(), Candidates(candidates):
                selection = select(candidates, ctx.read(TASKS), ctx.is_alive)
                lines = (*map(_news, selection.taken), *selection.passed_over)
                ctx.ask(names.BOARD, Sync(names.GENERAL, selection.taken), then=TellBoard(lines))
            case File(), Issue(number):
                lines = (f"Filed as {names.ticket_id(number)}.", _news(outcome))
                ctx.ask(names.BOARD, Sync(names.GENERAL, (outcome,)), then=TellBoard(lines))
            case TellBoard(lines), Synced():
                ctx.finish(Heard("\n".join(lines)))

            case File(), Trouble():
                ctx.rule("failure.tell")
                ctx.finish(Declined(f"Could not file the issue: {describe(outcome)}"))
            case _, Trouble(error):
                ctx.rule("failure.tell")
                ctx.finish(Declined(f"Nothing starts: {error}"))


def _issue_of(text: str, key: str) -> PostIssue:
    """The first line is the title. Whatever does not fit there is whole in the body."""
    title, _, body = text.partition("\n")
    if len(title) > TITLE_CHARACTERS:
        title, body = f"{title[: TITLE_CHARACTERS - 1]}…", text
    words = (title.strip(), body.strip())
    return PostIssue(key, NO_MILESTONE.number, *words, verbatim=words)


def _news(issue: Issue) -> str:
    key = names.ticket_id(issue.number)
    if issue.on_hold:
        return f"{key} is on hold, and starts after `huntaway release {issue.number}`."
    return f"{key} joins the fleet."
