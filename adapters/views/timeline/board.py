"""The board as the facts have it at one moment, and what each ticket does on it.

It is rebuilt in the protocol's own types, so that the protocol's own rules say why a ticket waits.
"""

import sys
from collections import defaultdict
from collections.abc import Iterable
from typing import Literal, NamedTuple

from msgspec.structs import replace

from actors.base.config import Config, Overlap
from actors.base.wording import some_of
from actors.board.graph import earlier_than
from actors.board.paths import shared
from actors.board.stages import HALTED, LIMITED, Stage
from actors.board.task import ALL, IN_FLIGHT, TASKS, Base, Block, Blocker, Task, Work
from actors.board.tickets.delay import Delay, Line, Reason
from actors.board.tickets.readiness import is_at_the_bound
from actors.board.tickets.waiting import Circumstances, Need, delay_of
from adapters.views.timeline import facts
from adapters.views.timeline.facts import Condition
from runtime.table import Rows

FILES_NAMED = 3

Kind = Literal[
    "plan", "build", "verify", "review", "land", "ci", "other",
    "user", "blocker", "slot", "files", "order", "base", "held",
]  # fmt: skip


class Doing(NamedTuple):
    kind: Kind
    label: str
    on: tuple[str, ...] = ()  # the tickets that it waits for


FOR_A_SLOT = Doing("slot", "Waits for a free slot")
FOR_A_VERIFY = Doing("slot", "Waits for its turn to verify")
FOR_THE_PICK = Doing("other", "Waits to be picked")

_AWAITING_A_DECISION = Block("awaiting_decision")
_FOR_THE_PULL = Doing("ci", "Waits for CI and reviews of its pull request")
_IN_A_TRAIN = {
    "building": "is built",
    "verifying": "is verified",
    "finding-fault": "has failed, and is searched for the fault",
    "merging": "is merged",
}
_OFFERED = (Stage.ACCEPTED, Stage.IN_PEER_REVIEW, Stage.MERGING)
_BY_STAGE = {
    Stage.PROVISIONING: Doing("other", "Sets up its worktree"),
    Stage.PLANNING: Doing("plan", "Plans"),
    Stage.REFINING: Doing("plan", "Refines its plan"),
    Stage.EXECUTING: Doing("build", "Builds"),
    Stage.VERIFYING: Doing("verify", "Verifies"),
    Stage.REVIEWING: Doing("review", "Is reviewed"),
    Stage.REVIEWED: Doing("review", "Has findings"),
    Stage.UPDATING_BRANCH: Doing("land", "Updates its branch"),
    Stage.PUSHING: Doing("land", "Pushes"),
    Stage.OPENING_PR: Doing("land", "Opens a pull request"),
    Stage.IN_PEER_REVIEW: _FOR_THE_PULL,
    Stage.MERGING: Doing("land", "Merges"),
    Stage.FINISHING: Doing("other", "Cleans up"),
    **dict.fromkeys((*HALTED, Stage.CLEANUP_FAILED), Doing("other", "Has halted")),
}


class Board:
    def __init__(self, tickets: Iterable[str]) -> None:
        """A ticket that is not among `tickets` is older than the history, and holds nothing up."""
        self.tasks = Rows(TASKS)
        self.questions: defaultdict[str, set[str]] = defaultdict(set)  # the open ones, by ticket
        self.line = Line()
        self._turns: dict[str, int] = {}  # of format 1, by ticket
        self._moves: dict[str, facts.Moved] = {}  # the last of each ticket
        self._moved_in_pause: set[str] = set()  # so they have begun nothing in their stage
        self._conditions: set[tuple[Condition, str]] = set()
        self._configs: defaultdict[str, Config] = defaultdict(Config)
        for ticket in tickets:
            self.tasks.set(ticket, Task(ticket, "", number=int(ticket.rpartition("#")[2])))

    def describe(self, fact: facts.Described) -> None:
        blockers = tuple(map(Blocker, self._known(fact.blocked_by)))
        task = replace(self.tasks[fact.ticket], slug=fact.slug, title=fact.title, files=fact.files)
        self.tasks.set(task.id, replace(task, blocked_by=blockers, repair=fact.repair))

    def move(self, fact: facts.Moved) -> None:
        old, stage = self.tasks[fact.ticket], Stage(fact.stage)
        parent = fact.stacked_on if fact.stacked_on in self.tasks else ""
        # A stacked ticket rests in `executed` only if it is stale.
        seems_stale = fact.need is None and bool(parent) and stage == Stage.EXECUTED
        work = Work(
            worktree=fact.ticket if fact.has_worktree else "",
            parent=parent,
            stale=fact.is_stale or seems_stale,
            changed_files=(fact.ticket,) if fact.is_built else (),
            trouble=fact.stage if fact.has_trouble else "",
            conflicts=fact.conflicts,
        )
        task = replace(
            old,
            stage=stage,
            started=fact.started,
            landed=fact.landed,
            origin=Stage(fact.origin),
            block=_AWAITING_A_DECISION if fact.blocked else None,
            agent=fact.ticket if fact.has_slot else "",
            work=work,
            being_corrected=fact.is_being_corrected,
            after=self._known(fact.after),
            closed=fact.closed,
            on_hold=fact.on_hold,
            parked=fact.parked,
            taken=fact.taken,
            yields=fact.yields,
            gave_up_slot=fact.gave_up_slot,
            slot_asks=(0,) * fact.wants_slot,
        )
        self.tasks.set(task.id, task)
        self._moves[task.id] = fact
        if fact.turn:
            self._turns[task.id] = fact.turn
        else:
            self._turns.pop(task.id, None)
        # A command lasts through a usage limit.
        if stage != old.stage and self._holds("paused") and not {stage, old.stage} & LIMITED:
            self._moved_in_pause.add(task.id)

    def line_up(self, fact: facts.Lined) -> None:
        self._turns.clear()
        offered, aboard = self._known(fact.offered), self._known(fact.aboard)
        self.line = Line(
            offered, fact.train, aboard, fact.doing, fact.awaited, fact.queues_to_verify
        )

    def turn_of(self, ticket: str) -> int:
        return self._turns.get(ticket, 0)

    def limit(self, fact: facts.Limited) -> None:
        config = Config()
        limits = replace(
            config.limits,
            agents=fact.agents,
            total_agents=fact.total_agents,
            waiting=fact.waiting or sys.maxsize,
        )
        overlap = Overlap(fact.shareable, fact.by, fact.exclusive)
        self._configs[fact.slug] = replace(config, limits=limits, overlap=overlap)

    def switch(self, fact: facts.Switched) -> None:
        if fact.condition == "unbegun":
            self._moved_in_pause.add(fact.ticket)
            return
        change = self._conditions.add if fact.holds else self._conditions.discard
        change((fact.condition, fact.ticket or fact.slug))
        if not self._holds("paused"):
            self._moved_in_pause.clear()

    def is_of_the_first_release(self, task: Task) -> bool:
        """Its last move was recorded with fewer facts, and is shown as that release showed it."""
        return task.id not in self._moves or self._moves[task.id].need is None

    def shared_files(self, task: Task, other: Task) -> tuple[str, ...]:
        return shared(task.files, other.files, self._configs[task.slug].overlap.shareable)

    def is_at_the_bound(self, task: Task) -> bool:
        return is_at_the_bound(self.tasks, self._configs[task.slug])

    def share_slots(self, task: Task, other: Task) -> bool:
        is_capped = bool(self._configs[task.slug].limits.total_agents)
        return not other.repair and (is_capped or task.slug == other.slug)

    def doing(self, task: Task) -> Doing | None:
        """None for a ticket that has ended, or belongs to no milestone."""
        if task.has_ended or not task.slug or (task.is_done and not task.agent):
            return None
        if delay := self.delay_of(task):
            return self.bar_for(delay)
        if not task.agent:
            return FOR_THE_PICK
        if task.id in self.line.aboard and task.stage in _OFFERED:
            return Doing(
                "land", f"In train {self.line.train}, which {_IN_A_TRAIN[self.line.doing]}"
            )
        if task.stage == Stage.ACCEPTED and not self.is_of_the_first_release(task):
            return Doing("land", "Gets ready to land")
        return _BY_STAGE.get(task.stage) or Doing("other", "Between stages")

    def delay_of(self, task: Task) -> Delay | None:
        base = Base(
            broken=self._holds("broken"),
            limited=self._holds("limited"),
            reviews_limited=self._holds("reviews_limited"),
            reserved=self._holds("reserved"),
            paused=self._holds("paused"),
        )
        move = self._moves.get(task.id) or facts.Moved(0)
        visited = {subject for condition, subject in self._conditions if condition == "visit"}
        given = Circumstances(
            base=base,
            config=self._configs[task.slug],
            need=move.need or "nothing",
            questions=tuple(sorted(self.questions[task.id])),
            attended=visited,
            is_visited=task.id in visited,
            is_at_a_prompt=self._holds("prompt", task.id),
            is_troubled=self._holds("trouble", task.id),
            is_over_budget=self._holds("budget", task.slug),
            queues_to_verify=self._holds("verify-queue", task.id),
            line=self._line_of_turns() if self._turns else self.line,
            outlasts_the_pause=base.paused and task.id not in self._moved_in_pause,
        )
        if task.agent and self.is_of_the_first_release(task):
            task, given = self._as_first_shown(task, move, given)
        return delay_of(self.tasks, task, given)

    def bar_for(self, delay: Delay) -> Doing:
        on = ", ".join(delay.on)
        match delay.reason:
            case Reason.TAKEN:
                return Doing("user", "You have taken it over")
            case Reason.PARKED:
                return Doing("user", "You have parked it")
            case Reason.ON_HOLD:
                return Doing("held", "On hold on the tracker")
            case Reason.VISITED:
                return Doing("user", "You are in its tab")
            case Reason.PROMPT:
                return Doing("user", "Waits for you at a prompt in its tab")
            case Reason.ANSWER | Reason.BLOCK:
                return Doing("user", "Waits for your answer")

            case Reason.PAUSE:
                return Doing("held", "Paused")
            case Reason.USAGE_LIMIT | Reason.RESERVE:
                return Doing("held", "Waits for the usage limit to reset")
            case Reason.CREDITS:
                return Doing("held", "Waits for the usage limit, which needs more credits")
            case Reason.TROUBLE:
                return Doing("held", "Its session is kept from its work")
            case Reason.BROKEN_BASE:
                repairs = (task.id for task in self.tasks.scan(IN_FLIGHT, ALL) if task.repair)
                return Doing("held", "Waits for the broken base to be repaired", tuple(repairs))

            case Reason.NOT_RUNNING:
                return FOR_THE_PICK
            case Reason.BOUND:
                return Doing("held", "Waits until fewer tickets wait for you")
            case Reason.BUDGET:
                return Doing("held", "Waits for its milestone's budget")
            case Reason.BLOCKERS:
                return Doing("blocker", f"Blocked by {on}", delay.on)
            case Reason.FILES:
                files, holder = some_of(delay.files, FILES_NAMED), delay.on[0]
                return Doing("files", f"Waits for {files}, held by {holder}", (holder,))
            case Reason.SLOT:
                return FOR_A_SLOT

            case Reason.GIVING_WAY:
                return Doing("held", f"Saves the usage limit for {on}", delay.on)
            case Reason.PARENT:
                return Doing("blocker", f"Waits for {on}, on which it is stacked", delay.on)
            case Reason.VERIFY_QUEUE:
                return FOR_A_VERIFY
            case Reason.BLOCKER_TO_LAND:
                return Doing("blocker", f"Waits for its blocker {on} to land and finish", delay.on)
            case Reason.LANDING_ORDER:
                return Doing("order", f"Waits for {on}, which lands first", delay.on)
            case Reason.CORRECTION:
                return Doing("held", "Waits for a correction to be posted")
            case Reason.BASE_QUEUE if delay.train:
                return Doing("base", f"Waits behind train {delay.train}", delay.on)
            case Reason.BASE_QUEUE if delay.on:  # in format 1
                return Doing("base", f"Waits for the base, on which {on} lands", delay.on)
            case Reason.BASE_QUEUE:
                return Doing("base", "Waits for the next train")
            case Reason.LANDER_VERIFY:
                return Doing("base", "Waits for a place to verify the next train")
            case Reason.PULL_UPDATE:
                return Doing("base", f"Waits for {on}, which is updated and merged first", delay.on)
            case Reason.PULL_REQUEST:
                return _FOR_THE_PULL
            case Reason.BASE_CI:
                return Doing("ci", "Waits for CI on the base")

    def _line_of_turns(self) -> Line:
        """Before the lander, the ticket with the earliest turn held the base."""
        in_order = tuple(sorted(self._turns, key=self._turns.__getitem__))
        return Line(in_order, aboard=in_order[:1])

    def _known(self, tickets: tuple[str, ...]) -> tuple[str, ...]:
        return tuple(ticket for ticket in tickets if ticket in self.tasks)

    def _holds(self, condition: Condition, subject: str = "") -> bool:
        return (condition, subject) in self._conditions

    def _as_first_shown(
        self, task: Task, move: facts.Moved, given: Circumstances
    ) -> tuple[Task, Circumstances]:
        """Fills in what the first release did not record."""
        need: Need
        if move.is_ready:
            need = "turn"
        elif task.stage == Stage.REVIEWED:
            need = "nothing"
        else:
            need = "sound-base" if given.base.broken or task.stage == Stage.EXECUTED else "model"
        if task.stage == Stage.AWAITING_QUOTA_APPROVAL:
            task = replace(task, stage=Stage.INTERRUPTED)
        base = Base() if move.is_ready and earlier_than(self.tasks, task) else given.base
        return task, replace(given, base=base, need=need, outlasts_the_pause=True)
