"""Reads the digest from the state folder, for the command and for chat. No daemon need run."""

import os
import time
from collections.abc import Iterator
from functools import partial

import anyio

from actors.ports.digest import DigestText, ReadDigest
from adapters.daemon.layout import Layout
from adapters.daemon.lock import is_locked
from adapters.daemon.storage import read_state
from adapters.daemon.tallies import read_tallies
from adapters.ports.plan_tracker import PlanTracker
from adapters.project.home import Home
from adapters.support.errors import SetupError
from adapters.views.digest.chat import for_chat
from adapters.views.digest.gather import default_since, digest_of
from adapters.views.digest.shapes import Digest
from adapters.views.digest.since import read_since
from adapters.views.digest.tick_off import Unticked
from adapters.views.status import UNREAD
from adapters.views.timeline.facts import AnyFact
from adapters.views.timeline.history import read_facts
from adapters.views.timeline.scrub import Scrubber
from runtime import SECOND, Failed, Message


def read_digest(home: Home, since: int | None) -> Digest:
    state, now = read_state(home, without=UNREAD), _now()
    tallies = read_tallies(home, state)
    since = default_since(tallies, now) if since is None else since
    history, running = _history(home, since), is_locked(home)
    return digest_of(
        state, tallies, history, since, now, running=running, unticked=unticked_in(home)
    )


async def digest_port(home: Home, request: Message) -> Message:
    if not isinstance(request, ReadDigest):
        return Failed("this port only reads the digest")
    try:
        since = read_since(request.since, _now()) if request.since else None
    except ValueError as error:
        return Failed(str(error))
    try:
        text = for_chat(await anyio.to_thread.run_sync(partial(read_digest, home, since)))
    except SetupError as error:
        return Failed(str(error))
    return DigestText(Scrubber(os.environ)(text, len(text)))


def unticked_in(home: Home) -> Iterator[Unticked]:
    for path, task in PlanTracker(home).unticked():
        is_inside = path.is_relative_to(home.repository)
        file = str(path.relative_to(home.repository) if is_inside else path)
        yield Unticked(file, task.id, task.title, task.number or None, task.parts)


def _history(home: Home, since: int) -> list[AnyFact]:
    """The board has all but the times, so a history that cannot be read counts as none."""
    try:
        return read_facts(Layout(home).history, since)
    except SetupError:
        return []


def _now() -> int:
    return round(time.time() * SECOND)
