"""Reads what others may have done to a train's issues and pull requests, and to the protection."""

import attrs
from msgspec.structs import replace

from actors.agent.landing.policy import forbidden
from actors.agent.landing.pull import needs_a_look, occasion_of
from actors.agent.landing.recheck_issue import changes_to
from actors.base import names
from actors.base.config import Landing
from actors.board.messages import Merged, Returned, Sync
from actors.board.task import TASKS, Mandate, Task
from actors.consult import describe
from actors.lander.queue import QUEUE
from actors.ports.forge import (
    Checks,
    Protection,
    Pull,
    ReadChecks,
    ReadProtection,
    ReadPull,
    ReadStanding,
    Standing,
    by_pull_request,
)
from actors.ports.issues import Issue, ReadIssue
from actors.ports.repo import FindLanded, Landed, NotOnBase
from actors.ports.request import read_once, request
from runtime import Context, Message, Procedure, Step, Trouble, actor

MAX_RELAPSES = 3  # of one head's checks, between their verdict and the merge


class Looked(Message, tag="last-look.looked"):
    protection: Protection
    verdicts: tuple[Merged | Returned, ...]  # on those that cannot go on
    ejections: dict[str, str]  # by ticket, its last one from the merge queue


class AtProtection(Step, tag="last-look.at-protection"):
    pass


class AtPull(Step, tag="last-look.at-pull"):
    pass


class AtBase(Step, tag="last-look.at-base"):
    pass


class AtChecks(Step, tag="last-look.at-checks"):
    pass


class AtIssue(Step, tag="last-look.at-issue"):
    pass


class TellBoard(Step, tag="last-look.tell-board"):
    now: Mandate


_READS: dict[type[Step], str] = {
    AtPull: "pull request",
    AtBase: "base",
    AtChecks: "checks",
    AtIssue: "issue",
    TellBoard: "issue",
}


@actor("last-look")
class LastLook(Procedure):
    """Finishes with `Looked`.

    GitHub lets an admin's login past the rules unasked, so they are read and kept here.
    """

    left: list[str]
    landing: Landing
    protection: Protection = attrs.Factory(Protection)
    verdicts: list[Merged | Returned] = attrs.Factory(list)
    ejections: dict[str, str] = attrs.Factory(dict)

    def start(self, ctx: Context) -> None:
        request(ctx, ReadProtection(), then=AtProtection())

    def on(self, step: Step, outcome: Message, ctx: Context) -> None:
        ticket = ctx.read(TASKS)[self.left[0]]
        work = ticket.work
        back = Returned(ticket.id, work.head)
        match step, outcome:
            case AtProtection(), Protection():
                self.protection = outcome
                self._look(ctx)
            case AtProtection(), _:
                ctx.finish(outcome)

            case _, (Pull(state="merged") as pull) | Standing(Pull(state="merged") as pull):
                self._next(ctx, Merged(ticket.id, pull.merged_as, pull_head=pull.head))
            case _, Standing(queued=True, ejection_id=ejection):
                self.ejections[ticket.id] = ejection  # only the queue's own end counts now
                self._next(ctx)
            case _, (Pull() as pull) | Standing(pull) if needs_a_look(pull, work):
                self._next(ctx, replace(back, look_at="pull"))
            case _, Standing(lacks=lacks) if lacks:
                self._next(ctx, replace(back, look_at="pull", protection=self.protection))
            case _, Standing(ejection_id=ejection):
                self.ejections[ticket.id] = ejection
                request(ctx, FindLanded(ticket.number, work.base), then=AtBase())
            case _, Pull():
                request(ctx, FindLanded(ticket.number, work.base), then=AtBase())

            case AtBase(), Landed(work.base):
                self._read_checks(ticket, ctx)
            case AtBase(), Landed() | NotOnBase():
                # The forge merges all that the branch holds, so what was forced away would return.
                ctx.rule("land.own")
                self._next(ctx, replace(back, stale=True))

            case AtChecks(), Checks("passed" | "none" | "off"):
                self._read_issue(ticket, ctx)
            case AtChecks(), Checks():
                ctx.rule("forge.verdict")
                self._next(ctx, _after_a_relapse(ticket))

            case AtIssue(), Issue(title=title, body=body, milestone=milestone, state=state):
                # A hold or a new blocker takes effect on the board.
                now = Mandate(title, body, milestone, state)
                ctx.ask(names.BOARD, Sync(ticket.slug, (outcome,)), then=TellBoard(now))
            case _, Trouble():
                doing = f"read the {_READS[type(step)]} before the landing"
                trouble = f"Could not {doing}: {describe(outcome)}"
                ctx.rule("failure.tell")
                self._next(ctx, replace(back, trouble=trouble))
            case TellBoard(now), _ if changes_to(ticket, now):
                self._next(ctx, replace(back, look_at="issue"))
            case TellBoard(), _:
                self._next(ctx)

    def _next(self, ctx: Context, verdict: Merged | Returned | None = None) -> None:
        del self.left[0]
        self.verdicts += [verdict] if verdict else []
        self._look(ctx)

    def _look(self, ctx: Context) -> None:
        while self.left and (verdict := self._against_the_rules(self.left[0], ctx)):
            self.verdicts.append(verdict)
            del self.left[0]
        if not self.left:
            ctx.finish(Looked(self.protection, tuple(self.verdicts), self.ejections))
        elif pull := (ticket := ctx.read(TASKS)[self.left[0]]).work.pull:
            read = ReadStanding(pull) if self.protection.guards_merges else ReadPull(pull)
            read_once(ctx, read, then=AtPull())
        else:
            self._read_issue(ticket, ctx)

    def _against_the_rules(self, task: str, ctx: Context) -> Returned | None:
        work = ctx.read(TASKS)[task].work
        if work.pull:
            landing = replace(self.landing, mode="pull-request")
        else:
            landing = ctx.read(QUEUE)[task].landing
        if trouble := forbidden(landing, self.protection):
            return Returned(task, work.head, trouble=trouble)
        if not work.pull and by_pull_request(landing, self.protection):
            ctx.rule("week.protected")
            return Returned(task, work.head, protection=self.protection)
        return None

    def _read_checks(self, ticket: Task, ctx: Context) -> None:
        work = ticket.work
        if work.is_ci_waived:
            self._read_issue(ticket, ctx)
        else:
            read_once(ctx, ReadChecks(work.pull_head, occasion_of(work)), then=AtChecks())

    def _read_issue(self, ticket: Task, ctx: Context) -> None:
        ctx.rule("ticket.outside")
        read_once(ctx, ReadIssue(ticket.number), then=AtIssue())


def _after_a_relapse(ticket: Task) -> Returned:
    """Its checks are watched anew, which gives a red one its second try."""
    work = ticket.work
    mark = f"relapse of {work.head}"
    back = Returned(ticket.id, work.head, look_at="pull", heard=mark)
    if work.heard.count(mark) < MAX_RELAPSES:
        return back
    trouble = f"Time and again, its checks are no longer green when it is to merge: {work.pull_url}"
    return replace(back, trouble=trouble)
