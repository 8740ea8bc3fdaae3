"""What the base holds, and what has landed on it."""

from actors.ports.repo import Landed, LandedCommits, NotOnBase, TreesDiffer
from adapters.ports.git import changes, checkout, commits, made_commits, trees
from adapters.ports.git.command import Git
from adapters.ports.git.messages import RefusedError
from adapters.ports.git.project import Project
from runtime import Done


async def find(project: Project, ticket: int, given: str) -> Landed | NotOnBase:
    """A rewritten copy is given by its own id."""
    git, tip = project.git, await project.tip()
    try:
        commit = await git.commit(given)
    except RefusedError as refusal:
        if refusal.code != "not_found":
            raise
        return NotOnBase()  # the forge made it, and it was gone before any fetch
    if await git.contains(tip, commit):
        return Landed(commit)
    cars = made_commits.read(project, ticket).cars.values()
    onto = next((car.onto for car in cars if car.commit == commit), await git.find(f"{commit}^"))
    if not onto or not await checkout.changed(git, onto, commit):
        return NotOnBase()
    parts = await commits.read(git, "--first-parent", f"{onto}..{commit}")
    copies = [await _copy_of(git, part.id, tip) for part in parts]
    if all(copies):
        return Landed(copies[-1])
    # It may have been squashed with others.
    merged = await trees.merge(git, onto, tip, commit)
    is_there = not merged.conflicts and merged.tree == await trees.tree_of(git, tip)
    return Landed(tip) if is_there else NotOnBase()


async def compare_trees(project: Project, verified: str, merged: str) -> Done | TreesDiffer:
    git = project.git
    await project.tip()  # which brings the forge's commit here
    found = {await trees.tree_of(git, await git.commit(each)) for each in (verified, merged)}
    return Done() if len(found) == 1 else TreesDiffer()


async def since(project: Project, base: str, tip: str) -> LandedCommits:
    git = project.git
    selection = f"{await git.commit(base)}..{await git.commit(tip)}"
    found = await git("rev-list", "--reverse", "--first-parent", selection, "--")
    return LandedCommits(tuple(found.split()))


async def _copy_of(git: Git, commit: str, tip: str) -> str:
    """The commit of `tip` that has the same patch, or "". One that changes nothing needs none."""
    if await git.contains(tip, commit):
        return commit
    if not (files := await checkout.changed(git, f"{commit}^", commit)):
        return tip
    patch = await changes.identity(git, f"{commit}^", commit)
    options = ("--full-history", "--min-parents=1", "--max-parents=1")
    for other in (await git("rev-list", *options, f"{commit}..{tip}", "--", files[0])).split():
        if await changes.identity(git, f"{other}^", other) == patch:
            return other
    return ""
