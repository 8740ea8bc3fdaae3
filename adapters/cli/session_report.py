"""`huntaway session-report`: a session answers its last message."""

import sys
from pathlib import Path
from typing import Any

import click
import msgspec

from adapters.cli.errors import BadInputError
from adapters.sessions.mailbox import THANKS, MailboxError, open_folder, submit
from adapters.sessions.option import session_option


@click.command("session-report")
@session_option
def session_report(token: Path) -> None:
    """For a session: give its report, as JSON on standard input."""
    try:
        submit(open_folder(token), _read_object())
    except MailboxError as error:
        raise BadInputError(str(error)) from error
    click.echo(THANKS)


def _read_object() -> dict[str, Any]:
    given = b"" if sys.stdin.isatty() else sys.stdin.buffer.read()
    try:
        return msgspec.json.decode(given, type=dict[str, Any])
    except (msgspec.DecodeError, UnicodeDecodeError, RecursionError) as error:
        raise BadInputError(f"Give one JSON object on standard input: {error}") from error
