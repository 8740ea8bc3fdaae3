"""Sees a change of scope through: a correction with its notes, or a new requirement."""

import re

from actors.base.items import FROM_THE_USER
from actors.base.words import Declined, Heard
from actors.board.task import TASKS
from actors.consult import Voice, describe
from actors.ports.issues import Issue, ReadIssue
from actors.ports.request import read_once
from actors.scope.correction import Corrected, Correcting, unposted, unread
from actors.scope.notes import Noted, Noting
from actors.scope.requirement import NewRequirement
from runtime import Context, Message, Procedure, Step, Trouble, actor

_TICKET = re.compile(r"#[1-9][0-9]{0,17}")


class Read(Step, tag="scope.read"):
    pass


class Change(Step, tag="scope.change"):
    pass


class Note(Step, tag="scope.note"):
    news: str


@actor("scope-change")
class ScopeChange(Procedure):
    """Finishes with `Heard` or `Declined`, for whoever asked for the change."""

    voice: Voice
    task: str
    words: str
    is_new: bool
    requester: str = ""  # a role whose words the user has approved; none, if they are the user's

    @property
    def said(self) -> str:
        return (
            f"From {self.requester}: {self.words}" if self.requester else FROM_THE_USER + self.words
        )

    def start(self, ctx: Context) -> None:
        if not _TICKET.fullmatch(self.task):
            ctx.finish(Declined(f"{self.task} is not a ticket."))
            return
        number = int(self.task.removeprefix("#"))
        if self.is_new:
            read_once(ctx, ReadIssue(number), then=Read())
        else:
            ctx.call(Correcting(number, self.said), then=Change())

    def on(self, step: Step, outcome: Message, ctx: Context) -> None:
        match step, outcome:
            case Read(), Issue():
                ctx.call(NewRequirement(outcome, self.words), then=Change())
            case Read(), Trouble():
                ctx.finish(unread(self.task, outcome, ctx))
            case Change(), Heard() | Declined():
                ctx.finish(outcome)
            case Change(), Corrected(link):
                verbatim = () if self.requester else (self.words,)
                noting = Noting(self.task, self.words, link, verbatim)
                ctx.call(noting, then=Note(self._news(link, ctx)))

            case Note(news), Noted(lines):
                ctx.finish(Heard("\n".join((news, *lines))))
            case Note(news), Trouble():
                ctx.finish(Heard(f"{news}\nOther issues may lack their note: {describe(outcome)}"))
            case _, Trouble():
                ctx.finish(unposted(self.task, outcome, ctx))

    def _news(self, link: str, ctx: Context) -> str:
        ticket = ctx.read(TASKS)[self.task]
        when = "with its next plan" if ticket.is_active else "once the ticket is taken up"
        return f"{self.task} is corrected, and its agent gets that {when}. {link}".rstrip()
