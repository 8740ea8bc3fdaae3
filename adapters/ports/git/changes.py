"""What a ticket's branch changes."""

import hashlib
import os
import re
from pathlib import Path

from actors.ports.repo import Branch
from adapters.ports.git import artifacts, checkout, dropped, leftovers
from adapters.ports.git.command import Git
from adapters.ports.git.flaws import find as find_flaws
from adapters.ports.git.project import Project
from adapters.ports.git.worktree import Worktree
from adapters.project.home import Home
from adapters.support.git_process import shown

# Line numbers and blob ids depend on the base.
_PLACES = re.compile(rb"^(?:@@+ .*|index .*)$", re.MULTILINE)
_EXACT = ("-r", "--no-commit-id", "--no-renames", "--ignore-submodules=none")
# Attributes differ from one checkout to the next, so none may have a say.
_LINES = ("--unified=0", "--text", "--diff-algorithm=myers")


async def inspect(worktree: Worktree, base: str, by_commit: bool = False) -> Branch:
    head = await worktree.head()
    survey = await dropped.survey(worktree)
    return await _describe(survey, await fork_point(survey, base, head), head, by_commit)


async def describe(worktree: Worktree, base: str, head: str, by_commit: bool = False) -> Branch:
    """`head` is the branch's, which comes back there if it is deleted."""
    await worktree.remember(head)
    return await _describe(await dropped.survey(worktree), base, head, by_commit)


async def _describe(survey: dropped.Survey, base: str, head: str, by_commit: bool) -> Branch:
    worktree = survey.worktree
    await survey.note(base, head)
    status = await checkout.status(worktree.git, with_ignored=True)
    return Branch(
        str(worktree.folder),
        base,
        head,
        patch=await identity(worktree.git, base, head, by_commit),
        files=_files(worktree.project.home, await checkout.changed(worktree.git, base, head)),
        uncommitted=artifacts.uncommitted(worktree, status),
        flaws=await flaws(survey, base, head, by_commit),
        ignored=await leftovers.unseen_by_git(worktree, status.ignored),
    )


async def flaws(
    survey: dropped.Survey, base: str, head: str, by_commit: bool = False
) -> tuple[str, ...]:
    return await find_flaws(survey, base, head, by_commit) if base != head else ()


async def identity(git: Git, base: str, head: str, by_commit: bool = False) -> str:
    """Equal for equal changes, wherever their hunks sit. Empty for no change.

    `git patch-id` would overlook a change of indentation, and count the lines around.
    """
    whole = await _digest(git, base, head) if base != head else ""
    if not (whole and by_commit):
        return whole
    commits = await git("rev-list", "--reverse", "--topo-order", f"{base}..{head}", "--")
    # Of a merge, only what neither parent has counts.
    digests = [await _digest(git, "--root", "--cc", commit) for commit in commits.split()]
    steps = [each for each in digests if each]
    return whole if steps == [whole] else _hash(" ".join([whole, *steps]).encode())


async def fork_point(survey: dropped.Survey, base: str, head: str) -> str:
    """`base`, unless the session has by itself taken in a newer commit that the base branch has.

    Or had: what it has dropped since is no more the ticket's than what it has kept.
    """
    git = survey.worktree.project.git
    point = await git.commit(base)
    fork = (await git.attempt("merge-base", head, survey.tip)).text.strip()
    if fork and (await git.contains(fork, point) or not await git.contains(head, point)):
        point = fork
    for commit in await survey.find(point, head):
        if not commit.is_copy and await git.contains(commit.id, point):
            return commit.id
    return point


async def landed_since(project: Project, base: str) -> tuple[str, ...]:
    base, tip = await project.git.commit(base), await project.tip()
    return tuple(map(shown, await checkout.changed(project.git, base, tip)))


def _files(home: Home, changed: list[str]) -> tuple[str, ...]:
    """A change to what a linked huntaway.toml leads to is a change of huntaway.toml."""
    root, way, config = home.repository.resolve(), way_to(home.config), home.config.name
    if config not in changed and any(root / path in way for path in changed):
        changed = [*changed, config]
    return tuple(map(shown, changed))


def way_to(file: Path) -> set[Path]:
    """The file, and every link and folder through which it is reached."""
    way: set[Path] = set()
    waiting = [file]
    while waiting:
        path = waiting.pop()
        places = {Path(os.path.realpath(each.parent), each.name) for each in (path, *path.parents)}
        waiting += [place.parent / place.readlink() for place in places - way if place.is_symlink()]
        way |= places
    return way


async def identity_at(git: Git, base: str, head: str, path: str) -> str:
    """As `identity`, for one file."""
    return await _digest(git, base, head, "--", path)


async def _digest(git: Git, *what: str) -> str:
    ran = await git.attempt("diff-tree", *_EXACT, *_LINES, *what)
    if ran.is_cut:  # too long to hold, so the ids of the files stand for their lines
        ran = await git.attempt("diff-tree", *_EXACT, "--raw", *what)
    if ran.code != 0:
        raise git.refusal("diff-tree", ran)
    return _hash(_PLACES.sub(b"@@", ran.stdout)) if ran.stdout.strip() else ""


def _hash(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:40]
