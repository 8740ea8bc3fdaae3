"""`huntaway report`."""

import time
from pathlib import Path

import click

from adapters.cli.arguments import here
from adapters.cli.printing import echo
from adapters.daemon.layout import Layout
from adapters.daemon.lock import is_locked
from adapters.project.home import Home
from runtime import DAY, SECOND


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
    from adapters.timeline.page import write

    home = here()
    if (page := _page(home, days)) is None:
        raise click.ClickException("Nothing has happened yet, so there is no timeline.")
    path = file or home.folder() / "timeline.html"
    write(path, page)
    echo(path.absolute().as_uri(), err=not path.is_file())


def _page(home: Home, days: int) -> bytes | None:
    from adapters.forecast.kept import read_kept
    from adapters.timeline.content import content_of
    from adapters.timeline.history import read_past
    from adapters.timeline.page import render

    past = read_past(Layout(home).history, days * DAY)
    if not any(fact.slug for fact in past.facts):
        return None
    if is_locked(home):
        now, subtitle = round(time.time() * SECOND), "Live run"
    else:  # nothing has moved since
        now, subtitle = past.facts[-1].at, "Live run, with the daemon down"
    title, kept = home.repository.name, read_kept(home)
    return render(content_of(past, title, subtitle, now, is_live=True, kept=kept))
