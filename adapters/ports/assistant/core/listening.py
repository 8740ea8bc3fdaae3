"""Waits for a session's report, for the reason that there is none, or for news of its tab."""

from contextlib import suppress

from msgspec.structs import replace

from actors.ports.assistant import (
    AwaitReport,
    Denied,
    Exited,
    Idle,
    InUse,
    Prompting,
    Spoken,
    TabState,
    Troubled,
    TurnEnded,
    WithUser,
)
from actors.ports.inquiry import Reply
from adapters.ports.assistant.core.events import Stopped
from adapters.ports.assistant.core.monitor import AT_REST, LaunchMonitor, Observation
from adapters.ports.assistant.core.panes import PaneError
from adapters.ports.assistant.core.screen import Screen
from adapters.ports.assistant.core.screen_watch import ScreenWatch
from adapters.ports.prompts.reports import parse_report
from runtime import Failed, Message

_UNNAMED = "a prompt in its tab"


async def await_report(monitor: LaunchMonitor, request: AwaitReport) -> Message:
    # A report that is on disk counts even while the terminal cannot be reached.
    history = monitor.folder.history()
    while (arguments := history.report_since(request.since)) is None:
        seen = await monitor.look()
        if history.report_since(request.since) is None and (why := _why_none(monitor, seen)):
            is_told = isinstance(why, Prompting) and why.id == request.told
            if not is_told:
                return why
    return parse_report(arguments)


async def await_reply(monitor: LaunchMonitor, number: int) -> Message:
    history = monitor.folder.history()
    if (mail := history.inquiries.get(number)) is None:
        return Failed(f"{monitor.session} was not sent that question")
    while number not in history.replies:
        seen = await monitor.look()
        if number in history.replies:
            break
        if seen.pane is None:
            return Exited()
        has_ended = not history.is_in_turn if history.started else _from_screen(monitor, seen)
        if mail.is_read and has_ended:
            return TurnEnded()
    return Reply(number, history.replies[number])


async def await_denial(monitor: LaunchMonitor) -> Message:
    """For a session that owes no report: its turns come and go, and only these two count."""
    while not isinstance(why := _why_none(monitor, await monitor.look()), Denied | Exited):
        pass
    return why


async def await_word(monitor: LaunchMonitor, denial: str) -> Message:
    history = monitor.folder.history()
    while history.holds.has_open(denial):
        if (await monitor.look()).pane is None and history.holds.has_open(denial):
            return Exited()
    return Spoken()


async def exit_of(monitor: LaunchMonitor) -> Exited:
    """Only its screen tells why a session has ended before it read anything."""
    if monitor.folder.history().screens.is_first:
        with suppress(PaneError):
            return Exited((await ScreenWatch(monitor).read()).quoted)
    return Exited()


def trouble_of(monitor: LaunchMonitor, stopped: Stopped) -> Troubled | None:
    trouble = monitor.kind.trouble(monitor.folder, stopped)
    return trouble and replace(trouble, text=Screen.of(trouble.text).quoted)


def _prompt_in(monitor: LaunchMonitor, seen: Observation, known: str = "") -> Prompting | None:
    """One that is in the `known` scene has stood long enough, though this monitor may be new."""
    history, launch = seen.history, monitor.folder.path.name
    # No hook tells that a dialog was answered.
    if seen.pane == "working" or seen.status == "busy":
        return None
    is_blocked = seen.pane == "blocked"
    # A draft has to be sent or cleared before the dialog can be answered.
    if dialogs := history.dialogs or (history.talked_past if is_blocked else []):
        return Prompting(f"{launch}-{dialogs[0].at}", dialogs[0].call)
    if history.screens.shows_dialog and history.screens.is_first:
        return None  # the delivery that it holds up tells of it, with the screen
    message = history.last_read.posted.message if history.last_read else 0
    shown = Prompting(f"{launch}-screen-{message}", _UNNAMED)
    has_stood = is_blocked and (shown.is_in(known) or seen.has_stood(monitor.timeouts.screen))
    return shown if has_stood else None


def _why_none(monitor: LaunchMonitor, seen: Observation) -> Message | None:
    # Even one that has exited since: its successor must not go ahead without the user.
    if denial := seen.history.held_by:
        if seen.history.is_in_turn and not seen.has_passed(
            monitor.timeouts.settle, since=denial.at
        ):
            return None  # its full text may be yet to come
        call = denial.command, denial.folder
        hints = monitor.kind.denial_hints
        return Denied(denial.id, denial.cause, *call, denial.text, denial.purpose, hints)
    if seen.pane is None:
        return Exited()
    if seen.history.visit.is_on:
        return WithUser()
    if seen.pane == "working":
        return None
    heard = _from_hooks(monitor, seen) if seen.history.started else None
    return heard or _prompt_in(monitor, seen) or _from_screen(monitor, seen)


def _from_hooks(monitor: LaunchMonitor, seen: Observation) -> Message | None:
    history, timeouts, stopped = seen.history, monitor.timeouts, seen.history.stopped
    if history.dialogs or stopped is None or not seen.has_passed(timeouts.settle, since=stopped.at):
        return None
    if limited := monitor.kind.limit(monitor.folder, stopped):
        return limited
    if trouble := trouble_of(monitor, stopped):
        return trouble
    is_held = history.is_users_turn or _may_wake(monitor, seen, stopped) or seen.pane == "blocked"
    was_told_to = bool(history.last_read and history.last_read.shares_its_turn)
    error = Screen.of(stopped.text or stopped.error).quoted
    return None if is_held else TurnEnded(was_told_to, error)


def _may_wake(monitor: LaunchMonitor, seen: Observation, stopped: Stopped) -> bool:
    background = monitor.timeouts.background
    return stopped.has_background_work and not seen.has_passed(background, since=stopped.at)


def _from_screen(monitor: LaunchMonitor, seen: Observation) -> Message | None:
    is_at_rest = seen.pane in AT_REST and not seen.history.started
    return TurnEnded() if is_at_rest and seen.has_stood(monitor.timeouts.screen) else None


async def next_scene(watch: ScreenWatch, known: str) -> TabState:
    """What goes on in the tab, whether or not the session owes a report."""
    seen = await watch.monitor.look()
    scene = _scene(watch.monitor, seen, known)
    with suppress(PaneError):
        if scene.mark == known:  # this request is always open, so it sees each turn end
            await watch.note_end_of_turn(seen)
        elif scene.prompt and scene.prompt.text == _UNNAMED:
            return replace(scene, prompt=replace(scene.prompt, screen=(await watch.read()).quoted))
    return scene


async def check_idle(monitor: LaunchMonitor) -> Message:
    seen = await monitor.look()
    if seen.pane is None:
        return Exited()
    if _is_in_use(monitor, seen) or await _may_hold_a_draft(monitor, seen):
        return InUse(_scene(monitor, seen))
    kind, started = monitor.kind, seen.history.started
    can_resume = bool(started and await kind.conversation(started))
    return Idle(kind.context(monitor.folder), can_resume)


async def _may_hold_a_draft(monitor: LaunchMonitor, seen: Observation) -> bool:
    screen, known = await ScreenWatch(monitor).read(), seen.history.screens
    has_changed = not seen.history.started and known.left and not screen.is_like(known.left)
    ready = known.ready or Screen.of(monitor.kind.empty_input)
    return bool(has_changed) or screen.holds_draft(ready)


def _is_in_use(monitor: LaunchMonitor, seen: Observation) -> bool:
    history, stopped = seen.history, seen.history.stopped
    is_busy = seen.pane not in AT_REST or seen.status == "busy" or history.is_in_turn
    may_wake = bool(stopped and _may_wake(monitor, seen, stopped))
    needs_the_user = bool(history.dialogs) or history.holds.are_in_force or history.visit.is_on
    return is_busy or may_wake or needs_the_user or bool(history.unread) or history.owes_report


def _scene(monitor: LaunchMonitor, seen: Observation, known: str = "") -> TabState:
    history, runs = seen.history, seen.pane is not None
    return TabState(
        _prompt_in(monitor, seen, known) if runs else None,
        history.visit.is_on and runs,
        history.visit.stirred_at,
        tuple(history.typed),
        parse_report(history.visit.revision) if history.visit.revision else None,
    )
