"""The empty files that a sandbox mounts over, so that a command cannot make files of those names.

They are there while a command runs, and stay if its session is killed. They are nobody's work.
"""

import stat
from contextlib import suppress
from pathlib import Path

# As git's patterns. Below .claude they are all files, so a new folder of rules still counts.
PATTERNS = (
    *("/.bash_profile", "/.bashrc", "/.gitconfig", "/.gitmodules", "/.mcp.json", "/.profile"),
    *("/.ripgreprc", "/.zprofile", "/.zshrc", "/.idea", "!/.idea/", "/.vscode", "!/.vscode/"),
    *("/.claude/*", "!/.claude/*/", "!/.claude/CLAUDE.md"),
)


def is_placeholder(worktree: Path, name: str) -> bool:
    """For a file that git does not track."""
    return name.startswith(".") and _is_empty_and_locked(worktree / name)


def free_config(git_folder: Path) -> None:
    """With this one left behind, the user's `git config` fails. git's own lock is writable."""
    if _is_empty_and_locked(lock := git_folder / "config.lock"):
        with suppress(OSError):
            lock.unlink()


def _is_empty_and_locked(path: Path) -> bool:
    try:
        found = path.lstat()
    except OSError:
        return False
    return stat.S_ISREG(found.st_mode) and not found.st_size and not found.st_mode & stat.S_IWUSR
