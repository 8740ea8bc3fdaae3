"""What a ticket's branch changes."""

import hashlib
import re

from actors.ports.repo import Branch
from adapters.ports.git import artifacts, checkout
from adapters.ports.git.command import Git
from adapters.ports.git.messages import RefusedError
from adapters.ports.git.project import Project
from adapters.ports.git.worktree import Worktree
from adapters.support.git_process import shown

# Line numbers and blob ids depend on the base. Of a binary file, the ids are all that is shown.
_PLACES = re.compile(rb"^(?:@@ .*|index .*(?=\n--- ))$", re.MULTILINE)


async def inspect(tree: Worktree, base: str) -> Branch:
    head = await tree.head()
    return await describe(tree, await _fork_point(tree, base, head), head)


async def describe(tree: Worktree, base: str, head: str) -> Branch:
    files = tuple(map(shown, await checkout.changed(tree.git, base, head)))
    patch = await _identity(tree.git, base, head) if files else ""
    return Branch(str(tree.folder), base, head, patch, files, await artifacts.uncommitted(tree))


async def landed_since(project: Project, base: str) -> tuple[str, ...]:
    base, tip = await project.git.commit(base), await project.tip()
    return tuple(map(shown, await checkout.changed(project.git, base, tip)))


async def diff(tree: Worktree, base: str) -> str:
    git = tree.project.git
    if not (head := await git.find(tree.ref)):
        raise RefusedError(f"ticket {tree.name} has no branch", "not_found")
    start = await _fork_point(tree, base or tree.record.base, head)
    return shown(await git("diff-tree", "--patch", "--find-renames", start, head) + "\n").lstrip()


async def _fork_point(tree: Worktree, base: str, head: str) -> str:
    """`base`, unless the session has taken in a newer commit of the base branch by itself."""
    git = tree.project.git
    base = await git.commit(base)
    fork = (await git.attempt("merge-base", head, tree.project.base_ref)).text.strip()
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
