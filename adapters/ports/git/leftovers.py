"""The files of a worktree that no commit holds, and that may be somebody's work.

That is all but the caches, the untouched copies, and what the set-up and verify commands made.
When the worktree goes they move to a folder of their own, which only the user empties.
"""

import os
import shutil
from collections.abc import Iterable, Iterator
from itertools import chain, count, islice
from pathlib import Path, PurePosixPath

import anyio
import attrs

from actors.ports.repo import Removed
from adapters.ports.git import caches, checkout, copies, submodules
from adapters.ports.git.command import Git
from adapters.ports.git.paths import folders_above
from adapters.ports.git.placeholders import is_placeholder
from adapters.ports.git.worktree import Worktree
from adapters.support.durable import load_json, save_json
from adapters.support.git_process import shown

FOLDER = "leftovers"
NAMES_GIVEN = 50  # in a reply

_CLONES = ".submodules"


async def unseen_by_git(tree: Worktree, ignored: list[str]) -> tuple[str, ...]:
    """The first few that git ignores, or whose edits it is told to overlook."""
    paths = [*ignored, *await checkout.hidden_edits(tree.git)]

    def is_in_a_cache(path: str) -> bool:  # some have a .gitignore of their own
        return any(caches.is_cache(tree.folder / each) for each in PurePosixPath(path).parents[:-1])

    files = _Search(tree).among(path for path in paths if not is_in_a_cache(path))
    found = (shown(path) for path in files if shown(path) not in tree.record.copies)
    return await anyio.to_thread.run_sync(lambda: tuple(islice(found, NAMES_GIVEN)))


async def find(tree: Worktree) -> list[str]:
    """All of them. It reads the folder, since git is silent about much, such as a nested `.git`."""
    if not tree.folder.exists():
        return []
    tracked = frozenset(await _tracked(tree.git) if tree.entry else ())

    def search() -> list[str]:
        entered = frozenset(folders_above(tracked))
        return list(_Search(tree, tracked, entered).among(_inside(tree.folder, "")))

    return await anyio.to_thread.run_sync(search)


async def move_out(tree: Worktree) -> None:
    """A second try goes on into the same folder."""
    paths, clones = await find(tree), await _unpushed_clones(tree)
    if not (paths or clones):
        return
    earlier = load_json(_receipt(tree), Removed, Removed())
    folder = Path(earlier.kept_in) if earlier.kept_in else _unused_folder(tree)
    named = {shown(path) for path in paths if not tree.is_artifact(path)}  # seldom work
    names = sorted({*earlier.kept, *named, *map(shown, clones)})
    save_json(_receipt(tree), Removed(tuple(names[:NAMES_GIVEN]), str(folder)))
    for name, clone in clones.items():
        await _copy_clone(tree.project.git, clone, folder / name)
    await anyio.to_thread.run_sync(_move, tree.folder, paths, folder)


def receipt(tree: Worktree) -> Removed:
    """What was kept when the worktree last went."""
    removed = load_json(_receipt(tree), Removed, Removed())
    return removed if removed.kept and Path(removed.kept_in).exists() else Removed()


def begin_anew(tree: Worktree) -> None:
    """A ticket that is taken up again must not replace what it left the first time."""
    _receipt(tree).unlink(missing_ok=True)


@attrs.frozen
class _Search:
    tree: Worktree
    tracked: frozenset[str] = frozenset()  # files that are as a commit has them
    entered: frozenset[str] = frozenset()  # the folders above those

    def among(self, paths: Iterable[str]) -> Iterator[str]:
        """Another repository is given as one path."""
        for path in paths:
            if path in self.tracked and path not in self.entered:
                continue  # as nearly all are, so this comes before any look at the disk
            place = self.tree.folder / path
            if path in self.entered and _is_folder(place):
                yield from self.among(_inside(place, path))
            elif path in self.tracked or self._is_cache(path):
                continue
            elif not _is_folder(place):
                if self._is_handmade(path):
                    yield path
            elif place.name != ".git" and not os.path.lexists(place / ".git"):
                yield from self.among(_inside(place, path))
            elif shown(path) in self.tree.record.handmade or any(self.among(_inside(place, path))):
                yield path

    def _is_cache(self, path: str) -> bool:
        is_copy = shown(path) in self.tree.record.copies
        return not is_copy and caches.is_cache(self.tree.folder / path)

    def _is_handmade(self, path: str) -> bool:
        record = self.tree.record
        if is_placeholder(self.tree.folder, path):
            return False
        try:
            changed = (self.tree.folder / path).lstat().st_ctime_ns
        except FileNotFoundError:
            return False
        if shown(path) in record.copies:
            return not copies.is_untouched(self.tree, path)
        if shown(path) in record.handmade:
            return True
        if not any(began <= changed <= ended for began, ended in record.runs):
            return True
        # A person may write a file while a verify runs, and git was not told that this is output.
        return shown(path) in record.droppings and changed > record.ready_at


async def _tracked(git: Git) -> set[str]:
    """With the link to the repository, and all the same of each submodule."""
    paths = {".git"}
    for row in await git.fields("ls-files", "--stage"):
        facts, _, path = row.partition("\t")
        if not facts.startswith(submodules.MODE):
            paths.add(path)
        elif (git.folder / path / ".git").is_file():
            paths |= {f"{path}/{each}" for each in await _tracked(git.at(git.folder / path))}
    return paths - {*await checkout.hidden_edits(git)}


async def _unpushed_clones(tree: Worktree) -> dict[str, Path]:
    """By the names under which they are kept."""
    return {
        f"{_CLONES}/{clone.relative_to(entry / 'modules')}.git": clone
        for entry in await tree.project.entries_of(tree.folder)
        for clone in submodules.clones_in(entry)
        if await submodules.has_unpushed(tree.project.git, clone)
    }


async def _copy_clone(git: Git, clone: Path, target: Path) -> None:
    """As a bare repository. A move would break the worktree for a second try."""
    await anyio.to_thread.run_sync(shutil.rmtree, target, True)
    await anyio.to_thread.run_sync(shutil.copytree, clone, target, True)
    config = ("config", "--file", str(target / "config"))
    await git.attempt(*config, "--unset", "core.worktree")
    await git(*config, "core.bare", "true")


def _move(source: Path, paths: list[str], folder: Path) -> None:
    for path in paths:
        target = _unused(folder / path)
        target.parent.mkdir(parents=True, exist_ok=True)
        (source / path).rename(target)
        if _is_folder(target):
            (source / path).mkdir()  # to git, a submodule that is missing is a change


def _receipt(tree: Worktree) -> Path:
    return tree.project.home.folder(FOLDER) / f".{tree.name}.json"


def _unused_folder(tree: Worktree) -> Path:
    return _unused(tree.project.home.folder(FOLDER) / f"{tree.name}-{tree.record.base[:8]}")


def _unused(path: Path) -> Path:
    others = (path.with_name(f"{path.name}-{number}") for number in count(2))
    return next(each for each in chain([path], others) if not os.path.lexists(each))


def _is_folder(place: Path) -> bool:
    return place.is_dir() and not place.is_symlink()


def _inside(folder: Path, path: str) -> list[str]:
    prefix = path and f"{path}/"
    try:
        return sorted(prefix + each.name for each in folder.iterdir())
    except FileNotFoundError:  # a session may be at work
        return []
