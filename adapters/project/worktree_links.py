"""The links between a repository and its worktrees in a state folder. git writes full paths.

`git worktree repair` will not do: it also rewrites the user's own worktrees, and run in a copy of
a repository it takes the original's.
"""

import os
import shutil
from pathlib import Path
from typing import NamedTuple

from adapters.support.durable import write_atomically
from adapters.support.git_process import GitError, locate

_FOLDERS = ("worktrees", "scratch")  # of a state


class Link(NamedTuple):
    entry: Path  # this repository's record of the worktree
    worktree: Path
    target: Path  # the record that the worktree itself names

    @property
    def state(self) -> Path:
        return self.worktree.parents[1]

    @property
    def is_anothers(self) -> bool:
        file = self.target / "gitdir"
        if self.target == self.entry or not file.exists() or _worktree_in(file) != self.worktree:
            return False
        # The other may be a copy that has taken the path which this one has left.
        return self.is_copied or not self._replace(entry=self.target).is_copied

    @property
    def is_copied(self) -> bool:
        """git writes the record before the worktree's link. A move keeps its ctime; no copy can."""
        record, link = (self.entry / "gitdir").stat(), (self.worktree / ".git").stat()
        return record.st_ctime_ns > link.st_ctime_ns


def git_folder_of(checkout: Path) -> Path:
    """That of a bare repository is the folder itself."""
    named = checkout / ".git"
    if named.is_file():
        return (checkout / _read(named).removeprefix("gitdir: ")).resolve()
    return named.resolve() if named.exists() else checkout


def common_folder_of(checkout: Path) -> Path:
    """The git folder that all worktrees share."""
    own = git_folder_of(checkout)
    return own.parents[1] if (own / "commondir").exists() else own


def links_of(git_folder: Path, states: Path) -> list[Link]:
    found = []
    for file in sorted(git_folder.glob("worktrees/*/gitdir")):
        worktree = _worktree_in(file)
        if worktree.parent.name in _FOLDERS and worktree.parents[1].parent == states:
            found.append(Link(file.parent, worktree, git_folder_of(worktree)))
    return [link for link in found if link.target != link.worktree]


def has_worktrees(state: Path) -> bool:
    return any(any(state.glob(f"{folder}/*/.git")) for folder in _FOLDERS)


def mend(link: Link) -> None:
    """Points a worktree, and then each of its submodules, at the repository's present place."""
    _point(link.worktree, link.entry)
    _mend_submodules(link.worktree, link.entry)


def forget(link: Link) -> None:
    """A copy has the original's records too, and they would keep it from its own branches."""
    shutil.rmtree(link.entry)


def _mend_submodules(worktree: Path, git_folder: Path) -> None:
    pattern = r"^submodule\..*\.path$"
    try:
        listed = locate(worktree, "config", "-z", "-f", ".gitmodules", "--get-regexp", pattern)
    except GitError:
        return
    for row in "\n".join(listed).split("\0")[:-1]:
        key, _, path = row.partition("\n")
        name = key.removeprefix("submodule.").removesuffix(".path")
        folder, own = (worktree / path).resolve(), (git_folder / "modules" / name).resolve()
        is_inside = folder.is_relative_to(worktree) and own.is_relative_to(git_folder)
        if is_inside and (folder / ".git").is_file() and (own / "config").exists():
            locate(worktree, "config", "-f", str(own / "config"), "core.worktree", str(folder))
            _point(folder, own)
            _mend_submodules(folder, own)


def _point(worktree: Path, git_folder: Path) -> None:
    if git_folder_of(worktree) != git_folder:
        write_atomically(worktree / ".git", os.fsencode(f"gitdir: {git_folder}\n"))


def _worktree_in(file: Path) -> Path:
    return (file.parent / _read(file)).resolve().parent


def _read(file: Path) -> str:
    return os.fsdecode(file.read_bytes()).rstrip("\n")
