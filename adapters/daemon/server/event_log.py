"""Writes down the story of a live run, and its history."""

import logging
import os
import sqlite3
from pathlib import Path
from typing import Literal

import msgspec

from adapters.daemon.layout import Layout
from adapters.daemon.tallies import catch_up
from adapters.project.home import Home
from adapters.support.observer import Observer
from adapters.views.story import Event, Story
from adapters.views.tallies import UsageOf
from adapters.views.timeline.facts import Stopped
from adapters.views.timeline.history import NewerFormatError, RunHistory
from adapters.views.timeline.recorder import Recorder
from adapters.views.timeline.scrub import Scrubber
from runtime.kernel import Record
from runtime.state import State

logger = logging.getLogger(__name__)


class EventLog:
    """An observer of the live driver. No fault of its own stops the run."""

    def __init__(self, home: Home, state: State, usage: UsageOf) -> None:
        self._layout = Layout(home)
        self._history = _open(self._layout.history)
        self._is_failing = False
        self.tallies = self._history.tallies
        catch_up(self.tallies, home, state)
        self._watch = Observer(lambda: state)
        self._story = Story(self._watch)
        scrub = Scrubber(os.environ)
        recorder = Recorder(self._watch, self._history.add, usage, self.tallies, scrub)
        recorder.resume(state.now, self._history.left_unfinished)

    def __call__(self, record: Record) -> None:
        try:
            self._watch.see(record)
        except Exception:
            logger.exception("step %d is missing from the story", record.number)
        self._write()

    def tell(self, subject: Literal["huntaway", "you"], text: str, at: int) -> None:
        self._story.events.append(Event(at, "", subject, text, "quiet"))
        self._write()

    def stop(self, at: int) -> None:
        self._history.add(Stopped(at))
        self.tell("huntaway", "stops, and leaves its sessions running", at)

    def close(self) -> None:
        self._history.close()

    def _write(self) -> None:
        """What finds no room on the disk stays here until there is some."""
        try:
            self._write_story()
            self._history.save()
        except (OSError, sqlite3.Error) as error:
            if not self._is_failing:
                logger.warning("cannot write the story or the history: %s", error)
            self._is_failing = True
        else:
            self._is_failing = False

    def _write_story(self) -> None:
        if not (events := self._story.events):
            return
        with self._layout.story.open("a+b") as file:
            if size := file.tell():
                file.seek(size - 1)
            # A crash may have cut the last line short.
            mend = b"" if file.read(1) in (b"", b"\n") else b"\n"
            file.write(mend + msgspec.json.Encoder().encode_lines(events))
        events.clear()


def _open(path: Path) -> RunHistory:
    """A damaged history is set aside. One that is only out of reach is left as it is."""
    try:
        try:
            return RunHistory(path)
        except sqlite3.DatabaseError as error:
            if not error.sqlite_errorname.startswith(("SQLITE_CORRUPT", "SQLITE_NOTADB")):
                raise
            logger.warning("%s is damaged, so a new history begins: %s", path, error)
            path.replace(path.with_suffix(".damaged"))
            return RunHistory(path)
    except (OSError, sqlite3.Error, NewerFormatError) as error:
        logger.warning("this daemon keeps no history: %s", error)
        return RunHistory(None)
