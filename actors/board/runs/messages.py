"""What the roles tell the board about a milestone's run."""

from actors.board.runs.rows import RunBudget, Spend
from runtime import Message


class RunRequest(Message):
    """About the run of a milestone."""


class BeginRun(RunRequest, tag="runs.begin"):
    """From now on, what the slug's sessions use counts for this milestone."""

    slug: str
    milestone: int
    title: str = ""


class SetBudget(RunRequest, tag="runs.set-budget"):
    """An orchestrator has read the config. This also opens a run again that was closed."""

    slug: str
    milestone: int
    budget: RunBudget


class EndRun(RunRequest, tag="runs.end"):
    """The milestone's last ticket is done."""

    slug: str


class Spent(RunRequest, tag="runs.spent"):
    """All that one launch of a session has used so far, so a repeat counts for nothing."""

    slug: str
    task: str
    session: str
    launch: int
    total: Spend
