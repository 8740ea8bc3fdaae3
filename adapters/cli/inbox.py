"""`huntaway inbox`."""

import click

from adapters.cli.arguments import here, json_option
from adapters.cli.printing import echo, echo_json, echo_wrapped
from adapters.daemon import api, client
from adapters.daemon.layout import Layout
from adapters.project.durable import save_json
from adapters.report import views
from adapters.report.text import ticket_list

LINES_SHOWN = 12  # of an item's text


@click.command()
@json_option
def inbox(as_json: bool) -> None:
    """List the open questions, and the reports that are new."""
    home = here()
    listed = client.call(home, api.ReadInbox(), views.Listed)
    shown = listed.inbox
    if as_json:
        # A script must not change what the numbers on a person's screen mean.
        echo_json(shown)
    else:
        save_json(Layout(home).listing, listed.id)
        _print(shown)
    if seen := tuple(item.id for item in (*shown.items, *shown.reports)):
        client.say(home, api.MarkSeen(seen))


def _print(shown: views.Inbox) -> None:
    for line in shown.blocked:
        echo_wrapped(f"{line}\n", fg="yellow")
    for report in shown.reports:
        _print_item(report, "Report: ")
        echo()
    for unsent in shown.unsent:
        echo_wrapped(
            f"Your answer to {unsent.question} is not sent yet: {' '.join(unsent.words)}\n"
        )
    for item in shown.items:
        _print_item(item)
        for number, question in enumerate(shown.questions, 1):
            if question.item == item.id:
                _print_question(number, question)
        echo()
    if shown.questions:
        echo("Answer with `huntaway answer NUMBER LETTER`, or in your own words.", dim=True)
    else:
        echo("No question waits for you.")


def _print_item(item: views.Item, label: str = "") -> None:
    echo_wrapped(label + item.summary, bold=True)
    text = item.text.splitlines()
    for line in text[:LINES_SHOWN]:
        echo_wrapped(line, "  ")
    if item.draft or len(text) > LINES_SHOWN:
        what = "Its draft" if item.draft else "The rest"
        echo(f"  {what}: `huntaway show {item.id}`", dim=True)


def _print_question(number: int, question: views.Question) -> None:
    echo_wrapped(question.text, f"{number:>3}. ")
    for choice in question.choices:
        is_advised = choice.letter == question.recommended
        text = f"{choice.label}{' (recommended)' if is_advised else ''}"
        text += f": {choice.effect}" if choice.effect else ""
        echo_wrapped(text, f"     {choice.letter}) ", fg="green" if is_advised else None)
    if question.holds_up:
        echo_wrapped(f"Holds up {ticket_list(question.holds_up)}", " " * 5, fg="yellow")
