"""A store belongs to one tracker, since a ticket is known by its number alone."""

import shutil
import tempfile
import time
from pathlib import Path

import msgspec

from adapters.daemon import control
from adapters.daemon.layout import Layout
from adapters.daemon.lock import is_locked
from adapters.ports.trackers.registry import TRACKERS, Tracker
from adapters.project.home import Home
from adapters.support.durable import load_json, save_json
from adapters.support.errors import SetupError

_ASIDE = "set-aside"
# The ports' records that hold tickets' numbers or milestones' slugs.
_BY_TICKET = (
    *(name for tracker in TRACKERS.values() for name in tracker.records),
    *("git", "drafts", "notes", "leftovers"),
)


class _Choice(msgspec.Struct, frozen=True):
    tracker: str | None = None

    def __post_init__(self) -> None:
        if self.tracker not in (None, *TRACKERS):
            raise ValueError(f"{self.tracker!r} is no tracker of this release")


def current(home: Home) -> Tracker | None:
    """None before the first `huntaway run`."""
    name = load_json(Layout(home).tracker, _Choice, _Choice()).tracker
    return TRACKERS[name] if name else None


def require_free_to_choose(home: Home, tracker: Tracker) -> None:
    if (before := current(home)) is None or before == tracker:
        return
    from actors.board.task import TASKS
    from adapters.daemon.storage import read_state

    refusal = f"this repository runs from {before.title}, and cannot switch to {tracker.title}"
    tasks = [task for _, task in read_state(home).rows(TASKS).items() if task.number and task.slug]
    if left := [task.id for task in tasks if task.agent or not (task.has_ended or task.is_done)]:
        cause = f"{refusal} while tickets are unfinished: {', '.join(left)}"
        raise SetupError(cause, "let them land, or `huntaway abort` them")
    worktrees = filter(None, (task.work.worktree for task in tasks))
    if kept := [worktree for worktree in worktrees if Path(worktree).exists()]:
        raise SetupError(
            f"{refusal}: a new ticket of the same number would take up {', '.join(kept)}",
            "`git worktree move` or `remove` each, and rename or delete its branch",
        )


def choose(home: Home, tracker: Tracker) -> Path | None:
    """Gives the folder that keeps the other tracker's runs, if there was another."""
    if (before := current(home)) == tracker:
        return None
    if before is None and not (Layout(home).database.exists() or is_locked(home)):
        _remember(home, tracker)
        return None
    require_free_to_choose(home, tracker)
    with control.stopped(home):
        if (before := current(home)) == tracker:
            return None
        require_free_to_choose(home, tracker)  # the daemon may have found more tickets meanwhile
        aside = _set_aside(home, before) if before else None
        _carry_over(home, tracker)
        _remember(home, tracker)  # last, so that a switch that is cut short begins again
    return aside


def _set_aside(home: Home, before: Tracker) -> Path:
    layout = Layout(home)
    prefix = f"{time.strftime('%Y-%m-%d')}-{before.name}-"
    aside = Path(tempfile.mkdtemp(prefix=prefix, dir=home.folder(_ASIDE)))
    shutil.copytree(layout.store, aside / layout.store.name)
    for path in (layout.story, *layout.store.glob(f"{layout.history.name}*")):
        path.unlink(missing_ok=True)
    for path in (home.state / name for name in _BY_TICKET):
        if path.exists():
            path.rename(aside / path.name)
    return aside


def _carry_over(home: Home, tracker: Tracker) -> None:
    from adapters.daemon import storage
    from adapters.daemon.carry_over import carry_over, is_of_a_milestone
    from adapters.ports.assistant.core.launches import forget_launches
    from runtime.store import StoreError

    try:
        with storage.open_to_write(home) as store:
            carry_over(store, tracker.web_address(home))
    except StoreError as error:
        raise storage.explain(home, error) from error
    # A new ticket's session may get an old one's name, and must not get its cost.
    forget_launches(home.state, is_of_a_milestone)


def _remember(home: Home, tracker: Tracker) -> None:
    layout = Layout(home)
    home.folder(layout.store.name)
    save_json(layout.tracker, _Choice(tracker.name))
