"""A plan, whichever source it was read from."""

from typing import Literal

import attrs

from actors.config import Config
from actors.names import slug_of
from adapters.plans.place import PlanError as PlanError
from adapters.sim.settings import Settings

Priority = Literal["urgent", "high", "medium", "none", "low"]  # highest first


@attrs.frozen
class PlannedTicket:
    number: int
    title: str
    body: str = ""
    files: tuple[str, ...] = ()
    blocked_by: tuple[int, ...] = ()
    priority: Priority = "none"
    on_hold: bool = False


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
    simulation: Settings = attrs.Factory(Settings)
