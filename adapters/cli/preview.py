"""What `huntaway run` is about to do, for the user to agree to."""

from collections.abc import Sequence

import attrs
from msgspec.structs import replace

from actors.agent.terms import by_pull_request, may_skip_update, merge_method
from actors.names import GENERAL
from actors.ports.protection import Protection
from adapters.cli.printing import echo, echo_wrapped
from adapters.forecast.advice import advise
from adapters.forecast.plans import files_unnamed
from adapters.forecast.printing import duration, in_words
from adapters.plans.model import Plan, PlannedMilestone
from adapters.project.settings import Settings
from adapters.report.text import counted, one_line

TICKETS_SHOWN = 20


def print_milestone(milestone: PlannedMilestone) -> None:
    count = counted(len(milestone.tickets), "open ticket")
    planned = "the planner drafts its tickets, and you approve them"
    echo_wrapped(f"{one_line(milestone.title)}: {planned if milestone.draft else count}", bold=True)
    for ticket in milestone.tickets[:TICKETS_SHOWN]:
        after = ", ".join(f"#{number}" for number in ticket.blocked_by)
        notes = (f" (after {after})" if after else "") + (" (on hold)" if ticket.on_hold else "")
        echo_wrapped(one_line(ticket.title) + notes, f"  #{ticket.number} ")
    if len(milestone.tickets) > TICKETS_SHOWN:
        echo(f"  and {len(milestone.tickets) - TICKETS_SHOWN} more")


def print_terms(settings: Settings, protection: Protection) -> None:
    config, repo = settings.config, settings.setup.repo
    limits, landing = config.limits, config.landing
    cap = f", and {limits.total_agents} in all" if limits.total_agents else ""
    base = f"{repo.base} of the remote {repo.remote}" if repo.remote else f"your local {repo.base}"
    if not by_pull_request(landing, protection):
        lands, merges = f"directly on {base}", "huntaway, after verify and review, without asking"
    else:
        how: str = "merge queue" if protection.queue else merge_method(landing, protection)
        if not protection.queue and may_skip_update(config, protection):
            how += ", with no update unless files overlap"
        lands = f"on {base}, by pull request to {repo.github} ({how})"
        merges = "you" if landing.merged_by == "user" else "huntaway, once the checks have passed"
        if protection.reviews:
            merges += f", after {counted(protection.reviews, 'approving review')}"
    terms = {
        "Agents": f"up to {limits.agents} at once for each milestone{cap} ({config.sessions.kind})",
        "Verify": _commands(config.verify.commands) or "nothing: no verify command is set",
        "Changes land": lands,
        "Who merges": merges,
    }
    _print_table(terms)


def print_outlook(plan: Plan, protection: Protection) -> None:
    """Prints nothing if the simulator cannot tell."""
    if not (advice := advise(_as_simulated(plan, protection))):
        return
    total = sum(len(milestone.tickets) for milestone in plan.milestones)
    part = f" for the first {advice.tickets} tickets" if advice.tickets < total else ""
    simulated = f"{duration(advice.seconds)}{part}, with assumed durations and no faults"
    if unnamed := files_unnamed(plan):
        simulated += f"\nNo files are named in {unnamed:,} of {counted(total, 'ticket')}"
    eased = f"{duration(advice.seconds_after)} with {one_line(advice.change)}"
    _print_table(
        {
            "Simulated": simulated,
            "Bottleneck": f"{in_words(advice.limit)}, for {advice.limit.share:.0%} of that time",
            "To ease it": eased if advice.change else "no single change was found to help",
        }
    )


def _as_simulated(plan: Plan, protection: Protection) -> Plan:
    """The simulated base has no protection, and loose tickets need a milestone to begin in."""
    landing = plan.config.landing
    if by_pull_request(landing, protection):
        landing = replace(landing, mode="pull-request")
    milestones = tuple(
        attrs.evolve(each, title="Loose") if each.slug == GENERAL else each
        for each in plan.milestones
    )
    return Plan(milestones, replace(plan.config, landing=landing), plan.simulation)


def _print_table(rows: dict[str, str]) -> None:
    echo()
    for name, text in rows.items():
        echo_wrapped(text, f"{name + ':':14}")


def _commands(commands: Sequence[str]) -> str:
    return "\n".join(map(one_line, commands))
