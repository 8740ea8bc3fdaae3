"""`huntaway replay`."""

import sys

import click

from adapters.cli.arguments import here, json_option
from adapters.cli.printing import echo, echo_json
from adapters.project.errors import SetupError
from adapters.report.text import counted


@click.command()
@json_option
def replay(as_json: bool) -> None:
    """Run the journal again, and compare the state it reaches.

    Nothing outside is touched, and it is safe beside a running daemon. The exit code is 1 if the
    replay parts from the run.
    """
    from adapters.daemon import storage
    from runtime import journal

    with storage.reading(here()) as store:
        if store is None:
            raise SetupError("nothing has run here yet", "`huntaway run PLAN`")
        if not (checkpoints := store.checkpoints()):
            cause = "another release of huntaway wrote this journal, and only that can replay it"
            raise SetupError(cause, "`huntaway down` and `huntaway run` begin a new journal")
        first = checkpoints[0]
        recorded = store.checkpoint(first), list(store.journal(after=first)), store.load()
    outcome = journal.replay(*recorded)
    steps = counted(outcome.steps, "step")
    if as_json:
        echo_json({"same": not outcome.parted, "steps": outcome.steps, "parted": outcome.parted})
    elif outcome.parted:
        echo(f"The replay parts from the run after {steps}: {outcome.parted}")
    else:
        echo(f"The replay of {steps} reaches the same state.")
    sys.exit(1 if outcome.parted else 0)
