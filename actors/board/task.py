"""The board's rows. Everyone may read them; only the board writes them."""

from typing import get_args

from actors.base import names
from actors.base.board_settings import ASSIGNMENT, TICKET, Lifecycle
from actors.base.config import Landing, Limits
from actors.base.items import Question
from actors.base.phases import BlockReason, Phase
from actors.board.findings import WITH_THE_AUTHOR, Findings, those
from actors.board.stages import ENDED, FROM_WORK_REVIEW, HALTED, ON_BASE, PHASE_OF, RUNNING, Stage
from actors.ports.forge import Protection, Wording
from actors.ports.issues import IssueComment, IssueState, Listing, Priority, digest_of
from actors.ports.repo import Hold
from runtime import Context, Data, Table, View

ALL = ""  # in an index, the group of every row that it files
SHORT_ID = 8  # hex digits
_CATCHING_UP = frozenset((Stage.UPDATING_BRANCH, Stage.EXECUTED, Stage.VERIFYING))


class Mandate(Data, tag="mandate"):
    """What a ticket's issue says, as far as its work rests on it."""

    title: str
    body: str
    milestone: int
    state: IssueState = "open"


class Unposted(Data, tag="unposted"):
    """Answers to a plan's questions that are still to be noted on the issue."""

    plan: int
    notes: tuple[str, ...]
    changes_scope: bool


class Baseline(Data, tag="baseline"):
    """The branch as it was before any session set out to build this much of the added work."""

    added: int
    base: str
    patch: str


class Reviewed(Data, tag="reviewed"):
    """What a reviewer was given."""

    base: str
    head: str


class Work(Data, tag="work", omit_defaults=True):
    """What a ticket's agent has found and done. A later agent goes on from here."""

    worktree: str = ""
    base: str = ""
    head: str = ""
    patch: str = ""
    by_commit: bool = False  # its commits land as they are, so a reviewer reads each one
    ignored: tuple[str, ...] = ()  # files that its worktree has, and no commit will
    parent: str = ""  # the ticket that it is stacked on
    stale: bool = False  # the branch needs an update before anything else
    era: int = 0  # the base's era at the last update

    mandate: Mandate | None = None  # as it was first planned, or as the user last saw it
    issue_changed: bool = False  # since its accept, as the lander found

    plan: str = ""
    plans: int = 0
    planned_files: tuple[str, ...] = ()
    optional_files: tuple[str, ...] = ()
    dropped_files: tuple[str, ...] = ()
    changed_files: tuple[str, ...] = ()
    files_cleared: bool = False
    questions: tuple[Question, ...] = ()
    feedback: tuple[str, ...] = ()  # for the next refine
    answers: tuple[str, ...] = ()  # to `questions`, for the next refine
    unposted: Unposted | None = None
    settled: tuple[str, ...] = ()  # answers and rulings that the plan does not hold
    carried: tuple[str, ...] = ()  # feedback that waits out the verify and review of an update
    notes: tuple[str, ...] = ()  # for the next execute
    failure: str = ""  # of a verify or a push, for the next fix
    requests: tuple[str, ...] = ()  # from the user or the pull request, for the next fix

    briefed: Mandate | None = None  # as the last plan was given it
    added_planned: int = 0  # how much of the task's added work a plan has taken in
    added_built: int = 0
    baseline: Baseline | None = None
    compared: bool = False  # with what has landed, since the last plan or execute
    updated_first: bool = False  # ahead of a refine, since the last execute

    verified: str = ""  # a head
    code_faults: int = 0
    outside_faults: int = 0

    reviewed: str = ""  # a head
    reviewed_patch: str = ""
    last_review: Reviewed | None = None
    reviewed_voices: tuple[str, ...] = ()  # the ticket's `voices` at the last review
    late_voices: int = 0  # how often a passed change went back for new ones
    reviewer: int = 1  # the review with which its reviewer began, which is in that one's name
    reviews: int = 0
    loops: int = 0
    findings: Findings = ()  # of every review so far

    judged: str = ""  # the patch that `holds` are of
    holds: tuple[Hold, ...] = ()
    approved: tuple[Hold, ...] = ()

    conflicts: int = 0  # that its session has had to resolve
    caught_up: tuple[str, ...] = ()  # the earlier tickets whose landing the branch holds
    merged: str = ""  # a commit
    merged_onto: str = ""  # the commit before its change, if it landed directly
    checks_on: str = ""  # the last commit of its train, if it landed directly
    merged_head: str = ""  # the head with which its pull request was merged

    protection: Protection | None = None  # of the base branch, as last read
    branch: str = ""
    base_branch: str = ""
    updated_to_push: bool = False  # since the last execute
    proved: str = ""  # a head that passed in a clean checkout, and so may be pushed
    published: str = ""  # a head
    pull_base: str = ""  # the base that it had then
    pull_head: str = ""  # the commit that stands for that head in the pull request
    own_heads: tuple[str, ...] = ()  # all that huntaway may have pushed, or was given back
    pull: int = 0
    pull_url: str = ""
    checked: str = ""  # a head
    is_ci_waived: bool = False  # it counts as checked only on the user's word
    heard: tuple[str, ...] = ()  # remarks, heads with failed checks, and ejections: all dealt with
    returns: int = 0  # how often it came back from the lander or its pull request
    may_merge: str = ""  # the patch that the user told huntaway to merge

    sent: Wording | None = None  # to its pull request, when that was last written
    shown: Wording | None = None  # there, when it was last read
    edits: int = 0  # of those words, by huntaway
    edited_by_hand: tuple[str, ...] = ()  # "title", "description" or both
    struck_caveats: tuple[str, ...] = ()  # taken out of the body by such an edit, or reworded

    title: str = ""  # of its commit and its pull request; with none, the issue's serves
    description: str = ""  # the body of its pull request
    decisions: tuple[str, ...] = ()
    untested: tuple[str, ...] = ()
    follow_ups: tuple[str, ...] = ()
    trouble: str = ""  # why it halted. Without one, it goes on by itself

    @property
    def checked_commit(self) -> str:
        """The commit of the base that gets the checks for its landing."""
        return self.checks_on or self.merged

    @property
    def holds_review(self) -> bool:
        return self.reviewed == self.head != ""

    @property
    def owes_a_fix(self) -> bool:
        return bool(self.failure or self.requests or those(self.findings, *WITH_THE_AUTHOR))

    @property
    def unapproved(self) -> tuple[Hold, ...]:
        return tuple(each for each in self.holds if each not in self.approved)

    def awaits_a_merge_by_the_user(self, landing: Landing) -> bool:
        return self.is_for_a_maintainer or (
            landing.merged_by == "user" and self.may_merge != self.patch
        )

    @property
    def is_for_a_maintainer(self) -> bool:
        """Neither huntaway nor the user may merge it."""
        return bool(self.protection and self.protection.read_only)


class Blocker(Data, tag="blocker"):
    task: str
    until: Phase = "terminal"


class Block(Data, tag="block"):
    reason: BlockReason
    decision: str = ""


class Task(Data, tag="task", omit_defaults=True):
    id: str
    title: str
    body: str = ""
    slug: str = ""
    priority: Priority = "none"
    blocked_by: tuple[Blocker, ...] = ()
    stage: Stage = Stage.QUEUED
    block: Block | None = None
    revision: int = 0  # rises with each change that its agent's next step depends on

    parent: str = ""
    complexity: int = 0  # 0 is unrated
    kind: str = ""  # the wire's `type`
    tags: tuple[str, ...] = ()
    traits: tuple[str, ...] = ()
    schema: str = ""  # the version that it pins; with none, it has no gates
    lifecycle: Lifecycle = "auto"
    version: int = 1  # rises with each change of a task that is no ticket
    created: int = 0
    serial: int = 0  # its place among all that were created

    number: int = 0  # of a ticket's issue; 0 for any other task
    milestone: int = 0
    files: tuple[str, ...] = ()
    origin: Stage = Stage.QUEUED
    limited_in: Stage | None = None  # the stage in which its session last met the usage limit
    work: Work = Work()
    added: tuple[str, ...] = ()  # all the work that was ever added, oldest first
    being_corrected: bool = False  # more may be added in a moment
    doubts: tuple[str, ...] = ()  # for its first plan to check
    agent: str = ""  # it is in flight
    gave_up_slot: bool = False
    slot_asks: tuple[int, ...] = ()  # of whoever waits for it to get one back
    chain: int = 0  # how many tickets in a row wait for it
    started: int = 0  # its place among all starts
    landed: int = 0  # its landing's place among those starts
    after: tuple[str, ...] = ()  # landing orders
    overtaken: int = 0
    clashes: tuple[str, ...] = ()  # the tickets with whose changes a trial merge failed
    closed: bool = False  # on the tracker
    dropped: bool = False  # there. With an agent it is not `closed`, so others still wait for it
    on_hold: bool = False
    parked: bool = False
    taken: bool = False  # over by the user
    taken_at: str = ""  # the head that they were handed
    yields: bool = False  # to a blocker that is not in flight
    repair: bool = False
    reverts: str = ""  # the ticket that it undoes
    unvetted: bool = False  # no person wrote or approved its issue
    comments: tuple[IssueComment, ...] = ()
    sub_issues: tuple[str, ...] = ()
    stranger: str = ""  # its issue's author. Then title and body are as the user approved them
    unseen: bool = False  # the stranger's text is another by now, or was never approved
    listing: Listing | None = None

    @property
    def own_id(self) -> str:
        return self.listing.id if self.listing else ""

    @property
    def phase(self) -> Phase:
        return "blocked" if self.block else PHASE_OF[self.stage]

    @property
    def role(self) -> str:
        """Its phase as the wire has it."""
        return "none" if self.lifecycle == "none" else self.phase

    @property
    def moved_by(self) -> str:
        """Who alone may change it. Empty for a task that any caller may."""
        if self.number:
            return "its agent"
        return "the desk" if self.kind == ASSIGNMENT else ""

    @property
    def has_ended(self) -> bool:
        return self.stage in ENDED

    @property
    def has_landed(self) -> bool:
        return self.stage in ON_BASE

    @property
    def resting_stage(self) -> Stage:
        """Where it stands, leaving aside a command that runs or has halted."""
        return self.origin if self.stage in RUNNING or self.stage in HALTED else self.stage

    @property
    def unplanned(self) -> tuple[str, ...]:
        return self.added[self.work.added_planned :]

    @property
    def owes_a_refine(self) -> bool:
        return bool(self.unplanned or self.work.answers or self.work.carried)

    @property
    def owes_work(self) -> bool:
        return self.owes_a_refine or self.work.owes_a_fix

    @property
    def voices(self) -> tuple[str, ...]:
        """A digest of each text that may come at any time, and that a review must have read."""
        texts = [each.text for each in self.comments]
        return tuple(map(digest_of, [*texts, self.title + self.body] if self.stranger else texts))

    @property
    def has_news(self) -> bool:
        """On its issue, since the review that it holds."""
        is_unread = any(each not in self.work.reviewed_voices for each in self.voices)
        return self.work.holds_review and (self.unseen or is_unread)

    @property
    def reviewer(self) -> str:
        return names.reviewer(self.slug, self.number, self.work.reviewer)

    @property
    def is_aside(self) -> bool:
        return self.parked or self.taken or self.on_hold or self.yields

    @property
    def is_with_the_user(self) -> bool:
        """One that was cancelled while taken is theirs again if it is taken up again."""
        return self.taken and not self.has_ended

    @property
    def is_active(self) -> bool:
        """In flight, and meant to stay so."""
        return bool(self.agent) and not self.is_aside and self.stage not in ENDED

    @property
    def has_slot(self) -> bool:
        return bool(self.agent) and not self.gave_up_slot

    @property
    def is_done(self) -> bool:
        """Nothing needs to wait for it any more."""
        return self.stage == Stage.FINISHED or (self.closed and self.stage != Stage.CANCELLED)

    @property
    def wants_agent(self) -> bool:
        idle = not (self.agent or self.parked or self.taken or self.on_hold or self.stage in ENDED)
        return idle and bool(self.number and self.slug)

    @property
    def is_near_landing(self) -> bool:
        """In work review or beyond. An update that keeps its review is no step back."""
        return self.stage in FROM_WORK_REVIEW or (
            self.stage in _CATCHING_UP and self.work.holds_review and not self.owes_work
        )

    @property
    def is_ready_to_land(self) -> bool:
        passed = self.work.head == self.work.verified == self.work.reviewed
        return passed and self.stage == Stage.AWAITING_WORK_REVIEW and not self.owes_work


class Base(Data, tag="base"):
    """The health of the base branch, and whatever else holds all tickets alike."""

    broken: bool = False
    commit: str = ""  # at which it last broke
    repair: str = ""
    era: int = 0  # rises each time that it stops being broken
    limited: bool = False  # the agents are, by the usage limit of each of their kinds
    reserved: bool = False  # little is left of those
    paused: bool = False  # by the user
    reviews_limited: bool = False  # the reviewers are, and the agents are not


class Lease(Data, tag="lease"):
    holder: str
    expires: int


class Correction(Data, tag="correction"):
    sender: str
    ask: int


class Corrections(Data, tag="corrections"):
    """Those of one ticket that are under way, oldest first. Only the first may go on."""

    queue: tuple[Correction, ...]


def _as_follower(task: Task) -> tuple[str, ...]:
    if task.is_done or not task.number:
        return ()
    return (*[each.task for each in task.blocked_by], *task.after)


def _as_child(task: Task) -> tuple[str | tuple[str, str], ...]:
    if not task.parent:
        return ()
    if task.lifecycle == "none":  # it never ends, so its parent does not wait for it
        return (task.parent,)
    return task.parent, (task.parent, "ended" if task.has_ended else "live")


def _in_phase(task: Task) -> tuple[str | tuple[str, str], ...]:
    role = task.role
    return (role,) if task.moved_by else (role, (role, "claimable"))


def _as_listed(task: Task) -> tuple[str | tuple[str, str], ...]:
    groups = ALL, ("kind", TICKET if task.number else task.kind), ("priority", task.priority)
    return (*groups, *[("tag", tag) for tag in task.tags]) if task.tags else groups


_RANK = {priority: rank for rank, priority in enumerate(get_args(Priority))}

TASKS = Table("tasks", Task, writers=["board"])
BASES = Table("bases", Base, writers=["board"])
LEASES = Table("leases", Lease, writers=["board"])
SLOT_LIMITS = Table("slot-limits", Limits, writers=["board"])  # by slug, as last read
CORRECTIONS = Table("corrections", Corrections, writers=["board"])

STARTABLE = TASKS.index(
    lambda task: (task.slug,) if task.wants_agent else (),
    lambda task: (
        not task.repair,
        _RANK[task.priority],
        not task.started,
        -task.chain,
        task.listing.place if task.listing else task.number,
    ),
)
IN_FLIGHT = TASKS.index(
    lambda task: (task.slug, ALL) if task.agent else (), lambda task: task.started
)
AT_WORK = TASKS.index(lambda task: (task.slug, ALL) if task.has_slot and not task.repair else ())
WANTS_A_SLOT = TASKS.index(
    lambda task: (ALL,) if task.slot_asks else (), lambda task: (_RANK[task.priority], task.started)
)
FOR_THE_USER = TASKS.index(lambda task: (ALL,) if task.agent and task.block else ())
# Of tickets. A cancelled one stays in it, since it may be taken up again.
FOLLOWERS = TASKS.index(_as_follower)
GIVEN_UP = TASKS.index(
    lambda task: (ALL,) if task.parked or task.taken or task.stage == Stage.CANCELLED else ()
)
TAKEN = TASKS.index(lambda task: (task.slug,) if task.is_with_the_user else ())
CHILDREN = TASKS.index(_as_child, lambda task: task.serial)
PINNING = TASKS.index(lambda task: (task.schema,) if task.schema else ())
DEPENDENTS = TASKS.index(lambda task: [each.task for each in task.blocked_by])
BY_PREFIX = TASKS.index(lambda task: () if task.number else (task.id[:SHORT_ID],))
BY_PHASE = TASKS.index(
    _in_phase,
    lambda task: (_RANK[task.priority], not task.complexity, task.complexity, task.number),
)
OLDEST = TASKS.index(_in_phase, lambda task: (task.serial, task.number))
NEWEST = TASKS.index(_in_phase, lambda task: (-task.serial, -task.number))
LISTED = TASKS.index(_as_listed, lambda task: (task.serial, task.number))

Tasks = View[Task]

BASE = "base"
_SOUND = Base()


def base_of(ctx: Context) -> Base:
    return ctx.read(BASES).get(BASE) or _SOUND
