"""The empty files that a sandbox mounts over, so that a command cannot make files of those names.

They are there while a command runs, and stay if its session is killed. They are nobody's work.
"""

import stat
import time
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import NoReturn

import anyio

_LOOK_SECONDS = 0.1

# As git's patterns. Below .claude they are all files, so a new folder of rules still counts.
PATTERNS = (
    *("/.bash_profile", "/.bashrc", "/.gitconfig", "/.gitmodules", "/.mcp.json", "/.profile"),
    *("/.ripgreprc", "/.zprofile", "/.zshrc", "/.idea", "!/.idea/", "/.vscode", "!/.vscode/"),
    *("/.claude/*", "!/.claude/*/", "!/.claude/CLAUDE.md", "**/.claude/.cc-writes/"),
)
# What the sandbox of some kind keeps read-only, at any depth.
_GUARDED = frozenset(
    (
        *(".bash_profile", ".bashrc", ".gitconfig", ".gitmodules", ".mcp.json", ".profile"),
        *(".ripgreprc", ".zprofile", ".zshrc", ".idea", ".vscode", ".claude"),
        *(".agents", ".aws", ".codex"),
    )
)


def is_guarded(name: str) -> bool:
    return not _GUARDED.isdisjoint(name.split("/"))


def make_way(worktree: Path, names: Iterable[str]) -> None:
    """Removes those that lie where git is about to put these files, or their folders."""
    for name in filter(is_guarded, names):
        for place in (Path(name), *Path(name).parents):
            if is_placeholder(worktree, str(place)):
                (worktree / place).unlink(missing_ok=True)


def is_placeholder(worktree: Path, name: str) -> bool:
    """For a file that git does not track."""
    return name.startswith(".") and _is_empty_and_locked(worktree / name)


def free_config(git_folder: Path) -> None:
    """With this one left behind, the user's `git config` fails. git's own lock is writable."""
    if _is_empty_and_locked(lock := git_folder / "config.lock"):
        with suppress(OSError):
            if time.time() - lock.lstat().st_mtime > _LOOK_SECONDS:  # or it is yet to be mounted
                lock.unlink()


async def keep_config_free(git_folder: Path) -> NoReturn:
    """A command holds the lock for as long as it runs, and a dev server runs for hours.

    The config stays read-only in there.
    """
    while True:
        free_config(git_folder)
        await anyio.sleep(_LOOK_SECONDS)


def _is_empty_and_locked(path: Path) -> bool:
    try:
        found = path.lstat()
    except OSError:
        return False
    return stat.S_ISREG(found.st_mode) and not found.st_size and not found.st_mode & stat.S_IWUSR
