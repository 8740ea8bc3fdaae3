"""`huntaway inbox`, `show` and `answer`."""

import click

from adapters.daemon import api, client
from adapters.daemon.layout import Layout
from adapters.support.durable import load_json, save_json
from adapters.support.errors import SetupError
from adapters.support.text import counted, one_line, ticket_list
from adapters.ui.cli.arguments import WITH_WORDS, here, json_option, number_in, ticket_in
from adapters.ui.cli.printing import echo, echo_json, echo_wrapped
from adapters.views import change_text, shapes

LINES_SHOWN = 12  # of an item's text

_DIFF_COLOUR = {"+": "green", "-": "red", "@": "cyan"}
_TONE_COLOUR = {"yours": "yellow"}


@click.command()
@json_option
def inbox(as_json: bool) -> None:
    """List the open questions, and the reports that are new."""
    home = here()
    listed = client.call(home, api.ReadInbox(), shapes.Listed)
    shown = listed.inbox
    if as_json:
        # A script must not change what the numbers on a person's screen mean.
        echo_json(shown)
    else:
        save_json(Layout(home).listing, listed.id)
        _print_inbox(shown)
    if seen := tuple(item.id for item in (*shown.items, *shown.reports)):
        client.say(home, api.MarkSeen(seen))


def _print_inbox(shown: shapes.Inbox) -> None:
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
        if changes := sum(question.is_review for question in shown.questions):
            echo(f"`huntaway review` shows {counted(changes, 'change')} in full.", dim=True)
    elif not shown.blocked:
        echo("No question waits for you.")


def _print_item(item: shapes.Item, label: str = "") -> None:
    echo_wrapped(label + item.summary, bold=True)
    text = item.text.splitlines()
    for line in text[:LINES_SHOWN]:
        echo_wrapped(line, "  ")
    if item.draft or len(text) > LINES_SHOWN:
        what = "Its draft" if item.draft else "The rest"
        echo(f"  {what}: `huntaway show {item.id}`", dim=True)


def _print_question(number: int, question: shapes.Question) -> None:
    echo_wrapped(question.text, f"{number:>3}. ")
    for choice in question.choices:
        is_advised = choice.letter == question.recommended
        text = f"{choice.label}{' (recommended)' if is_advised else ''}"
        text += f": {choice.effect}" if choice.effect else ""
        echo_wrapped(text, f"     {choice.letter}) ", fg="green" if is_advised else None)
    for words in question.said:
        echo_wrapped(f"Kept for your answer: {words}", " " * 5)
    if question.holds_up:
        echo_wrapped(f"Holds up {ticket_list(question.holds_up)}", " " * 5, fg="yellow")


@click.command(context_settings=WITH_WORDS)
@click.argument("question", metavar="NUMBER|ID")
@click.argument("words", nargs=-1, required=True)
def answer(question: str, words: tuple[str, ...]) -> None:
    """Answer a question with a letter, or in your own words.

    NUMBER is the one that `huntaway inbox` last showed. ID is the question's permanent id.
    To give a reason with a letter, quote it: huntaway answer 1 b "Keep both settings."
    """
    from actors.base.words import Say, SayToNumber

    home, said = here(), _joined(words)
    number = None if question.startswith("#") else number_in(question)  # that would be a ticket
    word: Say | SayToNumber
    if number is None:
        word = Say(question, said)
    elif listing := load_json(Layout(home).listing, int, 0):
        word = SayToNumber(listing, number, said)
    else:
        raise SetupError("no list has given that number a meaning yet", "`huntaway inbox`")
    echo_wrapped(client.say(home, api.Word(word)))


def _joined(words: tuple[str, ...]) -> str:
    """A letter before a quoted text gets a line of its own, where it picks its choice.

    Only a blank shows that a text was quoted, and `a typo` must not pick the first choice.
    """
    has_letter = len(words) == 2 and len(words[0]) == 1 and len(words[1].split()) > 1
    return ("\n" if has_letter else " ").join(words)


@click.command()
@click.argument("subject", metavar="ID")
@json_option
def show(subject: str, as_json: bool) -> None:
    """Show an item with its draft, or a ticket's plan, findings and diff.

    ID is that of an item, a report or a question, or the number or task id of a ticket.
    """
    home = here()
    if (number := ticket_in(subject)) is not None:
        ticket = client.call(home, api.Show(number), shapes.ShownTicket)
        (echo_json if as_json else _show_ticket)(ticket)
    else:
        item = client.call(home, api.Show(subject), shapes.ShownItem)
        (echo_json if as_json else _show_item)(item)
        client.say(home, api.MarkSeen((item.id,)))


def _show_item(item: shapes.ShownItem) -> None:
    echo(item.text)
    _print_section("Draft", item.draft)
    print_diff(item.diff)


def _show_ticket(ticket: shapes.ShownTicket) -> None:
    echo(f"#{ticket.number} {one_line(ticket.label)}", bold=True)
    echo(f"Stage: {ticket.stage.replace('_', ' ')}")
    if ticket.landed_after:
        echo(f"Landed as: {ticket.landed_after}..{ticket.landed_as}")
    elif ticket.landed_as:
        echo(f"Landed as: {ticket.landed_as}")
    elif ticket.worktree:
        echo(f"Worktree: {ticket.worktree}")
    _print_section("Issue", ticket.body)
    _print_section("Plan", ticket.plan)
    print_sections(change_text.account(ticket.decisions, ticket.findings, ticket.untested))
    print_diff(ticket.diff)


def print_sections(sections: change_text.Sections) -> None:
    for heading, paragraphs in sections.items():
        echo(f"\n{heading}", bold=True)
        for text, lead, tone in paragraphs:
            echo_wrapped(text, lead, fg=_TONE_COLOUR.get(tone))


def print_diff(diff: str) -> None:
    if diff:
        echo("\nDiff", bold=True)
        for line in diff.removesuffix("\n").split("\n"):
            echo(line, fg=_DIFF_COLOUR.get(line[:1]))


def _print_section(heading: str, text: str) -> None:
    if text.strip():
        echo(f"\n{heading}", bold=True)
        echo(text.replace("\r\n", "\n").rstrip())
