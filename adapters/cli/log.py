"""`huntaway log`."""

import os
import time
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

import click
import msgspec

from adapters.cli.arguments import here
from adapters.cli.printing import echo, echo_json, echo_wrapped
from adapters.daemon import last_words
from adapters.daemon.layout import Layout
from adapters.report.text import one_line
from adapters.report.views import Told
from runtime import SECOND

POLL_SECONDS = 0.2

_STYLE: dict[str, dict[str, Any]] = {
    "good": {"fg": "green"},
    "trouble": {"fg": "red"},
    "user": {"fg": "yellow"},
    "quiet": {"dim": True},
}
_LONGEST_TEXT = 240  # a failed verify brings its whole output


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
                day = _print(told, day)
    if not (day or as_json or follow):
        echo("Nothing has happened yet.")
    if words := last_words.read(home):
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


def _print(told: Told, day_before: str) -> str:
    moment = time.localtime(told.at // SECOND)
    if (day := time.strftime("%A, %Y-%m-%d", moment)) != day_before:
        echo(day, bold=True)
    text = one_line(f"{told.subject} {told.text}")
    text = text if len(text) <= _LONGEST_TEXT else f"{text[:_LONGEST_TEXT]}…"
    lead = f"{time.strftime('%H:%M:%S', moment)}  {one_line(told.slug):4}  "
    echo_wrapped(text, lead, **_STYLE.get(told.tone, {}))
    return day
