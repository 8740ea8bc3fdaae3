"""Gets one message read: through the session's inbox if that works, or else by a typed line."""

from actors.ports.assistant import Exited, Receipt, WithUser
from adapters.claude import inbox
from adapters.panes import PaneError
from adapters.sessions.events import Refused, Route, Sent
from adapters.sessions.history import Mail
from adapters.sessions.patience import Patience
from adapters.sessions.watch import AT_REST, Sight, Watch
from adapters.sessions.wording import typed_line
from runtime import Failed, Message, Unknown

INBOX_ATTEMPTS = 2
TYPED_LINES = 3


async def deliver(watch: Watch, mail: Mail, expects_hooks: bool) -> Message:
    if not mail.sent and _takes_it_at_once(sight := watch.glance(), mail, watch, expects_hooks):
        await _send(watch, mail, "inbox", sight)
    while not mail.is_read:
        sight = await watch.look()
        if mail.is_read:
            break
        if sight.pane is None:
            return Exited()
        if mail not in sight.history.unread:
            error = "a later message has taken its place"
            return Unknown(error) if mail.sent else Failed(error)
        if _waits_for_the_user(sight, mail):
            return WithUser()
        if sight.pane == "blocked" and sight.has_stood(watch.patience.dialog):
            error = f"{watch.session} shows a dialog that only you can answer, in its tab"
            return Unknown(error) if mail.sent else Failed(error, transient=True)
        route = _due_route(mail, sight, watch.patience, expects_hooks)
        if route == "typing" and mail.sent.count(route) - mail.refusals(route) >= TYPED_LINES:
            return Unknown(
                f"{watch.session} was told of a message {TYPED_LINES} times, and has not "
                "fetched it. Look at its tab: the line may be waiting for Enter"
            )
        if route:
            await _send(watch, mail, route, sight)
    return Receipt()


def _takes_it_at_once(sight: Sight, mail: Mail, watch: Watch, expects_hooks: bool) -> bool:
    """An inbox holds a message whatever the pane shows."""
    is_due = mail in sight.history.unread and not _waits_for_the_user(sight, mail)
    route = _due_route(mail, sight, watch.patience, expects_hooks)
    return sight.pane is not None and is_due and route == "inbox"


def _waits_for_the_user(sight: Sight, mail: Mail) -> bool:
    return sight.history.visit.is_on and not mail.posted.on_users_word


def _due_route(mail: Mail, sight: Sight, patience: Patience, expects_hooks: bool) -> Route | None:
    """How to send the message now, or None if it is better to wait."""
    history, started = sight.history, sight.history.started
    is_starting = expects_hooks and not history.last_read and not (started and history.has_tool)
    if is_starting and not sight.has_passed(patience.start, since=mail.posted.at):
        return None
    follows_reminder = mail.posted.is_notice and history.is_cut_off
    if follows_reminder and started and not sight.has_passed(patience.start, since=started.at):
        return None  # or it could end its step on the notice, and then be reminded of that step
    has_inbox = started and started.inbox and not mail.refusals("inbox")
    if has_inbox and not mail.sent:
        return "inbox"  # it holds a message until the session can read it
    if not _is_idle(sight, patience):
        return None
    if any(
        _is_being_fetched(other, sight, patience) for other in history.unread if other is not mail
    ):
        return None  # one fetch takes both, and two lines could run into each other
    if mail.sent:
        idle_since = max(mail.sent_at, history.stopped.at if history.stopped else 0)
        waits = {"inbox": patience.inbox if has_inbox else 0, "typing": patience.typing}
        if not sight.has_passed(waits[mail.sent[-1]], since=idle_since):
            return None
    return "inbox" if has_inbox and len(mail.sent) < INBOX_ATTEMPTS else "typing"


def _is_being_fetched(mail: Mail, sight: Sight, patience: Patience) -> bool:
    return mail.sent[-1:] == ["typing"] and not sight.has_passed(
        patience.typing, since=mail.sent_at
    )


def _is_idle(sight: Sight, patience: Patience) -> bool:
    # A pane looks idle under some dialogs, and a typed line would answer them.
    if sight.history.dialogs or sight.pane in ("working", "blocked"):
        return False
    if sight.history.is_in_turn:  # no hook tells of an interrupt
        return sight.pane in AT_REST and sight.has_stood(patience.screen)
    return True


async def _send(watch: Watch, mail: Mail, route: Route, sight: Sight) -> None:
    folder, message, started = watch.folder, mail.posted.message, sight.history.started
    text, attempt = folder.load_message(message), len(mail.sent) + 1
    folder.record(Sent(message, route))
    try:
        if route == "inbox" and started:
            await inbox.post(started.inbox, text, attempt)
        else:
            await watch.panes.type_line(watch.session, typed_line(message, folder))
    except (inbox.InboxError, PaneError) as error:
        folder.record(Refused(message, route, str(error)))
