"""What is known of one launch. It follows from the log alone, so a restart loses none of it."""

import os
from collections import deque
from typing import Any

import attrs

from actors.ports.assistant import TYPED_KEPT, Lift, Said
from adapters.ports.assistant.core import events, log
from adapters.ports.assistant.core.events import CallDenied, Route
from adapters.ports.assistant.core.screen import Screen

CALLS_KEPT = 1000  # far more than one answer of a model makes


@attrs.define
class Holds:
    """Which denials hold a session, and what it may try again."""

    open: list[CallDenied] = attrs.Factory(list)
    reruns: list[str] = attrs.Factory(list)  # commands that must come before any other
    known: set[str] = attrs.Factory(set)

    @property
    def are_in_force(self) -> bool:
        return bool(self.open or self.reruns)

    def has_open(self, denial: str) -> bool:
        return any(each.id == denial for each in self.open)

    def add(self, denial: CallDenied) -> None:
        """One denial may be noted twice, and then the later note has its full text."""
        if denial.id in self.known:
            self.open = [denial if each.id == denial.id else each for each in self.open]
        else:
            self.known.add(denial.id)
            self.open.append(denial)

    def lift(self, lift: Lift) -> None:
        if lift.rerun == "same":
            self.reruns += [each.command for each in self.open if each.id == lift.denial]
        self.open = [each for each in self.open if each.id != lift.denial]

    def spend(self, command: str) -> None:
        self.reruns = [each for each in self.reruns if each != command]

    def clear(self) -> None:
        self.open, self.reruns = [], []


@attrs.define
class UserPresence:
    """Whether the user has stepped into the tab."""

    is_possible: bool = False  # not where talking with the user is the session's work
    has_begun: bool = False
    stirred_at: int = 0
    revision: dict[str, Any] | None = None  # a further report on the message last read

    @property
    def is_on(self) -> bool:
        return self.is_possible and self.has_begun

    def begin(self, at: int) -> None:
        self.has_begun, self.stirred_at = True, at

    def stir(self, at: int) -> None:
        if self.has_begun:
            self.stirred_at = at

    def end(self, at: int) -> None:
        self.stir(at)
        self.has_begun = False


@attrs.define
class Screens:
    """What its tab has shown, by which a later screen is judged."""

    is_first: bool = True  # it has read nothing since its launch, or its resume
    has_worked: bool = False  # since it last read something, as its pane tells
    left: Screen | None = None  # by the last turn. None from the next until that has ended
    ready: Screen | None = None  # the last that was typed into
    dialog: Screen | None = None  # the last that showed one
    obstacle: events.Obstructed | None = None
    obstructed_since: int = 0  # by that cause
    answered_at: int = 0  # when the last dialog went

    @property
    def shows_dialog(self) -> bool:
        return self.obstacle is not None and self.obstacle.cause in ("opening", "dialog")

    def note_reading(self) -> None:
        self.is_first = self.has_worked = False
        self.left = self.obstacle = None

    def apply(self, event: events.AnyEvent) -> None:
        match event:
            case events.Resumed():
                self.is_first, self.left, self.obstacle = True, None, None
            case events.Reported() | events.Replied() | events.Started() | events.Stopped():
                self.left = None
            case events.Worked() | events.Prompted():
                self.has_worked, self.left = True, None
                self._obstruct(None, event.at)
            case events.ScreenLeft():
                self.left = event.screen
                if event.is_typed_into:
                    self.ready, self.obstacle = event.screen, None
            case events.Cleared():
                self._obstruct(None, event.at)
            case events.Obstructed():
                self._obstruct(event, event.at)
                if self.shows_dialog:
                    self.dialog = event.screen
                if event.cause != "changed":
                    self.left = None  # whoever deals with it leaves the screen changed

    def _obstruct(self, obstacle: events.Obstructed | None, at: int) -> None:
        if not (obstacle and self.obstacle and obstacle.cause == self.obstacle.cause):
            self.obstructed_since = at
            self.answered_at = at if self.shows_dialog else self.answered_at
        self.obstacle = obstacle


@attrs.define
class Mail:
    """One message, and the attempts to get it read."""

    posted: events.Posted
    sent: list[Route] = attrs.Factory(list)
    refused: list[events.Refused] = attrs.Factory(list)
    sent_at: int = 0
    typed: int = 0  # lines that told of it, since it was posted or retried
    retried_at: int = 0
    reports_before: int | None = None  # how many the session had given when it read this
    shares_its_turn: bool = False  # with the step before or a question, which may end that turn

    @property
    def is_read(self) -> bool:
        return self.reports_before is not None

    def refusals(self, route: Route) -> int:
        return sum(refusal.route == route for refusal in self.refused)


@attrs.define
class LaunchHistory:
    mail: dict[int, Mail] = attrs.Factory(dict)
    last_read: Mail | None = None  # no notice counts
    holds: Holds = attrs.Factory(Holds)
    reports: list[dict[str, Any]] = attrs.Factory(list)
    inquiries: dict[int, Mail] = attrs.Factory(dict)  # by their number
    replies: dict[int, str] = attrs.Factory(dict)  # likewise
    screens: Screens = attrs.Factory(Screens)

    # Only a session with hooks tells the rest.
    started: events.Started | None = None
    forgotten: int = 0  # the last message that it read before its conversation was cleared
    has_tool: bool = False
    tool_offered_at: int = 0  # the last time, since a resumed session must be offered it anew
    resumed_at: int = 0
    has_ended: bool = False
    is_in_turn: bool = False
    told_to_end_at: int = 0  # by a report's result, a denial or a question, while that turn lasts
    is_answering: bool = False  # this turn has read a question
    is_cut_off: bool = False  # it started anew in mid-turn, and has had no prompt since
    prompted_at: int = 0
    is_users_turn: bool = False  # they began or ended the last one
    visit: UserPresence = attrs.Factory(UserPresence)
    stopped: events.Stopped | None = None  # how the last turn ended, until a new one begins
    dialogs: list[events.DialogOpened] = attrs.Factory(list)
    talked_past: list[events.DialogOpened] = attrs.Factory(list)  # these may still show
    ran: deque[str] = attrs.Factory(lambda: deque(maxlen=CALLS_KEPT))
    typed: deque[Said] = attrs.Factory(lambda: deque(maxlen=TYPED_KEPT))
    transcripts: list[str] = attrs.Factory(list)

    @property
    def is_blank(self) -> bool:
        return not self.mail and self.started is None and not self.has_tool

    @property
    def is_resuming(self) -> bool:
        """So `started` tells of a process that has ended, while the next may run already."""
        return self.started is not None and self.started.at < self.resumed_at

    @property
    def is_up(self) -> bool:
        """Whether a session with hooks can read a message, and report."""
        has_tool = self.has_tool and self.tool_offered_at >= self.resumed_at
        has_started = self.started is not None and not self.is_resuming
        return (has_started and has_tool) or not self.screens.is_first

    @property
    def has_been_prompted(self) -> bool:
        """So its screen may show a model's words."""
        return bool(self.prompted_at) or any(
            mail.is_read or "typing" in mail.sent for mail in self.mail.values()
        )

    @property
    def has_only_background_work(self) -> bool:
        """Such as a dev server, for which herdr calls the session working as long as it runs."""
        return self.stopped is not None and self.stopped.has_background_work

    @property
    def has_live_process(self) -> bool:
        """No time of day decides, since a clock that is set would make a live one seem dead."""
        started = self.started
        if started is None or self.has_ended or log.uptime() < started.uptime:
            return False
        try:
            os.kill(started.pid, 0)
            return started.sid in (0, os.getsid(started.pid))
        except (ProcessLookupError, PermissionError):  # the latter: another user has the id now
            return False

    @property
    def newest(self) -> Mail | None:
        """It supersedes any message before it that was given up unread. No notice counts."""
        messages = [message for message, mail in self.mail.items() if not mail.posted.is_notice]
        return self.mail[max(messages)] if messages else None

    @property
    def unread(self) -> list[Mail]:
        """All that still stands, oldest first."""
        newest, unread = self.newest, (mail for mail in self.mail.values() if not mail.is_read)
        return [mail for mail in unread if mail.posted.is_notice or mail is newest]

    @property
    def held_by(self) -> events.CallDenied | None:
        """A stop takes no commands, so a denial does not keep the session from answering it."""
        is_stopping = self.last_read and self.last_read.posted.is_stop
        return None if is_stopping else next(iter(self.holds.open), None)

    @property
    def owes_report(self) -> bool:
        step = self.last_read
        return step is not None and self.report_since(step.posted.message) is None

    @property
    def may_only_read(self) -> bool:
        """What it changed in such a turn would belong to no step, and so meet no verify."""
        return self.is_answering and not (self.owes_report or self.visit.is_on)

    @property
    def is_restricted(self) -> bool:
        """Whether its calls have to be looked at, now or once it reads its mail."""
        has_question = any(not mail.is_read for mail in self.inquiries.values())
        return self.holds.are_in_force or self.is_answering or has_question

    def report_since(self, message: int) -> dict[str, Any] | None:
        mail = self.mail.get(message)
        if mail is None or mail.reports_before is None:
            return None
        return next(iter(self.reports[mail.reports_before :]), None)

    def apply(self, event: events.AnyEvent) -> None:
        self.screens.apply(event)
        match event:
            case events.Posted():
                posted = self.mail.setdefault(event.message, Mail(event))
                if event.inquiry:
                    self.inquiries[event.inquiry] = posted
                self.visit.is_possible = event.takes_visits
            case events.Sent() if mail := self.mail.get(event.message):
                mail.sent.append(event.route)
                mail.sent_at = event.at
                mail.typed += event.route == "typing"
            case events.Retried() if mail := self.mail.get(event.message):
                mail.typed, mail.retried_at = 0, event.at
            case events.Resumed():
                self.resumed_at = event.at
            case events.Refused() if mail := self.mail.get(event.message):
                mail.refused.append(event)
            case events.Fetched():
                self._read(event.message, event.at)
            case events.ToolOffered():
                self.has_tool, self.tool_offered_at = True, event.at
            case events.Reported():
                self._tell_to_end(event.at)
                if not self.held_by:  # or else its step is still open
                    self._report(event)
            case events.Replied():
                self.replies[event.inquiry] = event.answer
                self._turn_to_a_question(event.at)
            case events.HandedBack():
                self.is_users_turn = False
                self.visit.end(event.at)
            case events.CallDenied():
                self._deny(event)
            case events.Reran():
                self.holds.spend(event.command)

            case events.Started():
                self.is_cut_off |= self.is_in_turn and event.is_blank
                self.started, self.has_ended = event, False
                if event.transcript and event.transcript not in self.transcripts:
                    self.transcripts.append(event.transcript)
                if event.is_blank:
                    self.forgotten = self.last_read.posted.message if self.last_read else 0
                    self._rest(self.stopped or events.Stopped(at=event.at))
            case events.Prompted():
                self._begin_turn(event)
            case events.DialogOpened():
                self.dialogs.append(event)
            case events.ToolRan():
                for dialogs in (self.dialogs, self.talked_past):
                    dialogs[:] = [dialog for dialog in dialogs if dialog.call != event.call]
                self.ran.append(event.id)
            case events.Stopped():
                self._rest(event)
            case events.Idled() | events.Interrupted() if self.is_in_turn:
                self.is_users_turn = True  # nobody else can interrupt a turn
                self.visit.begin(event.at)
                self._rest(events.Stopped(at=event.at))
            case events.Ended():
                self.has_ended = True

    def _read(self, message: int, at: int) -> None:
        mail = self.mail.get(message)
        if mail and not mail.is_read:
            mail.reports_before = len(self.reports)
            self.screens.note_reading()
            if not mail.posted.is_notice:
                self.last_read, self.is_users_turn, self.visit.revision = mail, False, None
                mail.shares_its_turn, self.told_to_end_at = bool(self.told_to_end_at), 0
                if mail.posted.on_users_word:
                    self.visit.end(at)
            if mail.posted.inquiry:
                self._turn_to_a_question(at)
            if mail.posted.lift:
                self.holds.lift(mail.posted.lift)

    def _tell_to_end(self, at: int) -> None:
        self.told_to_end_at = at if self.is_in_turn else 0

    def _turn_to_a_question(self, at: int) -> None:
        self.is_answering = self.is_in_turn
        if self.last_read and self.owes_report:
            self.last_read.shares_its_turn = True
        else:
            self._tell_to_end(at)

    def _deny(self, denial: CallDenied) -> None:
        if denial.id not in self.holds.known:
            if denial.cause == "declined":
                self._rest(events.Stopped(at=denial.at))  # no hook tells that the turn ended
            self._tell_to_end(denial.at)
        self.holds.add(denial)

    def _report(self, report: events.Reported) -> None:
        is_further = self.last_read and self.report_since(self.last_read.posted.message)
        if is_further and self.visit.is_on:
            self.visit.revision = report.arguments
        self.visit.end(report.at)
        self.reports.append(report.arguments)
        self.holds.reruns.clear()

    def _begin_turn(self, prompt: events.Prompted) -> None:
        self.is_in_turn, self.stopped, self.prompted_at = True, None, prompt.at
        self.is_cut_off = False
        if prompt.by == "user":
            self.visit.begin(prompt.at)
        if prompt.by != "itself":
            self.dialogs, self.talked_past = [], self.dialogs or self.talked_past
        if prompt.by != "itself" and prompt.message is None:
            self.is_users_turn = prompt.by == "user"
        if prompt.typed:
            self.typed.append(Said(prompt.at, prompt.typed))
            self.holds.clear()
        if prompt.message is not None:
            self._read(prompt.message, prompt.at)

    def _rest(self, stopped: events.Stopped) -> None:
        self.is_in_turn, self.stopped = False, stopped
        self.told_to_end_at, self.is_answering = 0, False
        self.dialogs, self.talked_past = [], []
        if self.is_users_turn:
            self.visit.stir(stopped.at)
