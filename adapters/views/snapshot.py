"""A run at one moment, as front ends read it. No other front end knows an actor's fields."""

from collections.abc import Iterator, Mapping
from functools import cached_property
from typing import TypeVar

import attrs

from actors.agent import agent
from actors.agent.landing.verdict import WatchChecks
from actors.agent.next_step import need_of
from actors.agent.work.verify_queue import TIMES
from actors.base import names
from actors.base.config import Config
from actors.base.items import BY_TASK, ITEMS, OPEN, SHELF, Item, question_id
from actors.board.runs.lookup import held_by_budget
from actors.board.task import ALL, BASE, BASES, TASKS, Base, Task
from actors.board.tickets.delay import Delay, Line
from actors.board.tickets.waiting import Circumstances, delay_of
from actors.inbox.inbox import Inbox
from actors.items.keeper import Keeper
from actors.lander.lander import Lander
from actors.lander.queue import CURRENT, IN_ORDER, QUEUE, TRAINS
from actors.operator.operator import Operator
from actors.operator.steps import Life
from actors.orchestrator.orchestrator import Orchestrator
from actors.ports.assistant import AwaitReport, Deliver
from actors.ports.rate_limit import SPELLS
from actors.ports.terminal import StartAgent
from actors.session import instruction
from actors.session.quota import Account, Quota
from actors.session.tabs import TABS, TABS_BY_TASK
from actors.session.troubles import SUFFERERS, SUFFERERS_BY_TASK, Sufferer
from actors.session.usage import SitOutLimit
from actors.session.visits import PROMPTS, VISITS, VISITS_BY_TASK
from runtime import Actor, Data, Table, View
from runtime.state import State, Wait

A = TypeVar("A", bound=Actor)
Row = TypeVar("Row", bound=Data)

_RETRIED_PORTS = (names.ASSISTANT, names.FILES, names.REPO, names.TERMINAL, names.TRACKER)
_NO_LINE = Line()


@attrs.frozen
class OperatedMilestone:
    """As its operator has it."""

    slug: str
    title: str
    life: Life


@attrs.frozen
class Orchestration:
    """Of a milestone whose tickets are being picked."""

    slug: str
    milestone: int
    config: Config
    is_stopping: bool


class RunSnapshot:
    """It copies nothing and so costs nothing, but holds only until the state's next step."""

    def __init__(self, state: State) -> None:
        self._state = state
        self.now = state.now
        self.last_id = state.last_id
        self.tasks: View[Task] = state.rows(TASKS)
        self.base = state.rows(BASES).get(BASE) or Base()

    def read(self, table: Table[Row]) -> View[Row]:
        return self._state.tables[table]

    def is_alive(self, name: str) -> bool:
        return name in self._state.cells

    def is_open(self, ask: int) -> bool:
        return ask in self._state.waits

    # Tickets

    def delay_of(self, ticket: Task) -> Delay | None:
        """Why it waits. None for a ticket that is moving, or has ended."""
        orchestrator = self._actor(names.orchestrator(ticket.slug), Orchestrator)
        given = Circumstances(
            base=self.base,
            config=orchestrator.config if orchestrator else None,
            need=need_of(ticket),
            questions=self._questions_about(ticket),
            attended=agent.attended_tickets(self) if self.base.reserved else (),
            is_visited=self.is_visited(ticket),
            is_at_a_prompt=bool(self.at_prompts(ticket)),
            is_over_budget=not ticket.agent and held_by_budget(self, ticket.slug) is not None,
            queues_to_verify=self._queues_to_verify(ticket.id),
            line=self.line if ticket.id in self.read(QUEUE) else _NO_LINE,
            outlasts_the_pause=self.base.paused and self.runs_a_job(ticket),
            is_troubled=self.trouble_of(ticket) is not None,
        )
        return delay_of(self.tasks, ticket, given)

    def is_visited(self, ticket: Task) -> bool:
        """The user has stepped into one of its tabs."""
        return self.read(VISITS).count(VISITS_BY_TASK, ticket.id) > 0 and ticket.is_active

    def resting(self, ticket: Task) -> tuple[str, ...]:
        """Those of its sessions whose tabs are closed for the time of its wait."""
        tabs = self.read(TABS).scan(TABS_BY_TASK, ticket.id) if ticket.agent else ()
        return tuple(sorted(tab.seat.name for tab in tabs if not tab.is_open))

    def at_prompts(self, ticket: Task) -> list[str]:
        """Those of its sessions that wait at a prompt, which only the user can answer."""
        if not (len(self.read(PROMPTS)) and ticket.is_active):
            return []
        sessions = (tab.seat.name for tab in self.read(TABS).scan(TABS_BY_TASK, ticket.id))
        return [session for session in sessions if session in self.open_prompts()]

    def trouble_of(self, ticket: Task) -> Sufferer | None:
        return self.read(SUFFERERS).first(SUFFERERS_BY_TASK, ticket.id)

    def sufferers(self) -> list[Sufferer]:
        return [each for _, each in self.read(SUFFERERS).items()]

    @cached_property
    def failing_ports(self) -> Mapping[str, str]:
        """For each role that has to ask a port again, which one that is."""
        failing = {}
        for wait in self._state.waits.values():
            role = wait.owner.partition("/")[0]
            if isinstance(wait.then, instruction.Pause):
                failing[role] = names.ASSISTANT
            elif wait.attempts and wait.target in _RETRIED_PORTS:
                failing[role] = wait.target
        return failing

    @cached_property
    def rate_limited(self) -> frozenset[str]:
        """The roles that wait for the tracker's rate limit to reset."""
        waits = self._state.waits.values()
        return frozenset(wait.owner.partition("/")[0] for wait in waits if wait.is_postponed)

    def rate_limit_resets(self) -> int:
        """When the last one did, or will. 0 if there has been none."""
        spell = self.read(SPELLS).get(names.TRACKER)
        return spell.resumes if spell else 0

    def commits_in_ci(self) -> set[str]:
        return {each.commit for each in self._actors(WatchChecks)}

    def is_at_work(self) -> bool:
        """Whether anything would get further without the user."""
        return (
            any(map(_is_work, self._state.waits.values()))
            or bool(self.commits_in_ci())
            or any(each.trouble.cause == "outage" for each in self.sufferers())
            or any(not each.limit.needs_credits for each in self._actors(SitOutLimit))
        )

    # The lander

    @cached_property
    def line(self) -> Line:
        train, lander = self.read(TRAINS).get(CURRENT), self._actor(names.LANDER, Lander)
        return Line(
            offered=tuple([each.task for each in self.read(QUEUE).find(IN_ORDER, ALL)]),
            train=train.number if train else 0,
            aboard=train.tickets if train else (),
            doing=train.doing if train else "",
            awaited=lander.awaited if lander else "",
            queues_to_verify=self._queues_to_verify(names.LANDER),
        )

    def coming_trains(self) -> list[tuple[str, ...]]:
        """Those whose tickets are settled: the one under way, and the parts of a red one."""
        lander = self._actor(names.LANDER, Lander)
        parts = lander.parts if lander else []
        return [self.line.aboard, *parts[1:]] if self.line.aboard else list(parts)

    # Milestones

    def milestones(self) -> list[OperatedMilestone]:
        return [
            OperatedMilestone(each.slug, each.milestone.title if each.milestone else "", each.life)
            for each in self._actors(Operator)
        ]

    def life_of(self, slug: str) -> Life:
        operator = self._actor(names.operator(slug), Operator)
        return operator.life if operator else "idle"

    def orchestrations(self) -> dict[str, Orchestration]:
        """By slug."""
        return {
            each.slug: Orchestration(
                each.slug, each.milestone, each.config, each.drains or each.given_up
            )
            for each in self._actors(Orchestrator)
        }

    def slugs_with_a_planner(self) -> set[str]:
        return {
            each.slug for each in self._actors(Keeper) if self.is_alive(names.planner(each.slug))
        }

    def slugs_taking_recommendations(self) -> set[str]:
        return {each.slug for each in self._actors(Keeper) if each.recommending}

    # Usage limits

    def accounts(self) -> Mapping[str, Account]:
        """By kind of assistant."""
        return self._quota.accounts

    def kinds_in_the_way(self, ticket: Task) -> tuple[str, ...]:
        """Of a ticket that a usage limit or a reserve holds. Empty where there is only one kind."""
        sessions = self._quota.config.sessions
        if len(sessions.roles_by_kind()) == 1:
            return ()
        seats = (each.seat for each in self._actors(SitOutLimit))
        if seat := next((each for each in seats if each.voice.task == ticket.id), None):
            listed = self.read(TABS).get(seat.name)
            return (listed.kind,) if listed else ()
        is_for_a_review = ticket.agent and need_of(ticket) in ("reviewer", "order")
        return sessions.kinds_of("reviewer" if is_for_a_review else "agent")

    @property
    def _quota(self) -> Quota:
        return self._actor(names.QUOTA, Quota) or Quota()

    # The inbox

    def open_items(self) -> list[Item]:
        return [item for item in self.read(ITEMS).scan(SHELF, OPEN) if item.arrival != "held"]

    def open_prompts(self) -> dict[str, str]:
        """The text of each, by session."""
        prompts = self.read(PROMPTS).items()
        return {session: each.text for session, each in prompts if self.is_alive(each.attendant)}

    def web_address(self) -> str:
        """Of the repository, if its tracker has one."""
        inbox = self._actor(names.INBOX, Inbox)
        return inbox.home if inbox else ""

    def _actor(self, name: str, kind: type[A]) -> A | None:
        cell = self._state.cells.get(name)
        return cell.actor if cell and isinstance(cell.actor, kind) else None

    def _actors(self, kind: type[A]) -> Iterator[A]:
        return (cell.actor for cell in self._state.cells.values() if isinstance(cell.actor, kind))

    def _questions_about(self, ticket: Task) -> tuple[str, ...]:
        if not (items := self.read(ITEMS).find(BY_TASK, ticket.id)):
            return ()
        items.sort(key=lambda item: item.order)
        shown = (item for item in items if item.arrival != "held")
        return tuple(question_id(item.id, n) for item in shown for n in item.numbers("open"))

    def _queues_to_verify(self, who: str) -> bool:
        time = self.read(TIMES).get(who)
        return time is not None and time.since is not None

    def runs_a_job(self, ticket: Task) -> bool:
        cell = self._state.cells.get(ticket.agent)
        steps = (self._state.waits[wait].then for wait in cell.waits) if cell else ()
        return any(type(step) in (agent.Work, agent.AtGate) for step in steps)


def _is_work(wait: Wait) -> bool:
    match wait.request:
        case AwaitReport(since=since, told=prompt):
            return bool(since) and not prompt
        case Deliver() | StartAgent():
            return True
    return wait.target == names.REPO
