"""The tracker's forge: checks, pull requests, the base's protection and its merge queue."""

from typing import Literal

from actors.base.config import Landing
from actors.base.names import TRACKER
from actors.ports.rate_limit import RATE_LIMITS
from actors.ports.request import Request
from runtime import Data, Message

SIGNED_COMMITS = "signed commits"  # among a protection's other rules

Method = Literal["squash", "merge", "rebase"]
METHODS: tuple[Method, ...] = ("squash", "merge", "rebase")  # the preferred first


class ForgeRequest(Request):
    """For whoever hosts the repository: its checks, pull requests, protection and merge queue."""

    port = TRACKER
    waits_out = RATE_LIMITS


NOT_THE_TIP = "not_the_tip"


class Occasion(Data, tag="tracker.occasion"):
    """What set off a commit's checks: a push to the base, or else to a pull request."""

    paths: tuple[str, ...] = ()  # that it changes
    pull: int = 0
    branch: str = ""
    opens: bool = False  # it is the pull request's first head
    required: tuple[str, ...] = ()  # the checks that the protection wants of the pull request


class Checks(Message, tag="tracker.checks"):
    """`state` is of those that have reported.

    They are "cancelled" only if they run for `newer` instead, and "off" where there is no forge.
    """

    state: Literal["none", "pending", "passed", "failed", "cancelled", "off"]
    detail: str = ""
    required: tuple[str, ...] = ()  # checks that have not reported
    expected: tuple[str, ...] = ()  # workflows that should run, and have not begun
    are_due: bool = True  # or else the project's CI does not run for this change
    newer: tuple[str, ...] = ()  # commits of the base, for which all that failed here is run


class ReadChecks(ForgeRequest, tag="tracker.read-checks"):
    """Gives `Checks`."""

    retry = None

    commit: str
    occasion: Occasion | None = None


class RerunChecks(ForgeRequest, tag="tracker.rerun-checks"):
    """Fails with `NOT_THE_TIP` if the occasion's branch has moved on."""

    key: str
    commit: str
    occasion: Occasion | None = None


class Remark(Data, tag="tracker.remark"):
    """A review that asks for changes, or a comment, by someone who may write to the repository."""

    id: str
    author: str
    text: str  # with file and line, if it has them


class Wording(Data, tag="tracker.wording"):
    title: str
    body: str


class Pull(Message, tag="tracker.pull"):
    number: int
    url: str
    head: str
    state: Literal["open", "merged", "closed"] = "open"
    merged_as: str = ""  # a commit
    remarks: tuple[Remark, ...] = ()
    wording: Wording | None = None
    conflicts: bool = False  # with the base, as the forge sees it


class OpenPull(ForgeRequest, tag="tracker.open-pull"):
    """Gives the `Pull` that is open for this branch, opening one if there is none."""

    branch: str
    base_branch: str
    title: str
    body: str
    ticket: int = 0  # the body links its issue, if that is on the forge


class Edited(Message, tag="tracker.edited"):
    wording: Wording  # what it `was`, with the parts that were written as the forge shows them


class EditPull(ForgeRequest, tag="tracker.edit-pull"):
    """Gives `Edited`. A part that is empty here, or is no longer as it `was`, stays."""

    number: int
    title: str
    body: str
    was: Wording
    ticket: int = 0


class ReadPull(ForgeRequest, tag="tracker.read-pull"):
    """Gives `Pull`."""

    retry = None

    number: int
    is_poll: bool = False  # the answer may be a little old, if that saves a read


class MergePull(ForgeRequest, tag="tracker.merge-pull"):
    """Merges only if the head is still `head`. Gives the `Pull` as it is afterwards.

    One that has been merged already gives its `Pull` again. A refusal is `Failed`, with the reason.
    If the base's tip is seen to be other than `base`, the pull request stays open.
    """

    number: int
    head: str
    method: Literal["squash", "merge", "rebase"]
    base: str = ""


# The forge, on what the base branch demands of a change, and on its merge queue.


class Protection(Message, tag="tracker.protection"):
    """What holds for everybody. That an admin could get round it counts for nothing."""

    pull_request: bool = False  # no change may be pushed straight to the branch
    methods: tuple[Method, ...] = METHODS  # those that the repository and every rule allow
    linear_history: bool = False
    reviews: int = 0  # approving ones
    checks: tuple[str, ...] = ()
    strict: bool = False  # a pull request must hold the base's tip
    queue: bool = False
    partly_hidden: bool = False  # a rule applies that only an admin can read in full
    other_rules: tuple[str, ...] = ()  # that a push could break, each completing "it needs …"
    from_fork: bool = False  # branches are pushed to a fork
    read_only: bool = False  # the login may not write, so only a maintainer can merge
    templates: tuple[str, ...] = ()  # for the body of a pull request

    @property
    def guards_merges(self) -> bool:
        return self.pull_request or self.partly_hidden


def by_pull_request(landing: Landing, protection: Protection | None) -> bool:
    if landing.mode == "auto" and protection:
        return protection.guards_merges
    return landing.mode == "pull-request"


class Ejection(Data, tag="tracker.ejection"):
    id: str
    cause: Literal["checks", "conflict", "other"]
    detail: str


class Standing(Message, tag="tracker.standing"):
    """How a pull request stands with the protection."""

    pull: Pull
    lacks: str = ""  # what it needs before it may be merged, such as "an approving review"
    queued: bool = False
    ejection: Ejection | None = None  # the latest

    @property
    def ejection_id(self) -> str:
        return self.ejection.id if self.ejection else ""


class ReadProtection(ForgeRequest, tag="tracker.read-protection"):
    """Gives the base branch's `Protection`. A branch that is on no forge has none."""


class ReadStanding(ForgeRequest, tag="tracker.read-standing"):
    """Gives `Standing`."""

    retry = None

    number: int
    is_poll: bool = False  # the answer may be a little old, if that saves a read


class Enqueue(ForgeRequest, tag="tracker.enqueue"):
    """Puts it in the merge queue if its head is still `head`. Gives the `Standing` afterwards.

    It does nothing once there is a later ejection than `after`, so a repeat undoes none.
    """

    number: int
    head: str
    after: str = ""


class Dequeue(ForgeRequest, tag="tracker.dequeue"):
    """Gives the `Standing` afterwards, which may be that it was merged first."""

    number: int
