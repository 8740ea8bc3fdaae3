"""The current launch of each session, kept on disk."""

import secrets
import shutil
import time
from collections.abc import Callable
from pathlib import Path

import msgspec

from actors.ports.assistant import Prepare
from adapters.ports.assistant.core import log
from adapters.ports.assistant.core.folder import Folder
from adapters.ports.assistant.core.kind import Kind, kind_named
from adapters.project.home import Home
from adapters.support.durable import load_json, save_json

KEPT_SECONDS = 30 * 24 * 60 * 60

_CURRENT = "sessions/current.json"  # in the state folder


class Launched(msgspec.Struct, frozen=True):
    request: Prepare
    key: str  # the name of its folder
    args: tuple[str, ...]

    @property
    def kind(self) -> Kind:
        return kind_named(self.request.kind)


def read_launches(state: Path) -> dict[str, Launched]:
    """By session."""
    return load_json(state / _CURRENT, dict[str, Launched], {})


def folder_of(state: Path, session: str) -> Folder | None:
    launched = read_launches(state).get(session)
    return Folder((state / _CURRENT).with_name(launched.key)) if launched else None


def forget_launches(state: Path, is_gone: Callable[[str], bool]) -> None:
    """Only while no daemon runs."""
    if launches := read_launches(state):
        kept = {session: each for session, each in launches.items() if not is_gone(session)}
        save_json(state / _CURRENT, kept)


class Launches:
    def __init__(self, home: Home) -> None:
        self._home = home
        self._root = home.state / "sessions"
        self._current = read_launches(home.state)
        self._folders: dict[str, Folder] = {}

    @property
    def doorbell(self) -> Path:
        return self._home.socket("sessions.sock")

    def get(self, session: str) -> Launched | None:
        return self._current.get(session)

    def folder(self, launched: Launched) -> Folder:
        if launched.key not in self._folders:
            self._folders[launched.key] = Folder(self._root / launched.key)
        return self._folders[launched.key]

    def new_folder(self) -> Folder:
        folder = Folder(self._home.folder(self._root.name) / secrets.token_hex(5))
        folder.create(self.doorbell)
        return folder

    def short_path(self, folder: Folder) -> Path:
        """A way to the folder that is short enough to type, however deep the state lies."""
        link = self._home.socket(folder.path.name)
        if link.parent == self._home.state:
            return folder.path
        if not link.is_symlink():
            link.symlink_to(folder.path)
        return link

    def replace(self, launched: Launched) -> None:
        """The session's earlier launch goes, and with it its token and all that it said."""
        current = {name: kept for name, kept in self._current.items() if self._is_recent(kept)}
        current[launched.request.session] = launched
        save_json(self._home.state / _CURRENT, current)
        self._current = current
        keys = {kept.key for kept in current.values()}
        for path in self._root.iterdir():
            if path.is_dir() and path.name not in keys:
                self._folders.pop(path.name, None)
                self._home.socket(path.name).unlink(missing_ok=True)
                shutil.rmtree(path, ignore_errors=True)
        for kept in current.values():
            _clear_scratch(self.folder(kept))

    def _is_recent(self, launched: Launched) -> bool:
        folder = self.folder(launched)
        times = [p.stat().st_mtime for p in (folder.path, folder.path / log.EVENTS) if p.exists()]
        is_fresh = time.time() - max(times, default=0) < KEPT_SECONDS
        return is_fresh or folder.history().has_live_process


def _clear_scratch(folder: Folder) -> None:
    """A reviewer's build may take gigabytes, and its launch is kept for weeks."""
    caches = list(folder.path.glob(f"{log.SCRATCH}/*/"))
    if caches and not (folder.history().has_live_process or folder.history().is_resuming):
        for cache in caches:
            shutil.rmtree(cache, ignore_errors=True)
