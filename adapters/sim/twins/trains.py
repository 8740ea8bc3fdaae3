"""The repo twin's trains, and all else that it does with commits and no worktree."""

from msgspec.structs import replace

from actors.ports import repo as port
from adapters.sim.twins import history
from adapters.sim.twins.history import BY_PATCH, OFF_TRUNK, REMOTE, TRUNK, Commit, RemoteBranch
from runtime import Context, Done, Failed, Message

REFUSAL = "pre-push: the change holds what looks like a secret"


class UnknownCommitError(Exception):
    """A request names a commit that the repository does not have."""


def commit_named(name: str, ctx: Context) -> Commit:
    if commit := history.find_commit(name, ctx):
        return commit
    raise UnknownCommitError(name)


def build(request: port.BuildTrain, conflict_chance: float, ctx: Context) -> port.BuiltTrain:
    last = tip = commit_named(request.onto, ctx) if request.onto else history.tip(ctx)
    cars, left_out, landed = [], [], []
    for change in request.changes:
        work = history.work_at(change.head, ctx)
        held = history.with_patch(work.patch, last, ctx) if work else None
        if held and held.head == change.head and not held.by_forge:
            landed.append(port.Car(change.ticket, held.parent, held.id))
        elif held or work is None:
            commit_named(change.head, ctx)
            left_out.append(port.LeftOut(change.ticket, "empty"))
        elif history.conflicts(work, last, request.join, conflict_chance, ctx):
            left_out.append(port.LeftOut(change.ticket, "conflict"))
        else:
            last = history.replay(work, last, history.digest(last.id, work.head), ctx)
            ctx.write(OFF_TRUNK).put(last.id, last)
            cars.append(port.Car(change.ticket, last.parent, last.id))
    return port.BuiltTrain(tip.id, tuple(cars), tuple(left_out), tuple(landed))


def try_merging(request: port.TrialMerge, conflict_chance: float, ctx: Context) -> port.Clashes:
    work, join = history.work_at(request.change.head, ctx), request.join
    if work is None:
        return port.Clashes()
    files = {0: history.conflicts(work, history.tip(ctx), join, conflict_chance, ctx)}
    for change in request.others:
        if other := history.work_at(change.head, ctx):
            files[change.ticket] = history.clashing_files(work, other, join, conflict_chance, ctx)
    return port.Clashes(tuple(port.Clash(*each) for each in files.items() if each[1]))


def merge(request: port.Merge, ctx: Context, *, breaks: bool) -> Message:
    tip = history.tip(ctx)
    if history.is_on_trunk(request.head, ctx):
        return port.Landed(request.head)
    if request.base != tip.id:
        return port.BaseMoved()
    cars = history.since(tip, commit_named(request.head, ctx), ctx)
    if cars[0].parent != tip.id:
        return Failed(f"{request.head} is not built on {request.base}", "refused")
    if any(_is_refused(car.head, ctx) for car in cars):
        return port.PushRefused(REFUSAL)
    for car in cars:
        is_last = car.id == request.head
        history.land(replace(car, has_ci=is_last), ctx, breaks=breaks and is_last)
    return port.Landed(request.head)


def find_landed(request: port.FindLanded, ctx: Context) -> Message:
    if history.is_on_trunk(request.commit, ctx):
        return port.Landed(request.commit)
    commit = history.find_commit(request.commit, ctx)
    copy = ctx.read(TRUNK).first(BY_PATCH, commit.patch) if commit else None
    return port.Landed(copy.id) if copy else port.NotOnBase()


def compare_trees(request: port.CompareTrees, ctx: Context) -> Message:
    verified, merged = commit_named(request.verified, ctx), commit_named(request.merged, ctx)
    return Done() if verified.tree == merged.tree else port.TreesDiffer()


def list_landed(request: port.ListLanded, ctx: Context) -> port.LandedCommits:
    landed = history.since(commit_named(request.base, ctx), commit_named(request.tip, ctx), ctx)
    return port.LandedCommits(tuple(commit.id for commit in landed))


def read_landed(request: port.ReadLanded, ctx: Context) -> port.LandedFiles:
    tip = history.tip(ctx)
    base = history.find_commit(request.base, ctx) or tip
    landed = history.since(base, tip, ctx)
    return port.LandedFiles(tuple(sorted({path for commit in landed for path in commit.files})))


def pack(request: port.Pack, ctx: Context) -> Message:
    change = request.change
    work, previous = history.work_at(change.head, ctx), history.work_at(request.previous, ctx)
    if work is None:
        return Failed(f"{change.head} holds no change", "not_found")
    if change.by_commit:
        return port.Packed(change.head)
    if previous and (previous.base, previous.patch) == (work.base, work.patch):
        return port.Packed(previous.head)
    packed = replace(work, head=history.digest("pack", change.head, request.previous))
    history.keep_head(packed, ctx)
    return port.Packed(packed.head)


def publish(request: port.Publish, ctx: Context) -> Message:
    name, head = history.branch_of(request.ticket), request.head
    work, remote = history.work_at(head, ctx), ctx.read(REMOTE).get(name)
    if work is None:
        return Failed(f"{head} holds no change", "not_found")
    is_foreign = remote and (remote.by_hand or remote.head != remote.published.head)
    if remote and is_foreign and remote.head not in (head, *request.replaces):
        return Failed(f"{name} holds commits that huntaway did not push", "foreign_commits")
    if _is_refused(head, ctx):
        return port.PushRefused(REFUSAL)
    ctx.write(REMOTE).put(name, RemoteBranch(head, work))
    return port.Published(name, history.BASE_BRANCH)


def _is_refused(head: str, ctx: Context) -> bool:
    work = history.work_at(head, ctx)
    return work is not None and "refused" in work.defects
