"""Why a ticket waits, as one value. It is worked out when it is wanted, and never stored."""

from enum import StrEnum
from typing import NamedTuple


class Reason(StrEnum):
    """The values appear in the board's refusals and on the MCP wire."""

    # The user
    TAKEN = "taken"
    PARKED = "parked"
    ON_HOLD = "on-hold"
    VISITED = "visited"  # they have stepped into one of its tabs
    PROMPT = "prompt"  # one of its sessions shows one, such as for a permission
    ANSWER = "answer"
    BLOCK = "block"  # any that awaits no decision

    # What holds many tickets alike
    PAUSE = "paused"
    USAGE_LIMIT = "quota"
    CREDITS = "credits"
    TROUBLE = "trouble"  # of a session: its login, an outage, or what its screen shows
    BROKEN_BASE = "broken-base"

    # Before its start
    NOT_RUNNING = "not-running"  # its milestone
    BUDGET = "budget"
    RESERVE = "reserve"
    BOUND = "bound"  # too many tickets wait for the user
    BLOCKERS = "blockers"
    FILES = "files"
    SLOT = "slot"  # or in flight, to get one back

    # In flight
    GIVING_WAY = "giving-way"  # to nearer tickets, while little is left of the usage limit
    PARENT = "parent"  # on which it is stacked
    VERIFY_QUEUE = "verify-queue"
    BLOCKER_TO_LAND = "blocker-to-land"
    LANDING_ORDER = "landing-order"
    CORRECTION = "correction"
    BASE_QUEUE = "base-queue"  # the lander's, behind a train or for the next
    LANDER_VERIFY = "lander-verify"  # its train has no place in the verify queue yet
    PULL_UPDATE = "pull-update"  # of another ticket, for which the lander holds the base still
    PULL_REQUEST = "pull-request"
    BASE_CI = "base-ci"


class Delay(NamedTuple):
    reason: Reason
    on: tuple[str, ...] = ()  # the tickets that it waits for
    files: tuple[str, ...] = ()  # of theirs, that it needs
    questions: tuple[str, ...] = ()  # the open ones about it
    train: int = 0  # the one under way, which it is behind


class Line(NamedTuple):
    """Where the lander stands."""

    offered: tuple[str, ...] = ()  # in order, with those of the train
    train: int = 0  # the number of the one under way
    aboard: tuple[str, ...] = ()
    doing: str = ""
    awaited: str = ""  # a pull request that must be updated first
    queues_to_verify: bool = False
