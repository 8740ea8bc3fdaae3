"""What must hold for a plan as a whole, whichever source it came from."""

import graphlib

from actors.base.names import GENERAL, ticket_id
from adapters.project.plans.model import MAX_TICKETS, Plan, PlannedMilestone, PlannedTicket
from adapters.project.plans.simulation import UserHours
from adapters.support.reading.place import Place
from adapters.support.reading.values import describe

# A milestone's issues travel in one message, which the runtime bounds at twice this.
MAX_MILESTONE_MIB = 8


def check_plan(plan: Plan, place: Place) -> None:
    _check_milestones(plan.milestones, place)
    homes = _milestones_by_ticket(plan.milestones, place)
    if len(homes) > MAX_TICKETS:
        raise place.error(f"{len(homes):,} tickets are more than the limit of {MAX_TICKETS:,}")
    tickets = [ticket for milestone in plan.milestones for ticket in milestone.tickets]
    for ticket in tickets:
        _check_ticket(ticket, homes, place.ticket(ticket.number))
    _check_for_cycle(tickets, place)
    check_hours(plan.simulation.user, place)


def _check_milestones(milestones: tuple[PlannedMilestone, ...], place: Place) -> None:
    if not milestones:
        raise place.error("the plan is empty; add a [[milestone]] with a [[milestone.ticket]]")
    titles_by_slug: dict[str, str] = {}
    for position, milestone in enumerate(milestones, 1):
        here = place.part(f"milestone {position}")
        title, slug = describe(milestone.title), milestone.slug
        if not milestone.title.strip():
            raise here.error("the title is empty")
        if not slug:
            raise here.error(f'the title {title} gives no slug; begin it with a word like "M1"')
        if slug == GENERAL:
            raise here.error(f"{title} has the slug of loose tickets; begin it with another word")
        if slug in titles_by_slug:
            raise place.error(
                f"the milestones {titles_by_slug[slug]} and {title} share the slug "
                f"{describe(slug)}; begin each title with a different word"
            )
        if not (milestone.tickets or milestone.draft):
            raise here.error(
                f"{title} has no tickets; add a [[milestone.ticket]] below it, "
                "or `draft = true` to have the planner draft them"
            )
        if _bytes_of_text(milestone) > MAX_MILESTONE_MIB * 2**20:
            raise here.error(
                f"the tickets of {title} hold more than the limit of {MAX_MILESTONE_MIB} MiB of "
                "text; split the milestone, or have its tickets point to files"
            )
        titles_by_slug[slug] = title


def _bytes_of_text(milestone: PlannedMilestone) -> int:
    texts = (text for each in milestone.tickets for text in (each.title, each.body, *each.files))
    return sum(len(text.encode()) for text in texts)


def _milestones_by_ticket(
    milestones: tuple[PlannedMilestone, ...], place: Place
) -> dict[int, PlannedMilestone]:
    homes: dict[int, PlannedMilestone] = {}
    for milestone in milestones:
        for ticket in milestone.tickets:
            if first := homes.get(ticket.number):
                raise place.ticket(ticket.number).error(
                    f"the number is repeated: {describe(ticket.title)} "
                    f"has the number of an earlier ticket in {describe(first.title)}"
                )
            homes[ticket.number] = milestone
    return homes


def _check_ticket(ticket: PlannedTicket, homes: dict[int, PlannedMilestone], place: Place) -> None:
    if not ticket.title.strip():
        raise place.error("the title is empty")
    for blocker in ticket.blocked_by:
        home = homes.get(blocker)
        if home is None:
            raise place.error(f"its blocker #{blocker} does not exist")
        if home.draft and home is not homes[ticket.number]:
            raise place.error(
                f"its blocker #{blocker} is in the draft milestone {describe(home.title)}, so it "
                "does not exist yet; put both in one milestone, or take `draft` off that one"
            )


def _check_for_cycle(tickets: list[PlannedTicket], place: Place) -> None:
    try:
        graphlib.TopologicalSorter({each.number: each.blocked_by for each in tickets}).prepare()
    except graphlib.CycleError as error:
        # graphlib puts a blocker before the ticket that it blocks.
        cycle = " -> ".join(map(ticket_id, reversed(error.args[1])))
        raise place.error(f"tickets form a cycle, each blocked by the next: {cycle}") from None


def check_hours(user: UserHours, place: Place) -> None:
    if user.from_hour == user.to_hour or (user.from_hour, user.to_hour) == (24, 0):
        here = place.key("simulation").key("user")
        raise here.error(
            f"from_hour {user.from_hour} and to_hour {user.to_hour} leave the user no time "
            "to answer; write 0 and 24 for the whole day"
        )
