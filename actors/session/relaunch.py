"""Brings back a session that a restart of herdr, or of the machine, has cut off."""

from actors.ports.files import Configured
from actors.ports.request import request
from actors.ports.terminal import CheckCutOff, CutOff
from actors.session.start import StartSession
from actors.session.tabs import TABS, Seat
from runtime import SECOND, Context, Cue, Done, Elapsed, Failed, Message, Procedure, Step, actor

RELAUNCHES = 3  # for one instruction. After that an exit spends a replacement, whatever its cause
SECOND_LOOK_AFTER = 5 * SECOND  # in a shutdown, a session may end a moment before herdr does


class Revive(Cue, tag="relaunch.revive"):
    """herdr has restarted. A session on an errand needs no telling: its errand sees the exit."""


class Check(Step, tag="relaunch.check"):
    is_last: bool


class Pause(Step, tag="relaunch.pause"):
    pass


class Resuming(Step, tag="relaunch.resuming"):
    pass


@actor("relaunch")
class Relaunch(Procedure):
    """Finishes with `Done` if the session is back in its conversation, or else with `Failed`."""

    seat: Seat
    insists: bool = True  # on an answer from herdr, which may be going down, or stay away for long

    def start(self, ctx: Context) -> None:
        if self.seat.name in ctx.read(TABS):
            self._check(Check(is_last=not self.insists), ctx)
        else:
            ctx.finish(Failed(f"{self.seat.name} has no tab"))

    def on(self, step: Step, outcome: Message, ctx: Context) -> None:
        match step, outcome:
            case Check(), CutOff():
                ctx.call(StartSession(self.seat, resumes=True), then=Resuming())
            case Check(is_last=False), Done():
                ctx.after(SECOND_LOOK_AFTER, then=Pause())
            case Pause(), Elapsed():
                self._check(Check(is_last=True), ctx)
            case Resuming(), Configured():
                ctx.rule("week.relaunch")
                ctx.finish()
            case _:
                ctx.finish(Failed(f"{self.seat.name} was not resumed"))

    def _check(self, step: Check, ctx: Context) -> None:
        seat, check = self.seat, CheckCutOff(self.seat.name)
        if self.insists:
            seat.voice.insist(ctx, check, f"look for {seat.name} in herdr", then=step)
        else:
            request(ctx, check, then=step)
