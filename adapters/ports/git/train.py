"""Builds a train: the reviewed changes, one on top of the other. It moves no branch."""

from msgspec.structs import replace

from actors.ports.repo import BuildTrain, BuiltTrain, Car, LeftOut, ReviewedChange
from adapters.ports.git import changes, commits, dropped, made_commits, trees
from adapters.ports.git.command import Git
from adapters.ports.git.project import Project
from adapters.ports.git.replay import Line
from adapters.ports.git.worktree import Worktree


async def build(project: Project, request: BuildTrain) -> BuiltTrain:
    git = project.git
    tip = await git.commit(request.onto) if request.onto else await project.tip()
    cars: list[Car] = []
    left_out: list[LeftOut] = []
    landed: list[Car] = []
    for given in request.changes:
        base, head = await git.commits(given.base, given.head)
        change = replace(given, base=base, head=head)
        if await trees.are_same(git, base, head):
            left_out.append(LeftOut(change.ticket, "empty"))
        elif car := await _landed_as(project, change, tip):
            landed.append(car)
        elif await _sits_on_a_dropped_commit(project, change, tip):
            left_out.append(LeftOut(change.ticket, "conflict"))
        else:
            match await _car(project, change, cars[-1].commit if cars else tip, request.join):
                case Car() as car:
                    cars.append(car)
                case LeftOut() as left:
                    left_out.append(left)
    if cars:  # the user's `git gc` would take the train
        await Worktree(project, cars[-1].ticket).keep(cars[-1].commit)
    return BuiltTrain(tip, tuple(cars), tuple(left_out), tuple(landed))


async def _landed_as(project: Project, change: ReviewedChange, tip: str) -> Car | None:
    git = project.git
    for made in made_commits.read(project, change.ticket).cars.values():
        is_known = made.head == change.head and await git.find(made.commit)
        if is_known and await git.contains(tip, made.commit):
            return Car(change.ticket, made.onto, made.commit)
    if await git.contains(tip, change.head):
        return Car(change.ticket, change.base, change.head)
    return None


async def _sits_on_a_dropped_commit(project: Project, change: ReviewedChange, tip: str) -> bool:
    """Its car would leave that behind, but the merge of its pull request would bring it back."""
    worktree = Worktree(project, change.ticket)
    return bool(worktree.record.published and await dropped.find(worktree, tip, change.base))


async def _car(
    project: Project, change: ReviewedChange, onto: str, join: tuple[str, ...]
) -> Car | LeftOut:
    git, key = project.git, made_commits.key(change, onto, join)
    made = made_commits.read(project, change.ticket).cars.get(key)
    if made and await git.find(made.commit):
        return Car(change.ticket, onto, made.commit)
    commit = await (_each_commit if change.by_commit else _one_commit)(git, change, onto, join)
    if isinstance(commit, LeftOut):
        return commit
    async with made_commits.edit(project, change.ticket) as record:
        record.cars[key] = made_commits.Made(change.head, onto, commit)
    return Car(change.ticket, onto, commit)


async def _one_commit(
    git: Git, change: ReviewedChange, onto: str, join: tuple[str, ...]
) -> str | LeftOut:
    merged = await trees.merge(git, change.base, onto, change.head, join)
    if merged.conflicts:
        return LeftOut(change.ticket, "conflict")
    message = commits.with_trailer(change.message, change.ticket)
    commit = await commits.write(git, merged.tree, onto, message)
    return await _checked(git, change, onto, commit) if merged.overlaps else commit


async def _each_commit(
    git: Git, change: ReviewedChange, onto: str, join: tuple[str, ...]
) -> str | LeftOut:
    line = Line(git, change.head, (change.base,))
    if await line.sits_on(onto) and await line.is_straight():
        return await _checked(git, change, onto, change.head)
    replayed = await line.replay(onto, join)
    if replayed.conflicts:
        return LeftOut(change.ticket, "conflict")
    return await _checked(git, change, onto, replayed.commit)


async def _checked(git: Git, change: ReviewedChange, onto: str, commit: str) -> str | LeftOut:
    """The commit, if its patch is the one that was reviewed."""
    if not (patch := await changes.identity(git, onto, commit, change.by_commit)):
        return LeftOut(change.ticket, "empty")
    reviewed = await changes.identity(git, change.base, change.head, change.by_commit)
    return commit if patch == reviewed else LeftOut(change.ticket, "differs")
