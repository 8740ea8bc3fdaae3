"""Makes the twins and the simulated user of a plan."""

from actors.base import names
from actors.ports.issues import Milestone
from adapters.project.plans.conversions import drafts_of, first_word, issue_of
from adapters.project.plans.model import Plan
from adapters.sim.twins.assistant import AssistantTwin
from adapters.sim.twins.chat import ChatTwin
from adapters.sim.twins.ci import workflow_for
from adapters.sim.twins.files import FilesTwin
from adapters.sim.twins.judge import JudgeTwin
from adapters.sim.twins.repo import RepoTwin
from adapters.sim.twins.terminal import TerminalTwin
from adapters.sim.twins.tracker import Reserved, TrackerTwin
from adapters.sim.twins.twin import World
from adapters.sim.user import UserTwin
from runtime import Actor


def twins(plan: Plan, world: World) -> dict[str, Actor]:
    drafts = {
        milestone.slug: drafts_of(milestone) for milestone in plan.milestones if milestone.draft
    }
    return {
        names.ASSISTANT: AssistantTwin(world, drafts),
        names.CHAT: ChatTwin(world, bool(plan.config.desk.allowed or plan.config.desk.controllers)),
        names.FILES: FilesTwin(world, plan.config),
        names.JUDGE: JudgeTwin(world),
        names.REPO: RepoTwin(world, real_changes=plan.real_changes),
        names.TERMINAL: TerminalTwin(world),
        names.TRACKER: _tracker(plan, world),
    }


def user(plan: Plan, world: World) -> Actor:
    """They begin every milestone of the plan at once."""
    return UserTwin(world, [first_word(milestone) for milestone in plan.milestones])


def _tracker(plan: Plan, world: World) -> TrackerTwin:
    numbered = list(enumerate(plan.milestones, 1))
    posted = [(number, milestone) for number, milestone in numbered if not milestone.draft]
    return TrackerTwin(
        world,
        tuple(Milestone(number, each.title, each.description) for number, each in posted),
        tuple(issue_of(ticket, number) for number, each in posted for ticket in each.tickets),
        {milestone.slug: number for number, milestone in numbered},
        [
            Reserved(number, place, ticket.number, ticket.on_hold)
            for number, milestone in numbered
            if milestone.draft
            for place, ticket in enumerate(milestone.tickets, 1)
        ],
        max((ticket.number for each in plan.milestones for ticket in each.tickets), default=0),
        workflow=workflow_for(plan.config),
    )
