"""The forge, on what the base branch demands of a change, and on its merge queue."""

from typing import Literal

from actors.ports.tracker import ForgeRequest, Pull
from runtime import Data, Message

Method = Literal["squash", "merge", "rebase"]
METHODS: tuple[Method, ...] = ("squash", "merge", "rebase")  # the preferred first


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

    @property
    def guards_merges(self) -> bool:
        return self.pull_request or self.partly_hidden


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
