"""Makes a plan of a milestone on GitHub, which it reads as a live run would."""

from collections.abc import Callable

import anyio
import attrs

from actors.base.names import slug_of
from actors.ports.issues import Issue, Milestone
from adapters.ports.github.issues.milestones import find_milestone, list_milestones
from adapters.ports.github.issues.reading import Reader
from adapters.ports.github.shared.api import Api
from adapters.ports.github.shared.errors import GitHubError
from adapters.ports.github.shared.gh import Gh, Repository
from adapters.project.plans.checks import check_plan
from adapters.project.plans.conversions import ticket_of
from adapters.project.plans.model import Plan, PlannedMilestone
from adapters.support.reading.place import InputError, Place

READ_SECONDS = 300


def plan_from_github(repository: str, slug: str, warn: Callable[[str], None]) -> Plan:
    """Its open issues are the tickets. Any bad input raises `InputError`."""
    try:
        milestone, issues = anyio.run(_read, repository, slug_of(slug), backend="trio")
    except GitHubError as error:
        raise InputError(str(error)) from error
    place = Place(repository).part(f"milestone {slug}")
    work = {issue.number: issue for issue in issues if issue.state == "open"}
    if not work:
        raise place.error("it has no open issue")
    for issue in work.values():
        for each in issue.waits_for:
            if each.state == "open" and (each.elsewhere or each.number not in work):
                outside = f"{each.key}, outside the milestone"
                warn(f"#{issue.number} waits for {outside}; it counts as done")
    tickets = []
    for ticket in map(ticket_of, work.values()):
        inside = tuple(number for number in ticket.blocked_by if number in work)
        tickets.append(attrs.evolve(ticket, blocked_by=inside))
    plan = Plan((PlannedMilestone(milestone.title, tuple(tickets), milestone.description),))
    check_plan(plan, place)
    return plan


async def _read(repository: str, slug: str) -> tuple[Milestone, tuple[Issue, ...]]:
    api = Api.apart(Gh(Repository.parse(repository)), READ_SECONDS)
    if milestone := await find_milestone(api, slug):
        return milestone, await Reader(api).of_milestone(milestone.number)
    slugs = [slug_of(each.title) for each in await list_milestones(api) if each.is_open]
    raise Place(repository).error(
        f"no milestone's title begins with {slug!r}; those open are: {', '.join(slugs) or 'none'}"
    )
