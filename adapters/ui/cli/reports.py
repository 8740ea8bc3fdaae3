"""What a run has done, and will do: `huntaway log`, `report`, `replay` and `forecast`."""

import os
import re
import sys
import time
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click
import msgspec

from adapters.daemon import exit_reason
from adapters.daemon.layout import Layout
from adapters.daemon.lock import is_locked
from adapters.project.home import Home
from adapters.support.errors import SetupError
from adapters.support.text import counted, one_line
from adapters.ui.cli.arguments import here, json_option
from adapters.ui.cli.printing import echo, echo_json, echo_wrapped
from adapters.views.shapes import Told
from runtime import DAY, SECOND

if TYPE_CHECKING:
    from adapters.project.privacy.secrets import Secrets

POLL_SECONDS = 0.2
RUNS_AT_MOST = 10_000

STYLE: dict[str, dict[str, Any]] = {
    "good": {"fg": "green"},
    "trouble": {"fg": "red"},
    "user": {"fg": "yellow"},
    "quiet": {"dim": True},
}
_LONGEST_TEXT = 240  # a finding or an answer may run to pages
_HOURS = re.compile(r"([0-9]{1,2})-([0-9]{1,2})")


@click.command()
@click.option("-f", "follow", is_flag=True, help="Go on until Ctrl-C.")
@click.option("--json", "as_json", is_flag=True, help="Print one JSON object a line.")
def log(follow: bool, as_json: bool) -> None:
    """Tell the story of the run so far."""
    home, day = here(), ""
    with suppress(KeyboardInterrupt):
        for told in _story(Layout(home).story, follow=follow):
            if as_json:
                echo_json(told, indent=0)
            else:
                day = _print_told(told, day)
    if not (day or as_json or follow):
        echo("Nothing has happened yet.")
    if words := exit_reason.read(home):
        echo(words, err=True)


def _story(path: Path, *, follow: bool) -> Iterator[Told]:
    inode, position = 0, 0
    while True:
        with suppress(FileNotFoundError), path.open("rb") as file:
            found = os.fstat(file.fileno())
            # A new store tells a new story, in a file that may get the old one's inode.
            if found.st_ino != inode or found.st_size < position:
                inode, position = found.st_ino, 0
            file.seek(position)
            while (line := file.readline()).endswith(b"\n"):
                position += len(line)
                with suppress(msgspec.DecodeError, UnicodeDecodeError):  # a crash cut it short
                    yield msgspec.json.decode(line, type=Told)
        if not follow:
            return
        time.sleep(POLL_SECONDS)


def _print_told(told: Told, day_before: str) -> str:
    moment = time.localtime(told.at // SECOND)
    if (day := time.strftime("%A, %Y-%m-%d", moment)) != day_before:
        echo(day, bold=True)
    text = one_line(f"{told.subject} {told.text}")
    text = text if len(text) <= _LONGEST_TEXT else f"{text[:_LONGEST_TEXT]}…"
    lead = f"{time.strftime('%H:%M:%S', moment)}  {one_line(told.slug):4}  "
    echo_wrapped(text, lead, **STYLE.get(told.tone, {}))
    return day


@click.command()
@click.argument("file", type=click.Path(path_type=Path, readable=False), required=False)
@click.option(
    "--days",
    type=click.IntRange(1, 36_500),
    default=14,
    show_default=True,
    metavar="N",
    help="Show each milestone that moved in the history's last N days.",
)
def report(file: Path | None, days: int) -> None:
    """Write the run's timeline as one HTML page.

    With no FILE, it goes to huntaway's state folder. The daemon need not run.
    """
    from adapters.views.timeline.page import write

    home = here()
    if (page := _page(home, days)) is None:
        raise click.ClickException("Nothing has happened yet, so there is no timeline.")
    path = file or home.folder() / "timeline.html"
    write(path, page)
    echo(path.absolute().as_uri(), err=not path.is_file())


def _page(home: Home, days: int) -> bytes | None:
    from adapters.views.saved_forecasts import read_forecasts
    from adapters.views.timeline.content import content_of
    from adapters.views.timeline.history import read_past
    from adapters.views.timeline.page import render

    past = read_past(Layout(home).history, days * DAY)
    if not any(fact.slug for fact in past.facts):
        return None
    if is_locked(home):
        now, subtitle = round(time.time() * SECOND), "Live run"
    else:  # nothing has moved since
        now, subtitle = past.facts[-1].at, "Live run, with the daemon down"
    title, kept = home.repository.name, read_forecasts(home)
    content = content_of(past, title, subtitle, now, is_live=True, kept=kept)
    return render(content, _secrets_of(home).hide)


def _secrets_of(home: Home) -> "Secrets":
    """All that a post would hide. The history is not cleared of those that files hold."""
    import anyio

    from adapters.ports.git.command import Git
    from adapters.ports.git.messages import RefusedError
    from adapters.ports.git.private import scrubber_of
    from adapters.ports.git.project import Project
    from adapters.project.settings import DEFAULTS, read_settings

    repo = (read_settings(home) if home.config.exists() else DEFAULTS).setup.repo
    project = Project(home, repo, Git(home.repository, os.environ))
    try:
        return anyio.run(scrubber_of, project, backend="trio").secrets
    except (RefusedError, OSError) as error:
        cause = f"no page is written while the files of `repo.copy` cannot be read: {error}"
        raise SetupError(cause, "correct that setting, or make them readable") from error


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


def _hours(
    ctx: click.Context, parameter: click.Parameter, text: str | None
) -> tuple[int, int] | None:
    if text is None:
        return None
    if found := _HOURS.fullmatch(text):
        first, last = map(int, found.groups())
        if first != last and max(first, last) <= 24:
            return first, last
    raise click.BadParameter(f"{text!r} is not two different hours of the day, such as 9-18")


hours_option = click.option(
    "--hours",
    metavar="FROM-TO",
    callback=_hours,
    envvar="HUNTAWAY_HOURS",
    show_envvar=True,
    help="When you answer, such as 9-18. The forecast counts it.",
)


@click.command()
@hours_option
@click.option("--runs", type=click.IntRange(9, RUNS_AT_MOST), help="How often to run the copy.")
@json_option
def forecast(hours: tuple[int, int] | None, runs: int | None, as_json: bool) -> None:
    """Say when the work will be done.

    A copy of the board runs forward in the simulator, at the pace that the journal shows. The live
    run is not touched, and the daemon may be up or down.
    """
    from adapters.sim.forecast.forward import RUNS
    from adapters.sim.forecast.printing import with_progress
    from adapters.sim.forecast.printing_live import print_forecast
    from adapters.ui import live_forecast
    from adapters.ui.cli.rich_output import open_console

    runs = runs or RUNS
    collect = partial(with_progress, total=runs)
    made = live_forecast.forecast(here(), runs=runs, hours=hours, jobs=None, collect=collect)
    if as_json:
        echo_json(made)
    else:
        print_forecast(open_console(), made)
