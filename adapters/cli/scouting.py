"""Reads what a run would take on from the tracker, before any daemon does."""

import anyio

from actors.agent.terms import objection
from actors.names import slug_of
from actors.ports.protection import Protection, ReadProtection
from actors.ports.tracker import Issues, ListIssues, ListMilestones, Milestones
from adapters.daemon import ports
from adapters.plans.conversions import ticket_of
from adapters.plans.model import PlannedMilestone
from adapters.project.errors import SetupError
from adapters.project.home import Home
from adapters.project.settings import Settings
from runtime import Message, Trouble


def read_protection(home: Home, settings: Settings) -> Protection:
    """Raises `SetupError` if no change could land under these settings."""
    repo = settings.setup.repo
    if not (repo.remote and repo.github):
        return Protection()
    protection = anyio.run(ports.github_port(home), ReadProtection(), backend="trio")
    if not isinstance(protection, Protection):
        raise _unreadable(protection)
    if found := objection(settings.config.landing, protection):
        raise SetupError(*found)
    return protection


def read_github_milestone(home: Home, slug: str, *, plan_first: bool) -> PlannedMilestone:
    return anyio.run(_read_github_milestone, home, slug, plan_first, backend="trio")


async def _read_github_milestone(home: Home, slug: str, plan_first: bool) -> PlannedMilestone:
    tracker = ports.github_port(home)
    if not isinstance(listed := await tracker(ListMilestones()), Milestones):
        raise _unreadable(listed)
    ours = (each for each in listed.milestones if slug_of(each.title) == slug)
    if (milestone := max(ours, key=lambda each: each.is_open, default=None)) is None:
        return PlannedMilestone(f"{slug} (new on GitHub)", (), draft=True)
    if not milestone.is_open:
        raise SetupError(f"the milestone “{milestone.title}” is closed", "reopen it on GitHub")
    if not isinstance(found := await tracker(ListIssues(milestone.number)), Issues):
        raise _unreadable(found)
    in_order = sorted(found.issues, key=lambda issue: issue.number)
    tickets = tuple(ticket_of(issue) for issue in in_order if issue.state == "open")
    return PlannedMilestone(milestone.title, tickets, draft=plan_first or not tickets)


def _unreadable(reply: Message) -> SetupError:
    return SetupError(f"cannot read GitHub: {reply.error if isinstance(reply, Trouble) else reply}")
