"""Makes a ticket's worktree. Each step is recorded, so that a second try goes on from there."""

import hashlib
import os
from pathlib import Path

from actors.base.output import as_output
from actors.ports.repo import Branch
from adapters.ports.git import (
    artifacts,
    changes,
    checkout,
    copies,
    decoy,
    encrypted,
    leftovers,
    shell,
)
from adapters.ports.git.messages import RefusedError
from adapters.ports.git.port_offsets import port_variables
from adapters.ports.git.project import Project
from adapters.ports.git.worktree import IN_THE_WAY, NAMESPACE, RENAME, Worktree
from adapters.support.git_process import unattended


async def create(tree: Worktree, start: str) -> Branch:
    await provide(tree, start)
    await copies.refresh(tree)  # a worktree that is taken up again may be older than `repo.copy`
    return await changes.inspect(tree, tree.record.base)


async def provide(tree: Worktree, start: str = "") -> None:
    if not tree.record.base:
        await _begin(tree, start)
    await make_ready(tree)


async def make_ready(tree: Worktree) -> None:
    """Also brings back, at its known head, a worktree or a branch that somebody has deleted."""
    record = tree.record
    if not record.base:
        raise RefusedError(f"ticket {tree.name} has no worktree", "not_found")
    if not await tree.project.git.find(tree.ref):
        await _make_branch(tree)
    if not (record.is_checked_out and tree.entry):
        await _check_out(tree)
    await encrypted.catch_up(tree.git)
    if record.is_set_up:
        return
    if failure := await set_up_worktree(tree):
        raise RefusedError(
            f"the set-up command `{failure.command}` failed in {tree.folder}:\n"
            f"{as_output(failure.output)}\n"
            "Correct `repo.setup` or `repo.setup_timeout` in huntaway.toml",
            "setup",
        )


async def is_outdated(tree: Worktree) -> bool:
    """Whether a lock file has changed since the set-up."""
    return await _lock_files(tree) != tree.record.lock_files


async def set_up_worktree(tree: Worktree) -> shell.FailedCommand | None:
    await copies.refresh(tree)
    record, lock_files = tree.record, await _lock_files(tree)
    record.lock_files = ""  # half an install fits neither the old lock files nor the new
    tree.save()
    failure = None
    if tree.project.settings.setup:
        async with artifacts.watch(tree) as stamp:
            failure = await set_up(tree.project, tree.folder, stamp)
    tree.require_folder()
    if not failure:
        record.is_set_up, record.lock_files = True, lock_files
        tree.save()
    return failure


async def set_up(
    project: Project, folder: Path, stamp: Path | None = None
) -> shell.FailedCommand | None:
    settings = project.settings
    if not settings.setup:
        return None
    env = unattended(project.environment(folder)) | port_variables(project.home, folder)
    env = decoy.lay_out(project.home, folder, env)
    return await shell.run_in_order(settings.setup, folder, env, settings.setup_timeout, stamp)


async def _lock_files(tree: Worktree) -> str:
    patterns = tree.project.settings.lock_files
    entries = await checkout.matching(tree.git, "repo.lock_files", patterns, "--stage")
    return hashlib.sha256(os.fsencode("\0".join(entries))).hexdigest() if patterns else ""


async def _begin(tree: Worktree, start: str) -> None:
    project, record = tree.project, tree.record
    record.base = await project.git.commit(start) if start else await project.tip()
    if (tree.folder / ".git").exists():
        record.is_checked_out = record.is_set_up = True  # only the record was lost
    elif tree.folder.exists() and any(tree.folder.iterdir()):
        raise RefusedError(f"{tree.folder} is in the way of a worktree. Move it away", "exists")
    tree.save()


async def _make_branch(tree: Worktree) -> None:
    git = tree.project.git
    if await git.find(f"refs/heads/{NAMESPACE}"):
        raise RefusedError(f"{IN_THE_WAY}. To free the name, {RENAME}", "exists")
    start = await tree.known_head() or tree.record.base
    await git("update-ref", "-m", "huntaway: make the branch", tree.ref, start, "")


async def _check_out(tree: Worktree) -> None:
    project, record = tree.project, tree.record
    if record.is_checked_out:  # what the deletion has spared
        await tree.keep_history()
        await leftovers.move_out(tree)
    leftovers.begin_anew(tree)
    record.is_checked_out = record.is_set_up = False
    record.ready_at, record.runs, record.handmade = 0, [], set()
    tree.save()
    await project.add_worktree(tree.folder, tree.branch)
    record.is_checked_out = True
    tree.save()
