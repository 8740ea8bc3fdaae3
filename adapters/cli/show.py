"""`huntaway show`."""

import click

from adapters.cli.arguments import here, json_option, number_in
from adapters.cli.printing import echo, echo_json
from adapters.daemon import api, client
from adapters.report import views
from adapters.report.text import one_line

_DIFF_COLOUR = {"+": "green", "-": "red", "@": "cyan"}


@click.command()
@click.argument("subject", metavar="ID")
@json_option
def show(subject: str, as_json: bool) -> None:
    """Show an item with its draft, or a ticket's plan and diff.

    ID is that of an item, a report or a question, or the number of a ticket.
    """
    home = here()
    if (number := number_in(subject)) is not None:
        ticket = client.call(home, api.Show(number), views.ShownTicket)
        (echo_json if as_json else _print_ticket)(ticket)
    else:
        item = client.call(home, api.Show(subject), views.ShownItem)
        (echo_json if as_json else _print_item)(item)
        client.say(home, api.MarkSeen((item.id,)))


def _print_item(item: views.ShownItem) -> None:
    echo(item.text)
    _print_section("Draft", item.draft)
    _print_diff(item.diff)


def _print_ticket(ticket: views.ShownTicket) -> None:
    echo(f"#{ticket.number} {one_line(ticket.title)}", bold=True)
    echo(f"Stage: {ticket.stage.replace('_', ' ')}")
    if ticket.landed_as:
        echo(f"Its change: `git show {ticket.landed_as}`")
    elif ticket.worktree:
        echo(f"Worktree: {ticket.worktree}")
    _print_section("Issue", ticket.body)
    _print_section("Plan", ticket.plan)
    _print_diff(ticket.diff)


def _print_diff(diff: str) -> None:
    if diff:
        echo("\nDiff", bold=True)
        for line in diff.removesuffix("\n").split("\n"):
            echo(line, fg=_DIFF_COLOUR.get(line[:1]))


def _print_section(heading: str, text: str) -> None:
    if text.strip():
        echo(f"\n{heading}", bold=True)
        echo(text.replace("\r\n", "\n").rstrip())
