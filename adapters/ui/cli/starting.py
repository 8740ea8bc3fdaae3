"""What the commands that start work do first, and say last."""

from pathlib import Path

import click

from adapters.daemon import control, exit_reason, tracker_choice
from adapters.ports.trackers.registry import PLANS, Tracker, configured
from adapters.project.home import CONFIG_NAME, Home
from adapters.support.errors import SetupError
from adapters.ui.cli.printing import echo


def tracker_for_issues(home: Home, numbers: tuple[int, ...] = ()) -> Tracker:
    """The configured service, unless these are all tickets of the plans that run here."""
    from actors.base.names import ticket_id
    from actors.board.task import TASKS
    from adapters.daemon.storage import read_state
    from adapters.project.settings import read_settings

    if numbers and tracker_choice.current(home) is PLANS:
        tasks = read_state(home).rows(TASKS)
        if all(ticket_id(number) in tasks for number in numbers):
            return PLANS
    return configured(read_settings(home).setup) or PLANS


def tracker_for_slug(home: Home, slug: str) -> Tracker:
    """The configured service. With none, the word was more likely meant as a file's name."""
    from adapters.project.settings import read_settings

    if tracker := configured(read_settings(home).setup):
        return tracker
    raise SetupError(
        f"there is no file {slug!r}, and no GitHub repository to have such a milestone",
        f"give the path of a task list or a plan, or set repo.github in {CONFIG_NAME}",
    )


def examine(home: Home, tracker: Tracker, plan: Path | None = None) -> None:
    import anyio

    from adapters.ui.cli.doctor import describe
    from adapters.ui.setup.doctor import checks

    findings = anyio.run(checks.examine, home, tracker.needs_github, plan, backend="trio")
    for state in ("warning", "failure"):
        for finding in (each for each in findings if each.state == state):
            click.echo(describe(finding), err=True)
    if any(finding.state == "failure" for finding in findings):
        raise SetupError("nothing was started", "mend each failure above, and run this again")


def start(home: Home, tracker: Tracker | None) -> bool:
    if tracker and (aside := tracker_choice.choose(home, tracker)):
        echo(f"The record of the old runs is now in {aside}")
    words = exit_reason.read(home)
    if is_new := control.start(home):
        if words:
            echo(words.partition("\nFix: ")[0], err=True)
        echo("The daemon has started.")
    return is_new


def say_how_to_follow() -> None:
    echo("Follow it with `huntaway status`, `huntaway inbox` and `huntaway log -f`.", dim=True)
