"""What the history holds. Users keep these for good, so no type here comes from the protocol.

A new field needs a default. Any other change needs a new `FORMAT`, and a reader for the old one.
"""

from typing import Literal

from msgspec import Struct

FORMAT = 2  # it has all the facts of format 1, and those of the lander and of prompts

Condition = Literal[
    "paused",
    "limited",
    "reviews_limited",
    "reserved",
    "broken",
    "budget",
    "visit",
    "prompt",
    "trouble",
    "verify-queue",
    "unbegun",  # a pause has come between a ticket's move and its command
]


class Fact(Struct, frozen=True, omit_defaults=True, tag_field="is", gc=False):
    at: int
    slug: str = ""
    ticket: str = ""


class Described(Fact, frozen=True, tag="described"):
    title: str = ""
    files: tuple[str, ...] = ()
    blocked_by: tuple[str, ...] = ()
    repair: bool = False


class Moved(Fact, frozen=True, tag="moved"):
    """All of a ticket's standing that decides what it, or another, waits for."""

    stage: str = "queued"
    has_slot: bool = False  # it is in flight, and at work unless `gave_up_slot`
    is_ready: bool = False  # to land
    after: tuple[str, ...] = ()
    stacked_on: str = ""
    turn: int = 0  # only in format 1, where one ticket held the base at a time
    has_worktree: bool = False
    closed: bool = False
    blocked: bool = False
    on_hold: bool = False
    parked: bool = False
    taken: bool = False
    # The first release kept none of these, and its moves are known by having no `need`.
    need: Literal["nothing", "model", "reviewer", "sound-base", "order", "turn"] | None = None
    started: int = 0  # its place among all starts
    landed: int = 0  # its landing's place among those
    origin: str = "queued"
    is_built: bool = False
    is_stale: bool = False
    is_being_corrected: bool = False
    has_trouble: bool = False
    yields: bool = False
    gave_up_slot: bool = False
    wants_slot: bool = False
    conflicts: int = 0


class Limited(Fact, frozen=True, tag="limited"):
    """The settings by which a milestone's tickets start."""

    agents: int = 1
    total_agents: int = 0
    shareable: tuple[str, ...] = ()
    by: Literal["lines", "files"] = "files"
    exclusive: tuple[str, ...] = ()
    waiting: int = 0  # no bound


class Switched(Fact, frozen=True, tag="switched"):
    """A condition of one ticket, of one milestone, or of the whole run has begun or ended."""

    condition: Condition = "paused"
    holds: bool = False


class Lined(Fact, frozen=True, tag="lined"):
    """Where the lander stands."""

    offered: tuple[str, ...] = ()
    train: int = 0
    aboard: tuple[str, ...] = ()
    doing: str = ""
    awaited: str = ""
    queues_to_verify: bool = False


class TrainEnded(Fact, frozen=True, tag="train-ended"):
    train: int = 0
    tickets: tuple[str, ...] = ()
    ends: tuple[str, ...] = ()  # a clause for each way in which it ended
    is_fault: bool = False


class Asked(Fact, frozen=True, tag="asked"):
    id: str = ""
    text: str = ""
    choices: tuple[str, ...] = ()


class Settled(Fact, frozen=True, tag="settled"):
    id: str = ""
    answer: str = ""  # none, if it was withdrawn


class Spent(Fact, frozen=True, tag="spent"):
    usd: float = 0  # by the ticket so far


class Noted(Fact, frozen=True, tag="noted"):
    text: str = ""
    is_fault: bool = False


class Slept(Fact, frozen=True, tag="slept"):
    lasted: int = 0


class Stopped(Fact, frozen=True, tag="stopped"):
    pass


class Resumed(Fact, frozen=True, tag="resumed"):
    """The daemon has started. A question that is not listed is open no more."""

    questions: tuple[str, ...] = ()


AnyFact = (
    Described
    | Moved
    | Limited
    | Switched
    | Lined
    | TrainEnded
    | Asked
    | Settled
    | Spent
    | Noted
    | Slept
    | Stopped
    | Resumed
)


class Sent(Struct, frozen=True, gc=False):
    """A message about a ticket."""

    at: int
    ticket: str
    sender: str
    to: str
    kind: str
    text: str
