"""The commands that sessions run: `huntaway message`, `session-report` and `session-tools`."""

import sys
from pathlib import Path
from typing import Any

import click
import msgspec

from adapters.ports.assistant.core.mailbox import (
    REPORT_BYTES,
    MailboxError,
    fetch,
    open_folder,
    submit,
)
from adapters.support.decoding import decode_json
from adapters.support.text import lines
from adapters.ui.cli.errors import BadInputError

session_option = click.option(
    "--session",
    "token",
    required=True,
    type=click.Path(path_type=Path),
    metavar="TOKEN",
    help="The token that huntaway gave this session.",
)


@click.command()
@session_option
@click.option("--again", is_flag=True, help="Print it even if it was read before.")
def message(token: Path, again: bool) -> None:
    """For a session: print its next message."""
    try:
        text = fetch(open_folder(token), again)
    except MailboxError as error:
        raise BadInputError(str(error)) from error
    # Tabs stay, since the message may quote code.
    click.echo("\t".join(map(lines, text.replace("\r\n", "\n").split("\t"))))


@click.command("session-report")
@session_option
def session_report(token: Path) -> None:
    """For a session: give its report, as JSON on standard input."""
    try:
        thanks = submit(open_folder(token), _read_object())
    except MailboxError as error:
        raise BadInputError(str(error)) from error
    click.echo(thanks)


def _read_object() -> dict[str, Any]:
    given = b"" if sys.stdin.isatty() else sys.stdin.buffer.read(REPORT_BYTES + 1)
    if len(given) > REPORT_BYTES:
        raise BadInputError(f"The report is over {REPORT_BYTES:,} bytes. Shorten it.")
    try:
        return decode_json(given, dict[str, Any])
    except msgspec.DecodeError as error:
        raise BadInputError(f"Give one JSON object on standard input: {error}") from error


@click.command("session-tools", hidden=True)
@session_option
def session_tools(token: Path) -> None:
    """Serve a session's tools on standard input and output."""
    import anyio

    from adapters.ui.mcp.session_server import serve

    anyio.run(serve, token)
