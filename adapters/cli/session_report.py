"""`huntaway session-report`: a session answers its last message."""

import sys
from pathlib import Path
from typing import Any

import click
import msgspec

from adapters.cli.errors import BadInputError
from adapters.cli.session_option import session_option
from adapters.decoding import decode_json
from adapters.sessions.mailbox import REPORT_BYTES, THANKS, MailboxError, open_folder, submit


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
    given = b"" if sys.stdin.isatty() else sys.stdin.buffer.read(REPORT_BYTES + 1)
    if len(given) > REPORT_BYTES:
        raise BadInputError(f"The report is over {REPORT_BYTES:,} bytes. Shorten it.")
    try:
        return decode_json(given, dict[str, Any])
    except msgspec.DecodeError as error:
        raise BadInputError(f"Give one JSON object on standard input: {error}") from error
