"""promise.verified, promise.order, promise.work-kept and promise.no-cycle."""

from collections import defaultdict
from collections.abc import Callable, Iterable

from actors.base.config import Config
from actors.board.messages import Amend
from actors.board.stages import Stage
from actors.board.task import TASKS, Task
from actors.ports.files import Configured
from actors.ports.forge import Dequeue, Enqueue, MergePull, ReadStanding
from actors.ports.instructions import (
    Dismissals,
    Findings,
    Implement,
    Implemented,
    Plan,
    Review,
    WeighFindings,
    WritePlan,
)
from actors.ports.issues import CloseIssue, Issue, Issues
from actors.ports.repo import Passed, Publish
from adapters.sim.promises.consent import Consent
from adapters.sim.promises.violations import Violations
from adapters.sim.twins.assistant import MINDS, Mind
from adapters.sim.twins.history import (
    BASE_BRANCH,
    BY_ID,
    BY_PATCH,
    BY_TICKET,
    TRUNK,
    WORKTREES,
    Commit,
    Worktree,
)
from adapters.sim.twins.pulls import PROTECTIONS, PULLS, UNPROTECTED, Protect, Somebody, is_approved
from adapters.sim.twins.tracker import CI_RUNS, ISSUES, REPAIRS, WRITTEN
from adapters.support.observer import Observer
from runtime import Done
from runtime.state import Envelope

# A session that changes nothing, even when that is put to it, has found that nothing has to change.
CLAIMS = 2


class AddedWork:
    """Follows added work from the board's yes, through a session's plan, into its worktree."""

    def __init__(self, watch: Observer) -> None:
        self._watch = watch
        self._unplanned: dict[int, set[str]] = defaultdict(set)
        self._unbuilt: dict[int, int] = {}  # with the claims since it was planned
        watch.on_message(Amend, self._amended)
        watch.on_write(MINDS, self._reported)
        watch.on_write(WORKTREES, self._committed)

    def is_unbuilt(self, ticket: int) -> bool:
        return bool(self._unplanned[ticket]) or self._unbuilt.get(ticket, CLAIMS) < CLAIMS

    def _amended(self, amend: Amend, _: Envelope) -> None:
        if any(isinstance(sent.body, Done) for sent in self._watch.record.sent):
            lines = (line for line in amend.lines if line.strip())
            self._unplanned[int(amend.task.removeprefix("#"))].update(lines)

    def _reported(self, old: Mind | None, new: Mind | None) -> None:
        if new is None or (old and old.report):
            return
        match new.instruction, new.report:
            case WritePlan(brief, feedback=feedback), Plan():
                if taken := self._unplanned[brief.number].intersection(feedback):
                    self._unplanned[brief.number] -= taken
                    self._unbuilt[brief.number] = 0
            case Implement(brief), Implemented() if brief.number in self._unbuilt:
                self._unbuilt[brief.number] += 1

    def _committed(self, old: Worktree | None, new: Worktree | None) -> None:
        if old and new and old.base == new.base and old.patch != new.patch:
            self._unbuilt.pop(new.ticket, None)


class LandingPromises:
    def __init__(self, watch: Observer, violations: Violations, consent: Consent) -> None:
        self._watch = watch
        self._require = violations.require
        self._consent = consent
        self._added = AddedWork(watch)
        self._verified: set[str] = set()
        self._reviewed: set[str] = set()  # heads with no finding left
        self._last_review: dict[int, str] = {}
        self._blockers: dict[int, set[int]] = {}  # as the tracker last gave them
        self._in_force: dict[int, set[int]] = {}  # at the accept
        watch.on_message(Passed, lambda passed, _: self._verified.add(passed.commit))
        self._configs: list[Config] = []  # every one that was read
        watch.on_message(Configured, self._configured)
        watch.on_message(Publish, lambda p, _: self._check_head(p.ticket, p.head, "was pushed"))
        watch.on_message(Issues, self._listed)
        watch.on_write(MINDS, self._reported)
        watch.on_write(TASKS, self._task_changed)
        watch.on_write(TRUNK, self._landed)
        watch.on_write(WORKTREES, self._worktree_changed)
        watch.on_write(ISSUES, self._issue_changed)

    def _configured(self, configured: Configured, _: Envelope) -> None:
        if configured.config not in self._configs:
            self._configs.append(configured.config)

    def _listed(self, issues: Issues, _: Envelope) -> None:
        for issue in issues.issues:
            self._blockers[issue.number] = {blocker.number for blocker in issue.blocked_by}

    def _reported(self, old: Mind | None, mind: Mind | None) -> None:
        if mind is None or (old and (old.turn, old.report) == (mind.turn, mind.report)):
            return  # it only read a notice
        worktrees = self._watch.read(WORKTREES)
        match mind.instruction, mind.report:
            case Review(brief), Findings(findings) if worktree := worktrees.get(str(brief.number)):
                # The worktree, and not the instruction, says what was looked at.
                head = worktree.head
                self._last_review[brief.number] = head
                (self._reviewed.discard if findings else self._reviewed.add)(head)
            case WeighFindings(brief, findings), Dismissals(dismissals):
                if {each.finding for each in dismissals} >= set(range(1, len(findings) + 1)):
                    self._reviewed.add(self._last_review[brief.number])

    def _task_changed(self, old: Task | None, new: Task | None) -> None:
        if old is None or new is None or not new.number:
            return
        if new.stage == Stage.ACCEPTED and old.stage == Stage.AWAITING_WORK_REVIEW:
            orders = {int(other.removeprefix("#")) for other in new.after}
            self._in_force[new.number] = orders | self._blockers.get(new.number, set())
        if (new.after, new.blocked_by) != (old.after, old.blocked_by):
            in_cycle = _reaches(new.id, new.id, self._waits_for)
            self._require(not in_cycle, "no-cycle", f"{new.id} waits for itself")

    def _waits_for(self, task_id: str) -> Iterable[str]:
        task = self._watch.read(TASKS)[task_id]
        return () if task.is_done else (*task.after, *(each.task for each in task.blocked_by))

    def _landed(self, _: Commit | None, commit: Commit | None) -> None:
        if commit is None or not commit.ticket:
            return
        trunk, number = self._watch.read(TRUNK), commit.ticket
        name = f"#{number}"
        if not isinstance(self._watch.record.envelope.body, Somebody):
            self._check_own_merge(commit)
        unbuilt = self._added.is_unbuilt(number)
        self._require(not unbuilt, "verified", f"{name} landed without the work added to it")
        self._require(trunk.count(BY_TICKET, number) == 1, "verified", f"{name} landed twice")
        if not self._watch.read(WRITTEN).count(REPAIRS, number):
            for earlier in sorted(self._in_force.get(number, self._blockers.get(number, set()))):
                holds = not self._is_outstanding(earlier) or self._blocks_in_turn(earlier, number)
                self._require(holds, "order", f"{name} landed before #{earlier}")

    def _check_own_merge(self, commit: Commit) -> None:
        name, cause = f"#{commit.ticket}", self._watch.record.envelope.body
        protect = self._watch.read(PROTECTIONS).get(BASE_BRANCH) or UNPROTECTED
        protection = protect.protection
        self._check_head(commit.ticket, commit.head, "landed")
        worktree = self._watch.read(WORKTREES)[str(commit.ticket)]
        tip = self._watch.read(TRUNK)[str(commit.depth - 1)]
        base_is_sound = (worktree.head, worktree.base) == (commit.head, tip.id)
        keeps_the_rules = not protection.pull_request
        match cause:
            case MergePull(number, method=method):
                self._check_pull(commit, number, protect, commit.at)
                keeps_the_rules = method in protection.methods and not protection.queue
                if not (base_is_sound or protection.strict):
                    base_is_sound = self._needs_no_update(commit, worktree)
            case ReadStanding(number) | Enqueue(number) | Dequeue(number):
                # The merge queue has landed it, having checked it together with the base's tip.
                entry = self._watch.read(PULLS)[str(number)].entry
                self._check_pull(commit, number, protect, entry.since if entry else commit.at)
                keeps_the_rules = protection.queue
                base_is_sound = entry is not None and entry.head == commit.head
        self._require(base_is_sound, "verified", f"{name} landed on a base it was not verified on")
        self._require(keeps_the_rules, "consent", f"{name} went round the branch's protection")

    def _check_pull(self, commit: Commit, number: int, protect: Protect, handed_over: int) -> None:
        name, given = f"#{commit.ticket}", self._consent.given
        green = self._was_green(commit.head, handed_over)
        excused = given("no-checks", name) or any(not c.ci.enabled for c in self._configs)
        self._require(green or excused, "verified", f"{name} landed with no green checks")
        allowed = any(config.landing.merged_by == "huntaway" for config in self._configs)
        self._require(allowed or given("merge", name), "consent", f"{name} was merged unasked")
        approved = is_approved(self._watch.read(PULLS)[str(number)], protect, handed_over)
        self._require(approved, "consent", f"{name} was merged without its approving review")

    def _was_green(self, head: str, at: int) -> bool:
        run = self._watch.read(CI_RUNS).get(head)
        return run is not None and run.ends <= at and not (run.fails or run.flaky)

    def _needs_no_update(self, commit: Commit, worktree: Worktree) -> bool:
        """The user chose that, its checks are green, and it shares no file with what came since."""
        trunk = self._watch.read(TRUNK)
        base = trunk.first(BY_ID, worktree.base)
        if base is None or worktree.head != commit.head:
            return False
        since = (trunk[str(depth)] for depth in range(base.depth + 1, commit.depth))
        return (
            any(config.landing.update == "on-overlap" for config in self._configs)
            and self._was_green(commit.head, commit.at)
            and all(set(each.files).isdisjoint(commit.files) for each in since)
        )

    def _check_head(self, ticket: int, head: str, deed: str) -> None:
        name = f"#{ticket}"
        waived = self._consent.given("waive", name) and self._last_review.get(ticket) == head
        self._require(head in self._verified, "verified", f"{name} {deed} unverified")
        self._require(head in self._reviewed or waived, "verified", f"{name} {deed} unreviewed")

    def _is_outstanding(self, number: int) -> bool:
        issue = self._watch.read(ISSUES).get(str(number))
        landed = self._watch.read(TRUNK).count(BY_TICKET, number)
        return not landed and (issue is None or issue.state == "open")

    def _blocks_in_turn(self, earlier: int, number: int) -> bool:
        """Where the tracker itself holds a cycle, one of its tickets has to go first."""

        def blockers(task: str) -> Iterable[str]:
            issue = self._watch.read(ISSUES).get(task)  # an agent may have read it since the list
            newer = (each.number for each in issue.blocked_by) if issue else ()
            return map(str, (*self._blockers.get(int(task), ()), *newer))

        return _reaches(str(earlier), str(number), blockers)

    def _worktree_changed(self, old: Worktree | None, new: Worktree | None) -> None:
        if old and new is None and old.patch:
            landed = self._watch.read(TRUNK).count(BY_PATCH, old.patch)
            self._require(landed, "work-kept", f"the unlanded work of #{old.ticket} was deleted")

    def _issue_changed(self, _: Issue | None, issue: Issue | None) -> None:
        if issue and isinstance(self._watch.record.envelope.body, CloseIssue):
            landed = self._watch.read(TRUNK).count(BY_TICKET, issue.number)
            self._require(landed, "work-kept", f"#{issue.number} was closed before it landed")


def _reaches(start: str, goal: str, neighbours: Callable[[str], Iterable[str]]) -> bool:
    seen: set[str] = set()
    unvisited = list(neighbours(start))
    while unvisited:
        node = unvisited.pop()
        if node == goal:
            return True
        if node not in seen:
            seen.add(node)
            unvisited += neighbours(node)
    return False
