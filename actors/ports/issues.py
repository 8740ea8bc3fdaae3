"""The tracker's milestones and issues. A `key` makes a write happen once."""

from hashlib import sha256
from typing import Literal

from actors.base.names import TRACKER, ticket_id
from actors.ports.rate_limit import RATE_LIMITS
from actors.ports.request import Request
from runtime import Data, Message

Priority = Literal["urgent", "high", "medium", "none", "low"]
IssueState = Literal["open", "done", "dropped"]

READ_ONLY = "read_only"  # the code of a write for which the login has no right


class IssueRequest(Request):
    """For whoever keeps the milestones and issues."""

    port = TRACKER
    waits_out = RATE_LIMITS


class Milestone(Message, tag="tracker.milestone"):
    number: int
    title: str
    description: str = ""
    is_open: bool = True
    open_issues: int = 0


NO_MILESTONE = Milestone(0, "")


class Milestones(Message, tag="tracker.milestones"):
    milestones: tuple[Milestone, ...]


class BlockingIssue(Data, tag="tracker.blocking-issue"):
    number: int  # of one in another repository, the tracker's own id
    state: IssueState
    elsewhere: str = ""  # `owner/name#7`, for one in another repository

    @property
    def key(self) -> str:
        return self.elsewhere or ticket_id(self.number)


class IssueComment(Data, tag="tracker.issue-comment"):
    author: str
    text: str


class Listing(Data, tag="tracker.listing"):
    """Where a ticket stands in a task list. A change of this is no edit of the ticket."""

    id: str  # the list's own, if it has any
    place: int
    context: str = ""  # for its sessions


def digest_of(*texts: str) -> str:
    return sha256("\0".join(texts).encode()).hexdigest()[:32]


class Issue(Message, tag="tracker.issue"):
    number: int
    milestone: int
    title: str
    body: str = ""
    files: tuple[str, ...] = ()
    blocked_by: tuple[BlockingIssue, ...] = ()
    priority: Priority = "none"
    on_hold: bool = False
    state: IssueState = "open"
    sub_issues: tuple[BlockingIssue, ...] = ()
    comments: tuple[IssueComment, ...] = ()  # by people with write access, while it is open
    stranger: str = ""  # its author, if they have no write access
    unclear: tuple[str, ...] = ()  # what looks like a blocker, priority or hold, and counts as none
    listing: Listing | None = None

    @property
    def wording(self) -> str:
        """Stands for its title and body in an approval."""
        return digest_of(self.title, self.body)

    @property
    def waits_for(self) -> tuple[BlockingIssue, ...]:
        """A dropped blocker leaves a gap, but a dropped sub-issue only makes the whole smaller."""
        parts = {each.key: each for each in self.sub_issues if each.state != "dropped"}
        return (*parts.values(), *(each for each in self.blocked_by if each.key not in parts))


class Issues(Message, tag="tracker.issues"):
    issues: tuple[Issue, ...]
    version: str = ""  # given only by a tracker that can wait for the next one
    left_out: tuple[str, ...] = ()  # what a list has gained that looks like a task, and is none


class Candidate(Data, tag="tracker.candidate"):
    """An issue, and who else is at work on it."""

    issue: Issue
    assigned_to: tuple[str, ...] = ()  # nobody, if the user is among them
    pulls: tuple[int, ...] = ()  # the open pull requests that would close it


class Candidates(Message, tag="tracker.candidates"):
    candidates: tuple[Candidate, ...]


class Commented(Message, tag="tracker.commented"):
    link: str = ""  # none, on a tracker with no pages


class ListMilestones(IssueRequest, tag="tracker.list-milestones"):
    """Gives `Milestones`, open and closed."""


class PostMilestone(IssueRequest, tag="tracker.post-milestone"):
    """Creates the milestone of the title's slug, or changes it. Gives `Milestone`."""

    title: str
    description: str
    verbatim: tuple[str, ...] = ()  # the user's own words in it, which lose only their secrets


class CloseMilestone(IssueRequest, tag="tracker.close-milestone"):
    number: int


class ListIssues(IssueRequest, tag="tracker.list-issues"):
    """Gives the milestone's `Issues`, open and closed.

    With the `version` of an earlier reply, it waits until somebody else has changed an issue.
    For no milestone, it gives those of `numbers` that still exist.
    """

    milestone: int
    version: str = ""
    numbers: tuple[int, ...] = ()


class FindIssues(IssueRequest, tag="tracker.find-issues"):
    """Gives `Candidates` in the order of their numbers: these, or a label's open issues.

    A number that is no issue's is `Failed`.
    """

    numbers: tuple[int, ...] = ()
    label: str = ""


class ReadIssue(IssueRequest, tag="tracker.read-issue"):
    """Gives `Issue`."""

    retry = None

    number: int
    is_poll: bool = False  # only its state is wanted, and that may be a little old


class SearchIssues(IssueRequest, tag="tracker.search-issues"):
    """Gives the open `Issues` that look like one of this title."""

    title: str


class PostIssue(IssueRequest, tag="tracker.post-issue"):
    """Gives `Issue`."""

    key: str
    milestone: int
    title: str
    body: str
    files: tuple[str, ...] = ()
    blocked_by: tuple[int, ...] = ()
    priority: Priority = "none"
    verbatim: tuple[str, ...] = ()  # the user's own words in it, which lose only their secrets


class Comment(IssueRequest, tag="tracker.comment"):
    """Gives `Commented`."""

    key: str
    number: int
    text: str
    verbatim: tuple[str, ...] = ()  # the user's own words in it, which lose only their secrets


class SetHold(IssueRequest, tag="tracker.set-hold"):
    """Gives the `Issue` as it is afterwards."""

    number: int
    on: bool


class SetPriority(IssueRequest, tag="tracker.set-priority"):
    """Gives the `Issue` as it is afterwards."""

    number: int
    priority: Priority


class RemoveBlocker(IssueRequest, tag="tracker.remove-blocker"):
    """Or a sub-issue. `blocker` is a `BlockingIssue`'s number."""

    number: int
    blocker: int


class CloseIssue(IssueRequest, tag="tracker.close-issue"):
    """Closes it as done."""

    number: int
