"""The checkouts in which a commit is verified alone. No session enters one.

Nothing says which files a set-up reads. So for another commit the checkout is made anew and the
set-up runs again. Only the folders of `repo.keep` stay, while the lock files do.
"""

import os
import stat
from collections.abc import AsyncIterator, Iterator, Mapping
from contextlib import AsyncExitStack, asynccontextmanager, suppress
from pathlib import Path, PurePosixPath

import anyio
import attrs
import msgspec

from adapters.ports.git import checkout, copies, encrypted, made_commits, provision, shell
from adapters.ports.git.command import Git
from adapters.ports.git.locks import BusyError
from adapters.ports.git.project import Project
from adapters.ports.git.trash import delete
from adapters.support.durable import load_json, save_json
from adapters.support.git_process import shown

PREFIX = "verify-"  # of each one's folder and lock, which `clean` knows by this name
_WAIT_SECONDS = 0.2


class _Ready(msgspec.Struct):
    """A checkout as its set-up left it."""

    commit: str = ""
    inputs: str = (
        ""  # a digest of the set-up commands, `repo.keep`, the copies and git-crypt's keys
    )
    lock_files: str = ""  # their digest, if there are any
    kept: list[str] = []  # the folders that may stay for another commit
    files: dict[str, str] = {}  # a fingerprint for every path


@attrs.frozen
class CleanCheckout:
    project: Project
    name: str

    @property
    def git(self) -> Git:
        return self.project.git.at(self.project.home.folder("scratch") / self.name)

    async def prepare(self, commit: str) -> shell.FailedCommand | None:
        """Leaves only the commit, the copies and what set-up makes. Gives the set-up's failure."""
        project, git = self.project, self.git
        ready = await anyio.to_thread.run_sync(self._read)
        settings = project.settings
        originals, keys = await copies.originals(project), encrypted.key_names(project.git)
        inputs = made_commits.key(settings.setup, settings.keep, originals, keys)
        is_same = (ready.commit, ready.inputs) == (commit, inputs)
        reusable = ready.files if is_same or ready.kept else {}  # else all goes to the trash
        spoiled = await anyio.to_thread.run_sync(_prune, git.folder, reusable)
        if is_same and not spoiled and await self.is_at(commit):
            return None
        self.forget()
        sound = [
            folder
            for folder in ready.kept
            if ready.inputs == inputs and not any(f"{p}/".startswith(f"{folder}/") for p in spoiled)
        ]
        lock_files = await self._renew(commit, sound, ready.lock_files)
        await copies.copy_into(project, git, {})
        if failure := await provision.set_up(project, git.folder):
            return failure
        if settings.setup or settings.copy:
            await git("reset", "--quiet", "--hard", commit)  # as in a ticket's worktree
        kept = await self._folders_to_keep()
        files = await anyio.to_thread.run_sync(lambda: dict(_fingerprints(git.folder)))
        save_json(self._file, _Ready(commit, inputs, lock_files, kept, files))
        return None

    def forget(self) -> None:
        """The next `prepare` starts from nothing."""
        self._file.unlink(missing_ok=True)

    async def rewritten(self) -> list[str]:
        """The tracked files that have changed since `prepare`."""
        if not (differing := (await checkout.status(self.git)).tracked):
            return []
        # Some differ in every checkout, such as those with the wrong line endings.
        before, folder = self._read().files, self.git.folder
        return [
            path for path in differing if before.get(shown(path)) != _fingerprint(folder / path)
        ]

    async def is_at(self, commit: str) -> bool:
        return (await self.git.attempt("rev-parse", "HEAD")).text.strip() == commit

    async def _renew(self, commit: str, kept: list[str], their_lock_files: str) -> str:
        """Gives the digest of the commit's lock files."""
        folder, aside = self.git.folder, self.project.home.folder(f"git/aside/{self.name}")
        await anyio.to_thread.run_sync(delete, aside)  # after a kill
        aside.mkdir()
        for number, path in enumerate(kept):
            (folder / path).rename(aside / str(number))
        await fill(await self.project.add_worktree(folder, "--detach", commit))
        patterns = self.project.settings.lock_files
        entries = await checkout.matching(self.git, "repo.lock_files", patterns, "--stage")
        lock_files = made_commits.key([*map(shown, entries)]) if entries else ""
        if lock_files and lock_files == their_lock_files:
            for number, path in enumerate(kept):
                _put_back(aside / str(number), _place(folder, path))
        await anyio.to_thread.run_sync(delete, aside)
        return lock_files

    async def _folders_to_keep(self) -> list[str]:
        """Those of `repo.keep` that set-up has made, and that hold no tracked file."""
        found: list[str] = []
        for path in sorted(map(PurePosixPath, {*self.project.settings.keep})):
            is_tracked = await checkout.matching(self.git, "repo.keep", [str(path)])
            place = _place(self.git.folder, str(path))
            if (
                place
                and place.is_dir()
                and not (is_tracked or any(map(path.is_relative_to, found)))
            ):
                found.append(str(path))
        return found

    def _read(self) -> _Ready:
        return load_json(self._file, _Ready, _Ready())

    @property
    def _file(self) -> Path:
        return self.project.home.folder("git") / f"{self.name}.json"


@asynccontextmanager
async def borrow(project: Project, most: int) -> AsyncIterator[CleanCheckout]:
    """The first that is free, so that there are only as many as were ever needed at once."""
    async with AsyncExitStack() as stack:
        while not (name := await _lock_one(stack, project, most)):  # noqa: ASYNC110
            await anyio.sleep(_WAIT_SECONDS)  # no event tells of another process's lock
        yield CleanCheckout(project, name)


async def fill(git: Git) -> None:
    """Gives all files to a new worktree that took over the sparseness of the user's checkout."""
    own = anyio.Path(await git.own_folder())
    if await (patterns := own / "info" / "sparse-checkout").exists():
        for file in (patterns, own / "index"):
            await file.unlink(missing_ok=True)
        await git("-c", "core.sparseCheckout=false", "reset", "--quiet", "--hard")


async def _lock_one(stack: AsyncExitStack, project: Project, most: int) -> str:
    for number in range(1, most + 1):
        with suppress(BusyError):
            await stack.enter_async_context(project.lock(f"{PREFIX}{number}", waits=False))
            return f"{PREFIX}{number}"
    return ""


def _prune(folder: Path, files: Mapping[str, str]) -> set[str]:
    """Deletes what is not in `files`, and gives those of them that are changed or gone."""
    if not files:
        return set()
    spoiled = set(files)
    for path, fingerprint in _fingerprints(folder):
        if path not in files:
            delete(folder / path)
            if os.path.lexists(folder / path) or "\\" in path:  # its real name may be another
                spoiled.add(path)
        elif files[path] == fingerprint:
            spoiled.discard(path)
    return spoiled


def _fingerprints(folder: Path) -> Iterator[tuple[str, str]]:
    for parent, folders, files in os.walk(folder):
        prefix = f"{parent}/".removeprefix(f"{folder}/")
        for name in (*folders, *files):
            yield shown(prefix + name), _fingerprint(f"{parent}/{name}")


def _fingerprint(path: Path | str) -> str:
    try:
        found = os.lstat(path)
    except OSError:
        return ""
    if stat.S_ISDIR(found.st_mode):
        return str(found.st_mode)
    return f"{found.st_mode}:{found.st_ino}:{found.st_size}:{found.st_mtime_ns}"


def _place(folder: Path, path: str) -> Path | None:
    """None if a link or a file is on the way: a link could lead out of the checkout."""
    place = folder.resolve() / path
    is_reached = os.path.realpath(place) == str(place) and not any(map(Path.is_file, place.parents))
    return place if is_reached else None


def _put_back(kept: Path, place: Path | None) -> None:
    if place and not os.path.lexists(place):
        place.parent.mkdir(parents=True, exist_ok=True)
        kept.rename(place)
