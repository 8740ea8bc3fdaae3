"""An assignment's worktree and branch. Nothing lands from them, and no work in them is removed."""

import os
from pathlib import Path

import anyio
import attrs
from msgspec.structs import replace

from actors.ports.repo import Kept, Workspace
from adapters.git import checkout, copies, droppings, provision, removal
from adapters.git.messages import RefusedError, listed
from adapters.git.project import Project
from adapters.git.ticket import Ticket
from adapters.git_process import shown
from runtime import Done


async def open_(project: Project, name: str) -> Workspace:
    async with project.lock(name):
        space = await _take_up(project, name)
        await provision.provide(space)
        if not await (mark := anyio.Path(space.ready_mark)).exists():
            await mark.touch()
        return Workspace(str(space.folder))


async def close(project: Project, name: str) -> Done | Kept:
    async with project.lock(name):
        space = await _take_up(project, name)
        place = f"They are {space.folder} and {space.branch}."
        # A worker's product may well be a file that git ignores, such as a build or a data set.
        if made := await ignored_and_new(space):
            return Kept(shown(f"{place} It holds new files that git ignores: {listed(made)}."))
        try:
            await removal.remove(space, landed="")
        except RefusedError as refusal:
            if refusal.code not in ("unlanded", "in_use"):
                raise
            return Kept(shown(f"{place} Why: {refusal}."))
        return Done()


async def with_a_base(project: Project) -> Project:
    """Where there is no config, the user's branch stands in."""
    if project.settings.base != "HEAD":
        return project
    branch = (await checkout.current_ref(project.git)).removeprefix("refs/heads/")
    return attrs.evolve(project, settings=replace(project.settings, base=branch or "HEAD"))


async def _take_up(project: Project, name: str) -> Ticket:
    space = Ticket(await with_a_base(project), name)
    await droppings.note(space)
    return space


async def ignored_and_new(space: Ticket) -> list[str]:
    mark = anyio.Path(space.ready_mark)
    if not (space.record.is_checked_out and space.folder.exists() and await mark.exists()):
        return []
    ready = (await mark.stat()).st_mtime_ns
    options = ("--others", "--ignored", "--exclude-standard", "--directory")
    ignored = await space.git.fields("ls-files", *options)
    return await anyio.to_thread.run_sync(
        lambda: [path for path in ignored if _has_changed(space, space.folder / path, ready)]
    )


def _has_changed(space: Ticket, path: Path, since: int) -> bool:
    below = (Path(folder, name) for folder, _, names in os.walk(path) for name in names)
    files = below if path.is_dir() and not path.is_symlink() else (path,)
    newer = (file for file in files if file.lstat().st_ctime_ns > since)
    return not all(
        copies.is_untouched(space, str(file.relative_to(space.folder))) for file in newer
    )
