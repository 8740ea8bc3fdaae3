"""After the landing: close the issue, hand on what was learnt, and clean up."""

from actors.agent.work.job import Job
from actors.base import names
from actors.board.messages import IssueClosed
from actors.consult import describe
from actors.messages.planner import HandleFindings
from actors.messages.session import Ended, EndSession
from actors.ports.issues import CloseIssue, Comment, Commented
from actors.ports.repo import RemoveWorktree
from actors.ports.request import request
from runtime import Context, Done, Message, Step, Trouble, actor


class Closing(Step, tag="finish.closing"):
    pass


class Commenting(Step, tag="finish.commenting"):
    pass


class HandingOver(Step, tag="finish.handing-over"):
    pass


class Stopping(Step, tag="finish.stopping"):
    pass


class Removing(Step, tag="finish.removing"):
    pass


@actor("finish")
class Finishing(Job):
    def start(self, ctx: Context) -> None:
        request(ctx, CloseIssue(self.task(ctx).number), then=Closing())

    def on(self, step: Step, outcome: Message, ctx: Context) -> None:
        task, voice = self.task(ctx), self.charge.voice
        work = task.work
        match step, outcome:
            case Closing(), Done():
                ctx.send(names.BOARD, IssueClosed(task.id))
                parts = [f"Landed as {work.merged}.", *work.decisions]
                parts += (f"Dismissed in review: {finding}" for finding in work.dismissed)
                comment = Comment(f"{task.id} landed", task.number, "\n\n".join(parts))
                request(ctx, comment, then=Commenting())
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
                ctx.ask(names.session_actor(voice.name), EndSession(), then=Stopping())

            case Stopping(), Ended(closed=True) if work.merged_head not in ("", work.head):
                ctx.rule("ticket.pull-request")
                topic = f"keeps {work.worktree}, since {task.id} was merged with another head"
                voice.report(ctx, topic, f"It is at {work.head}; {work.merged_head} was merged.")
                self.end(ctx, "done", follow_ups=())
            case Stopping(), Ended(closed=True):
                request(ctx, RemoveWorktree(task.number, work.merged_head), then=Removing())
            case Stopping(), _:
                voice.report(ctx, f"keeps {work.worktree}, since a session may still work in it")
                self.end(ctx, "done", follow_ups=())
            case Removing(), Done():
                self.end(ctx, "done", follow_ups=(), worktree="")
            case Removing(), Trouble():
                ctx.rule("failure.tell")
                trouble = f"Could not remove {work.worktree}: {describe(outcome)}"
                self.end(ctx, "fail", follow_ups=(), trouble=trouble)
