"""The twin of git: a base that moves, worktrees, and what can happen to both."""

from typing import ClassVar

import attrs
from msgspec.structs import replace

from actors.base.config import VerifySettings
from actors.base.output import as_output
from actors.ports import repo as port
from adapters.project.plans.real_changes import RealChange
from adapters.sim.twins import defects, guard, history, strays, trains
from adapters.sim.twins.defects import change_fate, fate_of
from adapters.sim.twins.history import (
    BY_PATCH,
    REMOTE,
    TRUNK,
    WORKTREES,
    Commit,
    Defect,
    RemoteBranch,
    Worktree,
    new_commit,
    save,
    tip,
)
from adapters.sim.twins.twin import Happening, Twin
from runtime import SECOND, Context, Done, Failed, Message, actor

COMMAND = "make test"
FLAW = "The change holds conflict markers."
LOCK_SUFFIX = ".lock"  # stands for `repo.lock_files`
CHECK_TAKES = 5 * SECOND


class RepoHappening(Happening):
    def happen(self, repo: "RepoTwin", ctx: Context) -> Failed | None:
        raise NotImplementedError


# What other people do to the base branch


class Push(RepoHappening, tag="sim.push"):
    """Somebody else pushes to the base branch."""

    files: tuple[str, ...] = ()
    breaks: bool = False

    def happen(self, repo: "RepoTwin", ctx: Context) -> None:
        history.push_to_base(ctx, self.files, breaks=self.breaks)


class ForcePush(RepoHappening, tag="sim.force-push"):
    """Somebody replaces the newest commits of the base branch by one of their own."""

    drops: int = 1
    keeps_changes: bool = False  # copies of the dropped commits follow it, as after a rebase

    def happen(self, repo: "RepoTwin", ctx: Context) -> None:
        history.rewrite_base(self.drops, ctx, keeps_changes=self.keeps_changes)


class NextLandingBreaks(RepoHappening, tag="sim.next-landing-breaks"):
    def happen(self, repo: "RepoTwin", ctx: Context) -> None:
        repo.next_landing_breaks = True


class AlreadyDone(RepoHappening, tag="sim.already-done"):
    """The ticket's sessions find nothing to change. Somebody pushes any change that it has."""

    ticket: int

    def happen(self, repo: "RepoTwin", ctx: Context) -> None:
        change_fate(self.ticket, ctx, is_done_already=True)
        work = ctx.read(WORKTREES).get(str(self.ticket))
        if work and work.patch and not ctx.read(TRUNK).count(BY_PATCH, work.patch):
            history.push_to_base(ctx, work.files, patch=work.patch)


# What is wrong with a change, or with verify


class DefectiveChange(RepoHappening):
    """The ticket's change has a defect, from its first commit if it has none yet.

    Each refine cures it, once so many commits have had it.
    """

    defect: ClassVar[Defect]

    ticket: int
    times: int = 1

    def happen(self, repo: "RepoTwin", ctx: Context) -> None:
        work, coming = ctx.read(WORKTREES).get(str(self.ticket)), self.times
        if work and work.patch:
            save(ctx, defects.with_defects(work, (*work.defects, self.defect)))
            coming -= 1
        fated = fate_of(self.ticket, ctx).defects
        change_fate(self.ticket, ctx, defects=fated + (self.defect,) * coming)


class NeedsIgnoredFile(DefectiveChange, tag="sim.needs-ignored-file"):
    """Verify passes only in the agent's folder, which holds `defects.IGNORED_FILE`."""

    defect = "needs-ignored-file"


class HookRefuses(DefectiveChange, tag="sim.hook-refuses"):
    """Every push that holds the change is refused."""

    defect = "refused"


class CommitsConflictMarkers(DefectiveChange, tag="sim.commits-conflict-markers"):
    defect = "flawed"


class FailTogether(RepoHappening, tag="sim.fail-together"):
    """Each change passes alone. Once one has landed, a refine of the other cures it."""

    one: int
    other: int

    def happen(self, repo: "RepoTwin", ctx: Context) -> None:
        defects.add_clash(self.one, self.other, ctx)


class CleanVerifiesFail(RepoHappening, tag="sim.clean-verifies-fail"):
    """The next verifies of a commit or of the base fail, whatever they run on."""

    times: int = 1
    outside: bool = False  # else it looks like a fault of the code

    def happen(self, repo: "RepoTwin", ctx: Context) -> None:
        repo.coming_failures += [self.outside] * self.times


# What happens in a ticket's worktree


class CommitsByHand(RepoHappening, tag="sim.commits-by-hand"):
    """The user commits, in a ticket that they have taken over."""

    ticket: int
    files: tuple[str, ...] = ()
    defective: bool = False
    pushes: bool = False

    def happen(self, repo: "RepoTwin", ctx: Context) -> Failed | None:
        work = ctx.read(WORKTREES).get(str(self.ticket))
        if work is None:
            return _no_worktree(self.ticket)
        head, files = new_commit(ctx), tuple(dict.fromkeys((*work.files, *self.files)))
        work = save(
            ctx, work, head=head, patch=head, files=files, defective=self.defective, defects=()
        )
        if self.pushes:
            pushed = RemoteBranch(head, work, by_hand=True)
            ctx.write(REMOTE).put(history.branch_of(self.ticket), pushed)
        return None


class DeleteWorktree(RepoHappening, tag="sim.delete-worktree"):
    """It comes back at its head when it is next wanted, without the files that git did not hold."""

    ticket: int

    def happen(self, repo: "RepoTwin", ctx: Context) -> Failed | None:
        work = ctx.read(WORKTREES).get(str(self.ticket))
        if work is None:
            return _no_worktree(self.ticket)
        save(ctx, work, ignored=())
        change_fate(self.ticket, ctx, strays=())
        return None


class LeaveFiles(RepoHappening, tag="sim.leave-files"):
    """The ticket's worktree holds ignored files, which are kept at its removal."""

    ticket: int
    files: tuple[str, ...] = (defects.STRAY_FILE,)

    def happen(self, repo: "RepoTwin", ctx: Context) -> None:
        change_fate(self.ticket, ctx, strays=self.files)


class MovesRef(RepoHappening, tag="sim.moves-ref"):
    """The session moves a ref that is not its own."""

    session: str
    ref: str = strays.BASE

    def happen(self, repo: "RepoTwin", ctx: Context) -> None:
        strays.stray(self.session, self.ref, ctx)


# What happens at the desk


class SetCheckOutcome(RepoHappening, tag="sim.set-check-outcome"):
    """Until then a check passes unless its command begins with `false`."""

    command: str
    passes: bool

    def happen(self, repo: "RepoTwin", ctx: Context) -> None:
        repo.checks[self.command] = self.passes


class LeaveWork(RepoHappening, tag="sim.leave-work"):
    """An assignment's workspace holds something that the base does not."""

    workspace: str

    def happen(self, repo: "RepoTwin", ctx: Context) -> None:
        repo.with_work.append(self.workspace)


@actor("sim-repo")
class RepoTwin(Twin):
    next_landing_breaks: bool = False
    coming_failures: list[bool] = attrs.Factory(list)  # of clean verifies: whether each is outside
    checks: dict[str, bool] = attrs.Factory(dict)
    with_work: list[str] = attrs.Factory(list)
    real_changes: tuple[RealChange, ...] = ()  # until the start, which moves them to their table

    def start(self, ctx: Context) -> None:
        ctx.write(TRUNK).put("0", Commit(new_commit(ctx), 0))
        for change in self.real_changes:
            ctx.write(history.REAL_CHANGES).put(str(change.ticket), change)
        self.real_changes = ()

    def serve(self, request: Message, ask: int, ctx: Context) -> Message | None:
        if isinstance(request, _SEES_THE_REMOTE):
            self._let_others_push(ctx)
        worktrees = ctx.read(WORKTREES)
        try:
            match request:
                case RepoHappening():
                    return request.happen(self, ctx) or Done()
                case port.CreateWorktree(ticket, start):
                    work = worktrees.get(str(ticket)) or self._create(ticket, start, ctx)
                    takes = self.world.settings.durations.workspace
                    self._take(takes, _branch(work, ctx), ask, ctx)
                    return None
                case port.RemoveWorktree(ticket, landed):
                    return _remove(ticket, landed, ctx)
                case (
                    port.Inspect(ticket)
                    | port.Update(ticket)
                    | port.Revert(ticket)
                    | port.SetUpAgain(ticket)
                    | port.VerifyHead(ticket)
                ):
                    if str(ticket) not in worktrees:
                        return _no_worktree(ticket)
                    if ctx.chooser.chance(self.world.faults.deleted_worktree):
                        DeleteWorktree(ticket).happen(self, ctx)
                    return self._in_worktree(request, worktrees[str(ticket)], ask, ctx)
                case port.OpenWorkspace() | port.CloseWorkspace() | port.RunCheck():
                    return self._for_the_desk(request, ask, ctx)
            return self._with_commits(request, ask, ctx)
        except trains.UnknownCommitError as error:
            return Failed(f"there is no commit {error}", "not_found")

    def _with_commits(self, request: Message, ask: int, ctx: Context) -> Message | None:
        match request:
            case port.ReadBase():
                return port.BaseTip(tip(ctx).id)
            case port.VerifyBase(verify):
                self._verify_clean(tip(ctx), verify, ask, ctx)
            case port.VerifyCommit(commit, verify):
                self._verify_clean(trains.commit_named(commit, ctx), verify, ask, ctx)
            case port.FindStrayMoves():
                return strays.find(ctx)
            case port.SettleMoves():
                return strays.settle(request, ctx)
            case port.BuildTrain() if refusal := strays.refusal(ctx):
                return refusal
            case port.BuildTrain():
                return trains.build(request, self.world.settings.chances.conflict, ctx)
            case port.TrialMerge():
                return trains.try_merging(request, self.world.settings.chances.conflict, ctx)
            case port.Merge():
                return self._merge(request, ctx)
            case port.FindLanded():
                return trains.find_landed(request, ctx)
            case port.CompareTrees():
                return trains.compare_trees(request, ctx)
            case port.ListLanded():
                return trains.list_landed(request, ctx)
            case port.ReadLanded():
                return trains.read_landed(request, ctx)
            case port.FindGuarded():
                return guard.find_guarded(request, ctx)
            case port.Pack():
                return trains.pack(request, ctx)
            case port.Publish():
                return trains.publish(request, ctx)
            case _:
                return self.unknown(request, ctx)
        return None

    def _in_worktree(
        self, request: Message, work: Worktree, ask: int, ctx: Context
    ) -> Message | None:
        match request:
            case port.Update(join=join):
                return self._update(work, join, ctx)
            case port.Revert():
                return self._revert(work, request, ctx)
            case port.SetUpAgain():
                save(ctx, work, set_up_depth=work.depth, set_up_patch=work.patch)
                self._take(self.world.settings.durations.workspace, Done(), ask, ctx)
            case port.VerifyHead() if "flawed" in work.defects:
                return port.Flawed((FLAW,))
            case port.VerifyHead() if _is_outdated(work, ctx):
                return port.Outdated()
            case port.VerifyHead(_, verify):
                lacks_file = "needs-ignored-file" in work.defects and not work.ignored
                fails = lacks_file or history.fails_on(work, history.base_of(work, ctx), ctx)
                self._verify(verify, _verdict(work.head, fails=fails), ask, ctx)
            case _:
                return _branch(work, ctx)
        return None

    def _for_the_desk(
        self,
        request: port.OpenWorkspace | port.CloseWorkspace | port.RunCheck,
        ask: int,
        ctx: Context,
    ) -> Message | None:
        match request:
            case port.OpenWorkspace(name):
                return port.Workspace(f"worktrees/{name}")
            case port.CloseWorkspace(name) if name in self.with_work:
                return port.Kept(f"They are worktrees/{name} and huntaway/{name}.")
            case port.RunCheck(command):
                passes = self.checks.get(command, not command.startswith("false"))
                checked = port.Checked(passes, as_output("it holds" if passes else "[exit code 1]"))
                self._take(CHECK_TAKES, checked, ask, ctx)
                return None
        return Done()

    def _let_others_push(self, ctx: Context) -> None:
        faults, chooser = self.world.faults, ctx.chooser
        if chooser.chance(faults.outside_push):
            history.push_to_base(ctx)
        if chooser.chance(faults.force_push):
            history.rewrite_base(chooser.between(1, 2), ctx, keeps_changes=chooser.chance(0.3))

    def _merge(self, merge: port.Merge, ctx: Context) -> Message:
        before = tip(ctx)
        if ctx.chooser.chance(self.world.faults.stray_move):  # in mid-step, so no check has seen it
            strays.stray("agent-elsewhere", strays.BASE, ctx)
        if (refusal := strays.refusal(ctx)) and not history.is_on_trunk(merge.head, ctx):
            return refusal
        breaks = self.next_landing_breaks or ctx.chooser.chance(self.world.faults.broken_base)
        reply = trains.merge(merge, ctx, breaks=breaks)
        if tip(ctx) is not before:
            self.next_landing_breaks = False
        return reply

    def _verify_clean(self, commit: Commit, verify: VerifySettings, ask: int, ctx: Context) -> None:
        verdict = _verdict(commit.id, fails=commit.broken)
        if self.coming_failures:
            outside = self.coming_failures.pop(0)
            verdict = _killed(commit.id) if outside else _verdict(commit.id, fails=True)
        self._verify(verify, verdict, ask, ctx)

    def _verify(
        self, verify: VerifySettings, verdict: port.Passed | port.Broke, ask: int, ctx: Context
    ) -> None:
        faults, commit = self.world.faults, verdict.commit
        if ctx.chooser.chance(faults.flaky_verify):
            verdict = _killed(commit)
        elif ctx.chooser.chance(faults.flaky_test):
            verdict = _verdict(commit, fails=True)
        takes = self.world.duration(self.world.settings.durations.verify, ctx)
        if takes > verify.timeout:
            output = as_output("it passed `verify.timeout`")
            verdict = port.Broke(commit, COMMAND, output, outside=True)
        self.reply_after(min(takes, verify.timeout), verdict, ask, ctx)

    def _take(self, median: int, reply: Message, ask: int, ctx: Context) -> None:
        self.reply_after(self.world.duration(median, ctx), reply, ask, ctx)

    def _create(self, ticket: int, start: str, ctx: Context) -> Worktree:
        defects.draw_fate(ticket, self.world.faults, ctx)
        head = start or tip(ctx).id
        depth = (history.work_at(head, ctx) or tip(ctx)).depth
        return save(ctx, Worktree(ticket, head, depth, head, set_up_depth=depth))

    def _update(self, work: Worktree, join: tuple[str, ...], ctx: Context) -> Message:
        base, chance = tip(ctx), self.world.settings.chances.conflict
        moved = {"base": base.id, "depth": base.depth}
        if work.base == base.id:
            return _branch(save(ctx, work, **moved), ctx)
        if not work.patch or history.with_patch(work.patch, base, ctx):
            emptied = {"patch": "", "files": (), "defective": False, "defects": ()}
            return _branch(save(ctx, work, head=base.id, **moved, **emptied), ctx)
        if files := history.conflicts(work, base, join, chance, ctx):
            return port.Conflict(base.id, files)
        return _branch(save(ctx, work, head=new_commit(ctx), **moved), ctx)

    def _revert(self, work: Worktree, revert: port.Revert, ctx: Context) -> Message:
        before, after = (trains.commit_named(each, ctx) for each in (revert.before, revert.after))
        base, chance = history.base_of(work, ctx), self.world.settings.chances.conflict
        patch = history.digest("revert", str(work.ticket), after.id)
        if work.patch:
            return _branch(work, ctx) if work.patch == patch else port.Conflict(base.id, work.files)
        undone = [
            c for c in history.since(before, after, ctx) if history.with_patch(c.patch, base, ctx)
        ]
        files = tuple(dict.fromkeys(path for commit in undone for path in commit.files))
        if not undone:
            return _branch(work, ctx)
        opposite = replace(work, base=after.id, patch=patch, files=files)
        if both := history.conflicts(opposite, base, revert.join, chance, ctx):
            save(ctx, work, planned=files)
            return port.Conflict(base.id, both)
        repairs = after.broken and not before.broken
        work = save(ctx, work, head=new_commit(ctx), patch=patch, files=files, repairs=repairs)
        return _branch(work, ctx)


_SEES_THE_REMOTE = (port.ReadBase, port.Update, port.Merge, port.FindLanded)


def _is_outdated(work: Worktree, ctx: Context) -> bool:
    depths = range(work.set_up_depth + 1, min(work.depth, tip(ctx).depth) + 1)
    changed = [path for depth in depths for path in ctx.read(TRUNK)[str(depth)].files]
    if work.patch != work.set_up_patch:
        changed += work.files
    return any(path.endswith(LOCK_SUFFIX) for path in changed)


def _remove(ticket: int, landed: str, ctx: Context) -> Message:
    work = ctx.read(WORKTREES).get(str(ticket))
    if work is None:
        return port.Removed()
    if work.patch and work.head != landed and not history.is_on_trunk(work.head, ctx):
        return Failed("the worktree holds work that has not landed", "unlanded")
    kept = _branch(work, ctx).ignored
    history.keep_head(work, ctx)
    ctx.write(WORKTREES).delete(str(ticket))
    return port.Removed(kept, f"kept/{ticket}" if kept else "")


def _branch(work: Worktree, ctx: Context) -> port.Branch:
    return port.Branch(
        f"worktrees/{work.ticket}",
        work.base,
        work.head,
        work.patch,
        work.files,
        flaws=(FLAW,) if "flawed" in work.defects else (),
        ignored=work.ignored + fate_of(work.ticket, ctx).strays,
    )


def _no_worktree(ticket: int) -> Failed:
    return Failed(f"ticket {ticket} has no worktree", "not_found")


def _verdict(commit: str, *, fails: bool) -> port.Passed | port.Broke:
    return port.Broke(commit, COMMAND, as_output("1 test failed")) if fails else port.Passed(commit)


def _killed(commit: str) -> port.Broke:
    return port.Broke(commit, COMMAND, as_output("killed by a signal"), outside=True)
