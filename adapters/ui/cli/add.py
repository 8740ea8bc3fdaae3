"""`huntaway add`."""

import click

from actors.base.words import RunLoose
from adapters.daemon import api, client, tracker_choice
from adapters.ui.cli.arguments import WITH_WORDS, here, words_argument
from adapters.ui.cli.printing import echo, echo_wrapped
from adapters.ui.cli.starting import examine, say_how_to_follow, start, tracker_for_issues


@click.command(context_settings=WITH_WORDS)
@words_argument
def add(words: str) -> None:
    """File WORDS as an issue, and run it.

    The first line is its title. With no GitHub, or beside plan files, huntaway keeps the ticket.
    """
    from adapters.project.settings import read_settings
    from adapters.ui.cli.preview import print_confinement, print_terms, read_protection

    home = here()
    before = tracker_choice.current(home)
    tracker = before or tracker_for_issues(home)
    examine(home, tracker)
    if before is None:
        settings = read_settings(home)
        print_terms(settings, read_protection(home, tracker, settings))
        print_confinement(home, settings, may_try=False)
        echo()
    start(home, tracker)
    echo_wrapped(client.say(home, api.Word(RunLoose(text=words))))
    say_how_to_follow()
