"""What the board can be asked. Each request gives `Done` or `Refused`, unless it says otherwise."""

from typing import Literal

from actors.base.config import Config, Limits
from actors.base.phases import BlockReason, Phase, TriggerName
from actors.board.refusals import GateViolation, MissingNote
from actors.board.refusals import Refused as Refused
from actors.board.stages import Event
from actors.board.task import Work
from actors.ports.forge import Protection
from actors.ports.issues import Issue
from actors.ports.repo import Branch
from runtime import Cue, Data, Message

# Topics beside the ids of tasks.
PICKING = "picking"
BASE_HEALTH = "base-health"


class Changed(Cue, tag="board.changed"):
    pass


class Subscribe(Message, tag="board.subscribe"):
    """While the sender lives it gets `Changed` for these topics, which replace any it had."""

    topics: tuple[str, ...]


class TicketRequest(Message):
    """What a role asks about its tickets, or about the base branch that they land on."""


class OrchestratorEnded(TicketRequest, tag="board.orchestrator-ended"):
    """The others look again, since nobody will finish the tickets that it leaves."""


class Sync(TicketRequest, tag="board.sync"):
    """Takes in issues as the tracker has them. Gives `Synced`."""

    slug: str | None  # None leaves each ticket under the one that it has
    issues: tuple[Issue, ...]
    whole: bool = False  # the milestone has no others


class RuleOnText(TicketRequest, tag="board.rule-on-text"):
    """The user has read this `Issue.wording` of a stranger's. It takes effect at the next sync."""

    number: int
    wording: str
    approved: bool = True


class Synced(Message, tag="board.synced"):
    cycles: tuple[str, ...]  # each left out one blocker


class IssueClosed(TicketRequest, tag="board.issue-closed"):
    task: str


class Claim(TicketRequest, tag="board.claim"):
    """Gives a ticket a slot and its landing orders."""

    task: str
    revision: int
    agent: str
    config: Config


class GiveUpSlot(TicketRequest, tag="board.give-up-slot"):
    task: str


class TakeSlot(TicketRequest, tag="board.take-slot"):
    """Gives `Done` once the ticket has a slot again."""

    abandonable = True

    task: str
    limits: Limits


class Release(TicketRequest, tag="board.release"):
    task: str


class Move(TicketRequest, tag="board.move"):
    """Records a ticket's work and, with an event, moves its stage."""

    task: str
    revision: int
    event: Event | None
    work: Work


class SetFiles(TicketRequest, tag="board.set-files"):
    task: str
    files: tuple[str, ...]
    config: Config
    clashes: tuple[str, ...] = ()  # the tickets with whose changes its own conflicts


class Amend(TicketRequest, tag="board.amend"):
    """Adds to a ticket's work, unless the ticket has been accepted."""

    task: str
    lines: tuple[str, ...]
    number: int = 0  # of its issue, if the board is to take in a ticket that it has not met yet


class BeginCorrection(TicketRequest, tag="board.begin-correction"):
    """Keeps a ticket from its accept while the sender lives. `Done` follows the earlier ones."""

    task: str


class AddDoubt(TicketRequest, tag="board.add-doubt"):
    """Something for a ticket's first plan to check. It is no requirement."""

    number: int
    doubt: str


class MarkUnvetted(TicketRequest, tag="board.mark-unvetted"):
    """Of an issue that no person wrote or approved: before its post, and again with its number."""

    title: str
    number: int = 0


class BeginMerge(TicketRequest, tag="board.begin-merge"):
    """Moves all of a train's tickets to `merging`, or none. From there on nothing stops them."""

    revisions: dict[str, int]  # by ticket


class Merged(Data, tag="board.merged"):
    task: str
    commit: str
    onto: str = ""
    checks_on: str = ""
    pull_head: str = ""


class Returned(Data, tag="board.returned"):
    """A ticket that has not landed, and why. With no reason it only waits for the next train."""

    task: str
    head: str
    stale: bool = False
    feedback: str = ""  # for its agent
    trouble: str = ""  # for the user
    look_at: Literal["", "issue", "pull"] = ""
    protection: Protection | None = None
    heard: str = ""


class Settle(TicketRequest, tag="board.settle"):
    """The lander's verdicts. A return counts for nothing if its ticket has moved on meanwhile."""

    verdicts: tuple[Merged | Returned, ...]


class FileUndo(TicketRequest, tag="board.file-undo"):
    """Takes in a loose ticket that reverts another."""

    issue: Issue
    reverts: str


class Swap(TicketRequest, tag="board.swap"):
    later: str
    earlier: str
    overtakes: int | None  # None on the user's word, which no limit binds


class Park(TicketRequest, tag="board.park"):
    task: str


class Revive(TicketRequest, tag="board.revive"):
    task: str


class Take(TicketRequest, tag="board.take"):
    """Sets a ticket aside for the user. Its agent ends, and leaves its sessions as they are."""

    task: str


class HandOver(TicketRequest, tag="board.hand-over"):
    """Notes the branch of a taken ticket as the user gets it."""

    task: str
    branch: Branch


class GiveBack(TicketRequest, tag="board.give-back"):
    task: str
    branch: Branch | None  # None if it has no worktree
    is_merged: bool = False  # its pull request, while the user had it
    has_sessions: bool = False  # that nobody has stopped. They could not follow it to another slug


class MarkBroken(TicketRequest, tag="board.mark-broken"):
    """`Done` makes the sender the one who files the repair."""

    commit: str
    era: int


class FileRepair(TicketRequest, tag="board.file-repair"):
    slug: str
    issue: Issue | None  # None if the user gave up filing it
    evidence: str = ""  # for its agent: the issue holds no output


class EnterLimit(TicketRequest, tag="board.enter-limit"):
    """A session of the ticket has met the usage limit."""

    task: str
    needs_credits: bool


class LeaveLimit(TicketRequest, tag="board.leave-limit"):
    task: str


class HoldStarts(TicketRequest, tag="board.hold-starts"):
    """For as long as each kind that the agents could use is at its usage limit."""

    on: bool


class HoldReviews(TicketRequest, tag="board.hold-reviews"):
    """The same of the reviewers, while the agents can go on."""

    on: bool


class KeepReserve(TicketRequest, tag="board.keep-reserve"):
    on: bool


class SetPaused(TicketRequest, tag="board.set-paused"):
    on: bool


class Trigger(Message, tag="board.trigger"):
    """Gives `Transition`."""

    task: str
    trigger: TriggerName
    reason: BlockReason | None = None
    decision: str = ""


class Cascade(Data, tag="board.cascade"):
    task: str
    to: Phase
    stopped_by: str = ""  # empty if it was applied
    missing: tuple[MissingNote, ...] = ()
    violations: tuple[GateViolation, ...] = ()
    before: Phase | None = None
    blockers: tuple[str, ...] = ()
    resources: tuple[str, ...] = ()  # that other tasks hold
    retry_after: int = 0  # until the first of those leases expires
    warnings: tuple[GateViolation, ...] = ()


class Transition(Message, tag="board.transition"):
    before: Phase
    after: Phase
    cascades: tuple[Cascade, ...] = ()
    unblocked: tuple[str, ...] = ()
    task: str = ""
    trigger: TriggerName | None = None
    expected_notes: tuple[str, ...] = ()  # of the phase that it has entered
    guidance_key: str = ""
    warnings: tuple[GateViolation, ...] = ()


class ClearLease(Message, tag="board.clear-lease"):
    key: str
