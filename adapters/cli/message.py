"""`huntaway message`: a session fetches what it is to do next."""

from pathlib import Path

import click

from adapters.cli.errors import BadInputError
from adapters.cli.session_option import session_option
from adapters.report.text import lines
from adapters.sessions.mailbox import MailboxError, fetch, open_folder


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
