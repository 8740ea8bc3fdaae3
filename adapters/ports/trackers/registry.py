"""The trackers that a repository can run from. A new one is a package, and an entry here.

Quick commands import this module, so an entry imports its adapter only when it is used.
"""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Awaitable, Callable, Collection
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from adapters.project.home import Home

if TYPE_CHECKING:
    from actors.ports.issues import IssueRequest
    from adapters.ports.github import GitHubClient
    from adapters.project.plans.model import Plan
    from adapters.project.settings import Setup
    from runtime import Message

UsedNumbers = Callable[[], Awaitable[Collection[int]]]  # of tickets with a branch or a worktree


@dataclass(frozen=True)
class IssueProvider:
    serve: Callable[[IssueRequest], Awaitable[Message]]
    peek: Callable[[IssueRequest], Awaitable[Message]]  # for reads from outside the daemon
    add_plan: Callable[[Path], Awaitable[Plan]] | None = None
    latest_plan: Callable[[], Path | None] = lambda: None  # its settings override the config
    plan_files: Callable[[], tuple[Path, ...]] = tuple


class Tracker(ABC):
    name: str  # as stored
    title: str  # as the user reads it
    records: tuple[str, ...]  # what it keeps in the state folder
    needs_github = False

    @abstractmethod
    def open(
        self, home: Home, github: GitHubClient, used: UsedNumbers | None = None
    ) -> IssueProvider:
        """`github` is the forge's client: whoever else calls GitHub must share its rate limit."""

    def is_configured(self, setup: Setup) -> bool:
        """Whether the config names this service as the home of the issues."""
        return False

    def web_address(self, home: Home) -> str:
        """Of the repository, for links to its issues."""
        return ""


class _Plans(Tracker):
    name = "plans"
    title = "plan files"
    records = ("plans", "plans.json", "specs")

    def open(
        self, home: Home, github: GitHubClient, used: UsedNumbers | None = None
    ) -> IssueProvider:
        from adapters.ports.plan_tracker import PlanTracker

        plans = PlanTracker(home, used)
        return IssueProvider(
            plans, plans.peek, plans.begin, lambda: plans.latest, lambda: plans.files
        )


class _GitHub(Tracker):
    name = "github"
    title = "GitHub"
    records = ("github",)
    needs_github = True

    def open(
        self, home: Home, github: GitHubClient, used: UsedNumbers | None = None
    ) -> IssueProvider:
        from adapters.ports.github import GitHubIssues

        issues = GitHubIssues(github)
        return IssueProvider(issues, issues)

    def is_configured(self, setup: Setup) -> bool:
        return bool(setup.repo.github)

    def web_address(self, home: Home) -> str:
        from adapters.project.settings import read_settings

        github = read_settings(home).setup.repo.github
        return f"https://{github}" if github.count("/") == 2 else f"https://github.com/{github}"


PLANS: Tracker = _Plans()
GITHUB: Tracker = _GitHub()
# Of several that are configured, the first counts. GitHub may be named only as the forge.
TRACKERS = {tracker.name: tracker for tracker in (PLANS, GITHUB)}


def configured(setup: Setup) -> Tracker | None:
    return next((each for each in TRACKERS.values() if each.is_configured(setup)), None)
