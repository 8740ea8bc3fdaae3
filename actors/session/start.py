"""Starts a session: config, tab, launch. After a restart or a rest, the same steps resume it."""

from msgspec.structs import replace

from actors.base import names
from actors.base.config import Config
from actors.board.task import TASKS, Task
from actors.consult import describe
from actors.ports.assistant import AwaitResumed, Launch, Prepare, Resume
from actors.ports.files import Configured, ReadConfig
from actors.ports.repo import Branch, CreateWorktree
from actors.ports.request import request
from actors.ports.terminal import (
    DOUBTFUL_STARTS,
    NO_FOLDER,
    NOT_FOUND,
    CheckCutOff,
    CreateTab,
    CutOff,
    FindRows,
    GetTab,
    ModelChoice,
    Rows,
    StartAgent,
    Tab,
)
from actors.session import recap
from actors.session.quota import ChooseKind, UseKind
from actors.session.tabs import TABS, ListedTab, Seat
from actors.session.usage import is_metered, pass_on_reading, read_meter
from runtime import (
    SECOND,
    Context,
    Cue,
    Done,
    Elapsed,
    Failed,
    Message,
    Procedure,
    Step,
    Trouble,
    Unknown,
    actor,
)

RELAUNCHES = 3  # for one instruction. After that an exit spends a replacement, whatever its cause
SECOND_LOOK_AFTER = 5 * SECOND  # in a shutdown, a session may end a moment before herdr does


class Configure(Step, tag="start.configure"):
    pass


class LookInOldTab(Step, tag="start.look-in-old-tab"):
    configured: Configured


class ReadOldMeter(Step, tag="start.read-old-meter"):
    configured: Configured


class CheckOldTab(Step, tag="start.check-old-tab"):
    configured: Configured


class OpenTab(Step, tag="start.open-tab"):
    configured: Configured


class Choosing(Step, tag="start.choosing"):
    configured: Configured


class GetArguments(Step, tag="start.get-arguments"):
    configured: Configured


class Launching(Step, tag="start.launching"):
    configured: Configured


class LookAfterDoubt(Step, tag="start.look-after-doubt"):
    configured: Configured
    error: str


class AwaitHooks(Step, tag="start.await-hooks"):
    configured: Configured


class RestoreWorktree(Step, tag="start.restore-worktree"):
    pass


@actor("start-session")
class StartSession(Procedure):
    """Finishes with the `Configured` that the session runs under, or with `Failed`."""

    seat: Seat
    focus: bool = False
    resumes: bool = False  # its latest launch goes on, in the same conversation
    launch: int = 0  # the number of that launch, which outlasts its tab
    has_restored: bool = False  # its worktree
    kind: str = ""  # if none is given, the first of its role's that is free

    def start(self, ctx: Context) -> None:
        ctx.rule("start.steps")
        if self.resumes and (listed := ctx.read(TABS).get(self.seat.name)):
            self.launch, self.kind = listed.launch, listed.kind
        request(ctx, ReadConfig(), then=Configure())

    def on(self, step: Step, outcome: Message, ctx: Context) -> None:
        seat, listed = self.seat, ctx.read(TABS).get(self.seat.name)
        match step, outcome:
            case Configure(), Configured() if self._is_too_late(ctx):
                ctx.finish(Failed(f"{seat.voice.task} has ended"))
            case Configure(), Configured() if listed and listed.is_open:
                request(ctx, FindRows(seat.name), then=LookInOldTab(outcome))
            case Configure(), Configured():
                request(ctx, CreateTab(seat.name, seat.cwd, self.focus), then=OpenTab(outcome))

            case LookInOldTab(configured) | LookAfterDoubt(configured), Rows(rows) if listed and (
                any(row.pane == listed.pane for row in rows)
            ):
                self._runs(configured, ctx)
            case LookInOldTab(configured), Rows() if is_metered(seat, configured.config, ctx):
                read_meter(seat, ctx, then=ReadOldMeter(configured))  # the next launch resets it
            case ReadOldMeter(configured), _ if listed:
                pass_on_reading(seat, outcome, ctx)
                request(ctx, GetTab(listed.tab), then=CheckOldTab(configured))
            case LookInOldTab(configured), Rows() if listed:
                request(ctx, GetTab(listed.tab), then=CheckOldTab(configured))
            case CheckOldTab(configured), Tab():
                self._prepare(configured, ctx)
            case CheckOldTab(configured), Failed(code=code) if code == NOT_FOUND:
                ctx.write(TABS).delete(seat.name)
                request(ctx, CreateTab(seat.name, seat.cwd, self.focus), then=OpenTab(configured))

            case OpenTab(configured), Tab(tab, pane):
                ctx.write(TABS).put(
                    seat.name, ListedTab(seat, tab, pane, self.launch, kind=self.kind)
                )
                self._prepare(configured, ctx)
            case Choosing(configured), _:
                first = configured.config.sessions.kinds_of(seat.role)[0]
                self.kind = outcome.kind if isinstance(outcome, UseKind) else first
                if self.kind != first:
                    ctx.rule("session.fallback")
                self._prepare(configured, ctx)
            case GetArguments(configured), Launch(args) if listed:
                ctx.rule("start.flags")
                line = tuple(" ".join(arg.splitlines()) for arg in args)
                choice = self._model(configured.config)
                start = StartAgent(listed.pane, seat.name, self.kind, line, choice)
                request(ctx, start, then=Launching(configured))

            case Launching(configured), Done():
                self._runs(configured, ctx)
            case Launching(configured), Trouble(error) if _is_doubtful(outcome):
                ctx.rule("start.doubtful")
                request(ctx, FindRows(seat.name), then=LookAfterDoubt(configured, error))
            case Launching(), Failed(code=code) if code == NOT_FOUND:
                ctx.write(TABS).delete(seat.name)  # its pane is gone, so a retry needs a new tab
                self._fail(outcome, ctx)
            case _, Failed(code=code) if code == NO_FOLDER and (ticket := self._to_restore(ctx)):
                self.has_restored = True
                create = CreateWorktree(ticket.number, ticket.work.base)
                request(ctx, create, then=RestoreWorktree())
            case RestoreWorktree(), Branch():
                self.start(ctx)
            case AwaitHooks(configured), Done():
                ctx.finish(configured)
            case LookAfterDoubt(_, error), Rows():
                self._fail(Failed(error), ctx)
            case _, Trouble():
                self._fail(outcome, ctx)

    def _is_too_late(self, ctx: Context) -> bool:
        task = ctx.read(TASKS).get(self.seat.voice.task)
        return bool(task and task.number and task.has_ended)

    def _prepare(self, configured: Configured, ctx: Context) -> None:
        seat = self.seat
        if self.resumes:
            request(ctx, Resume(seat.name), then=GetArguments(configured))
            return
        kinds = configured.config.sessions.kinds_of(seat.role)
        if not self.kind and kinds[1:]:
            ctx.ask(names.QUOTA, ChooseKind(kinds), then=Choosing(configured))
            return
        self.kind = self.kind or kinds[0]
        recap.pass_on(seat.name, ctx)  # the last one may have ended while no actor tended it
        if listed := ctx.read(TABS).get(seat.name):
            ctx.write(TABS).put(seat.name, replace(listed, launch=0, kind=self.kind))
        prepare = Prepare(seat.name, seat.role, self.kind, seat.cwd, configured.prompts)
        request(ctx, prepare, then=GetArguments(configured))

    def _runs(self, configured: Configured, ctx: Context) -> None:
        """A session that is adopted keeps its number, or its usage would be counted again."""
        if (listed := ctx.read(TABS).get(self.seat.name)) and not listed.launch:
            ctx.write(TABS).put(self.seat.name, replace(listed, launch=ctx.next_id()))
        if self.resumes:
            request(ctx, AwaitResumed(self.seat.name), then=AwaitHooks(configured))
        else:
            ctx.finish(configured)

    def _to_restore(self, ctx: Context) -> Task | None:
        """The ticket in whose worktree the session runs. One try at bringing that back will do."""
        task = ctx.read(TASKS).get(self.seat.voice.task)
        is_its_worktree = task and task.work.worktree and task.work.worktree == self.seat.cwd
        return task if is_its_worktree and not self.has_restored else None

    def _model(self, config: Config) -> ModelChoice:
        entry = config.sessions.model_of(self.seat.role, self.kind)
        model, effort = (entry.model, entry.effort) if entry else ("", "")
        return ModelChoice(model, self.seat.effort or effort)

    def _fail(self, trouble: Trouble, ctx: Context) -> None:
        ctx.rule("start.failed")
        listed = ctx.read(TABS).get(self.seat.name)
        tab = " Its tab stays open." if listed and listed.is_open else ""
        ctx.finish(Failed(f"{self.seat.name} did not start: {describe(trouble)}{tab}"))


def _is_doubtful(outcome: Message) -> bool:
    return isinstance(outcome, Unknown) or (
        isinstance(outcome, Failed) and outcome.code in DOUBTFUL_STARTS
    )


class Revive(Cue, tag="relaunch.revive"):
    """herdr has restarted. A session at work needs no telling: its instruction sees the exit."""


class CheckRestart(Step, tag="relaunch.check"):
    is_last: bool


class PauseBeforeSecondLook(Step, tag="relaunch.pause"):
    pass


class Resuming(Step, tag="relaunch.resuming"):
    pass


@actor("relaunch")
class Relaunch(Procedure):
    """Brings back a session that a restart of herdr, or of the machine, has cut off.

    Finishes with `Done` if it is back in its conversation, or else with `Failed`.
    """

    seat: Seat
    insists: bool = True  # on an answer from herdr, which may be going down, or stay away for long

    def start(self, ctx: Context) -> None:
        if self.seat.name in ctx.read(TABS):
            self._check(CheckRestart(is_last=not self.insists), ctx)
        else:
            ctx.finish(Failed(f"{self.seat.name} has no tab"))

    def on(self, step: Step, outcome: Message, ctx: Context) -> None:
        match step, outcome:
            case CheckRestart(), CutOff():
                ctx.call(StartSession(self.seat, resumes=True), then=Resuming())
            case CheckRestart(is_last=False), Done():
                ctx.after(SECOND_LOOK_AFTER, then=PauseBeforeSecondLook())
            case PauseBeforeSecondLook(), Elapsed():
                self._check(CheckRestart(is_last=True), ctx)
            case Resuming(), Configured():
                ctx.rule("week.relaunch")
                ctx.finish()
            case _:
                ctx.finish(Failed(f"{self.seat.name} was not resumed"))

    def _check(self, step: CheckRestart, ctx: Context) -> None:
        seat, check = self.seat, CheckCutOff(self.seat.name)
        if self.insists:
            seat.voice.ask_or_escalate(ctx, check, f"look for {seat.name} in herdr", then=step)
        else:
            request(ctx, check, then=step)
