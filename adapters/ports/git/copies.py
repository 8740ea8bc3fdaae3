"""The ignored files of the user's checkout, such as `.env`, that each worktree gets."""

import hashlib
import os
import shutil
import tempfile
from collections.abc import Iterator, Mapping
from pathlib import Path, PurePosixPath

import anyio

from adapters.ports.git import checkout
from adapters.ports.git.command import Git
from adapters.ports.git.messages import RefusedError
from adapters.ports.git.project import Project
from adapters.ports.git.worktree import Worktree
from adapters.support.git_process import shown


async def copy_into(project: Project, git: Git, earlier: Mapping[str, str]) -> dict[str, str]:
    """Gives a digest for each copy. An `earlier` one follows its original unless it was edited."""
    listed = await wanted(project)
    # The worktree has a .gitignore of its own, and git could commit what that does not name.
    paths = await _ignored(git, [path for path in listed if _has_a_place(git.folder, path)])
    digests, staging = dict(earlier), project.home.folder("git")
    for path in paths:
        original, copy, last = (
            project.git.folder / path,
            git.folder / path,
            earlier.get(shown(path)),
        )
        try:
            digest = await anyio.to_thread.run_sync(_copy, original, copy, last, staging)
        except OSError as error:
            text = f"cannot copy {original} to {git.folder}: {error.strerror}. See `repo.copy`"
            raise RefusedError(text, "setup") from error
        if digest:
            digests[shown(path)] = digest
    return digests


async def originals(project: Project) -> dict[str, str]:
    """A digest for each file that a worktree would get now."""
    folder, paths = project.git.folder, await wanted(project)
    return await anyio.to_thread.run_sync(
        lambda: {shown(path): _digest(folder / path) for path in paths}
    )


async def refresh(tree: Worktree) -> None:
    digests = await copy_into(tree.project, tree.git, tree.record.copies)
    if digests != tree.record.copies:
        tree.record.copies = digests
        tree.save()


def is_untouched(tree: Worktree, path: str) -> bool:
    digest = tree.record.copies.get(shown(path))
    return digest is not None and digest == _digest(tree.folder / path)


def edited(tree: Worktree) -> list[str]:
    present = (path for path in tree.record.copies if os.path.lexists(tree.folder / path))
    return [path for path in present if not is_untouched(tree, path)]


def make_way(tree: Worktree, paths: list[str]) -> None:
    """For files that the base has begun to track. An edited copy stays, and stops the update."""
    for path in paths:
        if is_untouched(tree, path):
            (tree.folder / path).unlink()
        if not os.path.lexists(tree.folder / path) and tree.record.copies.pop(shown(path), ""):
            tree.save()


async def wanted(project: Project) -> list[str]:
    """git enters no link to a folder and no other repository, so those are walked here."""
    git, patterns = project.git, project.settings.copy
    options = ("--others", "--ignored", "--exclude-standard")
    above = {str(each) for pattern in patterns for each in PurePosixPath(pattern).parents[:-1]}
    closed = [each for each in above if _is_closed_to_git(git.folder, each)]
    listed = await checkout.matching(git, "repo.copy", [*patterns, *closed], *options)

    def walk() -> list[str]:
        named = {git.folder / path for path in listed if path.rstrip("/") not in closed}
        for folder in {path.rstrip("/") for path in listed}.intersection(closed):
            below = (each for each in patterns if each.startswith(f"{folder}/"))
            named.update(path for each in below for path in git.folder.glob(each.rstrip("/")))
        files = (file for path in named for file in _files_in(path, [git.folder]))
        return sorted({str(file.relative_to(git.folder)) for file in files})

    return await anyio.to_thread.run_sync(walk) if listed else []


def _is_closed_to_git(root: Path, path: str) -> bool:
    return (root / path).is_symlink() or (root / path / ".git").exists()


def _files_in(path: Path, entered: list[Path]) -> Iterator[Path]:
    """It follows no link back to where it has been."""
    if not path.is_dir():
        yield path
    elif not any(each.resolve().is_relative_to(path.resolve()) for each in entered):
        for child in path.iterdir():
            if child.name != ".git":
                yield from _files_in(child, [*entered, path])


async def _ignored(git: Git, paths: list[str]) -> list[str]:
    """Leaves out tracked files too."""
    if not paths:
        return []
    names = b"".join(os.fsencode(f"./{path}\0") for path in paths)
    ran = await git.attempt("--no-literal-pathspecs", "check-ignore", "-z", "--stdin", stdin=names)
    if ran.code not in (0, 1):
        raise git.refusal("check-ignore", ran)
    return [path.removeprefix("./") for path in os.fsdecode(ran.stdout).split("\0")[:-1]]


def _has_a_place(folder: Path, path: str) -> bool:
    """A link on the way could lead out of the worktree."""
    return (folder / path).parent.resolve() == (folder.resolve() / path).parent


def _copy(original: Path, copy: Path, last: str | None, staging: Path) -> str:
    """Gives the digest of the copy, or "" if the file there is somebody else's."""
    digest, present = _digest(original), _digest(copy)
    if not digest or digest == present:
        return digest
    if os.path.lexists(copy) and present != last:
        return ""
    copy.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=staging) as folder:  # half a copy would pass for an edit
        whole = Path(shutil.copy(original, Path(folder, "copy")))
        digest = _digest(whole)
        whole.replace(copy)
    return digest


def _digest(path: Path) -> str:
    if not path.is_file():
        return ""
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
