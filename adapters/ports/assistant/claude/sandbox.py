"""A session's reach, as settings for Claude Code's sandbox."""

from collections.abc import Sequence
from pathlib import Path

import attrs

from adapters.ports.assistant.claude import base_ref
from adapters.ports.assistant.core.confined_git import git_variables
from adapters.ports.assistant.core.confinement import Reach, scratch_variables
from adapters.ports.assistant.core.log import SCRATCH
from adapters.ports.git import placeholders, session_hooks
from adapters.project.home import Home

# Claude Code opens all of the repository's git folder to a worktree, and nothing can be opened
# again below a path that is shut. So these are shut one by one. git never removes any of them,
# which matters: the sandbox would put an empty file in its place.
_USERS_FILES = ("HEAD", "index", "packed-refs", "logs/HEAD", "info/exclude", "modules")
_OTHERS_REFS = ("refs/remotes", "refs/tags")


@attrs.frozen
class Walls:
    settings: dict[str, object]  # the value of `sandbox`
    env: dict[str, str]
    base: Path | None  # the file of the base branch, if it is guarded singly


def build(reach: Reach, base: str, home: Home, own: Path, also: Sequence[Path] = ()) -> Walls:
    """Its files go into the folder `own`. `also` are further paths that it may write."""
    (own / SCRATCH).mkdir(exist_ok=True)
    # The sandbox overwrites the variable by which the tab has named the hooks.
    env = git_variables(reach, own, placeholders.PATTERNS, session_hooks.settings(home))
    base_file = None
    if not reach.changes_work:
        shut = [reach.folder, home.repository, *([reach.git.common] if reach.git else [])]
        env |= scratch_variables(own / SCRATCH)
    elif reach.git:
        placeholders.free_config(reach.git.common)
        shut = _of_others(reach.git.common)
        if base_ref.unpack(file := reach.git.common / "refs/heads" / base):
            base_file = file
            shut.append(file)
    else:
        shut = []
    settings: dict[str, object] = {
        "enabled": True,
        "failIfUnavailable": True,  # or else it would run unconfined, with no word
        "autoAllowBashIfSandboxed": True,
        "allowUnsandboxedCommands": False,
        "filesystem": {
            "disabled": False,
            "allowWrite": [
                *map(str, (*reach.writable, *reach.writable_files, own / SCRATCH, *also))
            ],
            "denyWrite": [*map(str, dict.fromkeys(shut))],
        },
        "network": {
            "allowedDomains": list(reach.network),
            "strictAllowlist": True,  # another host is refused, and nobody is asked
            "allowAllUnixSockets": reach.sockets,
            "allowLocalBinding": True,  # for macOS. On Linux each command has its own loopback
        },
    }
    return Walls(settings, env, base_file)


def _of_others(git_folder: Path) -> list[Path]:
    if (git_folder / "refs/heads").is_dir():
        for name in _OTHERS_REFS:
            (git_folder / name).mkdir(exist_ok=True)
    paths = (git_folder / name for name in (*_USERS_FILES, *_OTHERS_REFS))
    return [path for path in paths if path.exists()]
