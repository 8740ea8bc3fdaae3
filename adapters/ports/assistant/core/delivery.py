"""Gets one message read: through the session's inbox if that works, or else by a typed line."""

from typing import get_args

from msgspec.structs import replace

from actors.base.config import SessionRole
from actors.ports.assistant import (
    TALKING_ROLES,
    Deliver,
    Obstacle,
    Receipt,
    TroubleCause,
    Troubled,
    WithUser,
)
from actors.ports.inquiry import Inquiry
from actors.ports.instructions import Brief, Notice, Stop
from adapters.ports.assistant.core import log
from adapters.ports.assistant.core.events import Obstructed, Posted, Refused, Retried, Route, Sent
from adapters.ports.assistant.core.folder import Folder
from adapters.ports.assistant.core.history import Mail
from adapters.ports.assistant.core.kind import InboxError
from adapters.ports.assistant.core.listening import exit_of, trouble_of
from adapters.ports.assistant.core.monitor import AT_REST, LaunchMonitor, Observation, Timeouts
from adapters.ports.assistant.core.panes import PaneError
from adapters.ports.assistant.core.screen import Screen
from adapters.ports.assistant.core.screen_watch import ScreenWatch
from adapters.ports.prompts.reports import expected_kind
from runtime import Failed, Message, Unknown
from runtime.data import tag_of

INBOX_ATTEMPTS = 2
TYPED_LINES = 3


def post(request: Deliver, body: str, folder: Folder, role: SessionRole) -> None:
    """Leaves the message in the folder, from which it can be sent or fetched."""
    instruction, history = request.instruction, folder.history()
    posted = Posted(
        request.id,
        expected_kind(instruction),
        _ticket_of(instruction),
        request.id,
        is_notice=isinstance(instruction, Notice),
        is_stop=isinstance(instruction, Stop),
        lift=request.lift,
        on_users_word=request.on_users_word,
        takes_visits=role not in TALKING_ROLES,
        inquiry=instruction.number if isinstance(instruction, Inquiry) else 0,
    )
    is_follow_up = not (posted.expects or posted.is_notice)
    if is_follow_up and history.last_read:  # the earlier instruction stands
        earlier = history.last_read.posted
        posted = replace(
            posted,
            expects=earlier.expects,
            ticket=earlier.ticket,
            instruction=earlier.instruction,
            is_stop=earlier.is_stop,
        )
        if history.forgotten == earlier.message:
            body = _with_recap(body, folder.load_message(earlier.instruction))
    folder.save_message(request.id, f"{_heading(request.id, instruction, posted.ticket)}\n{body}")
    folder.record(posted)
    if posted.inquiry:
        log.mark(str(folder.path), log.HELD)  # so that a hook looks at its calls


async def deliver(monitor: LaunchMonitor, mail: Mail) -> Message:
    if not mail.sent and _takes_it_at_once(seen := monitor.glance(), mail, monitor):
        await _send(monitor, mail, "inbox", seen)
    watch = ScreenWatch(monitor)
    while not mail.is_read:
        match await _next_move(watch, mail, seen := await monitor.look()):
            case Message() as outcome:
                return outcome
            case "typing":
                watch.note_typing()
                await _send(monitor, mail, "typing", seen)
            case "inbox":
                await _send(monitor, mail, "inbox", seen)
    return Receipt()


async def await_clear(monitor: LaunchMonitor, mail: Mail, cause: TroubleCause) -> None:
    watch = ScreenWatch(monitor)
    while True:
        match await _next_move(watch, mail, seen := await monitor.look()):
            case Troubled(cause=still) if still == cause:
                pass
            case None if seen.pane != "working" and cause not in get_args(Obstacle):
                pass  # a new watch takes a moment to conclude the same
            case _:
                return


async def try_again(monitor: LaunchMonitor, mail: Mail, *, types: bool) -> None:
    monitor.folder.record(Retried(mail.posted.message))
    if not (types and monitor.kind.is_typed_to):
        return
    seen, watch = await monitor.look(), ScreenWatch(monitor)
    is_due = seen.pane and mail in seen.history.unread and _is_idle(seen, monitor.timeouts)
    # A repeat of this request finds the obstacle gone, since the line has been typed.
    if is_due and seen.history.screens.obstacle and await watch.is_as_named(seen):
        watch.note_typing()
        await _send(monitor, mail, "typing", seen)


async def _next_move(watch: ScreenWatch, mail: Mail, seen: Observation) -> Message | Route | None:
    """The delivery's outcome, how to send the message now, or None if it is better to wait."""
    monitor, history = watch.monitor, seen.history
    if mail.is_read:
        return Receipt()
    if seen.pane is None:
        return await exit_of(monitor)
    if mail not in history.unread:
        error = "a later message has taken its place"
        return Unknown(error) if mail.sent else Failed(error)
    if _waits_for_the_user(seen, mail):
        return WithUser()
    watch.note_work(seen)
    route = _due_route(mail, seen, monitor)
    if route == "inbox":
        return route
    if history.dialogs:
        is_open = seen.pane != "working" and seen.status != "busy"
        return Troubled("prompt") if is_open and seen.has_stood(monitor.timeouts.dialog) else None
    if route and not monitor.kind.is_typed_to:
        return replace(_unread(await watch.read(), mail, seen, monitor.folder), fix="")
    stopped = history.stopped
    is_lines_turn = mail.typed and stopped and stopped.at > mail.sent_at
    if stopped and is_lines_turn and (trouble := trouble_of(monitor, stopped)):
        return trouble  # so the model never saw the line
    is_in_doubt = route or seen.pane == "blocked" or history.screens.obstacle
    if is_in_doubt and (obstacle := await watch.obstacle(seen)):
        has_stood = seen.has_passed(monitor.timeouts.dialog, since=obstacle.at)
        return _obstructed(obstacle, mail, seen, monitor.folder) if has_stood else None
    route = _due_route(mail, seen, monitor)  # a dialog that has just gone held up its start
    if _is_overdue(mail, seen, monitor.timeouts, is_due=route is not None):
        return _unread(await watch.read(), mail, seen, monitor.folder)
    return route


def _is_overdue(mail: Mail, seen: Observation, timeouts: Timeouts, *, is_due: bool) -> bool:
    """`is_due` says that the last attempt has had its time, and that the session is idle."""
    screens = seen.history.screens
    since = max(mail.posted.at, mail.retried_at, screens.answered_at)
    if is_due:
        is_late = seen.has_passed(timeouts.unread, since=since)
        return mail.typed - mail.refusals("typing") >= TYPED_LINES or (is_late and mail.typed > 0)
    never_began = screens.is_first and seen.pane == "working" and not seen.history.is_in_turn
    return never_began and seen.has_passed(timeouts.unread, since=since)


def _obstructed(obstacle: Obstructed, mail: Mail, seen: Observation, folder: Folder) -> Troubled:
    if obstacle.cause == "changed" and "typing" in mail.sent:  # in answer to the line, most likely
        return replace(_unread(obstacle.screen, mail, seen, folder), can_type=True)
    if obstacle.cause == "dialog" and seen.pane == "blocked":
        return Troubled("prompt")
    return Troubled(obstacle.cause, obstacle.screen.quoted, can_type=seen.pane != "blocked")


def _unread(screen: Screen, mail: Mail, seen: Observation, folder: Folder) -> Troubled:
    refusals = (each.error for each in mail.refused[-1:] if each.at >= mail.sent_at)
    fix = f"A session must be able to run `huntaway message`, and write in {folder.path.parent}."
    cause: TroubleCause = "unread" if seen.history.screens.is_first else "stuck"
    if cause == "stuck":
        fix = f"The line may be waiting for Enter. {fix}"
    return Troubled(cause, Screen((*screen.lines, *refusals)).quoted, fix)


def _takes_it_at_once(seen: Observation, mail: Mail, monitor: LaunchMonitor) -> bool:
    """An inbox holds a message whatever the pane shows."""
    is_due = mail in seen.history.unread and not _waits_for_the_user(seen, mail)
    route = _due_route(mail, seen, monitor)
    return seen.pane is not None and is_due and route == "inbox"


def _waits_for_the_user(seen: Observation, mail: Mail) -> bool:
    return seen.history.visit.is_on and not mail.posted.on_users_word


def _due_route(mail: Mail, seen: Observation, monitor: LaunchMonitor) -> Route | None:
    """How to send the message now, or None if it is better to wait."""
    history, started = seen.history, seen.history.started
    timeouts, is_starting = monitor.timeouts, monitor.kind.has_hooks and not history.is_up
    could_start_at = max(mail.posted.at, history.screens.answered_at)
    if is_starting and not seen.has_passed(timeouts.start, since=could_start_at):
        return None
    follows_reminder = mail.posted.is_notice and history.is_cut_off
    if follows_reminder and started and not seen.has_passed(timeouts.start, since=started.at):
        return None  # or it could end its step on the notice, and then be reminded of that step
    told_to_end_at = history.told_to_end_at
    if told_to_end_at and not seen.has_passed(timeouts.ending, since=told_to_end_at):
        return None  # or the model would read "end your turn" and a new step in one breath
    is_given_up = monitor.kind.is_typed_to and mail.refusals("inbox")
    has_inbox = started and started.inbox and not (history.is_resuming or is_given_up)
    if has_inbox and not mail.sent:
        return "inbox"  # it holds a message until the session can read it
    if not _is_idle(seen, timeouts):
        return None
    if any(
        _is_being_fetched(other, seen, timeouts) for other in history.unread if other is not mail
    ):
        return None  # one fetch takes both, and two lines could run into each other
    if mail.sent:
        idle_since = max(mail.sent_at, history.stopped.at if history.stopped else 0)
        waits = {"inbox": timeouts.inbox if has_inbox else 0, "typing": timeouts.typing}
        if not seen.has_passed(waits[mail.sent[-1]], since=idle_since):
            return None
    is_retried = not monitor.kind.is_typed_to and mail.retried_at > mail.sent_at
    return "inbox" if has_inbox and (len(mail.sent) < INBOX_ATTEMPTS or is_retried) else "typing"


def _is_being_fetched(mail: Mail, seen: Observation, timeouts: Timeouts) -> bool:
    return mail.sent[-1:] == ["typing"] and not seen.has_passed(timeouts.typing, since=mail.sent_at)


def _is_idle(seen: Observation, timeouts: Timeouts) -> bool:
    # A pane looks idle under some dialogs, and a typed line would answer them.
    if seen.history.dialogs or seen.pane in ("working", "blocked"):
        return False
    if seen.history.is_in_turn:  # no hook tells of an interrupt
        return seen.pane in AT_REST and seen.has_stood(timeouts.screen)
    return True


async def _send(monitor: LaunchMonitor, mail: Mail, route: Route, seen: Observation) -> None:
    folder, message, started = monitor.folder, mail.posted.message, seen.history.started
    text, attempt = folder.load_message(message), len(mail.sent) + 1
    folder.record(Sent(message, route))
    try:
        if route == "inbox" and started:
            await monitor.kind.post(started.inbox, text, attempt)
        else:
            await monitor.panes.type_line(monitor.session, _typed_line(message, folder))
    except (InboxError, PaneError) as error:
        folder.record(Refused(message, route, str(error)))


def _ticket_of(instruction: Message) -> int | None:
    brief = getattr(instruction, "brief", None)
    return brief.number if isinstance(brief, Brief) else None


def _heading(message: int, instruction: Message, ticket: int | None) -> str:
    """No template changes these words, since code reads them."""
    kind = tag_of(instruction).removeprefix("instruction.")
    return f"[huntaway {message}] {kind}" + ("" if ticket is None else f" #{ticket}")


def _with_recap(body: str, earlier_message: str) -> str:
    _, _, instruction = earlier_message.partition("\n")
    return f"{body}\n\nYour conversation was cleared. This was the instruction:\n\n{instruction}"


def _typed_line(message: int, folder: Folder) -> str:
    """Typed text can run commands and attach files, so it holds nobody's words but ours."""
    return f"[huntaway {message}] Run `{folder.command('message')}` and do what it says."
