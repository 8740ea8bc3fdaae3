"""After a change of scope, each unstarted issue that names the changed fact gets a note."""

import re

import attrs

from actors.base import names
from actors.board.messages import AddDoubt, Refused
from actors.board.task import TASKS
from actors.consult import describe
from actors.ports.issues import (
    Comment,
    Commented,
    Issue,
    Issues,
    ListIssues,
    ListMilestones,
    Milestones,
)
from actors.ports.request import request
from runtime import Context, Message, Procedure, Step, Trouble, actor

HEADING = "## Change of scope"
MAX_NOTES = 10

_CODE_SPAN = re.compile(r"`\s*([^`\s][^`\n]*?)\s*`")


class Noted(Message, tag="notes.noted"):
    lines: tuple[str, ...]  # for the user


class ReadMilestones(Step, tag="notes.read-milestones"):
    pass


class ReadIssues(Step, tag="notes.read-issues"):
    rest: tuple[int, ...]


class Post(Step, tag="notes.post"):
    number: int
    note: str


class Add(Step, tag="notes.add"):
    number: int


@actor("note-issues")
class Noting(Procedure):
    """Finishes with `Noted`. An issue that it cannot reach is named there, and passed over."""

    task: str
    words: str
    link: str
    verbatim: tuple[str, ...] = ()  # the words, if they are the user's own
    due: list[tuple[int, str]] = attrs.Factory(list)  # each issue, with the fact that it names
    lines: list[str] = attrs.Factory(list)

    def start(self, ctx: Context) -> None:
        request(ctx, ListMilestones(), then=ReadMilestones())

    def on(self, step: Step, outcome: Message, ctx: Context) -> None:
        match step, outcome:
            case ReadMilestones(), Milestones(milestones):
                self._read(tuple(each.number for each in milestones if each.open_issues), ctx)
            case ReadIssues(rest), Issues(issues):
                self.due += [
                    (issue.number, fact)
                    for issue in issues
                    if self._is_unstarted(issue, ctx) and (fact := self._fact_in(issue))
                ]
                self._read(rest, ctx)
            case ReadMilestones() | ReadIssues(), Trouble():
                ctx.rule("failure.tell")
                self.lines.append(f"Other issues may lack their note: {describe(outcome)}")
                self._read((), ctx)

            case Post(number, note), Commented():
                # An agent reads the text of its issue, but not the comments.
                ctx.ask(names.BOARD, AddDoubt(number, note), then=Add(number))
            case Post(number) | Add(number), Trouble(why) | Refused(reason=why):
                ctx.rule("failure.tell")
                self.lines.append(f"The note did not reach {names.ticket_id(number)}: {why}")
                self._post(ctx)
            case Add(number), _:
                self.lines.append(f"{names.ticket_id(number)} has a note of it.")
                self._post(ctx)

    def _read(self, milestones: tuple[int, ...], ctx: Context) -> None:
        if milestones:
            request(ctx, ListIssues(milestones[0]), then=ReadIssues(milestones[1:]))
            return
        if rest := ", ".join(names.ticket_id(number) for number, _ in self.due[MAX_NOTES:]):
            self.lines.append(f"Only {MAX_NOTES} issues get a note. These name it too: {rest}.")
        del self.due[MAX_NOTES:]
        self._post(ctx)

    def _post(self, ctx: Context) -> None:
        if not self.due:
            ctx.finish(Noted(tuple(self.lines)))
            return
        ctx.rule("scope.correct")
        number, fact = self.due.pop(0)
        event = f"This issue names {fact}, and the scope of {self.task} has changed."
        note = f"{event} Does this issue still hold? {self.link}".rstrip() + f"\n\n{self.words}"
        text = f"## Open question\n\n{note}"
        comment = Comment(f"note {ctx.next_id()}", number, text, self.verbatim)
        request(ctx, comment, then=Post(number, note))

    def _is_unstarted(self, issue: Issue, ctx: Context) -> bool:
        key = names.ticket_id(issue.number)
        ticket = ctx.read(TASKS).get(key)
        return issue.state == "open" and key != self.task and not (ticket and ticket.started)

    def _fact_in(self, issue: Issue) -> str:
        """The corrected ticket or a code span of the correction, if the issue has it as a word."""
        text = "\n".join((issue.title, issue.body, *issue.files))
        facts = {span: f"`{span}`" for span in _CODE_SPAN.findall(self.words)}
        for fact, shown in (facts | {self.task: self.task}).items():
            if fact in text and re.search(rf"(?<!\w){re.escape(fact)}(?!\w)", text):
                return shown
        return ""
