"""A session's side of its folder: it fetches messages there, and leaves reports."""

import secrets
from pathlib import Path
from typing import Annotated, Any, Literal

import msgspec

from actors.ports.assistant import Cause
from adapters.ports.assistant.core import log
from adapters.ports.assistant.core.events import CallDenied, Fetched, HandedBack, Replied, Reported
from adapters.ports.assistant.core.folder import Folder

# A session with no hooks tells of a denial itself, in place of a report.
HOW_TO_TELL_A_DENIAL = """\
Here huntaway cannot see a denial by itself. So before you end that turn, report it:
{"kind": "denied", "cause": "denied", "command": "…", "folder": "…", "text": "…", "purpose": "…"}
`command` and the denial's `text` are exact. `cause` is `declined` if the user said no at a \
prompt, `check-failed` if the permission check itself broke down, and else `denied`."""

Text = Annotated[str, msgspec.Meta(min_length=1, max_length=20_000)]

SERVER, TOOL = "huntaway", "report"  # by which a session with hooks reports, over MCP
REPORT_BYTES = 1024 * 1024

_THANKS = "huntaway has your report. End your turn: the next message comes by itself."
_GO_ON = "huntaway has your reply. Go on with your step, and report as its message showed."


class _ToldDenial(msgspec.Struct, forbid_unknown_fields=True):
    kind: Literal["denied"]
    cause: Cause
    command: Text
    folder: Text
    text: Text
    purpose: Text


class MailboxError(Exception):
    """Says to a model what went wrong, and what to do now."""


def open_folder(token: Path) -> Folder:
    folder = Folder(token.absolute())
    if not folder.exists:
        raise MailboxError(
            f"{token} is not the token of a current session. "
            "Use the command exactly as huntaway gave it."
        )
    return folder


def fetch(folder: Folder, again: bool = False) -> str:
    """The newest message and any notices, once. That they were fetched is their receipt."""
    history = folder.history()
    last = history.newest or next(reversed(history.mail.values()), None)
    if last is None:
        return "There is no message yet. End your turn: huntaway will tell you of one."
    due = history.unread
    if again and last not in due:
        due.insert(0, last)
    if not due:
        return (
            f"No new message: you have read message {last.posted.message}, so do not start it "
            "over. If you have lost its text, add --again."
        )
    messages = [mail.posted.message for mail in due]
    text = "\n\n".join(map(folder.load_message, messages))
    if (history.last_read is None or again) and folder.briefing.exists():
        heading, _, body = text.partition("\n")
        text = f"{heading}\n{folder.briefing.read_text('utf-8')}\n\n{body}"
    try:
        for message in messages:
            folder.record(Fetched(message))
            log.mark_read(str(folder.path), message)
    except OSError as error:
        raise _unwritable(folder, error) from error
    folder.ring()
    return text


def submit(folder: Folder, arguments: dict[str, Any]) -> str:
    """Keeps what the session reports, and says to it what comes next."""
    if isinstance(arguments, dict) and arguments.get("kind") == "reply":
        _submit_reply(folder, arguments)
        return _GO_ON if folder.history().owes_report else _THANKS
    _submit_report(folder, arguments)
    return _THANKS


def _submit_reply(folder: Folder, arguments: dict[str, Any]) -> None:
    from actors.ports.inquiry import Reply
    from adapters.ports.prompts.reports import ReportError, parse_report

    history = folder.history()
    read = [number for number, mail in history.inquiries.items() if mail.is_read]
    due = [number for number in read if number not in history.replies]
    try:
        reply = parse_report(arguments, "reply")
        if not (isinstance(reply, Reply) and reply.to in due):
            fix = f"`to` must be {due[-1]}" if due else "No question of the user's is open"
            raise MailboxError(f"This reply was not passed on. {fix}.")
        folder.record(Replied(reply.to, reply.answer))
    except ReportError as error:
        raise MailboxError(str(error)) from error
    except OSError as error:
        raise _unwritable(folder, error) from error
    folder.ring()


def _submit_report(folder: Folder, arguments: dict[str, Any]) -> None:
    """Keeps one that answers the message last read, and refuses any other."""
    from adapters.ports.prompts.reports import ReportError, parse_report

    history = folder.history()
    if history.last_read is None:
        raise MailboxError("You have read no message from huntaway, so no report is due.")
    if isinstance(arguments, dict) and arguments.get("kind") == "denied":
        _submit_denial(folder, arguments)
        return
    posted = history.last_read.posted
    earlier = history.visit.revision or history.report_since(posted.message)
    may_revise = history.visit.is_on and earlier and earlier.get("questions")
    if earlier is not None and not may_revise:
        if history.visit.is_on:
            _end_visit(folder)
        if earlier == arguments:
            return
        raise MailboxError(
            f"Message {posted.message} has its report already, so this one was not passed on. "
            "End your turn, and give what is new in your answer to the next message."
        )
    try:
        if len(msgspec.json.encode(arguments)) > REPORT_BYTES:
            raise MailboxError(f"The report is over {REPORT_BYTES:,} bytes. Shorten it.")
        parse_report(arguments, posted.expects)
        folder.record(Reported(arguments))
    except (ReportError, UnicodeEncodeError) as error:
        raise MailboxError(str(error)) from error
    except OSError as error:
        raise _unwritable(folder, error) from error
    folder.ring()


def _end_visit(folder: Folder) -> None:
    try:
        folder.record(HandedBack())
    except OSError as error:
        raise _unwritable(folder, error) from error
    folder.ring()


def _submit_denial(folder: Folder, arguments: dict[str, Any]) -> None:
    try:
        denial = _parse_denial(arguments)
        if all(each.command != denial.command for each in folder.history().holds.open):
            folder.hold(denial)
    except (msgspec.ValidationError, UnicodeEncodeError) as error:
        raise MailboxError(f"{error}.\n{HOW_TO_TELL_A_DENIAL}") from error
    except OSError as error:
        raise _unwritable(folder, error) from error


def _parse_denial(arguments: dict[str, Any]) -> CallDenied:
    """Raises `msgspec.ValidationError`."""
    told = msgspec.convert(arguments, _ToldDenial)
    id_ = f"told-{secrets.token_hex(5)}"
    return CallDenied(id_, told.cause, told.command, told.folder, told.text, told.purpose)


def _unwritable(folder: Folder, error: OSError) -> MailboxError:
    return MailboxError(
        f"Cannot write to {folder.path}: {error.strerror}. Tell the user, then try again."
    )
