"""The twin of git: a base that moves, and conflicts between changes of one file."""

import attrs
from msgspec.structs import replace

from actors.base.config import VerifySettings
from actors.board.paths import shared
from actors.ports import repo as port
from adapters.sim.twins.history import (
    BASE_BRANCH,
    BY_ID,
    REMOTE,
    TRUNK,
    WORKTREES,
    Commit,
    RemoteBranch,
    Worktree,
    branch_of,
    land,
    new_commit,
    push_to_base,
    save,
    tip,
)
from adapters.sim.twins.twin import Happening, Twin
from runtime import SECOND, Context, Done, Failed, Message, actor

COMMAND = "make test"
LOCK_SUFFIX = ".lock"  # stands for `repo.lock_files`
CHECK_TAKES = 5 * SECOND


# What the user does in the worktree of a ticket that they have taken over.


class CommitsByHand(Happening, tag="sim.commits-by-hand"):
    ticket: int
    files: tuple[str, ...] = ()
    defective: bool = False
    pushes: bool = False

    def commit(self, ctx: Context) -> Message:
        worktree = ctx.read(WORKTREES).get(str(self.ticket))
        if worktree is None:
            return Failed(f"ticket {self.ticket} has no worktree")
        head, files = new_commit(ctx), tuple(dict.fromkeys((*worktree.files, *self.files)))
        worktree = save(ctx, worktree, head=head, patch=head, files=files, defective=self.defective)
        if self.pushes:
            pushed = RemoteBranch(head, worktree, by_hand=True)
            ctx.write(REMOTE).put(branch_of(self.ticket), pushed)
        return Done()


class Push(Happening, tag="sim.push"):
    """Somebody else pushes to the base branch."""

    files: tuple[str, ...] = ()
    breaks: bool = False


class NextLandingBreaks(Happening, tag="sim.next-landing-breaks"):
    pass


class SetCheckOutcome(Happening, tag="sim.set-check-outcome"):
    """Until then a check passes unless its command begins with `false`."""

    command: str
    passes: bool


class LeaveWork(Happening, tag="sim.leave-work"):
    """An assignment's workspace holds something that the base does not."""

    workspace: str


@actor("sim-repo")
class RepoTwin(Twin):
    next_landing_breaks: bool = False
    checks: dict[str, bool] = attrs.Factory(dict)
    with_work: list[str] = attrs.Factory(list)

    def start(self, ctx: Context) -> None:
        ctx.write(TRUNK).put("0", Commit(new_commit(ctx), 0))

    def serve(self, request: Message, ask: int, ctx: Context) -> Message | None:
        durations, worktrees = self.world.settings.durations, ctx.read(WORKTREES)
        match request:
            case port.CreateWorktree(ticket, start):
                worktree = worktrees.get(str(ticket)) or self._create(ticket, start, ctx)
                self._take(durations.workspace, _branch(worktree), ask, ctx)
            case port.VerifyBase(verify):
                base = tip(ctx)
                self._verify(verify, _verdict(base.id, fails=base.broken), ask, ctx)
            case port.RemoveWorktree(ticket) if str(ticket) not in worktrees:
                return Done()
            case Push(files, breaks):
                push_to_base(ctx, files, breaks=breaks)
                return Done()
            case port.ReadBase():
                self._let_others_push(ctx)
                return port.BaseTip(tip(ctx).id)
            case port.ReadLanded(base):
                return port.LandedFiles(_landed_since(base, ctx))
            case CommitsByHand():
                return request.commit(ctx)
            case NextLandingBreaks():
                self.next_landing_breaks = True
                return Done()
            case (
                port.Inspect(ticket)
                | port.Update(ticket)
                | port.SetUpAgain(ticket)
                | port.VerifyHead(ticket)
                | port.Merge(ticket)
                | port.Publish(ticket)
                | port.RemoveWorktree(ticket)
            ):
                if worktree_ := worktrees.get(str(ticket)):
                    return self._in_worktree(request, worktree_, ask, ctx)
                return Failed(f"ticket {ticket} has no worktree", "not_found")
            case _:
                return self._for_the_desk(request, ask, ctx)
        return None

    def _for_the_desk(self, request: Message, ask: int, ctx: Context) -> Message | None:
        match request:
            case port.OpenWorkspace(name):
                return port.Workspace(f"worktrees/{name}")
            case port.CloseWorkspace(name) if name in self.with_work:
                return port.Kept(f"They are worktrees/{name} and huntaway/{name}.")
            case port.CloseWorkspace():
                pass
            case port.RunCheck(command):
                passes = self.checks.get(command, not command.startswith("false"))
                checked = port.Checked(passes, "it holds" if passes else "[exit code 1]")
                self._take(CHECK_TAKES, checked, ask, ctx)
                return None
            case SetCheckOutcome(command, passes):
                self.checks[command] = passes
            case LeaveWork(workspace):
                self.with_work.append(workspace)
            case _:
                return self.unknown(request, ctx)
        return Done()

    def _in_worktree(
        self, request: Message, worktree: Worktree, ask: int, ctx: Context
    ) -> Message | None:
        faults, trunk = self.world.faults, ctx.read(TRUNK)
        if isinstance(request, port.Update | port.Merge):
            self._let_others_push(ctx)
        match request:
            case port.Update():
                return self._update(worktree, ctx)
            case port.SetUpAgain():
                save(ctx, worktree, set_up_depth=worktree.depth, set_up_patch=worktree.patch)
                self._take(self.world.settings.durations.workspace, Done(), ask, ctx)
                return None
            case port.VerifyHead(_, verify):
                return self._verify_head(worktree, verify, ask, ctx)
            case port.Merge(_, head) if trunk.count(BY_ID, head):
                return port.Landed(head)
            case port.Merge(_, _, base) if base != tip(ctx).id:
                return port.BaseMoved()
            case port.Merge(_, head):
                breaks = self.next_landing_breaks or ctx.chooser.chance(faults.broken_base)
                self.next_landing_breaks = False
                land(ctx, replace(worktree, head=head), head, breaks=breaks)
                return port.Landed(head)
            case port.Publish():
                return _publish(worktree, request, ctx)
            case port.RemoveWorktree(_, landed) if not _is_disposable(worktree, landed, ctx):
                return Failed("the worktree holds work that has not landed", "unlanded")
            case port.RemoveWorktree():
                ctx.write(WORKTREES).delete(str(worktree.ticket))
                return Done()
        return _branch(worktree)

    def _let_others_push(self, ctx: Context) -> None:
        if ctx.chooser.chance(self.world.faults.outside_push):
            push_to_base(ctx)

    def _verify_head(
        self, worktree: Worktree, verify: VerifySettings, ask: int, ctx: Context
    ) -> port.Outdated | None:
        if _is_outdated(worktree, ctx):
            return port.Outdated()
        broken = ctx.read(TRUNK)[str(worktree.depth)].broken and not worktree.repairs
        verdict = _verdict(worktree.head, fails=broken or worktree.defective)
        if ctx.chooser.chance(self.world.faults.flaky_verify):
            verdict = port.Broke(worktree.head, COMMAND, "killed by a signal", outside=True)
        self._verify(verify, verdict, ask, ctx)
        return None

    def _verify(
        self, verify: VerifySettings, verdict: port.Passed | port.Broke, ask: int, ctx: Context
    ) -> None:
        takes = self.world.duration(self.world.settings.durations.verify, ctx)
        if takes > verify.timeout:
            verdict = port.Broke(
                verdict.commit, COMMAND, "it passed `verify.timeout`", outside=True
            )
        self.reply_after(min(takes, verify.timeout), verdict, ask, ctx)

    def _take(self, median: int, reply: Message, ask: int, ctx: Context) -> None:
        self.reply_after(self.world.duration(median, ctx), reply, ask, ctx)

    def _create(self, ticket: int, start: str, ctx: Context) -> Worktree:
        base = tip(ctx)
        # A parent that has moved on since is at least no newer than the tip.
        parents = (each for _, each in ctx.read(WORKTREES).items() if each.head == start)
        depth = next((parent.depth for parent in parents), base.depth)
        head = start or base.id
        return save(ctx, Worktree(ticket, head, depth, head, set_up_depth=depth))

    def _update(self, worktree: Worktree, ctx: Context) -> Message:
        base, trunk = tip(ctx), ctx.read(TRUNK)
        if worktree.base == base.id:
            return _branch(save(ctx, worktree, depth=base.depth))
        if not worktree.conflicts:
            landed = (trunk[str(depth)] for depth in range(worktree.depth + 1, base.depth + 1))
            changed = tuple(
                path for each in landed if each.head != worktree.base for path in each.files
            )
            both = shared(worktree.files, changed, ())
            if both and ctx.chooser.chance(self.world.settings.chances.conflict):
                worktree = save(ctx, worktree, conflicts=both)
        if worktree.conflicts:
            return port.Conflict(base.id, worktree.conflicts)
        head = new_commit(ctx) if worktree.patch else base.id
        return _branch(save(ctx, worktree, base=base.id, depth=base.depth, head=head))


def _landed_since(base: str, ctx: Context) -> tuple[str, ...]:
    trunk = ctx.read(TRUNK)
    since = trunk.first(BY_ID, base) or tip(ctx)
    landed = (trunk[str(depth)] for depth in range(since.depth + 1, len(trunk)))
    return tuple(sorted({path for commit in landed for path in commit.files}))


def _is_outdated(worktree: Worktree, ctx: Context) -> bool:
    trunk, depths = ctx.read(TRUNK), range(worktree.set_up_depth + 1, worktree.depth + 1)
    changed = [path for depth in depths for path in trunk[str(depth)].files]
    if worktree.patch != worktree.set_up_patch:
        changed += worktree.files
    return any(path.endswith(LOCK_SUFFIX) for path in changed)


def _publish(worktree: Worktree, publish: port.Publish, ctx: Context) -> Message:
    name, head = branch_of(worktree.ticket), publish.head
    remote = ctx.read(REMOTE).get(name)
    is_foreign = remote and (remote.by_hand or remote.head != remote.published.head)
    if remote and is_foreign and remote.head not in (head, *publish.replaces):
        return Failed(f"{name} holds commits that huntaway did not push", "foreign_commits")
    ctx.write(REMOTE).put(name, RemoteBranch(head, replace(worktree, head=head)))
    return port.Published(name, BASE_BRANCH)


def _is_disposable(worktree: Worktree, landed: str, ctx: Context) -> bool:
    on_base = ctx.read(TRUNK).count(BY_ID, worktree.head) > 0
    return on_base or not worktree.patch or worktree.head == landed


def _branch(worktree: Worktree) -> port.Branch:
    path = f"worktrees/{worktree.ticket}"
    return port.Branch(path, worktree.base, worktree.head, worktree.patch, worktree.files)


def _verdict(commit: str, *, fails: bool) -> port.Passed | port.Broke:
    return port.Broke(commit, COMMAND, "1 test failed") if fails else port.Passed(commit)
