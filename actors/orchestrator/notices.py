"""News that nothing waits for.

Sessions hear of a swap or of changed instructions, and other orchestrators of the stage of a
ticket behind which they hold one of theirs.
"""

from actors.base import names
from actors.board.stages import FROM_WORK_REVIEW
from actors.board.task import TASKS, Task
from actors.consult import Voice
from actors.messages.orchestrator import StageReport, Swapped
from actors.messages.session import Inform
from actors.ports.instructions import Notice
from actors.session.tabs import TABS
from runtime import Context, Data, Step, Trouble


class Informing(Step, tag="orchestrator.informing"):
    session: str
    subject: str


def tell_of_swap(swapped: Swapped, ctx: Context) -> None:
    first, second = swapped.first, swapped.second
    news = {
        first: f"Your ticket now lands before {second}.",
        second: f"{first} now lands before your ticket, whose branch is then updated.",
    }
    for ticket, line in news.items():
        notice = Notice((f"The landing order has changed. {line}",))
        _inform(ctx.read(TASKS)[ticket].agent, notice, "the new landing order", ctx)


def tell_of_instructions(landed: Task, files: tuple[str, ...], ctx: Context) -> None:
    commit = landed.work.merged
    lines = (
        f"{landed.id} has landed as {commit}, and changed these instructions: {', '.join(files)}.",
        f"Your checkout may be older, so read each with `git show {commit}:PATH` before you go on."
        " Run `git fetch` first if that commit is unknown. A path that it lacks was deleted.",
    )
    for session, _ in ctx.read(TABS).items():
        if session != landed.agent:
            _inform(session, Notice(lines), f"the instructions that {landed.id} changed", ctx)


def tell_of_unread(voice: Voice, step: Informing, trouble: Trouble, ctx: Context) -> None:
    """A notice is never sent again, and a session that is leaving needs none."""
    session = step.session
    if session in ctx.read(TABS) and not ctx.is_alive(names.stop_of(session)):
        ctx.rule("failure.tell")
        voice.report(ctx, f"could not tell {session} of {step.subject}", trouble.error)


def _inform(session: str, notice: Notice, subject: str, ctx: Context) -> None:
    tender = names.session_actor(session)
    if session in ctx.read(TABS) and ctx.is_alive(tender):
        ctx.ask(tender, Inform(notice), then=Informing(session, subject))


class Watcher(Data, tag="orchestrator.watcher"):
    name: str
    task: str
    told_of_review: bool = False


def tell_watchers(watchers: list[Watcher], ctx: Context) -> list[Watcher]:
    """Gives those who have yet to get their last report."""
    watching = []
    for watcher in watchers:
        ticket = ctx.read(TASKS)[watcher.task]
        in_review = ticket.stage in FROM_WORK_REVIEW
        over = ticket.is_done or not ticket.is_active
        if over or (in_review and not watcher.told_of_review):
            ctx.send(watcher.name, StageReport(ticket.id))
        if not over:
            watching.append(Watcher(watcher.name, ticket.id, watcher.told_of_review or in_review))
    return watching
