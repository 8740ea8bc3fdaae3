"""promise.verified, and promise.consent for the way in which a change lands."""

from actors.base.config import Config
from actors.board.task import TASKS, Task
from actors.ports.forge import Checks, Dequeue, Enqueue, MergePull, ReadChecks, ReadStanding
from actors.ports.repo import Merge, Passed, Publish, Revert, VerifyCommit
from adapters.sim.promises.added_work import AddedWork
from adapters.sim.promises.consent import Consent
from adapters.sim.promises.guard import OwnersWord
from adapters.sim.promises.reviews import Reviews
from adapters.sim.promises.violations import Violations
from adapters.sim.twins import history
from adapters.sim.twins.ci import CI_RUNS
from adapters.sim.twins.history import (
    BASE_BRANCH,
    BY_TICKET,
    REMOTE,
    TRUNK,
    WORKTREES,
    Commit,
    Worktree,
)
from adapters.sim.twins.pulls import PROTECTIONS, PULLS, UNPROTECTED, KeptPull, Protect, is_approved
from adapters.support.observer import Observer
from runtime.state import Envelope


class CleanVerifies:
    """The trees that have passed in a clean checkout. A pass in a worktree counts for nothing."""

    def __init__(self, watch: Observer) -> None:
        self._watch = watch
        self._running: dict[int, list[int]] = {}  # by ask, the trees of a train, newest first
        self.passed: set[int] = set()
        self.in_green_trains: set[int] = set()  # those too that lead up to one which passed
        watch.on_message(VerifyCommit, self._asked)
        watch.on_message(Passed, self._passed)

    def has_passed(self, head: str) -> bool:
        commit = history.find_commit(head, self._watch)
        return commit is not None and commit.tree in self.passed

    def _asked(self, verify: VerifyCommit, envelope: Envelope) -> None:
        if last := history.find_commit(verify.commit, self._watch):
            cars = history.since(history.tip(self._watch), last, self._watch)
            self._running[envelope.ask] = [last.tree, *(car.tree for car in cars)]

    def _passed(self, _: Passed, envelope: Envelope) -> None:
        if trees := self._running.pop(envelope.answers, None):
            self.passed.add(trees[0])
            self.in_green_trains.update(trees)


class LandingPromises:
    def __init__(
        self, watch: Observer, violations: Violations, consent: Consent, reviews: Reviews
    ) -> None:
        self._watch = watch
        self._require = violations.require
        self._consent = consent
        self._reviews = reviews
        self._added = AddedWork(watch)
        self._owner = OwnersWord(watch)
        self._clean = CleanVerifies(watch)
        self._reverts: set[str] = set()  # the patches that git made alone
        self._configs: list[Config] = []  # every one that was read
        self._reads: dict[int, str] = {}  # of checks: the commit, by ask
        self._without_ci: set[str] = set()  # commits, as the forge last told of them
        self._left_out: set[str] = set()  # those of them for which no checks are due
        self._looked_at: set[str] = set()  # heads that were read after their verdict, and stood
        watch.on_message(ReadChecks, self._checks_asked)
        watch.on_message(Checks, self._checks_told)
        watch.on_config(self._configured)
        watch.on_message(Publish, self._published)
        watch.on_message(MergePull, self._asked_to_merge)
        watch.on_write(PULLS, self._pull_changed)
        watch.on_write(TASKS, self._task_changed)
        watch.on_write(WORKTREES, self._worktree_changed)
        watch.on_write(TRUNK, self._landed)

    def _asked_to_merge(self, merge: MergePull, _: Envelope) -> None:
        protect = self._watch.read(PROTECTIONS).get(BASE_BRANCH) or UNPROTECTED
        deed = f"pull request {merge.number} was to be merged with no right to"
        self._require(not protect.protection.read_only, "consent", deed)

    def _pull_changed(self, old: KeptPull | None, new: KeptPull | None) -> None:
        cause = self._watch.record.envelope.body
        if not (old and new and isinstance(cause, MergePull | Enqueue)) or old.entry:
            return
        if new.entry or new.pull.state == "merged":
            name = f"#{self._watch.read(REMOTE)[new.branch].published.ticket}"
            is_fresh = cause.head in self._looked_at or self._consent.given("no-checks", name)
            self._require(is_fresh, "verified", f"{name} went on with no last look at its checks")

    def _task_changed(self, old: Task | None, new: Task | None) -> None:
        if old and new and new.work.checked not in ("", old.work.checked):
            self._looked_at.discard(new.work.pull_head)

    def _configured(self, config: Config) -> None:
        if config not in self._configs:
            self._configs.append(config)

    def _checks_asked(self, read: ReadChecks, envelope: Envelope) -> None:
        self._reads[envelope.ask] = read.commit

    def _checks_told(self, checks: Checks, envelope: Envelope) -> None:
        commit = self._reads.pop(envelope.answers, "")
        has_none = checks.state in ("none", "off") and not checks.required
        for commits, belongs in (
            (self._without_ci, has_none),
            (self._left_out, has_none and not checks.are_due),
            (self._looked_at, checks.state in ("passed", "none", "off")),
        ):
            (commits.add if belongs else commits.discard)(commit)

    def _worktree_changed(self, old: Worktree | None, new: Worktree | None) -> None:
        if old and new and not old.patch and isinstance(self._watch.record.envelope.body, Revert):
            self._reverts.add(new.patch)

    def _published(self, publish: Publish, _: Envelope) -> None:
        work = history.work_at(publish.head, self._watch)
        is_verified = self._clean.has_passed(publish.head)
        self._require(is_verified, "verified", f"#{publish.ticket} was pushed unverified")
        self._check_review(publish.ticket, work.patch if work else "", "was pushed")

    def _landed(self, _: Commit | None, commit: Commit | None) -> None:
        if commit is None or not commit.ticket or commit.is_copy:
            return
        name, cause = f"#{commit.ticket}", self._watch.record.envelope.body
        # What somebody else merges was checked when it was pushed.
        if isinstance(cause, Merge | MergePull | ReadStanding | Enqueue | Dequeue):
            self._check_own_merge(commit, cause)
        unbuilt = self._added.is_unbuilt(commit.ticket)
        self._require(not unbuilt, "verified", f"{name} landed without the work added to it")
        landings = self._watch.read(TRUNK).count(BY_TICKET, commit.ticket)
        self._require(landings == 1, "verified", f"{name} landed twice")

    def _check_own_merge(
        self, commit: Commit, cause: Merge | MergePull | ReadStanding | Enqueue | Dequeue
    ) -> None:
        name, clean = f"#{commit.ticket}", self._clean
        protect = self._watch.read(PROTECTIONS).get(BASE_BRANCH) or UNPROTECTED
        protection = protect.protection
        match cause:
            case Merge(head=last):
                is_verified, keeps_the_rules = clean.has_passed(last), not protection.pull_request
            case MergePull(number, method=method):
                self._check_pull(commit, number, protect, commit.at)
                keeps_the_rules = method in protection.methods and not protection.queue
                is_verified = commit.tree in clean.in_green_trains
                is_current = not (protection.strict and self._is_behind(commit))
                self._require(is_current, "consent", f"{name} was merged while it was behind")
            case ReadStanding(number) | Enqueue(number) | Dequeue(number):
                # The merge queue has landed it, having checked it together with the base's tip.
                entry = self._watch.read(PULLS)[str(number)].entry
                self._check_pull(commit, number, protect, entry.since if entry else commit.at)
                keeps_the_rules = protection.queue
                is_verified = bool(entry and entry.head == commit.head)
                is_verified &= clean.has_passed(commit.head)
        self._require(is_verified, "verified", f"{name} landed in a tree that was not verified")
        self._check_review(commit.ticket, commit.patch, "landed")
        is_unasked = commit.patch not in self._reverts and self._owner.is_lacking(commit)
        self._require(not is_unasked, "consent", f"{name} landed without the user's word")
        self._require(keeps_the_rules, "consent", f"{name} went round the branch's protection")

    def _check_pull(self, commit: Commit, number: int, protect: Protect, handed_over: int) -> None:
        name, given = f"#{commit.ticket}", self._consent.given
        green = self._was_green(commit.head, handed_over) or commit.head in self._left_out
        excused = given("no-checks", name) or (
            commit.head in self._without_ci and any(not c.ci.enabled for c in self._configs)
        )
        self._require(green or excused, "verified", f"{name} landed with no green checks")
        allowed = any(config.landing.merged_by == "huntaway" for config in self._configs)
        self._require(allowed or given("merge", name), "consent", f"{name} was merged unasked")
        approved = is_approved(self._watch.read(PULLS)[str(number)], protect, handed_over)
        self._require(approved, "consent", f"{name} was merged without its approving review")

    def _check_review(self, ticket: int, patch: str, deed: str) -> None:
        name, reviews = f"#{ticket}", self._reviews
        waived = self._consent.given("waive", name) and reviews.latest.get(ticket) == patch
        is_cleared = patch and (patch in reviews.passed or patch in self._reverts or waived)
        self._require(is_cleared, "verified", f"{name} {deed} unreviewed")

    def _was_green(self, head: str, at: int) -> bool:
        run = self._watch.read(CI_RUNS).get(head)
        return run is not None and run.ends <= at and not (run.fails or run.flaky)

    def _is_behind(self, commit: Commit) -> bool:
        head = history.find_commit(commit.head, self._watch)
        return head is None or head.parent != commit.parent
