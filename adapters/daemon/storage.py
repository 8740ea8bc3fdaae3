"""Opens a repository's store, and says what to do when that fails."""

import hashlib
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from functools import cache
from importlib.metadata import version
from pathlib import Path
from typing import Any

import actors
import runtime
from actors.system import FORMAT_VERSION
from adapters.daemon.layout import Layout
from adapters.daemon.migrations import MIGRATIONS
from adapters.project.home import Home
from adapters.support.errors import FREE_SPACE, SetupError
from runtime import Table
from runtime.state import State
from runtime.store import Format, FormatError, MigrationError, Store, StoreError


@cache
def release() -> str:
    """Changes whenever the protocol's code does, so no replay runs another code's checkpoint."""
    digest = hashlib.sha256()
    for package in (actors, runtime):
        folder = Path(package.__path__[0])
        for path in sorted(folder.rglob("*.py")):
            digest.update(f"{path.relative_to(folder.parent)}\0".encode() + path.read_bytes())
    return f"{version('huntaway')}+{digest.hexdigest()[:16]}"


def open_to_write(home: Home) -> Store:
    """Only for the holder of the lock. It migrates a store of an earlier format."""
    layout = Layout(home)
    _refuse_a_lost_database(layout)
    home.folder(layout.store.name)
    return Store(layout.database, _format())


@contextmanager
def reading(home: Home) -> Iterator[Store | None]:
    """The store at one moment, or None before the first start. Safe beside a running daemon."""
    layout = Layout(home)
    _refuse_a_lost_database(layout)
    if not layout.database.exists():
        yield None
        return
    try:
        with Store(layout.database, _format(), read_only=True) as store:
            yield store
    except StoreError as error:
        raise explain(home, error) from error


def read_state(home: Home, *, without: Collection[Table[Any]] = ()) -> State:
    """Empty before the first start, also if that was cut short."""
    try:
        with reading(home) as store:
            return store.load(without=without) if store else State()
    except SetupError as error:
        if isinstance(error.__cause__, FormatError) and error.__cause__.version == 0:
            return State()
        raise


def explain(home: Home, error: StoreError) -> SetupError:
    layout = Layout(home)
    if isinstance(error, MigrationError):
        fix = "the store is as it was, and the earlier huntaway still runs it. Please report this"
        return SetupError(str(error), fix)
    if isinstance(error, FormatError):
        if error.version == 0:
            return SetupError(str(error), "`huntaway run` does that")
        cause = f"a newer huntaway wrote {layout.database}: it has format {error.version}"
        return SetupError(f"{cause}, and this one reads up to {FORMAT_VERSION}", "upgrade huntaway")
    code = getattr(error.__cause__, "sqlite_errorname", "")
    if code.startswith(("SQLITE_FULL", "SQLITE_IOERR")):
        return SetupError(f"{error}. The disk is full, or failing", FREE_SPACE)
    if code.startswith(("SQLITE_CANTOPEN", "SQLITE_READONLY", "SQLITE_PERM")):
        return SetupError(str(error), f"see that you may write to {layout.store} and its files")
    if code.startswith(("SQLITE_BUSY", "SQLITE_LOCKED")):
        return SetupError(str(error), "close the program that holds it, then `huntaway run`")
    return _damaged(layout, str(error))


def _format() -> Format:
    return Format(FORMAT_VERSION, release(), MIGRATIONS)


def _refuse_a_lost_database(layout: Layout) -> None:
    """SQLite would take an emptied file for a new one. The story shows that it is not."""
    if _has_content(layout.story) and not _has_content(layout.database):
        raise _damaged(layout, f"{layout.database} is missing or empty")


def _has_content(path: Path) -> bool:
    return path.exists() and path.stat().st_size > 0


def _damaged(layout: Layout, cause: str) -> SetupError:
    return SetupError(
        f"the store is damaged: {cause}",
        f"restore {layout.store} from a backup, or move that folder away and run your plan or"
        " milestone again. Landed work, branches and worktrees are untouched",
    )
