"""Reads the milestone's issues and puts them on the board: when told to, and now and then."""

from actors.base import names
from actors.base.config import Config
from actors.board.messages import Sync, Synced
from actors.board.runs.lookup import milestone_run
from actors.board.runs.messages import SetBudget
from actors.board.runs.rows import MICRODOLLARS, RunBudget
from actors.board.task import STARTABLE, TASKS
from actors.board.tickets.loose import loose_numbers
from actors.consult import Voice
from actors.ports.files import Configured
from actors.ports.issues import Issues, ListIssues
from runtime import SECOND, Context, Done, Elapsed, Message, Procedure, Step, Trouble, actor

FRESH_FOR = 2 * SECOND  # so that the picks of one moment share a read
PICK_WAITS = 20 * SECOND  # for a read. After that it goes by the board


class Refreshed(Message, tag="refresh.refreshed"):
    config: Config
    version: str
    cycles: tuple[str, ...]
    left_out: tuple[str, ...] = ()

    @property
    def omissions(self) -> tuple[str, ...]:
        return (*(f"the first blocker of the cycle {each}" for each in self.cycles), *self.left_out)


class CatchUp(Message, tag="refresh.catch-up"):
    """Asked of `Reread`. Gives `Done` once the board is as new as the tracker lets it be."""


def reread_of(slug: str) -> str:
    return f"{names.orchestrator(slug)}/reread"


class ReadSettings(Step, tag="refresh.read-settings"):
    pass


class ReadIssues(Step, tag="refresh.read-issues"):
    interrupts = (CatchUp,)

    config: Config


class TellBoard(Step, tag="refresh.tell-board"):
    interrupts = (CatchUp,)

    config: Config
    version: str
    left_out: tuple[str, ...] = ()


class Pause(Step, tag="refresh.pause"):
    interrupts = (CatchUp,)


@actor("refresh")
class Refresh(Procedure):
    """Finishes with `Refreshed`, or with the trouble on which the user gave up."""

    voice: Voice
    milestone: int
    is_last_look: bool = False  # a run that has ended stays so

    def start(self, ctx: Context) -> None:
        self.voice.read_config(ctx, then=ReadSettings())

    def on(self, step: Step, outcome: Message, ctx: Context) -> None:
        voice = self.voice
        match step, outcome:
            case ReadSettings(), Configured(config):
                if not self.is_last_look:
                    tell_budget(voice.slug, self.milestone, config, ctx)
                issues = _listing(self.milestone, "", ctx)
                voice.ask_or_escalate(ctx, issues, "read the tickets", then=ReadIssues(config))
            case ReadIssues(config), Issues():
                _tell_board(voice, outcome, config, ctx)
            case TellBoard(config, version, left_out), Synced(cycles):
                refreshed = Refreshed(config, version, cycles, left_out)
                _tell_of_omissions(voice, refreshed, (), ctx)
                ctx.finish(refreshed)
            case _, Trouble():
                ctx.finish(outcome)


@actor("reread")
class Reread(Procedure):
    """Runs until it is stopped. After a failure it only reads again, and work goes on meanwhile."""

    voice: Voice
    milestone: int
    last: Refreshed
    read_at: int = 0
    waiting: int = 0  # the ask of a pick

    def start(self, ctx: Context) -> None:
        ctx.reply(Done(), to=self.waiting)
        self.read_at, self.waiting = ctx.now, 0
        ctx.poll(self.last.config.waits.sync, then=Pause())

    def on(self, step: Step, outcome: Message, ctx: Context) -> None:
        last = self.last
        match step, outcome:
            case Pause(), Elapsed():
                issues = _listing(self.milestone, last.version, ctx)
                within = None if last.version else issues.limit
                ctx.ask(issues.port, issues, then=ReadIssues(last.config), within=within)
            case Pause(), CatchUp() if ctx.now < self.read_at + FRESH_FOR:
                ctx.reply(Done())
            case ReadIssues(), CatchUp() if last.version:
                ctx.reply(Done())  # this tracker tells of each change by itself
            case TellBoard(), CatchUp():
                self.waiting = ctx.asked
            case _, CatchUp():
                self.waiting, issues = ctx.asked, _listing(self.milestone, "", ctx)
                ctx.ask(issues.port, issues, then=ReadIssues(last.config), within=PICK_WAITS)
            case ReadIssues(config), Issues():
                ctx.rule("ticket.outside")
                _tell_board(self.voice, outcome, config, ctx)
            case TellBoard(config, version, left_out), Synced(cycles):
                self.last = Refreshed(config, version, cycles, left_out)
                _tell_of_omissions(self.voice, self.last, last.omissions, ctx)
                self.start(ctx)
            case _:
                self.start(ctx)


def _listing(milestone: int, version: str, ctx: Context) -> ListIssues:
    return ListIssues(milestone, version, () if milestone else loose_numbers(ctx))


def _tell_board(voice: Voice, listed: Issues, config: Config, ctx: Context) -> None:
    # A loose ticket may have joined since the list was asked for.
    sync = Sync(voice.slug, listed.issues, whole=voice.slug != names.GENERAL)
    ctx.ask(names.BOARD, sync, then=TellBoard(config, listed.version, listed.left_out))


def _tell_of_omissions(voice: Voice, read: Refreshed, told: tuple[str, ...], ctx: Context) -> None:
    for each in read.omissions:
        if each not in told:
            voice.report(ctx, f"left out {each}")


# The orchestrator as the coordinator of its milestone's run.


def tell_budget(slug: str, milestone: int, config: Config, ctx: Context) -> None:
    """The board has it before the sender's next request. Usually there is nothing new to tell."""
    budget = RunBudget(config.budget.tokens, round(config.budget.dollars * MICRODOLLARS))
    run = milestone_run(ctx, slug)
    if run is None or run.close_reason or (run.milestone, run.budget) != (milestone, budget):
        ctx.send(names.BOARD, SetBudget(slug, milestone, budget))


def is_cut_short(slug: str, ctx: Context) -> bool:
    """Whether the user has stopped the run on its budget, with tickets still to start."""
    run = milestone_run(ctx, slug)
    is_stopped = run is not None and run.close_reason == "budget_exhausted"
    return is_stopped and ctx.read(TASKS).count(STARTABLE, slug) > 0
