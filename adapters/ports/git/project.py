"""The repository as one request sees it: its settings, its base branch and its worktrees."""

import os
import re
from collections.abc import AsyncIterator
from contextlib import AbstractAsyncContextManager, asynccontextmanager
from pathlib import Path

import anyio
import attrs

from adapters.ports.git import decoy, encrypted, kept, locks, placeholders
from adapters.ports.git.command import Git
from adapters.ports.git.messages import RefusedError
from adapters.ports.git.move_log import MoveLog
from adapters.ports.git.remote import GitRemote
from adapters.ports.git.trash import Trash
from adapters.project.home import Home
from adapters.project.settings import Repo
from adapters.support.environment import for_worktree

_FAILED_FILTER = re.compile(r"smudge filter \S+ failed|git-lfs\b.*not found")


@attrs.frozen
class Project:
    home: Home
    settings: Repo
    git: Git  # in the user's own checkout
    trash: Trash = attrs.Factory(lambda self: Trash(self.home), takes_self=True)

    @property
    def remote(self) -> GitRemote | None:
        return GitRemote(self.git, self.settings.remote) if self.settings.remote else None

    @property
    def pull_remote(self) -> GitRemote | None:
        """Where the branches of pull requests are."""
        return GitRemote(self.git, self.settings.fork) if self.settings.fork else self.remote

    @property
    def base_ref(self) -> str:
        base = self.settings.base
        return self.remote.tracking(base) if self.remote else f"refs/heads/{base}"

    def environment(self, worktree: Path) -> dict[str, str]:
        """The daemon's, as the user's commands in a worktree get it."""
        return for_worktree(self.git.env, self.home.repository, worktree)

    def lock(self, name: str, *, waits: bool = True) -> AbstractAsyncContextManager[None]:
        return locks.hold(self.home.folder("git") / f"{name}.lock", waits=waits)

    def shared_lock(self) -> AbstractAsyncContextManager[None]:
        """For the base branch and the list of worktrees: a fetch trips over a half-made one."""
        return self.lock("repository")

    async def url(self) -> str:
        """Where others get the repository."""
        url = await self.git("remote", "get-url", "--", self.remote.name) if self.remote else ""
        return url if ":" in url else os.fspath(await anyio.Path(self.git.folder, url).resolve())

    async def tip(self) -> str:
        async with self.shared_lock():
            return await self.tip_under_lock()

    async def tip_under_lock(self) -> str:
        if self.remote:
            await self.watch_base()  # somebody else may have fetched
            await self.remote.fetch(self.settings.base)
        if tip := await self.watch_base():
            return tip
        raise RefusedError(
            f"there is no branch {self.settings.base}, or it has no commit yet. "
            "Commit to it, or correct `repo.base` in huntaway.toml",
            "not_found",
        )

    async def watch_base(self) -> str:
        """Gives the tip as this clone has it, and keeps the one last seen if the base has lost it.

        A reflog would tell the same, but it may be off, and goes with its ref. Where a session has
        moved the base does not count, until the user says so.
        """
        git, ref = self.git, kept.last_seen(self.base_ref)
        seen, tip = await git.find_each(ref, self.base_ref)
        tip = MoveLog.of(self.home).without_moves(self.base_ref, tip)
        if tip and tip != seen:
            if seen and not await git.contains(tip, seen):
                await kept.keep(git, kept.BASE, [seen])
            await git.attempt("update-ref", ref, tip, seen)  # another request may be first
        return tip

    async def add_worktree(self, folder: Path, *target: str) -> Git:
        """Replaces whatever is in `folder`."""
        await self.discard_worktree(folder)
        async with self.shared_lock():
            with anyio.CancelScope(shield=True):
                await self.git("worktree", "add", "--quiet", "--no-checkout", str(folder), *target)
        git = self.git.at(folder)
        await encrypted.share_keys(git)
        ran = await git.attempt("reset", "--quiet", "--hard")
        if ran.code != 0 and _FAILED_FILTER.search(ran.complaint):
            raise RefusedError(
                f"{git.refusal('reset', ran)}\nFix: a filter of .gitattributes does not work. "
                "Install its program, and check that `git worktree add` works in your checkout",
                "setup",
            )
        if ran.code != 0:
            raise git.refusal("reset", ran)
        return git

    async def discard_worktree(self, folder: Path) -> None:
        """Also a half-made one. `git worktree prune` would take the user's own entries too."""
        async with self.shared_lock():
            parts = (folder, *await self.entries_of(folder), decoy.folder_of(self.home, folder))
            places = [self.trash.take(each) for each in parts]
        placeholders.free_config(await self.git.common_folder())
        await self.trash.dispose_of(places)

    async def entries(self) -> dict[Path, list[Path]]:
        """git's own records of the worktrees, by folder, also of those that are gone."""
        found: dict[Path, list[Path]] = {}
        for file in (await self.git.common_folder()).glob("worktrees/*/gitdir"):
            link = file.parent / os.fsdecode(file.read_bytes()).rstrip("\n")
            found.setdefault(link.resolve().parent, []).append(file.parent)
        return found

    async def entries_of(self, folder: Path) -> list[Path]:
        return (await self.entries()).get(Path(await anyio.Path(folder).resolve()), [])

    @asynccontextmanager
    async def scratch(self, name: str, commit: str) -> AsyncIterator[Git]:
        """A worktree that nobody else works in. The caller's lock must cover `name`."""
        folder = self.home.folder("scratch") / name
        try:
            yield await self.add_worktree(folder, "--detach", commit)
        finally:
            with anyio.move_on_after(10, shield=True):  # else the next use clears it
                await self.discard_worktree(folder)
