"""`huntaway review`: the screen in a terminal, and else a list, JSON, or a word from a script."""

from collections.abc import Sequence

import click
from msgspec.structs import replace

from adapters.daemon import api, client
from adapters.project.home import Home
from adapters.support.errors import SetupError
from adapters.support.text import counted, one_line
from adapters.ui.cli.arguments import here, json_option, ticket_in
from adapters.ui.cli.console import has_terminal, show_screen, theme_option
from adapters.ui.cli.inbox import print_diff, print_sections
from adapters.ui.cli.printing import echo, echo_json, echo_wrapped
from adapters.views import change_text, shapes


@click.command()
@click.argument("subjects", metavar="[TICKET|ID]...", nargs=-1)
@click.option("--approve", is_flag=True, help="Let these changes land.")
@click.option("--waive", is_flag=True, help="Let one change land in spite of its findings.")
@click.option("--send-back", metavar="WORDS", help="Have the agent change one, as the words say.")
@json_option
@theme_option
def review(
    subjects: tuple[str, ...],
    approve: bool,
    waive: bool,
    send_back: str | None,
    as_json: bool,
    theme: str | None,
) -> None:
    """Go through the changes that wait for you, and approve them or send them back.

    Without a terminal it lists them, or prints the named ones with their diffs. ID is that of a
    change's question, and never comes to mean another change.
    """
    _check(subjects, approve, waive, send_back, as_json)
    home = here()
    waiting = client.call(home, api.ReadChanges(), shapes.Changes).changes
    named = list(dict.fromkeys(_find(subject, waiting) for subject in subjects))
    if send_back is not None:
        _decide(home, api.SendBack(named[0].question, send_back))
    elif approve or waive:
        for change in named:
            _check_approval(change, subjects, may_waive=waive)
        _decide(home, api.Approve(tuple(change.question for change in named)))
    elif as_json:
        echo_json(shapes.Changes(tuple(_with_diff(home, each) for each in named) or waiting))
    elif has_terminal():
        from adapters.ui.console.remote import Remote
        from adapters.ui.console.review import Review

        show_screen(Review(Remote(home), only={each.ticket for each in named}), theme)
    elif named:
        for change in named:
            _print_change(_with_diff(home, change))
    else:
        _print_list(waiting)


def _check(
    subjects: Sequence[str], approve: bool, waive: bool, send_back: str | None, as_json: bool
) -> None:
    if sum((approve or waive, send_back is not None, as_json)) > 1:
        raise click.UsageError("give only one of --approve, --send-back and --json")
    if approve and not subjects:
        raise click.UsageError("--approve needs the tickets that it is for")
    if (waive or send_back is not None) and len(subjects) != 1:
        raise click.UsageError(f"{'--waive' if waive else '--send-back'} takes exactly one ticket")
    if send_back is not None and not send_back.strip():
        raise click.UsageError("--send-back needs words")


def _find(subject: str, waiting: Sequence[shapes.Change]) -> shapes.Change:
    number = ticket_in(subject)
    for change in waiting:
        if subject == change.question or number == change.ticket:
            return change
    cause = (
        f"no change waits under {subject}" if number is None else f"#{number} waits for no review"
    )
    raise SetupError(cause, "`huntaway review` lists those that do")


def _check_approval(change: shapes.Change, subjects: Sequence[str], *, may_waive: bool) -> None:
    read_it = f"read it with `huntaway review {change.ticket}`, then `huntaway review"
    if change.waives and not may_waive:
        cause = f"approving #{change.ticket} would waive {counted(len(change.waives), 'finding')}"
        raise SetupError(cause, f"{read_it} {change.question} --waive`")
    if change.replaces and change.question not in subjects:
        cause = f"#{change.ticket} was put to you before, and you may have seen it as it was then"
        flag = "--waive" if may_waive else "--approve"
        raise SetupError(cause, f"{read_it} {change.question} {flag}`")


def _decide(home: Home, request: api.Request) -> None:
    echo_wrapped(client.say(home, request))


def _with_diff(home: Home, change: shapes.Change) -> shapes.Change:
    return replace(change, diff=client.say(home, api.ReadDiff(change.question)))


def _print_list(waiting: Sequence[shapes.Change]) -> None:
    for change in waiting:
        echo_wrapped(one_line(change.label), f"#{change.ticket} ", bold=True)
        for why in change_text.reasons(change):
            echo_wrapped(why, "  • ", fg="yellow")
        echo(f"  {counted(len(change.files), 'file')}, id {change.question}\n", dim=True)
    if waiting:
        echo("`huntaway review TICKET` shows one. Add --approve, or --send-back WORDS.", dim=True)
    else:
        echo("No change waits for you.")


def _print_change(change: shapes.Change) -> None:
    echo(f"#{change.ticket} {one_line(change.label)}", bold=True)
    echo(f"Id: {change.question}")
    guarded = change_text.guarded(change)
    files = [
        change_text.Paragraph(f"{path} (guarded)", tone="yours")
        if path in guarded
        else change_text.Paragraph(path)
        for path in change.files
    ]
    print_sections(change_text.stakes(change) | change_text.background(change) | {"Files": files})
    print_diff(change.diff or "")
    echo()
