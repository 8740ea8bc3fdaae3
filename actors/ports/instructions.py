"""What a session is told to do next, and the typed report that answers each instruction."""

from typing import ClassVar, Literal

from actors.base.items import Question
from actors.ports.issues import Issue, Priority
from runtime import Data, Message


class Report(Message):
    """What a session says. It is a claim, which the receiver checks where it can."""


class Instruction(Message):
    expects: ClassVar[type[Report]]


class Asked(Report, tag="report.asked"):
    """May answer any instruction: the session needs the user before it can go on."""

    questions: tuple[Question, ...]


class Plan(Report, tag="report.plan"):
    text: str
    files: tuple[str, ...]
    optional: tuple[str, ...] = ()  # those of `files` that the ticket could do without
    questions: tuple[Question, ...] = ()


class Implemented(Report, tag="report.implemented"):
    decisions: str
    follow_ups: tuple[str, ...] = ()
    untested: tuple[str, ...] | None = None  # None leaves what an earlier report said
    replaces: bool = False  # `decisions` stands in place of all that was said before
    title: str = ""  # this and the next are empty to leave what an earlier report said
    description: str = ""


class Upheld(Data, tag="report.upheld"):
    finding: int  # among the dismissed ones, counted from 1
    reason: str


class Findings(Report, tag="report.findings"):
    findings: tuple[str, ...]
    upheld: tuple[Upheld, ...] = ()


class Dismissal(Data, tag="report.dismissal"):
    finding: int  # counted from 1
    reason: str


class Dismissals(Report, tag="report.dismissals"):
    """The findings that the author disputes. It has fixed the others."""

    dismissals: tuple[Dismissal, ...]
    decisions: str = ""
    follow_ups: tuple[str, ...] = ()
    untested: tuple[str, ...] | None = None
    replaces: bool = False
    title: str = ""
    description: str = ""


class Resolution(Report, tag="report.resolution"):
    resolved: bool
    note: str = ""


class IssueDraft(Data, tag="report.issue-draft"):
    title: str
    body: str = ""
    files: tuple[str, ...] = ()
    after: tuple[int, ...] = ()  # other drafts of the same report, counted from 1
    blocked_by: tuple[int, ...] = ()  # issues that exist
    priority: Priority = "none"


class Drafts(Report, tag="report.drafts"):
    drafts: tuple[IssueDraft, ...]
    planning_ends: bool = False  # the user said so in the tab


class Proposal(Data, tag="report.proposal"):
    """What to do with one finding. `draft.body` is the comment of a merge, or why it is dropped."""

    action: Literal["post", "merge", "drop"]
    draft: IssueDraft
    kind: Literal["fix", "feature", "design", "scope", "security"] = "fix"
    into: int = 0


class Proposals(Report, tag="report.proposals"):
    proposals: tuple[Proposal, ...]


class Handover(Report, tag="report.handover"):
    prompt: str  # all that a successor needs to know


class Ready(Report, tag="report.ready"):
    pass


class Ruling(Data, tag="report.ruling"):
    question: int  # counted from 1
    choice: str  # a key; empty if the question has no choices
    reason: str


class Rulings(Report, tag="report.rulings"):
    """A question with no ruling goes to the user."""

    rulings: tuple[Ruling, ...]


class Outcome(Report, tag="report.outcome"):
    """Of an assignment. With `unreachable`, something is in the way that only the user can mend."""

    status: Literal["done", "needs-input", "unreachable"]
    text: str  # the result, or where the work stands
    next_step: str = ""
    options: tuple[str, ...] = ()
    lessons: tuple[str, ...] = ()


class Brief(Data, tag="instruction.brief"):
    """Enough of a ticket for a session that has never seen it."""

    number: int
    title: str
    body: str  # `issue` and `since` as one text
    plan: str
    base: str
    issue: str = ""
    since: tuple[str, ...] = ()  # comments, added work and answers, the user's behind their mark
    stranger: str = ""  # the issue's author, if they have no write access


class Publication(Data, tag="instruction.publication"):
    """The words that go with the change so far, and where they will stand."""

    title: str = ""
    description: str = ""
    by_pull: bool = False
    templates: tuple[str, ...] = ()  # the repository's, for the description
    is_open: bool = False  # its pull request
    edited_by_hand: tuple[str, ...] = ()  # "title", "description" or both


class WritePlan(Instruction, tag="instruction.write-plan"):
    expects = Plan

    brief: Brief
    files: tuple[str, ...]
    feedback: tuple[str, ...] = ()
    drop: tuple[str, ...] = ()  # shared files to leave out
    doubts: tuple[str, ...] = ()  # to check; they are no requirements


class Implement(Instruction, tag="instruction.implement"):
    expects = Implemented

    brief: Brief
    notes: tuple[str, ...] = ()
    mends: bool = False  # the plan is carried out, and the notes say what is wrong
    decisions: tuple[str, ...] = ()  # so far
    untested: tuple[str, ...] = ()
    publication: Publication = Publication()


class Review(Instruction, tag="instruction.review"):
    expects = Findings

    brief: Brief
    head: str
    dismissed: tuple[str, ...] = ()
    said: tuple[str, ...] = ()  # by the user, in the ticket's tabs
    by_commit: bool = False  # the commits land as they are, so each one counts
    earlier_base: str = ""  # with `earlier_head`, what the last review was given
    earlier_head: str = ""
    decisions: tuple[str, ...] = ()  # the author's, which land as the commit's message
    untested: tuple[str, ...] = ()  # by the author's word
    fixed: tuple[str, ...] = ()  # earlier findings, by the author's word
    unplanned: tuple[str, ...] = ()  # changed files that the plan does not name
    publication: Publication = Publication()


class WeighFindings(Instruction, tag="instruction.weigh-findings"):
    expects = Dismissals

    brief: Brief
    findings: tuple[str, ...]
    notes: tuple[str, ...] = ()  # what else is to be mended
    decisions: tuple[str, ...] = ()
    untested: tuple[str, ...] = ()
    publication: Publication = Publication()


class ResolveConflict(Instruction, tag="instruction.resolve-conflict"):
    expects = Resolution

    brief: Brief
    onto: str
    files: tuple[str, ...]


TicketWork = WritePlan | Implement | Review | WeighFindings | ResolveConflict


class DraftIssues(Instruction, tag="instruction.draft-issues"):
    expects = Drafts

    title: str
    description: str
    feedback: tuple[str, ...] = ()
    earlier: str = ""  # the last drafts, for a session that has not seen them
    were_posted: bool = False
    existing: tuple[Issue, ...] = ()  # in the milestone
    outline: str = ""  # tickets that the user has in mind, and that do not exist


class SortFindings(Instruction, tag="instruction.sort-findings"):
    expects = Proposals

    milestone: str
    findings: tuple[str, ...]
    existing: tuple[Issue, ...] = ()  # the milestone's tickets that wait or are under way


class CarryOut(Instruction, tag="instruction.carry-out"):
    """For a worker: an assignment, from its start or from where its history leaves off."""

    expects = Outcome

    task: str
    title: str
    request: str
    done: str
    requester: str
    attachments: tuple[str, ...] = ()
    history: tuple[str, ...] = ()
    left_out: int = 0  # entries before those
    own_session: bool = False


class LookBack(Instruction, tag="instruction.look-back"):
    """One round of a session's review of its own work, for lessons and open ends."""

    expects = Findings

    known: tuple[str, ...]


class Stop(Instruction, tag="instruction.stop"):
    expects = Findings

    look_back: bool


class Advise(Instruction, tag="instruction.advise"):
    """For the orchestrator's session: an agent's questions on its plan."""

    expects = Rulings

    brief: Brief
    questions: tuple[Question, ...]
    notes: tuple[str, ...] = ()  # what has been decided in this milestone


class HostInbox(Instruction, tag="instruction.host-inbox"):
    """For the operator's session, which from then on talks with the user."""

    expects = Ready

    slug: str


class WriteHandoff(Instruction, tag="instruction.write-handoff"):
    expects = Handover


class TakeOver(Instruction, tag="instruction.take-over"):
    expects = Ready

    handoff: str  # the text of the handoff file


class Notice(Instruction, tag="instruction.notice"):
    """Takes no report of its own, and whatever instruction came before it still stands."""

    lines: tuple[str, ...]


class Remind(Instruction, tag="instruction.remind"):
    """The turn ended with no report."""


class Answers(Instruction, tag="instruction.answers"):
    """Follows `Asked`; the instruction before it still stands."""

    notes: tuple[str, ...]
