"""Keeps set-up and verify commands from the git config and hooks that all worktrees share.

Install scripts, such as husky's, write to both, and name the worktree that they ran in. To undo
that afterwards would also undo the user's own edits, and leave a push without its hook meanwhile.
So the commands get a `git` that shows them a decoy of the repository's git folder.
"""

import os
import shlex
import shutil
from collections.abc import Container, Mapping
from pathlib import Path

from adapters.ports.git.trash import delete
from adapters.project.home import Home
from adapters.project.worktree_links import common_folder_of
from adapters.support.durable import write_atomically

_GIT = Path(__file__).with_name("decoy_git.sh").read_text(encoding="utf-8")
# These find the hooks without asking git.
_NO_INSTALLS = {"SKIP_INSTALL_SIMPLE_GIT_HOOKS": "1", "CARGO_HUSKY_DONT_INSTALL_HOOKS": "1"}


def folder_of(home: Home, worktree: Path) -> Path:
    """It lasts as long as the worktree, since a build may remember where it found git."""
    return home.state / "decoys" / f"{worktree.parent.name}-{worktree.name}"


def lay_out(home: Home, worktree: Path, env: Mapping[str, str]) -> dict[str, str]:
    """Makes the worktree's decoy anew, and gives `env` with the way to it."""
    real, folder = common_folder_of(home.repository), folder_of(home, worktree)
    decoy = folder / "repository" / real.name
    delete(decoy.parent)
    # Scripts find the user's checkout as the parent of the git folder.
    _link_all(real.parent, decoy.parent, but={real.name})
    _link_all(real, decoy, but={"config", "config.lock", "hooks", "info"})
    shutil.copyfile(real / "config", decoy / "config")
    for each in (decoy / "hooks", decoy / "info", folder / "bin"):
        each.mkdir(exist_ok=True)
    (decoy / "info/exclude").symlink_to(real / "info/exclude")

    path = env.get("PATH", os.defpath)
    given = {"git": shutil.which("git", path=path) or "", "real": real, "decoy": decoy}
    assigned = " ".join(f"_{name}={shlex.quote(str(value))}" for name, value in given.items())
    write_atomically(folder / "bin/git", os.fsencode(f"#!/bin/sh\n{assigned}\n{_GIT}"))
    (folder / "bin/git").chmod(0o700)
    return {**env, **_NO_INSTALLS, "PATH": f"{folder / 'bin'}{os.pathsep}{path}"}


def _link_all(source: Path, folder: Path, but: Container[str]) -> None:
    folder.mkdir(mode=0o700, parents=True)
    for each in source.iterdir():
        if each.name not in but:
            (folder / each.name).symlink_to(each)
