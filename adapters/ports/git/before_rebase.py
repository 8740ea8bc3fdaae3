"""Spares a session's rebase the files that its sandbox would not let git change.

A last commit gives them the text that they have on the base. The rebase then finds them as it wants
them, and drops that commit, which has become empty. Submodules come along, since a session may be
unable to fetch one, and would commit its old pointer.
"""

from adapters.ports.git import changes, checkout, commits, dropped, submodules, trees
from adapters.ports.git.command import Git
from adapters.ports.git.placeholders import is_guarded
from adapters.ports.git.worktree import Worktree

# With its tree named, a commit that was amended or rebased since is not taken for this one.
_MESSAGE = "Take the base's settings and submodules\n\nA rebase drops this commit. Tree: {}\n"


async def add_commit(tree: Worktree, base: str, head: str, tip: str) -> str:
    """Gives `head` itself if there is no need. What the ticket has changed stays as it is."""
    git, fork = tree.git, await changes.fork_point(await dropped.survey(tree), base, head)
    theirs = {*await checkout.changed(git, head, tip)} - {*await checkout.changed(git, fork, head)}
    modules = {pointer.path for pointer in await submodules.pointers(git, tip)}
    if not (paths := {path for path in theirs if is_guarded(path) or path in modules}):
        return head
    taken = await trees.take(git, head, tip, paths)
    return await commits.write(git, taken, head, _MESSAGE.format(taken))


async def without_commit(git: Git, head: str) -> str:
    (last,) = await commits.read(git, "--max-count=1", head)
    return last.parents[0] if last.message == _MESSAGE.format(last.tree) else head
