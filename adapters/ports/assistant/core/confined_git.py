"""What git must be told so that it works in a sandbox. It holds for this repository alone."""

import os
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from adapters.ports.assistant.core.confinement import Reach
from adapters.ports.git import config_text
from adapters.support.durable import write_atomically
from adapters.support.git_process import GitError, locate

_SETTINGS = """\
# The keys are out of reach. Whatever lands is committed anew, and signed then.
[commit]
gpgSign = false
# These would repack refs that are read-only here.
[gc]
auto = 0
[maintenance]
auto = false
# For a session that may reach the remote's host. Only a push reads this, and stops at its value.
[push]
recurseSubmodules = huntaway-does-the-pushing
"""


def git_variables(
    reach: Reach, folder: Path, ignored: Sequence[str] = (), more: Sequence[tuple[str, str]] = ()
) -> dict[str, str]:
    """Writes the settings into `folder`. `ignored` are patterns to add to the user's own.

    `more` are further keys, with their values. The repositories that a project's tests make are
    left as they are.
    """
    if reach.git is None:
        return {}
    config, excludes = folder / "gitconfig", folder / "gitignore"
    patterns = "".join(f"{pattern}\n" for pattern in ignored).encode()
    write_atomically(excludes, patterns + _users_patterns(reach.folder))
    quoted = config_text.value(str(excludes))
    write_atomically(config, os.fsencode(f"{_SETTINGS}[core]\nexcludesFile = {quoted}\n"))
    literal = config_text.pattern_for(reach.git.common)
    ours = [(f"includeIf.gitdir:{literal}{below}.path", str(config)) for below in ("", "/")]
    pairs = [*_inherited(), *ours, *more]
    variables = {"GIT_CONFIG_COUNT": str(len(pairs))}
    for place, (key, value) in enumerate(pairs):
        variables |= {f"GIT_CONFIG_KEY_{place}": key, f"GIT_CONFIG_VALUE_{place}": value}
    return variables


def _inherited() -> list[tuple[str, str]]:
    places = range(int(os.environ.get("GIT_CONFIG_COUNT") or 0))
    return [
        (os.environ[f"GIT_CONFIG_KEY_{n}"], os.environ[f"GIT_CONFIG_VALUE_{n}"]) for n in places
    ]


def _users_patterns(worktree: Path) -> bytes:
    """git reads one such file, so ours must repeat theirs."""
    file = Path(os.environ.get("XDG_CONFIG_HOME") or Path.home() / ".config", "git/ignore")
    with suppress(GitError):
        file = worktree / locate(worktree, "config", "--type=path", "core.excludesFile")[0]
    try:
        return file.read_bytes().removeprefix(b"\xef\xbb\xbf")
    except OSError:
        return b""
