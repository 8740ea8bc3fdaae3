"""Puts a provider of issues and the forge behind one address."""

from collections.abc import Awaitable, Callable
from functools import partial
from pathlib import Path

import attrs

from actors.ports.forge import ForgeRequest
from actors.ports.issues import IssueRequest
from adapters.ports.github import GitHubClient, GitHubForge
from adapters.ports.trackers.registry import IssueProvider, Tracker, UsedNumbers
from adapters.project.home import Home
from adapters.project.settings import Settings, read_settings
from runtime import Failed, Message


@attrs.frozen
class Router:
    issues: Callable[[IssueRequest], Awaitable[Message]]
    forge: Callable[[ForgeRequest], Awaitable[Message]]
    quicken: Callable[[], None] = lambda: None  # has polls bring their news soon

    async def __call__(self, request: Message) -> Message:
        match request:
            case IssueRequest():
                return await self.issues(request)
            case ForgeRequest():
                return await self.forge(request)
        return Failed(f"the tracker does not serve {type(request).__name__}")


def open_tracker(
    home: Home, tracker: Tracker, settings: Callable[[], Settings], used: UsedNumbers
) -> tuple[Router, IssueProvider]:
    """The daemon's port, and the provider behind it."""
    github = GitHubClient(home, settings)
    issues = tracker.open(home, github, used)
    forge = GitHubForge(github, has_the_issues=tracker.needs_github)
    return Router(issues.serve, forge, github.quicken), issues


def open_reader(home: Home, tracker: Tracker) -> Router:
    """For a command's own reads, whether or not a daemon runs."""
    github = GitHubClient(home, partial(read_settings, home))
    return Router(tracker.open(home, github).peek, GitHubForge(github))


def latest_plan(home: Home, tracker: Tracker) -> Path | None:
    """The plan file whose settings are in force."""
    return tracker.open(home, GitHubClient(home, partial(read_settings, home))).latest_plan()
