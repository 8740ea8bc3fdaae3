"""Watches the checks of one commit: they have a time to appear, one to finish, and one rerun."""

from actors.config import Config
from actors.ports.request import request
from actors.ports.tracker import Checks, ReadChecks, RerunChecks
from runtime import Context, Data, Done, Elapsed, Message, Procedure, Step, Trouble, actor


class NoVerdict(Message, tag="checks.no-verdict"):
    problem: str  # completes "its checks …"


class Watch(Data, tag="ci.watch"):
    since: int
    rerun: bool = False
    appeared: bool = False


class Read(Step, tag="ci.read"):
    watch: Watch


class Pause(Step, tag="ci.pause"):
    watch: Watch


class Rerun(Step, tag="ci.rerun"):
    detail: str


@actor("watch-checks")
class WatchChecks(Procedure):
    """Finishes with `Checks` that passed or failed twice, or with `NoVerdict`."""

    task: str
    commit: str
    config: Config

    def start(self, ctx: Context) -> None:
        if self.config.ci.enabled:
            self._read(Watch(ctx.awake), ctx)
        else:
            self._end(Checks("passed"), ctx)

    def on(self, step: Step, outcome: Message, ctx: Context) -> None:
        match step, outcome:
            case Read(Watch(rerun=False)), Checks("failed", detail):
                ctx.rule("ticket.ci")
                rerun = RerunChecks(f"{self.task} {self.commit}", self.commit)
                request(ctx, rerun, then=Rerun(detail))
            case Read(), Checks("passed" | "failed"):
                self._end(outcome, ctx)
            case Read(watch), Checks("pending"):
                self._wait(Watch(watch.since, watch.rerun, appeared=True), "", ctx)
            case Read(watch), Checks():
                self._wait(watch, "", ctx)
            case Read(watch), Trouble(error):
                self._wait(watch, f" The last read failed: {error}", ctx)
            case Pause(watch), Elapsed():
                self._read(watch, ctx)

            case Rerun(), Done():
                self._wait(Watch(ctx.awake, rerun=True, appeared=True), "", ctx)
            case Rerun(detail), Trouble(error):
                self._end(NoVerdict(f"failed ({detail}), and could not be run again: {error}"), ctx)

    def _read(self, watch: Watch, ctx: Context) -> None:
        request(ctx, ReadChecks(self.commit), then=Read(watch))

    def _wait(self, watch: Watch, remark: str, ctx: Context) -> None:
        ci = self.config.ci
        limit, awaited = (ci.finish, "finish") if watch.appeared else (ci.appear, "appear")
        if ctx.awake < watch.since + limit:
            ctx.poll(self.config.waits.poll, then=Pause(watch))
        else:
            self._end(NoVerdict(f"did not {awaited} in time.{remark}"), ctx)

    def _end(self, verdict: Message, ctx: Context) -> None:
        ctx.rule("ticket.ci")
        ctx.finish(verdict)
