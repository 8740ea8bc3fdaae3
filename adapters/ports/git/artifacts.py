"""Tells what the set-up and verify commands leave in a worktree from somebody's work.

An artifact is an untracked file that was written while they ran. The stamp holds the time of their
start, and the guard touches it at their end, even if the daemon has died by then.
"""

import os
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path

import anyio

from adapters.ports.git import checkout, copies, leftovers
from adapters.ports.git.worktree import Worktree, fingerprint
from adapters.support.git_process import shown


@asynccontextmanager
async def watch(tree: Worktree) -> AsyncIterator[Path]:
    # A command that rewrites somebody's file has not made it.
    tree.record.handmade = {*map(shown, await leftovers.find(tree))}
    tree.save()
    await _next_tick(tree.stamp)
    tree.stamp.write_text(str(tree.stamp.stat().st_mtime_ns))  # by the file system's clock
    yield tree.stamp
    await note(tree)
    await _next_tick(tree.stamp)
    tree.stamp.unlink()


async def note(tree: Worktree) -> None:
    """Also catches up on commands that a cancel or a kill cut short."""
    stamp = anyio.Path(tree.stamp)
    if not await stamp.exists():
        return
    began = await stamp.read_text()
    if began.isdigit() and tree.record.is_checked_out and tree.entry:
        await _note_between(tree, int(began), (await stamp.stat()).st_mtime_ns)
    await stamp.unlink()


def uncommitted(tree: Worktree, status: checkout.Uncommitted) -> tuple[str, ...]:
    """An artifact stays one when it is rewritten, as by a session that runs the tests itself."""
    known = {*tree.record.droppings, *tree.record.copies}
    untracked = set(map(shown, status.untracked)) - known
    return tuple(sorted({*map(shown, status.tracked), *untracked}))


def is_disposable(tree: Worktree, path: str) -> bool:
    """An artifact that is just as the commands left it does not hold up a removal."""
    return tree.is_artifact(path) or copies.is_untouched(tree, path)


async def _next_tick(path: Path) -> None:
    """A file system's clock is coarse, and must tell the commands' files from those around."""
    file = anyio.Path(path)
    await file.touch()
    before = (await file.stat()).st_mtime_ns
    while (await file.stat()).st_mtime_ns == before:
        await anyio.sleep(0.001)
        await file.touch()


async def _note_between(tree: Worktree, began: int, ended: int) -> None:
    def is_theirs(found: os.stat_result | None) -> bool:
        return found is None or began <= found.st_ctime_ns <= ended

    status = await checkout.status(tree.git)
    for path in status.untracked:
        if (found := _stat(tree.folder / path)) and is_theirs(found):
            tree.record.droppings[shown(path)] = fingerprint(tree.folder / path)
    tree.record.runs.append((began, ended))
    if not tree.record.is_set_up:
        tree.record.ready_at = ended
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
