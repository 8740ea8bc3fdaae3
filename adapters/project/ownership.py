"""Which state folder is a repository's, wherever that has moved.

A path does not say: the repository may leave it, and another take its place. So a repository and
its state hold the same random token, which no clone has. A copy has it too, but not the inode.
"""

import fcntl
import json
import os
import shlex
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

from adapters.project import worktree_links
from adapters.project.worktree_links import git_folder_of, links_of
from adapters.support.durable import write_atomically
from adapters.support.errors import SetupError

_TOKEN = "huntaway-id"  # in git's folder, and in the state
_PLACE = "repository.json"  # in the state
_MOVED = "huntaway-moved"  # in git's folder: the user's word that this copy replaces the original


class Identity(NamedTuple):
    token: str
    inode: int  # of git's folder
    device: int


class Place(NamedTuple):
    """Where a state's repository was last seen."""

    path: str
    inode: int
    device: int
    state_inode: int
    moved_from: list[str]  # paths that the daemon's records may still name


def identity_of(checkout: Path) -> Identity | None:
    try:
        found = (folder := git_folder_of(checkout)).stat()
    except OSError:
        return None
    return Identity(_token_in(folder), found.st_ino, found.st_dev)


def place_of(state: Path) -> Place | None:
    with suppress(FileNotFoundError, ValueError, TypeError):
        return Place(**json.loads((state / _PLACE).read_bytes()))
    return None


def state_of(checkout: Path, states: Path, names: Iterable[str]) -> Path:
    """With no state yet, the first of `names` that is free. Mends what a move has broken."""
    names = iter(names)
    usual = states / next(names)
    if _is_settled(usual, checkout) or not states.is_dir():
        return usual
    with _locked(states):
        state = _by_token(checkout, states) or _by_worktrees(checkout, states) or usual
        while not _may_have(state, checkout):
            state = states / next(names)
        if state.exists():
            _take(state, checkout)
    return state


def take(state: Path, checkout: Path) -> None:
    """For a state that `state_of` gave, and that has been made or left behind since."""
    with _locked(state.parent):
        _take(state, checkout)


@contextmanager
def moves(state: Path) -> Iterator[list[str]]:
    """The paths that the repository has left. They are forgotten once the block has run."""
    with _locked(state.parent):
        place = place_of(state)
        yield place.moved_from if place else []
        if place and place.moved_from:
            _save(state, place._replace(moved_from=[]))


def _is_settled(state: Path, checkout: Path) -> bool:
    place, own = place_of(state), identity_of(checkout)
    if place is None or place.path != str(checkout):
        return False
    return own == Identity(_token_in(state), place.inode, place.device)


def _by_token(checkout: Path, states: Path) -> Path | None:
    if not ((own := identity_of(checkout)) and own.token):
        return None
    alike = (state for state in states.iterdir() if _token_in(state) == own.token)
    return next((state for state in alike if not _is_a_copy(checkout, own, state)), None)


def _is_a_copy(checkout: Path, own: Identity, state: Path) -> bool:
    """Of the repository whose token it has. Raises if only the user can know."""
    if (place := place_of(state)) is None:
        return False
    there = Path(place.path)
    other = identity_of(there) if there.resolve() != checkout else None
    if other and other.token == own.token:
        return other.inode == place.inode or own.inode != place.inode
    if (own.inode, own.device) == (place.inode, place.device):
        return False
    # A mount may change the device's number, and a restored backup gives the state a new inode too.
    is_restored = state.stat().st_ino != place.state_inode
    if there.resolve() == checkout and (own.inode == place.inode or is_restored):
        return False
    if (mark := git_folder_of(checkout) / _MOVED).exists():
        return False
    raise SetupError(
        f"{checkout} is a copy of the repository that was at {there}, whose run is in {state}",
        "if the original still exists, run `huntaway status` in it. If this copy replaces it, "
        f"as after a move to another disk, run `touch {shlex.quote(str(mark))}`",
    )


def _by_worktrees(checkout: Path, states: Path) -> Path | None:
    """For a state with no token, as the first release left it. Raises as `_is_a_copy`."""
    links = links_of(git_folder_of(checkout), states)
    free = [link for link in links if not (link.is_anothers or _token_in(link.state))]
    if own := next((link for link in free if not link.is_copied), None):
        return own.state
    if not free:
        return None
    raise SetupError(
        f"{checkout} looks like a copy of the repository whose run is in {free[0].state}",
        "if the original still exists, run `huntaway status` in it. "
        f"If this one replaces it, run `touch {shlex.quote(str(free[0].worktree / '.git'))}`",
    )


def _may_have(state: Path, checkout: Path) -> bool:
    if _token_in(state):
        return state == _by_token(checkout, state.parent)
    return not worktree_links.has_worktrees(state) or state == _by_worktrees(checkout, state.parent)


def _take(state: Path, checkout: Path) -> None:
    """The place is written last, so that what a kill cuts short is done again."""
    if _is_settled(state, checkout):
        return
    folder, before = git_folder_of(checkout), place_of(state)
    left = [*before.moved_from, before.path] if before else []
    for link in links_of(folder, state.parent):
        if link.state == state:
            if link.target != link.entry and link.target.parents[1].name == ".git":
                left.append(str(link.target.parents[2]))
            worktree_links.mend(link)
        elif link.is_anothers:
            worktree_links.forget(link)
    if not _token_in(state):
        token = _token_in(folder)
        if not token or token in map(_token_in, state.parent.iterdir()):
            token = os.urandom(16).hex()
        for holder in (folder, state):
            write_atomically(holder / _TOKEN, f"{token}\n".encode())
    found, moved_from = folder.stat(), sorted({*left} - {str(checkout)})
    _save(state, Place(str(checkout), found.st_ino, found.st_dev, state.stat().st_ino, moved_from))
    (folder / _MOVED).unlink(missing_ok=True)


def _save(state: Path, place: Place) -> None:
    write_atomically(state / _PLACE, json.dumps(place._asdict()).encode())


def _token_in(folder: Path) -> str:
    try:
        return (folder / _TOKEN).read_bytes().decode(errors="replace").strip()
    except (FileNotFoundError, NotADirectoryError, PermissionError):
        return ""


@contextmanager
def _locked(states: Path) -> Iterator[None]:
    descriptor = os.open(states, os.O_RDONLY)
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX)
        yield
    finally:
        os.close(descriptor)
