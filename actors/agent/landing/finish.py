"""After the landing: see that it stands, close the issue, hand on what was learnt, and clean up."""

from msgspec.structs import replace

from actors.agent.landing.change import account_of
from actors.agent.work.job import Job, Result
from actors.base import names
from actors.base.wording import some_of
from actors.board.messages import IssueClosed
from actors.board.task import Task, Work
from actors.consult import describe
from actors.messages.planner import HandleFindings
from actors.messages.session import Ended, EndSession
from actors.ports.issues import READ_ONLY, CloseIssue, Comment, Commented
from actors.ports.repo import FindLanded, Landed, NotOnBase, Removed, RemoveWorktree
from actors.ports.request import request
from runtime import Context, Done, Failed, Message, Step, Trouble, actor

FILES_NAMED = 20


def dropped(task: Task, ctx: Context) -> Result:
    """Somebody has forced the base past its change. Only the user's word lands it again."""
    ctx.rule("land.confirm")
    trouble = (
        f"{task.id} landed as {task.work.merged}, but the base no longer holds that change."
        f" Its work is kept in {task.work.worktree}. Trying again lands it anew."
    )
    landing = dict.fromkeys(("merged", "merged_onto", "checks_on", "merged_head"), "")
    pull = dict.fromkeys(("pull_url", "published", "pull_base", "pull_head", "checked"), "")
    # A new pull request must not bring back whatever else was dropped.
    stale = bool(task.work.pull)
    work = replace(task.work, trouble=trouble, stale=stale, pull=0, **landing, **pull)
    return Result("dropped", work)


class Confirming(Step, tag="finish.confirming"):
    pass


class Closing(Step, tag="finish.closing"):
    pass


class Commenting(Step, tag="finish.commenting"):
    pass


class HandingOver(Step, tag="finish.handing-over"):
    pass


class StoppingReviewer(Step, tag="finish.stopping-reviewer"):
    pass


class Stopping(Step, tag="finish.stopping"):
    reviewer_stays: bool = False


class Removing(Step, tag="finish.removing"):
    pass


@actor("finish")
class Finishing(Job):
    def start(self, ctx: Context) -> None:
        task = self.task(ctx)
        if task.work.merged:
            request(ctx, FindLanded(task.number, task.work.merged), then=Confirming())
        else:  # the user has said that it needs no change
            request(ctx, CloseIssue(task.number), then=Closing())

    def on(self, step: Step, outcome: Message, ctx: Context) -> None:
        task, voice = self.task(ctx), self.charge.voice
        work = task.work
        match step, outcome:
            case Confirming(), Landed():
                ctx.rule("land.confirm")
                request(ctx, CloseIssue(task.number), then=Closing())
            case Confirming(), NotOnBase():
                ctx.finish(dropped(task, ctx))
            case Confirming(), Trouble():
                self.halt(ctx, "find its change on the base", outcome)
            case Closing(), Done():
                ctx.send(names.BOARD, IssueClosed(task.id))
                self._comment(task, ctx)
            case Closing(), Failed(code=code) if code == READ_ONLY:
                ctx.rule("forge.fork")
                voice.report(ctx, f"leaves {task.id} open, since only a maintainer may close it")
                self._comment(task, ctx)
            case Closing(), Trouble():
                self.halt(ctx, "close the issue", outcome)

            case Commenting(), Commented() if work.follow_ups:
                findings = HandleFindings(work.follow_ups)
                ctx.ask(names.planner(task.slug), findings, then=HandingOver())
            case Commenting(), Trouble():
                self.halt(ctx, "comment on the issue", outcome)
            case Commenting() | HandingOver(), _:
                if isinstance(outcome, Trouble):
                    topic = f"has findings from {task.id}, and no planner runs"
                    voice.report(ctx, topic, "\n".join(work.follow_ups))
                reviewer = names.session_actor(self.charge.reviewer(task).name)
                if ctx.is_alive(reviewer):
                    ctx.ask(reviewer, EndSession(), then=StoppingReviewer())
                else:
                    ctx.ask(names.session_actor(voice.name), EndSession(), then=Stopping())
            case StoppingReviewer(), _:
                then = Stopping(reviewer_stays=not (isinstance(outcome, Ended) and outcome.closed))
                ctx.ask(names.session_actor(voice.name), EndSession(), then=then)

            case Stopping(), Ended(closed=True) if not _has_landed_whole(work):
                ctx.rule("ticket.pull-request")
                topic = f"keeps {work.worktree}, since {task.id} was merged with another head"
                voice.report(ctx, topic, f"It is at {work.head}; {work.merged_head} was merged.")
                self.end(ctx, "done", follow_ups=())
            case Stopping(reviewer_stays=False), Ended(closed=True):
                request(ctx, RemoveWorktree(task.number, work.head), then=Removing())
            case Stopping(), _:
                voice.report(ctx, f"keeps {work.worktree}, since a session may still work in it")
                self.end(ctx, "done", follow_ups=())
            case Removing(), Removed(kept, folder):
                if kept:
                    ctx.rule("land.keep")
                    topic = f"keeps files of {task.id} that git did not hold, in {folder}"
                    voice.report(ctx, topic, some_of(kept, FILES_NAMED, "\n", "\n"))
                self.end(ctx, "done", follow_ups=(), worktree="")
            case Removing(), Trouble():
                ctx.rule("failure.tell")
                trouble = f"Could not remove {work.worktree}: {describe(outcome)}"
                self.end(ctx, "fail", follow_ups=(), trouble=trouble)

    def _comment(self, task: Task, ctx: Context) -> None:
        work = task.work
        news = f"Landed as {work.merged}." if work.merged else "It needed no change."
        text = "\n\n".join((news, *account_of(work)))
        request(ctx, Comment(f"{task.id} landed", task.number, text), then=Commenting())


def _has_landed_whole(work: Work) -> bool:
    """Somebody may have merged its pull request with an older head, or with one of their own."""
    packed = work.pull_head if work.published == work.head else ""
    return work.merged_head in ("", work.head, packed)
