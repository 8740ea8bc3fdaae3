"""The simulated repository's commits and branches, as its twins share them."""

from msgspec.structs import replace

from runtime import Context, Data, Table


class Commit(Data, tag="sim.commit"):
    """A commit of the base branch."""

    id: str
    depth: int
    at: int = 0
    ticket: int = 0  # 0 for a push from outside
    files: tuple[str, ...] = ()
    broken: bool = False
    head: str = ""  # of the ticket's branch. A squash lands it as another commit


class Worktree(Data, tag="sim.worktree"):
    ticket: int
    base: str
    depth: int  # of the newest commit of the base branch that it holds
    head: str
    patch: str = ""
    files: tuple[str, ...] = ()
    planned: tuple[str, ...] = ()
    conflicts: tuple[str, ...] = ()
    defective: bool = False
    repairs: bool = False
    set_up_depth: int = 0
    set_up_patch: str = ""


class RemoteBranch(Data, tag="sim.remote-branch"):
    head: str
    published: Worktree  # as it was when huntaway or the user last pushed it
    by_hand: bool = False  # the user did


BASE_BRANCH = "main"

TRUNK = Table("sim-trunk", Commit, writers=["sim-repo", "sim-tracker"])
BY_HEAD = TRUNK.index(lambda commit: (commit.head,) if commit.head else ())
BY_ID = TRUNK.index(lambda commit: (commit.id,))
BY_TICKET = TRUNK.index(lambda commit: (commit.ticket,) if commit.ticket else ())
WORKTREES = Table("sim-worktrees", Worktree, writers=["sim-repo", "sim-assistant"])
REMOTE = Table("sim-remote", RemoteBranch, writers=["sim-repo", "sim-tracker"])


def branch_of(ticket: int) -> str:
    return f"huntaway/{ticket}"


def tip(ctx: Context) -> Commit:
    trunk = ctx.read(TRUNK)
    return trunk[str(len(trunk) - 1)]


def new_commit(ctx: Context) -> str:
    return f"{ctx.next_id() * 2654435761 % 16**10:010x}"


def save(ctx: Context, worktree: Worktree, **changes: object) -> Worktree:
    worktree = replace(worktree, **changes)
    ctx.write(WORKTREES).put(str(worktree.ticket), worktree)
    return worktree


def push_to_base(ctx: Context, files: tuple[str, ...] = (), *, breaks: bool = False) -> None:
    base = tip(ctx)
    new = Commit(new_commit(ctx), base.depth + 1, ctx.now, 0, files, breaks or base.broken)
    ctx.write(TRUNK).put(str(new.depth), new)


def land(ctx: Context, work: Worktree, commit: str, *, breaks: bool) -> None:
    base = tip(ctx)
    broken = (breaks or base.broken) and not work.repairs
    new = Commit(commit, base.depth + 1, ctx.now, work.ticket, work.files, broken, work.head)
    ctx.write(TRUNK).put(str(new.depth), new)
