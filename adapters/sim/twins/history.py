"""The simulated repository's commits and branches, as its twins share them.

A change has no lines. It is a patch's name, the files that it touches, and what is wrong with it.
Of a ticket that was made from a real commit, it is also known which others it conflicts with.
"""

from hashlib import blake2b
from typing import Literal, Protocol, TypeVar

from msgspec.structs import replace

from actors.board.paths import shared
from actors.ports.join import is_joined
from adapters.project.plans.real_changes import RealChange
from runtime import Context, Data, Index, Table, View

# It passes verify only beside a file that git ignores; a hook refuses it; it has conflict markers.
Defect = Literal["needs-ignored-file", "refused", "flawed"]


class Commit(Data, tag="sim.commit"):
    id: str
    depth: int
    at: int = 0  # when it reached the base branch
    ticket: int = 0  # 0 for a push from outside
    files: tuple[str, ...] = ()
    broken: bool = False  # verify fails on it, in a clean checkout
    head: str = ""  # of the branch whose change it holds
    patch: str = ""
    parent: str = ""
    tree: int = 0  # equal for the same patches in any order
    by_forge: bool = False
    is_copy: bool = False  # of one that a force-push replaced
    has_ci: bool = True  # a push ended in it


class Worktree(Data, tag="sim.worktree"):
    ticket: int
    base: str
    depth: int  # of the newest commit of the base branch that it holds
    head: str
    patch: str = ""
    files: tuple[str, ...] = ()
    planned: tuple[str, ...] = ()
    conflicts: tuple[str, ...] = ()  # known already, and with any newer base
    defective: bool = False
    repairs: bool = False
    set_up_depth: int = 0
    set_up_patch: str = ""
    defects: tuple[Defect, ...] = ()
    ignored: tuple[str, ...] = ()


class RemoteBranch(Data, tag="sim.remote-branch"):
    head: str
    published: Worktree  # as it was when huntaway or the user last pushed it
    by_hand: bool = False  # the user did


class Pair(Data, tag="sim.pair"):
    """Two patches that share a file, in which the lines of one or both are unknown."""

    conflicts: bool


class Clash(Data, tag="sim.clash"):
    """The changes of these two tickets pass verify apart, and fail it together."""

    tickets: tuple[int, int]

    def other_than(self, ticket: int) -> int:
        return sum(self.tickets) - ticket


BASE_BRANCH = "main"

_GIT = ["sim-repo", "sim-tracker"]
_SESSIONS_TOO = ["sim-repo", "sim-assistant"]

TRUNK = Table("sim-trunk", Commit, writers=_GIT)  # the base branch, by depth
BY_ID = TRUNK.index(lambda commit: (commit.id,))
BY_PATCH = TRUNK.index(lambda commit: (commit.patch,) if commit.patch else ())
BY_TICKET = TRUNK.index(lambda commit: (commit.ticket,) if commit.ticket else ())
OFF_TRUNK = Table("sim-off-trunk", Commit, writers=["sim-repo"])  # cars, and dropped commits
WORKTREES = Table("sim-worktrees", Worktree, writers=_SESSIONS_TOO)
AT_HEAD = WORKTREES.index(lambda worktree: (worktree.head,) if worktree.patch else ())
OTHER_HEADS = Table("sim-other-heads", Worktree, writers=_SESSIONS_TOO)  # earlier and packed ones
REMOTE = Table("sim-remote", RemoteBranch, writers=_GIT)
PAIRS = Table("sim-pairs", Pair, writers=_GIT)
REAL_CHANGES = Table("sim-real-changes", RealChange, writers=["sim-repo"])  # by ticket
CLASHES = Table("sim-clashes", Clash, writers=_SESSIONS_TOO)
OF_TICKET = CLASHES.index(lambda clash: clash.tickets)


def branch_of(ticket: int) -> str:
    return f"huntaway/{ticket}"


def new_commit(ctx: Context) -> str:
    return f"{ctx.next_id() * 2654435761 % 16**10:010x}"


def digest(*parts: str) -> str:
    """The id of a commit that is the same whenever it is made from the same parts."""
    return blake2b(" ".join(parts).encode(), digest_size=5).hexdigest()


# Reading

Row = TypeVar("Row", bound=Data)


class Reader(Protocol):
    """A twin's context, or the observer of the promises."""

    def read(self, table: Table[Row], /) -> View[Row]: ...


def tip(ctx: Reader) -> Commit:
    trunk = ctx.read(TRUNK)
    return trunk[str(len(trunk) - 1)]


def is_on_trunk(commit: str, ctx: Reader) -> bool:
    return ctx.read(TRUNK).count(BY_ID, commit) > 0


def work_at(head: str, ctx: Reader) -> Worktree | None:
    """The branch as it was at that head, if it held a change."""
    return ctx.read(WORKTREES).first(AT_HEAD, head) or ctx.read(OTHER_HEADS).get(head)


def find_commit(name: str, ctx: Reader) -> Commit | None:
    if commit := ctx.read(TRUNK).first(BY_ID, name) or ctx.read(OFF_TRUNK).get(name):
        return commit
    work = work_at(name, ctx)
    return replay(work, base_of(work, ctx), name, ctx) if work else None


def base_of(work: Worktree, ctx: Reader) -> Commit:
    """A forecast's copy of a stacked branch may sit on a head that nobody has any more."""
    return find_commit(work.base, ctx) or ctx.read(TRUNK)[str(min(work.depth, tip(ctx).depth))]


def parent_of(commit: Commit, ctx: Reader) -> Commit:
    return find_commit(commit.parent, ctx) or ctx.read(TRUNK)[str(commit.depth - 1)]


def since(old: Commit, new: Commit, ctx: Reader) -> list[Commit]:
    """The commits that `new` holds and `old` does not, oldest first."""
    commits = []
    while old.id != new.id:
        if new.depth >= old.depth:
            commits.append(new)
            new = parent_of(new, ctx)
        else:
            old = parent_of(old, ctx)
    return commits[::-1]


def with_patch(patch: str, newest: Commit, ctx: Reader) -> Commit | None:
    """The commit with that patch, among `newest` and its ancestors."""
    return _ancestor(newest, BY_PATCH, patch, ctx)


def _ancestor(commit: Commit, index: Index[Commit], key: str | int, ctx: Reader) -> Commit | None:
    while not is_on_trunk(commit.id, ctx):
        if key in index.groups(commit):
            return commit
        commit = parent_of(commit, ctx)
    return next((c for c in ctx.read(TRUNK).scan(index, key) if c.depth <= commit.depth), None)


def fails_on(work: Worktree, onto: Commit, ctx: Reader) -> bool:
    """Whether verify fails for the change on that commit, even in the change's own folder."""
    others = (
        clash.other_than(work.ticket) for clash in ctx.read(CLASHES).scan(OF_TICKET, work.ticket)
    )
    clashes = any(_ancestor(onto, BY_TICKET, other, ctx) for other in others)
    return work.defective or clashes or (onto.broken and not work.repairs)


def replay(work: Worktree, onto: Commit, name: str, ctx: Reader) -> Commit:
    """The commit that holds the change on top of `onto`. It is not stored."""
    broken = fails_on(work, onto, ctx) or "needs-ignored-file" in work.defects
    commit = _child(onto, name, work.patch, work.files)
    return replace(commit, ticket=work.ticket, head=work.head, broken=broken)


def _child(parent: Commit, name: str, patch: str, files: tuple[str, ...]) -> Commit:
    tree = parent.tree + int(digest(patch), 16)
    return Commit(name, parent.depth + 1, 0, 0, files, parent.broken, "", patch, parent.id, tree)


def conflicts(
    work: Worktree, onto: Commit, join: tuple[str, ...], chance: float, ctx: Context
) -> tuple[str, ...]:
    """The files in which the change conflicts with `onto`."""
    base = base_of(work, ctx)
    if work.conflicts and base.id != onto.id:
        return work.conflicts
    files: set[str] = set()
    for commit in since(base, onto, ctx):
        if not with_patch(commit.patch, base, ctx):
            files.update(clashing_files(work, commit, join, chance, ctx))
    return tuple(sorted(files))


def clashing_files(
    ours: Worktree, theirs: Worktree | Commit, join: tuple[str, ...], chance: float, ctx: Context
) -> tuple[str, ...]:
    """The files in which two changes conflict, whichever comes first.

    Their real commits decide in the files that both of those touch. For all other files that they
    share, the chance is drawn once for the pair of patches.
    """
    files: set[str] = set()
    unknown = [path for path in shared(ours.files, theirs.files, ()) if not is_joined(join, path)]
    real = ctx.read(REAL_CHANGES)
    earlier, later = (real.get(str(ticket)) for ticket in sorted((ours.ticket, theirs.ticket)))
    if earlier and later and ours.ticket != theirs.ticket:
        files.update(
            each.path
            for each in later.conflicts
            if each.include(earlier.ticket, is_joined=is_joined(join, each.path))
        )
        known = shared(earlier.files, later.files, ())
        unknown = [path for path in unknown if path not in known]
    if unknown:
        their_name = theirs.patch or (theirs.id if isinstance(theirs, Commit) else theirs.head)
        key = " ".join(sorted((ours.patch, their_name)))
        if key not in ctx.read(PAIRS):
            ctx.write(PAIRS).put(key, Pair(ctx.chooser.chance(chance)))
        files.update(unknown if ctx.read(PAIRS)[key].conflicts else ())
    return tuple(sorted(files))


# Writing


def save(ctx: Context, worktree: Worktree, **changes: object) -> Worktree:
    saved = replace(worktree, **changes)
    if saved.head != worktree.head:
        keep_head(worktree, ctx)
    ctx.write(WORKTREES).put(str(saved.ticket), saved)
    return saved


def keep_head(work: Worktree, ctx: Context) -> None:
    if work.patch:
        ctx.write(OTHER_HEADS).put(work.head, work)


def push_to_base(
    ctx: Context, files: tuple[str, ...] = (), *, breaks: bool = False, patch: str = ""
) -> None:
    name = new_commit(ctx)
    land(_child(tip(ctx), name, patch or name, files), ctx, breaks=breaks)


def land(commit: Commit, ctx: Context, *, breaks: bool) -> None:
    """With `breaks`, it fails from now on, whatever verify has said of it."""
    landed = replace(commit, at=ctx.now, broken=commit.broken or breaks)
    ctx.write(TRUNK).put(str(landed.depth), landed)


def rewrite_base(count: int, ctx: Context, *, keeps_changes: bool) -> None:
    """Replaces the newest commits by one from outside, and then perhaps by copies of them."""
    trunk, top = ctx.read(TRUNK), tip(ctx).depth
    dropped = [trunk[str(depth)] for depth in range(max(top - count, 0) + 1, top + 1)]
    for commit in reversed(dropped):
        ctx.write(OFF_TRUNK).put(commit.id, commit)
        ctx.write(TRUNK).delete(str(commit.depth))
    push_to_base(ctx)
    for commit in dropped if keeps_changes else ():
        copy = _child(tip(ctx), new_commit(ctx), commit.patch, commit.files)
        copy = replace(copy, ticket=commit.ticket, head=commit.head, broken=commit.broken)
        land(replace(copy, is_copy=True), ctx, breaks=False)
