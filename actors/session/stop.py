"""Stops a session: find its row, get its report, wait on the pane, close."""

from typing import Literal

from msgspec.structs import replace

from actors.base import names
from actors.base.items import Choice, Question
from actors.base.words import Declined, Heard, SteerStop
from actors.consult import RETRY, Decided, describe
from actors.messages.session import Ended, RoundsReport
from actors.ports.assistant import TALKING_ROLES, AwaitTabState, TabState
from actors.ports.files import Configured, ReadConfig
from actors.ports.request import PASSING_FAULTS, request
from actors.ports.terminal import (
    NOT_FOUND,
    NOT_RUNNING,
    ClosePane,
    FindRows,
    GetTab,
    PaneState,
    Row,
    Rows,
    Settled,
    Tab,
    WaitIdle,
)
from actors.session.instruction import Lost
from actors.session.ref_watch import check_refs
from actors.session.rounds import Rounds
from actors.session.start import RELAUNCHES, Relaunch
from actors.session.tabs import TABS, ListedTab, Seat
from actors.session.usage import is_metered, pass_on_reading, read_meter
from actors.session.visits import VISITS, StandBy
from runtime import Context, Data, Done, Failed, Message, Procedure, Step, Trouble, actor

Cause = Literal["failure", "no-row", "two-rows", "unlisted", "no-report", "blocked"]

_PAUSES = PASSING_FAULTS.pauses
_NO_ROW = "No session of that name runs, but its tab is open."

_LEAVE = Choice("leave", "Leave it open", "The tab stays, and the work goes on.")
_CLOSE = Choice("close", "Close it now", "The pane closes with no report.")
_ALLOW = Choice("allow", "Stop it there", "It reports, and then its pane closes.")


class Terms(Data, tag="stop.terms"):
    """What this stop may do."""

    report_first: bool  # the session must answer a stop before its pane closes
    rounds: bool
    announce: bool = False
    at_once: bool = False
    any_tab: bool = False
    spares_blocked: bool = False  # even at once, since the user has not spoken
    only_in_a_turn: bool = False  # any other is left open, for the user to look at


class NotStopped(Message, tag="stop.not-stopped"):
    cause: Cause
    text: str
    report: RoundsReport | None


class FindRow(Step, tag="stop.find-row"):
    has_settled: bool = False  # all that is left is a last look, and the close


class CheckEmptyTab(Step, tag="stop.check-empty-tab"):
    pane: str
    has_settled: bool


class Relaunching(Step, tag="stop.relaunching"):
    pass


class AwaitRounds(Step, tag="stop.await-rounds"):
    interrupts = (SteerStop,)

    row: Row


class AwaitIdle(Step, tag="stop.await-idle"):
    row: Row
    faults: int = 0


class WaitAgain(Step, tag="stop.wait-again"):
    row: Row
    faults: int


class LookForUser(Step, tag="stop.look-for-user"):
    pane: str


class StandingBy(Step, tag="stop.standing-by"):
    pass


class Closing(Step, tag="stop.closing"):
    pass


class LastReading(Step, tag="stop.last-reading"):
    pass


@actor("stop-session")
class StopSession(Procedure):
    """Finishes with `Ended` or `NotStopped`."""

    seat: Seat
    configured: Configured
    terms: Terms
    report: RoundsReport | None = None
    relaunches: int = 0

    @property
    def _spares_the_user(self) -> bool:
        is_on_their_word = self.terms.at_once and not self.terms.spares_blocked
        return not is_on_their_word and self.seat.role not in TALKING_ROLES

    def start(self, ctx: Context) -> None:
        ctx.rule("stop.request")
        if self._spares_the_user and self.seat.name in ctx.read(VISITS):
            ctx.call(StandBy(self.seat.name), then=StandingBy())
        else:
            self._find_row(ctx)

    def receive(self, message: Message, ctx: Context) -> None:
        if isinstance(message, SteerStop):
            ctx.reply(Declined(f"The stop of {self.seat.name} does not wait for a report."))
        else:
            super().receive(message, ctx)

    def on(self, step: Step, outcome: Message, ctx: Context) -> None:
        terms, listed = self.terms, ctx.read(TABS).get(self.seat.name)
        match step, outcome:
            case FindRow(), Rows(rows) if terms.only_in_a_turn and not any(map(_works, rows)):
                ctx.finish(Ended(closed=False))
            case FindRow(has_settled), Rows([row]) if terms.any_tab or _is_listed(row, listed):
                ctx.rule("stop.row")
                if has_settled:
                    self._close_if_alone(row.pane, ctx)
                else:
                    self._get_report(row, ctx)
            case FindRow(), Rows([row]):
                ctx.rule("stop.own-tab")
                place = f"pane {row.pane} in tab {row.tab}"
                self._end("unlisted", f"It runs in {place}, which huntaway did not open.", ctx)
            case FindRow(has_settled), Rows([]) if listed:
                ctx.rule("stop.row")
                request(ctx, GetTab(listed.tab), then=CheckEmptyTab(listed.pane, has_settled))
            case FindRow(), Rows([]):
                self._closed(ctx)
            case FindRow(), Rows(rows):
                ctx.rule("stop.two-rows")
                places = "; ".join(f"pane {row.pane} in tab {row.tab}" for row in rows)
                self._end("two-rows", f"{len(rows)} sessions have that name: {places}.", ctx)
            case CheckEmptyTab(has_settled=False), Tab() if not terms.at_once:
                self._look_for_a_restart(ctx)
            case Relaunching(), Done():
                self._find_row(ctx)
            case Relaunching(), _:
                self._end("no-row", _NO_ROW, ctx)

            case AwaitRounds(row), RoundsReport():
                self.report = outcome
                self._await_idle(row, ctx)
            case AwaitRounds(), Lost(why):
                self._end("no-report", f"It {why}.", ctx)
            case AwaitRounds(row), SteerStop():
                self._steer(row, outcome, ctx)

            case AwaitIdle(), Settled("idle" | "done"):
                # The report may have taken hours, in which the user may have moved the pane.
                self._find_row(ctx, has_settled=True)
            case AwaitIdle(), Settled(state):
                self._leave_to_the_user(state, ctx)
            case AwaitIdle(), Failed(code=code) if code in (NOT_RUNNING, NOT_FOUND):
                self._find_row(ctx, has_settled=True)
            # Not the kernel's retry, which would sit out a timeout again and again.
            case AwaitIdle(row, faults), Failed(transient=True) if faults < len(_PAUSES):
                ctx.rule("failure.retry")
                ctx.after(_PAUSES[faults], then=WaitAgain(row, faults + 1))
            case WaitAgain(row, faults), _:
                self._await_idle(row, ctx, faults)

            case LookForUser(), TabState(is_with_user=True):
                ctx.call(StandBy(self.seat.name), then=StandingBy())
            case StandingBy(), _ if terms.at_once:
                ctx.finish(Ended(closed=False))  # it was taken for lost, which is out of date
            case StandingBy(), _:
                self._find_row(ctx)

            case (CheckEmptyTab(pane), Tab()) | (LookForUser(pane), TabState()):
                self._close(pane, ctx)
            case Closing(), Done():
                ctx.rule("session.sweep")
                self._closed(ctx)
            case Closing() | CheckEmptyTab(), Failed(code=code) if code == NOT_FOUND:
                self._closed(ctx)
            case LastReading(), _:
                pass_on_reading(self.seat, outcome, ctx)
                self._forget_tab(ctx)
            case _, Trouble():
                self._end("failure", describe(outcome), ctx)

    def _find_row(self, ctx: Context, *, has_settled: bool = False) -> None:
        request(ctx, FindRows(self.seat.name), then=FindRow(has_settled))

    def _look_for_a_restart(self, ctx: Context) -> None:
        """A session that herdr cut off comes back, and is stopped like any other."""
        if self.relaunches < RELAUNCHES:
            self.relaunches += 1
            ctx.call(Relaunch(self.seat, insists=False), then=Relaunching())
        else:
            self._end("no-row", _NO_ROW, ctx)

    def _get_report(self, row: Row, ctx: Context) -> None:
        terms = self.terms
        if terms.spares_blocked and row.state == "blocked":
            self._leave_to_the_user(row.state, ctx)
        elif terms.at_once:
            self._close_if_alone(row.pane, ctx)
        elif terms.report_first and self.report is None:
            ctx.rule("stop.report-first")
            limit = self.configured.config.limits.rounds if terms.rounds else 0
            rounds = Rounds(self.seat, self.configured, limit, stopping=True)
            ctx.call(rounds, then=AwaitRounds(row))
            if terms.announce:
                voice, name = self.seat.voice, self.seat.name
                whose = "its session" if name == voice.name else name
                voice.report(ctx, f"waits for the report of {whose} to stop it")
        else:
            self._await_idle(row, ctx)

    def _await_idle(self, row: Row, ctx: Context, faults: int = 0) -> None:
        ctx.rule("stop.wait")
        within = self.configured.config.waits.pane
        request(ctx, WaitIdle(row.pane), then=AwaitIdle(row, faults), within=within)

    def _steer(self, row: Row, steer: SteerStop, ctx: Context) -> None:
        ctx.rule("stop.user-word")
        name = self.seat.name
        match steer.word:
            case "state":
                ctx.spawn(f"{ctx.name}/state-{ctx.asked}", TellState(name, ctx.asked))
            case "wait":
                ctx.reply(Heard(f"The stop of {name} waits on."))
            case "close":
                ctx.reply(Heard(f"Closing {name} without its report."))
                self._close(row.pane, ctx)
            case "end":
                ctx.reply(Heard(f"{name} stays open."))
                ctx.finish(Ended(closed=False))

    def _close_if_alone(self, pane: str, ctx: Context) -> None:
        if self._spares_the_user:
            request(ctx, AwaitTabState(self.seat.name), then=LookForUser(pane))
        else:
            self._close(pane, ctx)

    def _close(self, pane: str, ctx: Context) -> None:
        # Never the tab, which the user may split at any moment. It goes with its last pane.
        ctx.rule("stop.close")
        request(ctx, ClosePane(pane), then=Closing())

    def _closed(self, ctx: Context) -> None:
        # A turn that was cut short, and whatever the user did in the tab, had no reading yet.
        if is_metered(self.seat, self.configured.config, ctx):
            read_meter(self.seat, ctx, then=LastReading())
        else:
            self._forget_tab(ctx)

    def _forget_tab(self, ctx: Context) -> None:
        ctx.write(TABS).delete(self.seat.name)
        check_refs(self.seat, ctx)
        ctx.finish(Ended(closed=True))

    def _leave_to_the_user(self, state: PaneState, ctx: Context) -> None:
        self._end("blocked", f"It is {state} in its tab, and needs you there.", ctx)

    def _end(self, cause: Cause, text: str, ctx: Context) -> None:
        ctx.finish(NotStopped(cause, text, self.report))


def _works(row: Row) -> bool:
    return row.state == "working"


def _is_listed(row: Row, listed: ListedTab | None) -> bool:
    return listed is not None and listed.holds(row)


class Peek(Step, tag="stop.peek"):
    pass


@actor("tell-state")
class TellState(Procedure):
    """Looks at a session for the user, while the stop that spawned it waits on."""

    session: str
    ask: int

    def start(self, ctx: Context) -> None:
        request(ctx, FindRows(self.session), then=Peek())

    def on(self, step: Step, outcome: Message, ctx: Context) -> None:
        match outcome:
            case Rows(rows):
                state = ", ".join(row.state for row in rows) or "not running"
                ctx.reply(Heard(f"{self.session} is {state}, and has not reported."), to=self.ask)
            case Trouble(error):
                ctx.reply(Declined(f"Could not look at {self.session}: {error}"), to=self.ask)
        ctx.finish()


class ReadSettings(Step, tag="ending.read-settings"):
    pass


class Stopping(Step, tag="ending.stopping"):
    pass


class AskUser(Step, tag="ending.ask-user"):
    pass


@actor("ending")
class StopOrAsk(Procedure):
    """Sees a stop through: what it cannot settle goes to the user. Finishes with `Ended`."""

    seat: Seat
    terms: Terms
    report: RoundsReport | None = None

    def start(self, ctx: Context) -> None:
        self.seat.voice.ask_or_escalate(ctx, ReadConfig(), "read the config", then=ReadSettings())

    def on(self, step: Step, outcome: Message, ctx: Context) -> None:
        match step, outcome:
            case ReadSettings(), Configured():
                stop = StopSession(self.seat, outcome, self.terms, self.report)
                ctx.call(stop, then=Stopping(), name=names.stop_of(self.seat.name))
            case ReadSettings(), Trouble():
                # Giving up the read is not yet the word to leave a session running.
                self._put(f"Could not read the config: {describe(outcome)}", (RETRY, _LEAVE), ctx)
            case Stopping(), Ended():
                ctx.finish(outcome)
            case Stopping(), NotStopped():
                self.report = outcome.report
                if outcome.cause == "no-report":
                    self.terms = replace(self.terms, announce=False)  # the wait is told once
                self._ask(outcome, ctx)
            case AskUser(), Decided("close"):
                self.terms = replace(
                    self.terms, at_once=True, spares_blocked=False, only_in_a_turn=False
                )
                self.start(ctx)
            case AskUser(), Decided("allow"):
                self.terms = replace(self.terms, any_tab=True)
                self.start(ctx)
            case AskUser(), Decided("retry"):
                self.start(ctx)
            case _, Decided() | Trouble():
                ctx.finish(Ended(closed=False))

    def _ask(self, problem: NotStopped, ctx: Context) -> None:
        choices: tuple[Choice, ...]
        match problem.cause:
            case "unlisted":
                choices = (_LEAVE, _ALLOW)
            case "two-rows":
                choices = (_LEAVE, RETRY)
            case "no-row" | "no-report":
                choices = (_CLOSE, RETRY, _LEAVE)
            case "failure" | "blocked":
                choices = (RETRY, _CLOSE, _LEAVE)
        self._put(problem.text, choices, ctx)

    def _put(self, problem: str, choices: tuple[Choice, ...], ctx: Context) -> None:
        ctx.rule("failure.tell")
        topic = f"could not stop {self.seat.name}"
        event = f"{self.seat.name} was not stopped. {problem}"
        question = Question("user-only", event, choices, choices[0].key, on_words=_LEAVE.key)
        self.seat.voice.ask(ctx, topic, question, then=AskUser())
