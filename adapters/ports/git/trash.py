"""Folders on their way out. To move one here takes no time, and to delete it may take minutes."""

import secrets
import shutil
from contextlib import suppress
from pathlib import Path

import anyio

from adapters.project.home import Home

MOST_WAITING = 16  # beyond which whoever adds one deletes it too, lest the disk fill up

_FOLDER = "git/trash"


class Trash:
    def __init__(self, home: Home) -> None:
        self._home = home
        self._has_more: anyio.Event | None = None  # only while `run` does

    async def run(self) -> None:
        """Empties it in the background, first of what a kill has left. A stop does not wait."""
        try:
            while True:
                self._has_more = anyio.Event()
                for path in self._contents():
                    await anyio.to_thread.run_sync(delete, path, abandon_on_cancel=True)
                await self._has_more.wait()
        finally:
            self._has_more = None

    def take(self, folder: Path) -> Path:
        """In one step, so that a kill leaves no half of it to be taken for work."""
        place = self._home.folder(f"{_FOLDER}/folders") / f"{folder.name}-{secrets.token_hex(8)}"
        with suppress(FileNotFoundError):
            try:
                folder.rename(place)
            except OSError:
                shutil.rmtree(folder)  # the repository may be on another disk than the state
        return place

    async def dispose_of(self, places: list[Path]) -> None:
        """Of those that `take` gave. It waits for that unless `run` can see to them."""
        if self._has_more is not None:
            self._has_more.set()
            if len(self._contents()) <= MOST_WAITING:
                return
        for place in places:
            await anyio.to_thread.run_sync(delete, place)

    def _contents(self) -> list[Path]:
        try:
            return list(self._home.state.glob(f"{_FOLDER}/*/*"))
        except OSError:
            return []


def delete(path: Path) -> None:
    """As much of it as can be. `huntaway clean` reports what stays in the trash."""
    with suppress(OSError, RecursionError):
        if path.is_dir() and not path.is_symlink():
            shutil.rmtree(path, ignore_errors=True)
        else:
            path.unlink()
