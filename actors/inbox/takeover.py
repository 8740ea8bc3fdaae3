"""The user takes a ticket over, or gives it back."""

from actors.agent.old_sessions import StopOldSessions, vacating_of
from actors.base import names
from actors.base.wording import some_of
from actors.base.words import Declined, Heard
from actors.board.messages import Changed, GiveBack, HandOver, Refused, Subscribe, Take
from actors.board.stages import Stage
from actors.board.task import TASKS, Task
from actors.board.tickets.loose import comes_back_loose
from actors.consult import describe
from actors.messages.operator import HoldEnded
from actors.ports.assistant import HandBack
from actors.ports.forge import Pull, ReadPull
from actors.ports.issues import NO_MILESTONE
from actors.ports.repo import Branch, CreateWorktree, Inspect
from actors.ports.request import read_once, request
from actors.ports.terminal import FindRows, Rows
from actors.session.tabs import TABS
from actors.session.visits import VISITS, VISITS_BY_TASK
from runtime import Context, Done, Message, Procedure, Step, Trouble, actor

FILES_NAMED = 10


class SetAside(Step, tag="taking.set-aside"):
    pass


class AwaitAgent(Step, tag="taking.await-agent"):
    """Only once it has ended is it sure that nothing runs in the worktree."""

    interrupts = (Changed,)


class ReadBranch(Step, tag="taking.read-branch"):
    pass


class LookAtAuthor(Step, tag="taking.look-at-author"):
    """A turn that still runs would change the branch under its verify and review."""

    branch: Branch


class EndVisit(Step, tag="taking.end-visit"):
    others: tuple[str, ...]
    branch: Branch | None


class Vacate(Step, tag="taking.vacate"):
    pass


class LookAtPull(Step, tag="taking.look-at-pull"):
    branch: Branch


class HandingOver(Step, tag="taking.handing-over"):
    pass


class LookForSession(Step, tag="taking.look-for-session"):
    """The tab list still has a session that exited while it had nothing to do."""

    sessions: tuple[str, ...]  # the first is being looked for
    running: tuple[str, ...]


class GivingBack(Step, tag="taking.giving-back"):
    slug: str
    sessions: tuple[str, ...]


class WakeOperator(Step, tag="taking.wake-operator"):
    news: str


@actor("taking")
class Taking(Procedure):
    """Finishes with `Heard` or `Declined`. Either word may be said again, as after a failure."""

    task: str
    takes: bool
    has_vacated: bool = False

    def start(self, ctx: Context) -> None:
        task = ctx.read(TASKS).get(self.task)
        if task is None or not (task.number and task.slug):
            ctx.finish(Declined(f"The board has no ticket {self.task}."))
        elif self.takes:
            if ctx.is_alive(vacating_of(task.id)):
                ctx.stop(vacating_of(task.id))
            ctx.ask(names.BOARD, Take(task.id), then=SetAside())
        elif task.taken:
            ctx.ask(names.BOARD, Subscribe((task.id,)), then=AwaitAgent())
        elif visits := ctx.read(VISITS).find(VISITS_BY_TASK, task.id):
            self._give_back(task, tuple(visit.session for visit in visits), None, ctx)
        else:
            ctx.finish(Declined(f"{task.id} is not with you."))

    def on(self, step: Step, outcome: Message, ctx: Context) -> None:
        task = ctx.read(TASKS)[self.task]
        author, tabs = names.agent(task.slug, task.number), ctx.read(TABS)
        match step, outcome:
            case SetAside(), Done():
                ctx.ask(names.BOARD, Subscribe((task.id,)), then=AwaitAgent())
            case AwaitAgent(), Done() | Changed():
                self._read_branch(task, ctx)

            case ReadBranch(), Branch() if task.agent:
                self._read_branch(task, ctx)  # it was given back while git was slow
            case ReadBranch(), Branch() if self.takes:
                ctx.ask(names.BOARD, HandOver(task.id, outcome), then=HandingOver())
            case ReadBranch(), Branch(uncommitted=files) if files:
                ctx.rule("week.take")
                ctx.finish(Declined(_about_uncommitted(task, files)))
            case ReadBranch(), Branch(head=head) if head != task.taken_at and author in tabs:
                read_once(ctx, FindRows(author), then=LookAtAuthor(outcome))
            case ReadBranch(), Branch():
                self._give_back(task, _open_sessions(task, ctx), outcome, ctx)
            case ReadBranch(), Trouble():
                trouble = f"{task.id} is with you, but git fails on its worktree"
                ctx.finish(Declined(f"{trouble}: {describe(outcome)}"))

            case LookAtAuthor(), Rows(rows) if any(row.state == "working" for row in rows):
                busy = f"{task.id} stays with you, since {author} is still at work"
                ctx.finish(Declined(f"{busy}. Wait for it, or press Esc in its tab."))
            case LookAtAuthor(branch), _:
                self._give_back(task, _open_sessions(task, ctx), branch, ctx)
            case EndVisit(others, branch), Done():
                self._give_back(task, others, branch, ctx)
            case Vacate(), Done():
                self.has_vacated = True
                self._read_branch(task, ctx)  # a last turn may have changed it
            case Vacate(), Trouble():
                ctx.finish(Declined(f"{task.id} stays with you, since its sessions did not stop."))
            case LookAtPull(branch), _:
                # After a failed read it is checked anew, and its agent reads before it pushes.
                is_merged = isinstance(outcome, Pull) and outcome.state == "merged"
                self._tell_board(task, branch, is_merged, ctx)

            case HandingOver(), Done():
                listed = tuple(name for name in _open_sessions(task, ctx) if tabs[name].is_open)
                _say_where(task, listed, (), ctx)
            case LookForSession(sessions, running), Rows(()):
                _say_where(task, sessions[1:], running, ctx)
            case LookForSession(sessions, running), _:
                _say_where(task, sessions[1:], (*running, sessions[0]), ctx)
            case GivingBack(), Done() if task.slug == names.GENERAL and task.wants_agent:
                news = f"{_outlook(task)}{_about_the_move(task, step)}"
                ctx.ask(names.INBOX, HoldEnded(task.slug, NO_MILESTONE), then=WakeOperator(news))
            case GivingBack(), Done():
                ctx.finish(Heard(f"{_outlook(task)}{_about_the_move(task, step)}"))
            case WakeOperator(news), Heard():
                ctx.finish(Heard(news))
            case _, Refused(reason=why) | Trouble(why):
                ctx.finish(Declined(f"{why}."))

    def _read_branch(self, task: Task, ctx: Context) -> None:
        if not task.taken:
            meanwhile = "was merged" if task.has_landed else "was given back"
            ctx.finish(Declined(f"{task.id} {meanwhile} meanwhile."))
        elif task.agent:
            ctx.listen(then=AwaitAgent())
        elif task.work.worktree:
            request(ctx, Inspect(task.number, task.work.base, by_commit=True), then=ReadBranch())
        elif self.takes:
            request(ctx, CreateWorktree(task.number, task.work.base), then=ReadBranch())
        else:
            self._give_back(task, (), None, ctx)

    def _give_back(
        self, task: Task, sessions: tuple[str, ...], branch: Branch | None, ctx: Context
    ) -> None:
        if sessions:
            request(ctx, HandBack(sessions[0]), then=EndVisit(sessions[1:], branch))
        elif task.taken and branch and task.work.pull:
            read_once(ctx, ReadPull(task.work.pull), then=LookAtPull(branch))
        elif task.taken and (branch or not task.work.worktree):
            self._tell_board(task, branch, False, ctx)
        else:
            ctx.finish(Heard(f"{task.id} is back, and its session goes on."))

    def _tell_board(self, task: Task, branch: Branch | None, is_merged: bool, ctx: Context) -> None:
        sessions, vacating = _open_sessions(task, ctx), vacating_of(task.id)
        has_sessions = bool(sessions) and task.is_with_the_user and not self.has_vacated
        if ctx.is_alive(vacating):
            ctx.finish(Declined(f"{task.id} comes back as soon as its sessions have stopped."))
        elif has_sessions and comes_back_loose(task, ctx.is_alive):
            ctx.call(StopOldSessions(sessions), then=Vacate(), name=vacating)
        else:
            give_back = GiveBack(task.id, branch, is_merged, has_sessions)
            ctx.ask(names.BOARD, give_back, then=GivingBack(task.slug, sessions))


def _open_sessions(task: Task, ctx: Context) -> tuple[str, ...]:
    author = names.agent(task.slug, task.number)
    return tuple(session for session in (author, task.reviewer) if session in ctx.read(TABS))


def _say_where(task: Task, listed: tuple[str, ...], running: tuple[str, ...], ctx: Context) -> None:
    if listed:
        read_once(ctx, FindRows(listed[0]), then=LookForSession(listed, running))
    else:
        ctx.finish(Heard(_whereabouts(task, running)))


def _whereabouts(task: Task, running: tuple[str, ...]) -> str:
    sessions = [f"{name}, in the herdr tab of that name" for name in running]
    return "\n".join(
        (
            f"{task.id} is yours until `huntaway give-back {task.number}`.",
            f"Worktree: {task.work.worktree}",
            *(f"Session: {session}" for session in sessions or ["none runs"]),
            *(["A turn under way goes on until you press Esc there."] if sessions else []),
        )
    )


def _outlook(task: Task) -> str:
    if task.on_hold:
        return f"{task.id} is back, and on hold until `huntaway release {task.number}`."
    if task.stage == Stage.EXECUTED:
        return f"{task.id} is back. Its branch is verified and reviewed as it now is."
    return f"{task.id} is back, and goes on where it was."


def _about_the_move(task: Task, before: GivingBack) -> str:
    if task.slug == before.slug:
        return ""
    tabs = "".join(f" You can close the tab of {session}." for session in before.sessions)
    return f" {before.slug} does not run, so it is a loose ticket now.{tabs}"


def _about_uncommitted(task: Task, files: tuple[str, ...]) -> str:
    return (
        f"{task.id} stays with you, since {task.work.worktree} has changes that are not committed: "
        f"{some_of(files, FILES_NAMED)}. Commit or remove them, and give it back again."
    )
