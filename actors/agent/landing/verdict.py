"""Reads the checks of one commit until they give a verdict that can be trusted."""

from msgspec.structs import replace

from actors.base.config import Config
from actors.base.wording import MAX_LISTED, some_of
from actors.ports.forge import NOT_THE_TIP, Checks, Occasion, ReadChecks, RerunChecks
from actors.ports.rate_limit import unlimited_time
from actors.ports.request import request
from runtime import Context, Data, Done, Elapsed, Failed, Message, Procedure, Step, Trouble, actor


class NoVerdict(Message, tag="checks.no-verdict"):
    problem: str  # completes "its checks …"


class ChecksToWatch(Data, tag="ci.watch"):
    since: int
    rerun: bool = False  # this is their second try
    appeared: bool = False
    seen: str = ""  # the verdict of the last read, if it had one
    is_outrun: bool = False  # they failed, and the branch has moved on


class Read(Step, tag="ci.read"):
    watch: ChecksToWatch


class Pause(Step, tag="ci.pause"):
    watch: ChecksToWatch


class Rerun(Step, tag="ci.rerun"):
    detail: str


@actor("watch-checks")
class WatchChecks(Procedure):
    """The checks have a time to appear, one to finish, and a second try.

    Finishes with `Checks` that passed, failed twice or were cancelled, or with `NoVerdict`.
    """

    commit: str
    config: Config
    occasion: Occasion | None = None

    def start(self, ctx: Context) -> None:
        self._read(ChecksToWatch(unlimited_time(ctx)), ctx)

    def on(self, step: Step, outcome: Message, ctx: Context) -> None:
        match step, outcome:
            case Read(), Checks("off") if not self.config.ci.enabled:
                self._end(Checks("passed"), ctx)
            case Read(watch), Checks():
                self._weigh(watch, outcome, ctx)
            case Read(watch), Trouble(error):
                self._wait(replace(watch, seen=""), f" The last read failed: {error}", ctx)
            case Pause(watch), Elapsed():
                self._read(watch, ctx)

            case Rerun(), Done():
                self._try_again(ctx)
            case Rerun(), Failed(code=code) if code == NOT_THE_TIP:
                ctx.rule("forge.verdict")
                self._pause(ChecksToWatch(unlimited_time(ctx), is_outrun=True), ctx)
            case Rerun(detail), Trouble(error):
                self._end(NoVerdict(f"failed ({detail}), and could not be run again: {error}"), ctx)

    def _weigh(self, watch: ChecksToWatch, checks: Checks, ctx: Context) -> None:
        is_late = unlimited_time(ctx) >= watch.since + self.config.ci.appear
        verdict, last = self._verdict(checks, watch, is_late=is_late), watch.seen
        appeared = watch.appeared or checks.state not in ("none", "off")
        watch = replace(watch, appeared=appeared, seen=verdict)
        if verdict or checks.required or checks.expected:
            ctx.rule("forge.verdict")
        if verdict and not last:
            self._pause(watch, ctx)  # one that comes at the deadline gets its second read too
        elif not verdict or verdict != last:
            self._wait(watch, _what_lacks(checks), ctx)
        elif verdict == "passed":
            self._end(Checks("passed"), ctx)
        elif verdict == "cancelled" or watch.rerun:
            self._end(checks, ctx)
        else:
            self._after_a_failure(watch, checks, ctx, is_late=is_late)

    def _verdict(self, checks: Checks, watch: ChecksToWatch, *, is_late: bool) -> str:
        """What one read says, or nothing while more is to come."""
        if checks.state in ("failed", "cancelled"):
            return checks.state
        if checks.state == "pending" or checks.required or (checks.expected and not is_late):
            return ""
        may_have_none = not (watch.rerun or (self.config.ci.enabled and checks.are_due))
        return "passed" if checks.state == "passed" or may_have_none else ""

    def _after_a_failure(
        self, watch: ChecksToWatch, checks: Checks, ctx: Context, *, is_late: bool
    ) -> None:
        if len(checks.newer) == 1:
            # It holds this change too, so its run serves as the second try.
            ctx.rule("forge.verdict")
            [self.commit] = checks.newer
            self._try_again(ctx)
        elif not watch.is_outrun:
            ctx.rule("ticket.ci")
            rerun = RerunChecks(f"rerun {self.commit}", self.commit, self.occasion)
            request(ctx, rerun, then=Rerun(checks.detail))
        elif is_late:
            problem = f"failed ({checks.detail}), and only a branch's newest commit is run again."
            self._end(NoVerdict(problem), ctx)
        else:
            self._pause(watch, ctx)  # the newer commit's run may be yet to appear

    def _try_again(self, ctx: Context) -> None:
        self._pause(ChecksToWatch(unlimited_time(ctx), rerun=True, appeared=True), ctx)

    def _read(self, watch: ChecksToWatch, ctx: Context) -> None:
        request(ctx, ReadChecks(self.commit, self.occasion), then=Read(watch))

    def _pause(self, watch: ChecksToWatch, ctx: Context) -> None:
        ctx.poll(self.config.waits.poll, then=Pause(watch))

    def _wait(self, watch: ChecksToWatch, remark: str, ctx: Context) -> None:
        ci = self.config.ci
        limit, awaited = (ci.finish, "finish") if watch.appeared else (ci.appear, "appear")
        if unlimited_time(ctx) < watch.since + limit:
            self._pause(watch, ctx)
        else:
            self._end(NoVerdict(f"did not {awaited} in time.{remark}"), ctx)

    def _end(self, verdict: Message, ctx: Context) -> None:
        ctx.rule("ticket.ci")
        ctx.finish(verdict)


def _what_lacks(checks: Checks) -> str:
    if checks.state == "off":
        return " There is nowhere to read them: set repo.github, or ci.enabled = false."
    names = [f"`{name}`" for name in (*checks.required, *checks.expected)]
    return f" Nothing has come from {some_of(names, MAX_LISTED)}." if names else ""
