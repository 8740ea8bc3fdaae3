"""Tells what the set-up and verify commands leave in a worktree from somebody's work.

An artifact is an untracked file that was written while they ran. The stamp holds the time of their
start, and the guard touches it at their end, even if the daemon has died by then.
"""

import os
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from itertools import chain, count
from pathlib import Path

import anyio

from adapters.ports.git import checkout, copies
from adapters.ports.git.worktree import Worktree
from adapters.support.git_process import shown

LEFTOVERS = "leftovers"


@asynccontextmanager
async def watch(tree: Worktree) -> AsyncIterator[Path]:
    tree.stamp.touch()
    tree.stamp.write_text(str(tree.stamp.stat().st_mtime_ns))  # by the file system's clock
    yield tree.stamp
    await note(tree)


async def note(tree: Worktree) -> None:
    """Also catches up on commands that a cancel or a kill cut short."""
    stamp = anyio.Path(tree.stamp)
    if not await stamp.exists():
        return
    began = await stamp.read_text()
    if began.isdigit() and tree.record.is_checked_out and tree.folder.exists():
        await _note_between(tree, int(began), (await stamp.stat()).st_mtime_ns)
    await stamp.unlink()


async def uncommitted(tree: Worktree) -> tuple[str, ...]:
    """An artifact stays one when it is rewritten, as by a session that runs the tests itself."""
    status = await checkout.status(tree.git)
    known = {*tree.record.droppings, *tree.record.copies}
    untracked = set(map(shown, status.untracked)) - known
    return tuple(sorted({*map(shown, status.tracked), *untracked}))


def is_disposable(tree: Worktree, path: str) -> bool:
    """An artifact that is just as the commands left it does not hold up a removal."""
    found = _stat(tree.folder / path)
    is_artifact = found and tree.record.droppings.get(shown(path)) == _fingerprint(found)
    return is_artifact or copies.is_untouched(tree, path)


async def move_out(tree: Worktree) -> None:
    """Moves out the edited copies, and the artifacts, of which a person may have written one."""
    untracked = (await checkout.status(tree.git)).untracked
    paths = {path for path in untracked if not copies.is_untouched(tree, path)}
    kept = _unused(tree.project.home.state / LEFTOVERS, f"{tree.name}-{tree.record.base[:8]}")
    for path in {*paths, *copies.edited(tree)}:
        (kept / path).parent.mkdir(parents=True, exist_ok=True)
        (tree.folder / path).replace(kept / path)


def _unused(parent: Path, name: str) -> Path:
    """A ticket that is taken up again must not replace what it left the first time."""
    names = chain([name], (f"{name}-{number}" for number in count(2)))
    return next(parent / each for each in names if not (parent / each).exists())


async def _note_between(tree: Worktree, began: int, ended: int) -> None:
    def is_theirs(found: os.stat_result | None) -> bool:
        return found is None or began <= found.st_ctime_ns <= ended

    status = await checkout.status(tree.git)
    for path in status.untracked:
        if (found := _stat(tree.folder / path)) and is_theirs(found):
            tree.record.droppings[shown(path)] = _fingerprint(found)
    tree.save()
    restorable = await _restorable(tree, status.tracked)
    if rewritten := [path for path in restorable if is_theirs(_stat(tree.folder / path))]:
        options = ("--staged", "--worktree", "--pathspec-from-file=-", "--pathspec-file-nul")
        await tree.git("restore", *options, stdin=os.fsencode("\0".join(rewritten)))


async def _restorable(tree: Worktree, changed: list[str]) -> list[str]:
    """A lock file that the set-up rewrites is no part of the ticket."""
    if not tree.record.is_set_up:
        return changed  # no session has been here yet
    if tree.record.lock_files:
        return []  # it was a verify
    # Somebody may be at work here by now, so any other change stays.
    patterns = tree.project.settings.lock_files
    return sorted({*changed} & {*await checkout.matching(tree.git, "repo.lock_files", patterns)})


def _stat(path: Path) -> os.stat_result | None:
    try:
        return path.lstat()
    except (FileNotFoundError, NotADirectoryError):
        return None


def _fingerprint(found: os.stat_result) -> str:
    return f"{found.st_size}:{found.st_mtime_ns}"
