"""Worktrees from which nothing lands, and no work is removed.

An assignment has one, with its check. So has a session that only reads the base.
"""

import os
from pathlib import Path

import anyio
import attrs
from msgspec.structs import replace

from actors.base.output import as_output
from actors.ports.repo import CHECK_TIME, Checked, Conflict, Kept, RunCheck, Update, Workspace
from adapters.ports.git import artifacts, checkout, copies, provision, removal, shell, update
from adapters.ports.git.messages import RefusedError, listed
from adapters.ports.git.port_offsets import port_variables
from adapters.ports.git.project import Project
from adapters.ports.git.worktree import Worktree
from adapters.support.git_process import shown
from adapters.support.text import uncoloured
from runtime import SECOND, Done


async def open_(project: Project, name: str) -> Workspace:
    async with project.lock(name):
        tree = await _take_up(project, name)
        await provision.provide(tree)
        await copies.refresh(tree)
        if not await (mark := anyio.Path(tree.ready_mark)).exists():
            await mark.touch()
        return Workspace(str(tree.folder))


async def follow(project: Project, name: str) -> Workspace:
    """Whatever somebody has changed there comes along, or else it stays where it is and fails."""
    async with project.lock(name):
        tree = await _take_up(project, name)
        # One whose set-up has failed moves first, since the tip may have mended that.
        if tree.record.is_set_up or not (tree.record.is_checked_out and tree.entry):
            await provision.provide(tree)
        moved = await update.update(tree, Update(0, tree.record.base))
        if isinstance(moved, Conflict):
            raise RefusedError(
                f"commits in {tree.folder} conflict with the base: {listed(moved.files)}. "
                f"Move them off {tree.branch}, and try again"
            )
        await copies.refresh(tree)
        is_due = not tree.record.is_set_up or await provision.is_outdated(tree)
        if is_due and (failure := await provision.set_up_worktree(tree)):
            text = f"the set-up command `{failure.command}` failed in {tree.folder}"
            raise RefusedError(f"{text}:\n{as_output(failure.output)}", "setup")
        return Workspace(str(tree.folder))


async def close(project: Project, name: str) -> Done | Kept:
    async with project.lock(name):
        tree = await _take_up(project, name)
        if not (tree.record.base or tree.folder.exists()):
            return Done()
        place = f"They are {tree.folder} and {tree.branch}."
        # A worker's product may well be a file that git ignores, such as a build or a data set.
        if made := await ignored_and_new(tree):
            return Kept(shown(f"{place} It holds new files that git ignores: {listed(made)}."))
        try:
            # The commit that it sits on is nobody's work, even if the base has dropped it.
            removed = await removal.remove(tree, landed=tree.record.base)
        except RefusedError as refusal:
            if refusal.code not in ("unlanded", "in_use"):
                raise
            return Kept(shown(f"{place} Why: {refusal}."))
        if removed.kept:
            return Kept(
                shown(
                    f"Files that git did not hold are in {removed.kept_in}: {listed(removed.kept)}."
                )
            )
        return Done()


async def run_check(project: Project, check: RunCheck) -> Checked:
    worktree = Worktree(project, check.workspace).folder
    env = shell.minimal_env(project.git.env, check.env) | {"HUNTAWAY_WORKTREE": str(worktree)}
    env |= port_variables(project.home, worktree)
    ran = await shell.run(check.command, project.home.repository, env, CHECK_TIME / SECOND)
    if ran.code == 0:
        return Checked(True, uncoloured(ran.text).rstrip())
    return Checked(False, shell.failure_of(check.command, ran, CHECK_TIME).output)


async def with_a_base(project: Project) -> Project:
    """Where there is no config, the user's branch stands in."""
    if project.settings.base != "HEAD":
        return project
    branch = (await checkout.current_ref(project.git)).removeprefix("refs/heads/")
    return attrs.evolve(project, settings=replace(project.settings, base=branch or "HEAD"))


async def _take_up(project: Project, name: str) -> Worktree:
    tree = Worktree(await with_a_base(project), name)
    await artifacts.note(tree)
    return tree


async def ignored_and_new(tree: Worktree) -> list[str]:
    mark = anyio.Path(tree.ready_mark)
    if not (tree.record.is_checked_out and tree.folder.exists() and await mark.exists()):
        return []
    ready = (await mark.stat()).st_mtime_ns
    options = ("--others", "--ignored", "--exclude-standard", "--directory")
    ignored = await tree.git.fields("ls-files", *options)
    return await anyio.to_thread.run_sync(
        lambda: [path for path in ignored if _has_changed(tree, tree.folder / path, ready)]
    )


def _has_changed(tree: Worktree, path: Path, since: int) -> bool:
    below = (Path(folder, name) for folder, _, names in os.walk(path) for name in names)
    files = below if path.is_dir() and not path.is_symlink() else (path,)
    newer = (file for file in files if file.lstat().st_ctime_ns > since)
    return not all(copies.is_untouched(tree, str(file.relative_to(tree.folder))) for file in newer)
