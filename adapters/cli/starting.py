"""What the commands that start work do first, and say last."""

from pathlib import Path

import click

from adapters.cli.printing import echo
from adapters.daemon import control, last_words, tracking
from adapters.project.errors import SetupError
from adapters.project.home import Home


def examine(home: Home, tracker: tracking.Tracker, plan: Path | None = None) -> None:
    import anyio

    from adapters.cli.doctor import describe
    from adapters.doctor import checks

    findings = anyio.run(checks.examine, home, tracker == "github", plan, backend="trio")
    for state in ("warning", "failure"):
        for finding in (each for each in findings if each.state == state):
            click.echo(describe(finding), err=True)
    if any(finding.state == "failure" for finding in findings):
        raise SetupError("nothing was started", "mend each failure above, and run this again")


def start(home: Home, tracker: tracking.Tracker | None) -> bool:
    if tracker and (aside := tracking.choose(home, tracker)):
        echo(f"The record of the old runs is now in {aside}")
    words = last_words.read(home)
    if is_new := control.start(home):
        if words:
            echo(words.partition("\nFix: ")[0], err=True)
        echo("The daemon has started.")
    return is_new


def say_how_to_follow() -> None:
    echo("Follow it with `huntaway status`, `huntaway inbox` and `huntaway log -f`.", dim=True)
