"""What the console asks before it steers. Each gives a proposal, or says why there is none."""

from actors import names, words
from adapters.console.dialogs import Option, Proposal
from adapters.report import views

_DIGITS = "123456789"


def park(ticket: views.Ticket) -> Proposal:
    return Proposal(
        f"Park #{ticket.number}, {ticket.title}?",
        "Its agent stops. Its work is kept, and its slot and files go to others.",
        [Option("y", "Park it", words.ParkTicket(names.ticket_id(ticket.number)))],
    )


def abort(ticket: views.Ticket) -> Proposal:
    return Proposal(
        f"Stop #{ticket.number}, {ticket.title}?",
        "The ticket is cancelled. Its worktree and branch are kept.",
        [Option("y", "Cancel the ticket", words.AbortTicket(names.ticket_id(ticket.number)))],
    )


def swap(ticket: views.Ticket) -> Proposal | str:
    later, earlier = names.ticket_id(ticket.number), ticket.lands_after
    if not earlier:
        return f"No landing order holds {later} back, so there is nothing to swap."
    keys = "y" if len(earlier) == 1 else _DIGITS
    return Proposal(
        f"Let {later}, {ticket.title}, land first?",
        "The other ticket then waits for this one, and takes in its change.",
        [
            Option(key, f"Land {later} before {first}", words.SwapTickets(later, first))
            for key, first in zip(keys, map(names.ticket_id, earlier), strict=False)
        ],
    )


def stop_role(slug: str) -> Proposal:
    roles = (
        (names.orchestrator(slug), "starts no more tickets, and ends after its agents"),
        (names.planner(slug), "reports, and its tab closes"),
        (names.operator(slug), "ends last, after the other two"),
    )
    return Proposal(
        f"Stop a role of {slug}?",
        "No work is lost. `huntaway run` takes the milestone up again.",
        [
            Option(key, f"{name} {effect}", words.Dismiss(slug, name))
            for key, (name, effect) in zip(_DIGITS, roles, strict=False)
        ],
    )
