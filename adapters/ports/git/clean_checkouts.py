"""The checkouts in which a commit is verified alone. No session enters one.

Nothing says which files a set-up reads. So for another commit the checkout is made anew and the
set-up runs again, and all that it keeps is the installed packages, while the lock files stay.
"""

import os
import shutil
import stat
from collections.abc import AsyncIterator, Iterator, Mapping
from contextlib import AsyncExitStack, asynccontextmanager, suppress
from pathlib import Path, PurePosixPath

import anyio
import attrs
import msgspec

from adapters.ports.git import checkout, copies, ledger, provision, shell
from adapters.ports.git.command import Git
from adapters.ports.git.locks import BusyError
from adapters.ports.git.project import Project
from adapters.support.durable import load_json, save_json
from adapters.support.git_process import shown

PREFIX = "verify-"  # of each one's folder and lock, which `clean` knows by this name
_PACKAGE_FOLDERS = frozenset(
    {".bundle", ".venv", "Pods", "bower_components", "deps", "node_modules", "vendor", "venv"}
)
_WAIT_SECONDS = 0.2


class _Ready(msgspec.Struct):
    """A checkout as its set-up left it."""

    commit: str = ""
    inputs: str = ""  # a digest of the set-up commands and the copies
    lock_files: str = ""  # their digest, if there are any
    packages: list[str] = []  # the folders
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
        inputs = ledger.key(project.settings.setup, await copies.originals(project))
        spoiled = await anyio.to_thread.run_sync(_prune, git.folder, ready.files)
        is_same = (ready.commit, ready.inputs) == (commit, inputs)
        if is_same and not spoiled and await self._is_at(commit):
            return None
        self._file.unlink(missing_ok=True)
        sound = [
            folder
            for folder in ready.packages
            if ready.inputs == inputs and not any(f"{p}/".startswith(f"{folder}/") for p in spoiled)
        ]
        lock_files = await self._renew(commit, sound, ready.lock_files)
        await copies.copy_into(project, git, {})
        if failure := await provision.set_up(project, git.folder):
            return failure
        await git("reset", "--quiet", "--hard", commit)  # as in a ticket's worktree
        packages = await self._packages()
        files = await anyio.to_thread.run_sync(lambda: dict(_fingerprints(git.folder)))
        save_json(self._file, _Ready(commit, inputs, lock_files, packages, files))
        return None

    async def rewritten(self) -> list[str]:
        """The tracked files that have changed since `prepare`."""
        if not (differing := (await checkout.status(self.git)).tracked):
            return []
        # Some differ in every checkout, such as those with the wrong line endings.
        before, folder = self._read().files, self.git.folder
        return [
            path for path in differing if before.get(shown(path)) != _fingerprint(folder / path)
        ]

    async def _is_at(self, commit: str) -> bool:
        return (await self.git.attempt("rev-parse", "HEAD")).text.strip() == commit

    async def _renew(self, commit: str, packages: list[str], their_lock_files: str) -> str:
        """Gives the digest of the commit's lock files."""
        folder, aside = self.git.folder, self.project.home.folder(f"git/aside/{self.name}")
        await anyio.to_thread.run_sync(_delete, aside)  # after a kill
        aside.mkdir()
        for number, path in enumerate(packages):
            (folder / path).rename(aside / str(number))
        await fill(await self.project.add_worktree(folder, "--detach", commit))
        patterns = self.project.settings.lock_files
        entries = await checkout.matching(self.git, "repo.lock_files", patterns, "--stage")
        lock_files = ledger.key([*map(shown, entries)]) if entries else ""
        if lock_files and lock_files == their_lock_files:
            for number, path in enumerate(packages):
                if _is_vacant(folder, path):
                    (aside / str(number)).rename(folder / path)
        await anyio.to_thread.run_sync(_delete, aside)
        return lock_files

    async def _packages(self) -> list[str]:
        untracked = await self.git.fields("ls-files", "--others", "--directory")
        folders = (path.removesuffix("/") for path in untracked if path.endswith("/"))
        return [p for p in folders if PurePosixPath(p).name in _PACKAGE_FOLDERS and p == shown(p)]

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
            _delete(folder / path)
            if os.path.lexists(folder / path) or "\\" in path:  # its real name may be another
                spoiled.add(path)
        elif files[path] == fingerprint:
            spoiled.discard(path)
    return spoiled


def _fingerprints(folder: Path) -> Iterator[tuple[str, str]]:
    for parent, folders, files in os.walk(folder):
        prefix = f"{parent}/".removeprefix(f"{folder}/")
        for name in (*folders, *files):
            yield shown(prefix + name), _fingerprint(Path(parent, name))


def _fingerprint(path: Path) -> str:
    try:
        found = path.lstat()
    except OSError:
        return ""
    if stat.S_ISDIR(found.st_mode):
        return str(found.st_mode)
    return f"{found.st_mode}:{found.st_ino}:{found.st_size}:{found.st_mtime_ns}"


def _is_vacant(folder: Path, path: str) -> bool:
    """A link on the way could lead out of the checkout."""
    place = folder.resolve() / path
    return place.parent.is_dir() and place.resolve() == place and not os.path.lexists(place)


def _delete(path: Path) -> None:
    if path.is_dir() and not path.is_symlink():
        shutil.rmtree(path, ignore_errors=True)
    else:
        with suppress(OSError):
            path.unlink()
