"""A plan, whichever source it was read from."""

from typing import Literal

import attrs

from actors.base.config import Config
from actors.base.names import slug_of
from actors.ports.issues import Listing
from adapters.project.plans.real_changes import RealChange
from adapters.project.plans.simulation import SimulationSettings
from adapters.support.text import labelled

Priority = Literal["urgent", "high", "medium", "none", "low"]  # highest first

MAX_TICKETS = 10_000
MAX_TITLE = 1_000
MAX_PATH = 1_000
MAX_PATH_LEVELS = 64
MAX_GLOBS = 200  # in one list: an overlap is found by trying each against each
MAX_NAMED_PATHS = 1_000  # in one issue. A list as long as that is a log or a dump
GIT_TIMEOUT_SECONDS = 120


@attrs.frozen
class PlannedTicket:
    number: int
    title: str
    body: str = ""
    files: tuple[str, ...] = ()
    blocked_by: tuple[int, ...] = ()
    priority: Priority = "none"
    on_hold: bool = False
    listing: Listing | None = None  # only a task of a list has one

    @property
    def label(self) -> str:
        return labelled(self.listing.id if self.listing else "", self.title)


@attrs.frozen
class PlannedMilestone:
    title: str
    tickets: tuple[PlannedTicket, ...]
    description: str = ""
    # The planner has yet to draft these tickets, and the user to approve them.
    draft: bool = False

    @property
    def slug(self) -> str:
        return slug_of(self.title)


@attrs.frozen
class Plan:
    """Earlier milestones land first."""

    milestones: tuple[PlannedMilestone, ...]
    config: Config = attrs.Factory(Config)
    simulation: SimulationSettings = attrs.Factory(SimulationSettings)
    real_changes: tuple[RealChange, ...] = ()  # only a plan from a history has them

    def with_settings_of(self, other: "Plan") -> "Plan":
        return attrs.evolve(self, config=other.config, simulation=other.simulation)


NO_SETTINGS = Plan(())  # what a plan overrides where there is no huntaway.toml
