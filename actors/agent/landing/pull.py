"""A ticket's pull request: what others have done to it, and a watch for more."""

from actors.board.task import Work
from actors.ports.forge import Occasion, Pull, ReadPull, ReadStanding, Remark, Standing
from actors.ports.request import request
from runtime import Context, Cue, Message, Procedure, Step, actor


def is_ours(pull: Pull, work: Work) -> bool:
    """It is open, and nobody else has pushed to it."""
    return pull.state == "open" and pull.head in work.own_heads


def unheard(pull: Pull, work: Work) -> tuple[Remark, ...]:
    return tuple(remark for remark in pull.remarks if remark.id not in work.heard)


def needs_a_look(pull: Pull, work: Work) -> bool:
    """Somebody has closed it, pushed to it or remarked on it since its checks passed."""
    return pull.state == "closed" or pull.head != work.pull_head or bool(unheard(pull, work))


def occasion_of(work: Work) -> Occasion:
    """Of the checks of its head."""
    opens = work.own_heads[:1] == (work.pull_head,)
    required = work.protection.checks if work.protection else ()
    return Occasion(work.changed_files, work.pull, work.branch, opens, required)


class PullChanged(Cue, tag="pull.changed"):
    pull: Pull


class Pause(Step, tag="pull.pause"):
    pass


class Read(Step, tag="pull.read"):
    pass


@actor("watch-pull")
class WatchPull(Procedure):
    """Runs for as long as its parent does. After a failed read it only reads again."""

    parent: str
    known: Pull
    every: int

    def start(self, ctx: Context) -> None:
        ctx.poll(self.every, then=Pause())

    def on(self, step: Step, outcome: Message, ctx: Context) -> None:
        if isinstance(step, Pause):
            request(ctx, ReadPull(self.known.number, is_poll=True), then=Read())
            return
        if isinstance(outcome, Pull) and outcome != self.known:
            self.known = outcome
            ctx.send(self.parent, PullChanged(outcome))
        self.start(ctx)


@actor("watch-standing")
class WatchStanding(Procedure):
    """Tells its parent once, when the protection lets the pull request be merged."""

    parent: str
    number: int
    every: int

    def start(self, ctx: Context) -> None:
        ctx.poll(self.every, then=Pause())

    def on(self, step: Step, outcome: Message, ctx: Context) -> None:
        match step, outcome:
            case Pause(), _:
                request(ctx, ReadStanding(self.number, is_poll=True), then=Read())
            case _, Standing(pull, lacks=""):
                ctx.send(self.parent, PullChanged(pull))
                ctx.finish()
            case _:
                self.start(ctx)
