"""What the simulated world is like. The defaults are assumptions, not measurements."""

from typing import Annotated

from msgspec import Meta, field

from actors.base.config import Duration, Positive, Word
from runtime import DAY, HOUR, MINUTE, SECOND, Data

Chance = Annotated[float, Meta(ge=0, le=1)]
Hour = Annotated[int, Meta(ge=0, le=24)]
Dollars = Annotated[float, Meta(ge=0, le=1e9)]


class Durations(Data, tag="sim.durations"):
    """Each is a median. A single case takes between half and twice as long."""

    draft: Duration = 5 * MINUTE
    plan: Duration = 4 * MINUTE
    execute: Duration = 12 * MINUTE
    refine: Duration = 2 * MINUTE
    fix: Duration = 4 * MINUTE
    verify: Duration = 2 * MINUTE
    review: Duration = 3 * MINUTE
    ci: Duration = 4 * MINUTE
    workspace: Duration = 20 * SECOND
    answer: Duration = 5 * MINUTE


class Chances(Data, tag="sim.chances"):
    """How often ordinary work takes a turn. These are no faults: they happen in every profile."""

    question: Chance = 0.1
    extra_file: Chance = 0.1
    failed_verify: Chance = 0.1
    finding: Chance = 0.25
    false_finding: Chance = 0.3
    conflict: Chance = 0.3
    follow_up: Chance = 0.0


class UserHours(Data, tag="sim.user"):
    """The hours of the day in which the user answers."""

    from_hour: Hour = 0
    to_hour: Hour = 24
    # What their clock shows when the simulator's shows 0. With none, `from_hour`.
    start_hour: Annotated[float, Meta(ge=0, le=24)] | None = None

    @property
    def hours(self) -> int:
        return (self.to_hour - self.from_hour) % 24 or 24

    def next_present(self, time: int) -> int:
        """The first moment from `time` on that lies in their hours."""
        late = 0 if self.start_hour is None else round((self.start_hour - self.from_hour) * HOUR)
        into_day = (time + late) % DAY
        return time if into_day < self.hours * HOUR else time + DAY - into_day


class CostModel(Data, tag="sim.cost"):
    """An instruction takes many requests, and each one sends the session's whole context again."""

    requests_per_instruction: Positive = 10
    dollars_per_million_tokens: Dollars = 2.0  # a blend of input, output and cached input


class UsageWindows(Data, tag="sim.usage"):
    """How many dollars' worth of work each window of an account holds. 0 is no limit."""

    five_hour_dollars: Dollars = 0.0
    weekly_dollars: Dollars = 0.0


class SimulationSettings(Data, tag="sim.settings"):
    durations: Durations = Durations()
    chances: Chances = Chances()
    user: UserHours = UserHours()
    cost: CostModel = CostModel()
    usage: UsageWindows = UsageWindows()  # each kind of assistant has so much
    usage_for: dict[Word, UsageWindows] = field(default_factory=dict)  # by kind, in its place
