"""`doctor --live`: one toy ticket, by a real daemon, on the user's own herdr and assistant."""

import re
import signal
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

import attrs
import msgspec

from actors.board.stages import Stage
from actors.session.trouble_words import summary
from adapters.daemon import api, client, control, tracker_choice
from adapters.ports.herdr.client import HerdrError
from adapters.ports.trackers.registry import PLANS
from adapters.project.home import Home
from adapters.project.settings import Settings
from adapters.support.check_results import CheckResult, failure, ok
from adapters.support.errors import SetupError
from adapters.support.text import counted, span
from adapters.ui.setup.doctor.toy import TICKET, Toy
from adapters.views import shapes
from runtime import MINUTE, SECOND

TRIAL_LIMIT = 20 * MINUTE  # the user's time at a prompt included
POLL_SECONDS = 0.5

_AGAIN = "mend that, and run `huntaway doctor --live` again"
_AT_A_DIALOG = summary("opening", "", "")  # in the question about one
_OF_THE_RUN = re.compile(r"Fix: .*(`huntaway run`|daemon\.log)")
_ENDING_SIGNALS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)
# Any other stage, such as `failed`, leaves the step as it was.
_STEPS: dict[str, str] = {
    Stage.PROVISIONING: "making the worktree",
    Stage.PLANNING: "starting a session and planning",
    Stage.REFINING: "planning again",
    Stage.EXECUTING: "writing the change",
    Stage.VERIFYING: "verifying",
    Stage.REVIEWING: "reviewing",
    Stage.ACCEPTED: "landing",
    Stage.MERGING: "landing",
    Stage.FINISHING: "ending the session",
}


class Used(msgspec.Struct, frozen=True):
    seconds: int = 0
    tokens: int = 0
    cost_usd: float = 0.0

    def __str__(self) -> str:
        tokens = counted(self.tokens, "token")
        return f"{span(self.seconds * SECOND)}, {tokens} and ${self.cost_usd:.2f}"


def try_a_ticket(
    home: Home, settings: Settings, say: Callable[[str], None]
) -> tuple[list[CheckResult], Used]:
    toy = Toy(home, settings)
    trial = _Trial(toy, say)
    try:
        with toy.reserved(), _on_signals(trial.interrupt):
            if stale := toy.remove():
                raise SetupError(stale.detail)
            try:
                verdict = trial.attempt()
            finally:
                left = toy.remove()
    except SetupError as error:
        return [failure("live", error.cause, error.fix or _AGAIN)], trial.used
    return [verdict, *filter(None, [left])], trial.used


@attrs.define
class _Trial:
    toy: Toy
    say: Callable[[str], None]
    step: str = ""
    used: Used = attrs.Factory(Used)
    _began: float = attrs.Factory(time.monotonic)
    _prompting_tab: str = ""
    _has_told_of_a_dialog: bool = False
    _is_interrupted: bool = False

    def attempt(self) -> CheckResult:
        try:
            self._begin()
            self._follow()
        except (SetupError, HerdrError, OSError) as error:
            self.used = msgspec.structs.replace(self.used, seconds=self._seconds)
            return self._failure(error)
        return ok("live", f"a toy ticket landed, and used {self.used}")

    def interrupt(self) -> None:
        """Heeded between two steps, so that no half-started daemon escapes the clean-up."""
        self._is_interrupted = True

    def _failure(self, error: Exception) -> CheckResult:
        text = "\n".join((str(error), *getattr(error, "__notes__", ())))
        # The daemon's own advice is about a run that is about to be removed.
        told = (line for line in text.splitlines() if not _OF_THE_RUN.match(line))
        detail = f"failed at {self.step}, having used {self.used}: " + "\n".join(told)
        if self._is_interrupted:
            return failure("live", detail, "run `huntaway doctor --live` again")
        log = self.toy.keep_log()
        return failure("live", detail, f"{_AGAIN}. The daemon's log is {log}" if log else _AGAIN)

    @property
    def _seconds(self) -> int:
        return round(time.monotonic() - self._began)

    def _begin(self) -> None:
        self._reach("making a temporary repository")
        self.toy.make()
        self._reach("starting the daemon")
        tracker_choice.choose(self.toy.home, PLANS)
        control.start(self.toy.home)
        client.say(self.toy.home, api.BeginPlan(str(self.toy.plan)))

    def _follow(self) -> None:
        while (ticket := self._look()) is None or ticket.stage != Stage.FINISHED:
            if self._is_interrupted:
                raise SetupError("it was interrupted")
            if ticket and ticket.stage == Stage.QUOTA_BLOCKED:
                raise SetupError("the usage limit is reached", "try again after its reset")
            if self._seconds * SECOND > TRIAL_LIMIT:
                waits_on = ticket.waits_on if ticket else ""
                on = self._prompting_tab and "the prompt in its tab"
                late = f"it has not finished in {span(TRIAL_LIMIT)}"
                raise SetupError(f"{late}, and waits on {on or waits_on or 'its session'}")
            if not self._waits_for_the_user():
                self._heed_questions()
            time.sleep(POLL_SECONDS)
        if not self.toy.has_greeting():
            raise SetupError("the ticket has finished, but the base branch lacks its change")

    def _look(self) -> shapes.Ticket | None:
        status = client.call(self.toy.home, api.ReadStatus(), shapes.Status)
        ticket = next((each for each in status.tickets if each.number == TICKET), None)
        # A session's cost shows at once, and reaches the budget only after its turn.
        costs = (*(each.cost_usd for each in status.budgets), ticket.cost_usd if ticket else 0)
        tokens = sum(each.tokens for each in status.budgets)
        self.used = Used(self._seconds, tokens, max(filter(None, costs), default=0.0))
        if status.problem:
            raise SetupError(status.problem)
        if ticket and ticket.stage in _STEPS:
            self._reach(_STEPS[ticket.stage])
        return ticket

    def _reach(self, step: str) -> None:
        if step != self.step:
            self.step = step
            self.say(f"{step.capitalize()}…")

    def _waits_for_the_user(self) -> bool:
        tab = self.toy.prompting_tab()
        if tab and tab != self._prompting_tab:
            self._has_told_of_a_dialog = True
            self.say(
                f'The herdr tab "{tab}" asks you something. Answer it there, and the trial goes '
                "on.\nIf Claude Code asks whether you trust the folder, choose yes: it holds only "
                "the toy ticket."
            )
        self._prompting_tab = tab
        return bool(tab)

    def _heed_questions(self) -> None:
        """One about a dialog goes once that is answered. Any other is the trial's failure."""
        home = self.toy.home
        inbox = client.call(home, api.ReadInbox(), shapes.Listed).inbox
        if not inbox.questions:
            return
        asked = "\n".join((*(each.text for each in inbox.items), inbox.questions[0].text)).strip()
        if (ticket := self._look()) and ticket.stage == Stage.FINISHED:
            return  # it asks about the milestone's close
        if _AT_A_DIALOG not in asked:
            raise SetupError(asked)
        if not self._has_told_of_a_dialog:  # herdr takes it for idle
            self._has_told_of_a_dialog = True
            self.say(asked)


@contextmanager
def _on_signals(handler: Callable[[], None]) -> Iterator[None]:
    before = {number: signal.signal(number, lambda *_: handler()) for number in _ENDING_SIGNALS}
    try:
        yield
    finally:
        for number, earlier in before.items():
            signal.signal(number, earlier)
