"""What a ticket's branch changes."""

import hashlib
import re

from actors.ports.repo import Branch
from adapters.ports.git import artifacts, checkout
from adapters.ports.git.command import Git
from adapters.ports.git.messages import RefusedError, listed
from adapters.ports.git.project import Project
from adapters.ports.git.worktree import Worktree
from adapters.support.git_process import shown

# Line numbers and blob ids depend on the base. Of a binary file, the ids are all that is shown.
_PLACES = re.compile(rb"^(?:@@ .*|index .*(?=\n--- ))$", re.MULTILINE)


async def inspect(worktree: Worktree, base: str, by_commit: bool = False) -> Branch:
    head = await worktree.head()
    return await describe(worktree, await fork_point(worktree, base, head), head, by_commit)


async def describe(worktree: Worktree, base: str, head: str, by_commit: bool = False) -> Branch:
    await worktree.keep(head)
    return Branch(
        str(worktree.folder),
        base,
        head,
        patch=await identity(worktree.git, base, head, by_commit),
        files=tuple(map(shown, await checkout.changed(worktree.git, base, head))),
        uncommitted=await artifacts.uncommitted(worktree),
        flaws=await flaws(worktree, base, head, by_commit),
    )


async def flaws(
    worktree: Worktree, base: str, head: str, by_commit: bool = False
) -> tuple[str, ...]:
    """Why the change must not land as it is: a sentence each, for its agent."""
    paths: set[str] = set()
    for old, new in await _steps(worktree.git, base, head, by_commit):
        paths.update(map(shown, await checkout.changed(worktree.git, old, new)))
    if committed := paths & worktree.record.copies.keys():
        return (f"Files from `repo.copy` must not land. Take them out: {listed(committed)}.",)
    return ()


async def identity(git: Git, base: str, head: str, by_commit: bool = False) -> str:
    """Equal for equal changes, wherever their hunks sit. Empty for no change."""
    if not await checkout.changed(git, base, head):
        return ""
    each = [await _identity(git, *step) for step in await _steps(git, base, head, by_commit)]
    return hashlib.sha256(" ".join(each).encode()).hexdigest()[:40] if each[1:] else each[0]


async def _steps(git: Git, base: str, head: str, by_commit: bool) -> list[tuple[str, str]]:
    if not by_commit:
        return [(base, head)]
    commits = await git("rev-list", "--reverse", "--no-merges", f"{base}..{head}", "--")
    return [(f"{commit}^", commit) for commit in commits.split()] or [(base, head)]


async def landed_since(project: Project, base: str) -> tuple[str, ...]:
    base, tip = await project.git.commit(base), await project.tip()
    return tuple(map(shown, await checkout.changed(project.git, base, tip)))


async def diff(tree: Worktree, base: str) -> str:
    git = tree.project.git
    if not (head := await git.find(tree.ref)):
        raise RefusedError(f"ticket {tree.name} has no branch", "not_found")
    start = await fork_point(tree, base or tree.record.base, head)
    return shown(await git("diff-tree", "--patch", "--find-renames", start, head) + "\n").lstrip()


async def fork_point(worktree: Worktree, base: str, head: str) -> str:
    """`base`, unless the session has taken in a newer commit of the base branch by itself."""
    git = worktree.project.git
    base = await git.commit(base)
    fork = (await git.attempt("merge-base", head, worktree.project.base_ref)).text.strip()
    if fork in ("", base):
        return base
    has_left = await git.contains(fork, base) or not await git.contains(head, base)
    return fork if has_left else base


async def _identity(git: Git, base: str, head: str) -> str:
    """`git patch-id` would overlook a change of indentation, and count the lines around."""
    ran = await git.attempt("diff-tree", "--unified=0", "--full-index", "--no-renames", base, head)
    if ran.code != 0:
        raise git.refusal("diff-tree", ran)
    return head if ran.is_cut else hashlib.sha256(_PLACES.sub(b"@@", ran.stdout)).hexdigest()[:40]
