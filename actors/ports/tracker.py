"""The tracker: milestones, issues, checks and pull requests. A `key` makes a write happen once."""

from typing import Literal

from actors.names import TRACKER
from actors.ports.request import Request
from runtime import Data, Message

Priority = Literal["urgent", "high", "medium", "none", "low"]
IssueState = Literal["open", "done", "dropped"]


class IssueRequest(Request):
    """For whoever keeps the milestones and issues."""

    port = TRACKER


class ForgeRequest(Request):
    """For whoever hosts the repository: its checks, pull requests, protection and merge queue."""

    port = TRACKER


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
    number: int
    state: IssueState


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


class Issues(Message, tag="tracker.issues"):
    issues: tuple[Issue, ...]
    version: str = ""  # given only by a tracker that can wait for the next one


class Candidate(Data, tag="tracker.candidate"):
    """An issue, and who else is at work on it."""

    issue: Issue
    assigned_to: tuple[str, ...] = ()  # nobody, if the user is among them
    pulls: tuple[int, ...] = ()  # the open pull requests that would close it


class Candidates(Message, tag="tracker.candidates"):
    candidates: tuple[Candidate, ...]


class Commented(Message, tag="tracker.commented"):
    link: str = ""  # none, on a tracker with no pages


class Checks(Message, tag="tracker.checks"):
    state: Literal["none", "pending", "passed", "failed"]
    detail: str = ""


class ListMilestones(IssueRequest, tag="tracker.list-milestones"):
    """Gives `Milestones`, open and closed."""


class PostMilestone(IssueRequest, tag="tracker.post-milestone"):
    """Creates the milestone of the title's slug, or changes it. Gives `Milestone`."""

    title: str
    description: str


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


class Comment(IssueRequest, tag="tracker.comment"):
    """Gives `Commented`."""

    key: str
    number: int
    text: str


class SetHold(IssueRequest, tag="tracker.set-hold"):
    """Gives the `Issue` as it is afterwards."""

    number: int
    on: bool


class RemoveBlocker(IssueRequest, tag="tracker.remove-blocker"):
    number: int
    blocker: int


class CloseIssue(IssueRequest, tag="tracker.close-issue"):
    """Closes it as done."""

    number: int


class ReadChecks(ForgeRequest, tag="tracker.read-checks"):
    """Gives `Checks`."""

    retry = None

    commit: str


class RerunChecks(ForgeRequest, tag="tracker.rerun-checks"):
    key: str
    commit: str


class Remark(Data, tag="tracker.remark"):
    """A review that asks for changes, or a comment, by someone who may write to the repository."""

    id: str
    author: str
    text: str  # with file and line, if it has them


class Pull(Message, tag="tracker.pull"):
    number: int
    url: str
    head: str
    state: Literal["open", "merged", "closed"] = "open"
    merged_as: str = ""  # a commit
    remarks: tuple[Remark, ...] = ()


class OpenPull(ForgeRequest, tag="tracker.open-pull"):
    """Gives the `Pull` that is open for this branch, opening one if there is none."""

    branch: str
    base_branch: str
    title: str
    body: str


class ReadPull(ForgeRequest, tag="tracker.read-pull"):
    """Gives `Pull`."""

    retry = None

    number: int


class MergePull(ForgeRequest, tag="tracker.merge-pull"):
    """Merges only if the head is still `head`. Gives the `Pull` as it is afterwards.

    One that has been merged already gives its `Pull` again. A refusal is `Failed`, with the reason.
    If the base's tip is seen to be other than `base`, the pull request stays open.
    """

    number: int
    head: str
    method: Literal["squash", "merge", "rebase"]
    base: str = ""
