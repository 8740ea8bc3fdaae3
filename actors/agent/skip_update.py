"""Whether a pull request may merge although the base has moved since it was verified."""

from actors.agent.job import Job
from actors.board.paths import shared
from actors.ports.repo import Branch, Inspect, LandedFiles, ReadLanded
from actors.ports.request import read_once, request
from actors.ports.tracker import Checks, ReadChecks
from runtime import Context, Message, Step, Trouble, actor


class MustUpdate(Message, tag="skip-update.must-update"):
    pass


class ReadGreen(Step, tag="skip-update.read-green"):
    pass


class ReadOurs(Step, tag="skip-update.read-ours"):
    pass


class ReadTheirs(Step, tag="skip-update.read-theirs"):
    ours: tuple[str, ...]


@actor("skip-update")
class SkipUpdate(Job):
    """Finishes with `Done` if it may. Checks that the user waived are not green."""

    def start(self, ctx: Context) -> None:
        read_once(ctx, ReadChecks(self.task(ctx).work.head), then=ReadGreen())

    def on(self, step: Step, outcome: Message, ctx: Context) -> None:
        task = self.task(ctx)
        match step, outcome:
            case ReadGreen(), Checks("passed"):
                request(ctx, Inspect(task.number, task.work.base), then=ReadOurs())
            case ReadOurs(), Branch(head=head, files=files) if head == task.work.head:
                request(ctx, ReadLanded(task.work.base), then=ReadTheirs(files))
            # Shareable files count too: no verify would see how two changes of a lock file mix.
            case ReadTheirs(ours), LandedFiles(theirs) if not shared(ours, theirs, ()):
                ctx.rule("week.protected")
                ctx.finish()
            case _, Trouble():
                ctx.finish(outcome)
            case _:
                ctx.finish(MustUpdate())
