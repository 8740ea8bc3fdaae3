"""`huntaway digest`."""

import time

import click

from adapters.support.text import SECOND, one_line
from adapters.ui.cli.arguments import here, json_option
from adapters.ui.cli.printing import echo, echo_json, echo_wrapped
from adapters.ui.cli.reports import STYLE

WIDEST_SUBJECT = 8  # a longer one pushes its own text aside, and no other


def _since(ctx: click.Context, parameter: click.Parameter, typed: str | None) -> int | None:
    from adapters.views.digest.since import read_since

    try:
        return None if typed is None else read_since(typed, round(time.time() * SECOND))
    except ValueError as error:
        raise click.BadParameter(str(error)) from error


@click.command()
@click.option(
    "--since",
    metavar="WHEN",
    callback=_since,
    help="Such as 8h, 18:00, yesterday, friday, 2026-03-01 or all.  [default: the last 24 hours"
    " of work]",
)
@json_option
def digest(since: int | None, as_json: bool) -> None:
    """Sum up what landed, was decided and waits for you.

    It also has what was disputed or left untested, and the cost. No model is called, and the
    daemon need not run.
    """
    from adapters.daemon.digest import read_digest
    from adapters.views.digest.wording import in_the_inbox, sections_of, summary_of

    found = read_digest(here(), since)
    if as_json:
        echo_json(found)
        return
    # The end stays on the screen, so what needs the user and the summary are there.
    sections = sections_of(found)
    widths = (len(row.subject) for section in sections for row in section.rows)
    room = max((width for width in widths if width <= WIDEST_SUBJECT), default=0)
    for heading, rows in sections:
        echo(heading, bold=True)
        for row in rows:
            echo_wrapped(row.text, f"  {one_line(row.subject):{room}}  ", **STYLE.get(row.tone, {}))
        echo()
    for row in summary_of(found):
        echo_wrapped(row.text, **STYLE.get(row.tone, {"bold": True}))
    if waiting := in_the_inbox(found):
        echo(f"{waiting}: `huntaway inbox`", fg="yellow")
