"""What a run is about to do, read before any daemon starts, for the user to agree to."""

from collections.abc import Sequence
from pathlib import Path
from typing import TypeVar

import anyio
import attrs
import click
from msgspec.structs import replace

from actors.agent.landing.policy import merge_method, objection
from actors.base.config import Config, Landing, SessionRole, Sessions
from actors.base.names import GENERAL, slug_of
from actors.base.words import ApproveText
from actors.board.task import TASKS
from actors.board.tickets.loose import LooseSelection, select
from actors.ports.forge import Protection, ReadProtection, by_pull_request
from actors.ports.issues import (
    Candidates,
    FindIssues,
    Issue,
    Issues,
    ListIssues,
    ListMilestones,
    Milestones,
)
from adapters.daemon import tracker_choice
from adapters.daemon.storage import read_state
from adapters.ports.trackers import router
from adapters.ports.trackers.registry import GITHUB, Tracker
from adapters.project.home import Home
from adapters.project.plans.conversions import ticket_of
from adapters.project.plans.model import Plan, PlannedMilestone
from adapters.project.settings import Settings, read_settings
from adapters.sim.forecast.advice import advise
from adapters.sim.forecast.plans import files_unnamed
from adapters.sim.forecast.printing import duration
from adapters.support.errors import SetupError
from adapters.support.text import counted, one_line
from adapters.ui.cli.preview_confinement import Confining
from adapters.ui.cli.preview_tickets import print_strangers, print_tickets
from adapters.ui.cli.printing import echo, echo_wrapped
from adapters.ui.setup.doctor.config import check_merger
from adapters.ui.setup.doctor.kinds import costless
from runtime import Message, Trouble
from runtime.state import State

M = TypeVar("M", bound=Message)

_CLOSING = {
    True: "a milestone closes once nothing of it is left. With --no-close, it asks",
    False: "you are asked before a milestone closes. With --close, it closes by itself",
}


def read_milestone(
    home: Home, tracker: Tracker, slug: str, *, plan_first: bool
) -> tuple[PlannedMilestone, tuple[Issue, ...]]:
    """With its open issues."""
    return anyio.run(_read_milestone, home, tracker, slug, plan_first, backend="trio")


async def _read_milestone(
    home: Home, tracker: Tracker, slug: str, plan_first: bool
) -> tuple[PlannedMilestone, tuple[Issue, ...]]:
    ask = router.open_reader(home, tracker)
    listed = _expected(await ask(ListMilestones()), Milestones, tracker)
    ours = (each for each in listed.milestones if slug_of(each.title) == slug)
    if (milestone := max(ours, key=lambda each: each.is_open, default=None)) is None:
        return PlannedMilestone(f"{slug} (new on {tracker.title})", (), draft=True), ()
    if not milestone.is_open:
        cause = f"the milestone “{milestone.title}” is closed"
        raise SetupError(cause, f"reopen it on {tracker.title}")
    found = _expected(await ask(ListIssues(milestone.number)), Issues, tracker)
    in_order = sorted(found.issues, key=lambda issue: issue.number)
    issues = tuple(issue for issue in in_order if issue.state == "open")
    tickets = tuple(map(ticket_of, issues))
    return PlannedMilestone(milestone.title, tickets, draft=plan_first or not tickets), issues


def read_selection(home: Home, tracker: Tracker, find: FindIssues) -> LooseSelection:
    reply = anyio.run(router.open_reader(home, tracker), find, backend="trio")
    if not isinstance(reply, Candidates):
        raise SetupError(_fault(reply))
    if not reply.candidates:
        raise SetupError(f"no open issue has the label “{find.label}”", "`gh label list` has all")
    # Another tracker's tickets are about to be set aside.
    state = read_state(home) if tracker_choice.current(home) == tracker else State()
    return select(reply.candidates, state.rows(TASKS), state.cells.__contains__)


def as_milestone(issues: tuple[Issue, ...]) -> PlannedMilestone:
    return PlannedMilestone(GENERAL, tuple(map(ticket_of, issues)))


def read_protection(home: Home, tracker: Tracker, settings: Settings) -> Protection:
    """Raises `SetupError` if no change could land under these settings."""
    repo = settings.setup.repo
    if not (repo.remote and repo.github):
        return Protection()
    reply = anyio.run(router.open_reader(home, tracker), ReadProtection(), backend="trio")
    protection = _expected(reply, Protection, GITHUB)
    if found := objection(settings.config.landing, protection):
        raise SetupError(*found)
    return protection


def _expected(reply: Message, kind: type[M], source: Tracker) -> M:
    if not isinstance(reply, kind):
        raise SetupError(f"cannot read {source.title}: {_fault(reply)}")
    return reply


def _fault(reply: Message) -> str:
    return reply.error if isinstance(reply, Trouble) else repr(reply)


def agree(
    home: Home,
    tracker: Tracker,
    milestones: list[PlannedMilestone],
    plan: Path | None,
    *,
    yes: bool,
    issues: tuple[Issue, ...] = (),
    closes: bool | None = None,
) -> list[ApproveText]:
    """Shows the preview, and raises `SetupError` unless the user says yes.

    Their yes also approves the strangers' texts that it showed. `closes` is whether the
    milestones close unasked; loose tickets have no close.
    """
    print_tickets(milestones, issues)
    approvals = print_strangers(issues, is_read=not yes)
    settings = read_settings(home, plan)
    protection = read_protection(home, tracker, settings)
    print_terms(settings, protection, closes=closes)
    confining = print_confinement(home, settings, may_try=not yes)
    print_outlook(Plan(tuple(milestones), settings.config, settings.simulation), protection)
    if (before := tracker_choice.current(home)) and before != tracker:
        echo_wrapped(f"The record of the runs from {before.title} will be set aside.")
    echo()
    has_warned = confining.warn()
    try:
        agreed = yes or click.confirm("Start all the same?" if has_warned else "Start?")
    except click.Abort:
        echo()
        flags = "--yes --close (--yes alone asks before a milestone closes)" if closes else "--yes"
        raise SetupError("nothing was started", f"answer y, or give {flags}") from None
    if not agreed:
        raise SetupError("nothing was started")
    if has_warned:
        confining.accept()
    return approvals


def print_confinement(home: Home, settings: Settings, *, may_try: bool) -> Confining:
    confining = Confining.look(home, settings, may_try=may_try)
    _print_table(confining.rows)
    return confining


def print_terms(settings: Settings, protection: Protection, *, closes: bool | None = None) -> None:
    config, repo = settings.config, settings.setup.repo
    limits, landing = config.limits, config.landing
    cap = f", and {limits.total_agents} in all" if limits.total_agents else ""
    base = f"{repo.base} of the remote {repo.remote}" if repo.remote else f"your local {repo.base}"
    if not by_pull_request(landing, protection):
        keeps = landing.method == "rebase"
        form = "with their commits kept" if keeps else "as one commit for each ticket"
        lands = f"directly on {base}, {form}"
        merges = "huntaway, after verify and review"
        for ignored in check_merger(settings, protection):
            merges += f"\n{ignored.detail}: {ignored.fix}"
    else:
        how = "from your fork" if protection.read_only else _method(landing, protection)
        if landing.update == "on-overlap" and not (protection.queue or protection.strict):
            how += ", with no update unless files overlap"
        lands = f"on {base}, by pull request to {repo.github} ({how})"
        merges = "you" if landing.merged_by == "user" else "huntaway, once the checks have passed"
        merges = "the project's maintainers" if protection.read_only else merges
        if protection.other_rules:
            lands += f"\nThe branch needs {', '.join(protection.other_rules)}"
        if protection.reviews:
            merges += f", after {counted(protection.reviews, 'approving review')}"
    kinds = _kinds(config.sessions, "agent")
    terms = {
        "Agents": f"up to {limits.agents} at once for each milestone{cap} ({kinds})",
        **_other_roles(config.sessions),
        "Verify": _commands(config.verify.commands) or "nothing: no verify command is set",
        "Changes land": lands,
        "Who merges": merges,
        "Your word": _what_waits(config, protection),
    }
    if closes is not None:
        terms["Closing"] = _CLOSING[closes]
    _print_table(terms)


def _kinds(sessions: Sessions, role: SessionRole) -> str:
    first, *others = map(one_line, sessions.kinds_of(role))
    return f"{first}, or {' or '.join(others)} under its usage limit" if others else first


def _other_roles(sessions: Sessions) -> dict[str, str]:
    """Those that differ from the agents, and what that means for the figures in dollars."""
    by_kind, agents = sessions.roles_by_kind(), sessions.kinds_of("agent")
    roles = dict.fromkeys(role for each in by_kind.values() for role in each)
    lines = [f"{r}s: {_kinds(sessions, r)}" for r in roles if sessions.kinds_of(r) != agents]
    if len(by_kind) > 1 and (silent := costless(sessions)):
        lines.append(f"Costs leave out {one_line(silent)}")
    return {"Sessions": "\n".join(lines)} if lines else {}


def _method(landing: Landing, protection: Protection) -> str:
    return "merge queue" if protection.queue else merge_method(landing, protection)


def _what_waits(config: Config, protection: Protection) -> str:
    merges = config.landing.merged_by == "user" and not protection.read_only
    if merges and by_pull_request(config.landing, protection):
        return "every change waits for you to merge its pull request"
    if config.approval.every_change:
        return "every change waits for you (approval.every_change)"
    if config.approval.guard:
        return (
            "only guarded changes wait for you: those that drop tests, or touch what checks or "
            "steers the work. To see all, set approval.every_change = true"
        )
    return "no change waits for you, not even one to huntaway.toml (approval.guard = false)"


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
            "Bottleneck": f"{advice.limit.in_words}, for {advice.limit.share:.0%} of that time",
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
