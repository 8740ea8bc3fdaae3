"""Every setting of the protocol, with its default. Times are in milliseconds."""

from typing import Annotated, Literal, get_args

from msgspec import Meta, field

from actors.base.board_settings import BoardSettings
from runtime import HOUR, MINUTE, SECOND, Data

Duration = Annotated[int, Meta(gt=0, title="duration")]
Count = Annotated[int, Meta(ge=0)]
Positive = Annotated[int, Meta(ge=1)]
Word = Annotated[str, Meta(min_length=1)]


class Limits(Data, tag="config.limits"):
    agents: Positive = 3  # for each milestone
    total_agents: Count = 0  # over all milestones; 0 is no cap
    review_loops: Positive = 5
    rounds: Count = 3
    close_passes: Positive = 3
    overtakes: Count = 2
    reminders: Count = 2
    replacements: Count = 2
    verifies: Positive = 2  # at once
    reserve: Annotated[int, Meta(ge=1, le=100)] = 80  # percent of a usage limit; no start above it
    waiting: Positive = 20  # tickets that wait for the user; no start at that many


class Overlap(Data, tag="config.overlap"):
    shareable: tuple[Word, ...] = ()  # paths, folders or globs that count for no overlap
    by: Literal["lines", "files"] = "lines"
    exclusive: tuple[Word, ...] = ()  # where any two changes clash, even by lines


class ApprovalSettings(Data, tag="config.approval"):
    every_plan: bool = False
    every_change: bool = False
    guard: bool = True  # a change to what checks or steers the work waits for the user
    guarded: tuple[Word, ...] = ()  # paths, folders or globs, beside those that are built in


class Waits(Data, tag="config.waits"):
    landing: Duration = 60 * MINUTE
    poll: Duration = 30 * SECOND
    sync: Duration = 5 * MINUTE
    pane: Duration = 10 * MINUTE
    receipt: Duration = 2 * MINUTE
    turn: Duration = 2 * HOUR
    close: Duration = 2 * HOUR
    rest: Duration = 20 * MINUTE  # after which a ticket's idle session is closed


class Ci(Data, tag="config.ci"):
    enabled: bool = True
    appear: Duration = 5 * MINUTE
    finish: Duration = 30 * MINUTE


class VerifySettings(Data, tag="config.verify"):
    commands: tuple[Word, ...] = ()
    env: tuple[Word, ...] = ()
    timeout: Duration = 30 * MINUTE


class Landing(Data, tag="config.landing"):
    """The protection of the base branch settles whatever is `auto`."""

    mode: Literal["auto", "direct", "pull-request"] = "auto"
    merged_by: Literal["user", "huntaway"] = "user"  # of a pull request
    method: Literal["auto", "squash", "merge", "rebase"] = "auto"
    update: Literal["auto", "always", "on-overlap"] = "auto"  # of a pull request, on a moved base
    # Files in which the lines that two changes add at one place are all kept.
    join: tuple[Word, ...] = tuple(
        f"**/{name}{ending}"
        for name in ("CHANGELOG", "CHANGES", "HISTORY", "NEWS")
        for ending in ("", ".md", ".rst", ".txt")
    )


class Model(Data, tag="config.model"):
    model: Word
    effort: Literal["low", "medium", "high", "xhigh", "max"]


SessionRole = Literal["operator", "planner", "orchestrator", "agent", "reviewer", "worker"]


class Sessions(Data, tag="config.sessions"):
    kind: Word = "claude"  # of each role that `kinds` does not name
    kinds: dict[SessionRole, tuple[Word, ...]] = field(default_factory=dict)  # then its fallbacks
    models: dict[SessionRole, Model] = field(default_factory=dict)  # for `kind` alone
    models_for: dict[Word, dict[SessionRole, Model]] = field(default_factory=dict)  # by kind
    operator: bool = False  # a session to talk the inbox over with
    orchestrator: bool = False  # a session that answers plan questions before the user sees them
    instructions: tuple[Word, ...] = ("AGENTS.md", "CLAUDE.md")  # sessions hear when these change

    def kinds_of(self, role: SessionRole) -> tuple[str, ...]:
        """In the order in which they are tried."""
        return tuple(dict.fromkeys(self.kinds.get(role) or (self.kind,)))

    def model_of(self, role: SessionRole, kind: str) -> Model | None:
        own = self.models_for.get(kind, {}).get(role)
        return own or (self.models.get(role) if kind == self.kind else None)

    def roles_by_kind(self) -> dict[str, list[SessionRole]]:
        """Each kind that may be started, with the roles that may run on it."""
        is_wanted = {"operator": self.operator, "orchestrator": self.orchestrator}
        found: dict[str, list[SessionRole]] = {}
        for role in get_args(SessionRole):
            for kind in self.kinds_of(role) if is_wanted.get(role, True) else ():
                found.setdefault(kind, []).append(role)
        return found


class HandoffSettings(Data, tag="config.handoff"):
    """When a session is replaced by a fresh one. 0 is never."""

    after: Count = 30  # instructions
    context: Annotated[int, Meta(ge=0, le=100)] = 70  # percent of its context window


class CloseSettings(Data, tag="config.close"):
    long_running: tuple[Word, ...] = ()  # slugs whose orchestrator outlives their milestone


class Budget(Data, tag="config.budget"):
    """What the sessions of one milestone may use before the user is asked. 0 is no limit."""

    tokens: Count = 0
    dollars: Annotated[float, Meta(ge=0, le=1e9)] = 0.0


class DeskSettings(Data, tag="config.desk"):
    """People are named by service and id, such as `telegram:1234`."""

    allowed: tuple[Word, ...] = ()  # they are heard, and see the tasks of their own chat
    controllers: tuple[Word, ...] = ()  # they also see every task, and stand for the user
    inbox_chat: str = ""  # where the inbox's items go
    workers: Positive = 5  # at once


class Config(Data, tag="config"):
    limits: Limits = Limits()
    overlap: Overlap = Overlap()
    approval: ApprovalSettings = ApprovalSettings()
    waits: Waits = Waits()
    ci: Ci = Ci()
    verify: VerifySettings = VerifySettings()
    landing: Landing = Landing()
    sessions: Sessions = Sessions()
    handoff: HandoffSettings = HandoffSettings()
    close: CloseSettings = CloseSettings()
    budget: Budget = Budget()
    desk: DeskSettings = DeskSettings()
    board: BoardSettings = BoardSettings()
