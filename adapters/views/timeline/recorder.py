"""Turns the steps of either driver into facts.

It notes only what a step has changed. What that means for the tickets that wait is worked out when
a page is made, so a step costs the same however large the board is.
"""

from collections.abc import Callable, Iterable, MutableMapping

from msgspec.structs import replace

from actors.agent.next_step import need_of
from actors.agent.work.verify_queue import TIMES
from actors.base import names
from actors.base.items import ITEMS, OPEN, SHELF, Item, Posed, question_id
from actors.board.messages import Claim
from actors.board.runs.rows import RUNS, Run
from actors.board.stages import RUNNING, Stage
from actors.board.task import ALL, BASE, BASES, IN_FLIGHT, TASKS, Base, Task
from actors.board.tickets.added import awaits_a_correction
from actors.board.tickets.delay import Line
from actors.session.troubles import SUFFERERS
from actors.session.visits import PROMPTS, VISITS, VISITS_BY_TASK, Visit
from adapters.support.observer import Observer
from adapters.support.text import labelled
from adapters.views.snapshot import RunSnapshot
from adapters.views.story import ASKS_YOU, Event, Story
from adapters.views.tallies import Tally, UsageOf, keep_tallies
from adapters.views.timeline import facts
from adapters.views.timeline.facts import AnyFact, Condition, Sent
from adapters.views.timeline.scrub import Scrubber
from adapters.views.timeline.traffic import Traffic, role_of, ticket_of
from adapters.views.trains import EndedTrain, told, watch_ends, watch_line
from runtime import Message
from runtime.data import Faulted, Recovered, Slept, Trouble
from runtime.state import Envelope

TEXT_CHARACTERS = 1000

_OF_THE_BASE: tuple[Condition, ...] = ("paused", "limited", "reviews_limited", "reserved", "broken")
_PORTS = (names.ASSISTANT, names.FILES, names.JUDGE, names.REPO, names.TERMINAL, names.TRACKER)
_FAILED = (Stage.FAILED, Stage.CLEANUP_FAILED)


class Recorder:
    def __init__(
        self,
        watch: Observer,
        keep: Callable[[AnyFact | Sent], None],
        usage: UsageOf,
        tallies: MutableMapping[str, Tally],
        scrub: Scrubber,
    ) -> None:
        self._watch = watch
        self._keep = keep
        self._tallies = tallies
        self._scrub = scrub
        self._traffic = Traffic(keep, scrub)
        self._limits: dict[str, facts.Limited] = {}
        self._costs: dict[str, float | None] = {}  # of the open tickets that have been described
        self._failing: dict[str, str] = {}  # by port: its last error, until it works again
        self._held_tabs: set[tuple[str, facts.Condition]] = set()  # by ticket
        keep_tallies(watch, usage, tallies)
        Story(watch, self._told)
        watch.on_write(TASKS, self._task_changed)
        watch.on_write(ITEMS, self._item_changed)
        watch.on_write(BASES, self._base_changed)
        watch.on_write(RUNS, self._run_changed)
        watch.on_write(VISITS, self._visit_changed)
        watch.on_write(PROMPTS, lambda old, new: self._note_tabs(self._now))
        watch.on_write(SUFFERERS, lambda old, new: self._note_tabs(self._now))
        watch.on_write(TIMES, lambda old, new: self._verify_queue_changed())
        watch.on_message(Message, self._heard)
        watch_line(watch, lambda line: self._keep(_lined(self._now, line)))
        watch_ends(watch, self._train_ended)

    def resume(self, at: int, unfinished: Iterable[str]) -> None:
        """Makes up for the last steps of an earlier daemon, which a crash may have kept from us."""
        read, tasks = self._watch.read, self._watch.read(TASKS)
        items = [item for item in read(ITEMS).scan(SHELF, OPEN) if item.arrival != "held"]
        asked = (question_id(item.id, n) for item in items for n in item.numbers("open"))
        self._keep(facts.Resumed(at, questions=tuple(asked)))
        base = read(BASES).get(BASE) or Base()
        for condition in _OF_THE_BASE:
            self._keep(facts.Switched(at, condition=condition, holds=getattr(base, condition)))
        self._keep(_lined(at, RunSnapshot(self._watch.state()).line))
        in_flight = (task.id for task in tasks.scan(IN_FLIGHT, ALL))
        for task in filter(None, map(tasks.get, dict.fromkeys((*unfinished, *in_flight)))):
            self._keep(self._described(at, task))
            self._keep(_moved(at, task))
            is_visited = bool(read(VISITS).count(VISITS_BY_TASK, task.id))
            self._keep(facts.Switched(at, task.slug, task.id, "visit", is_visited))
            self._keep(facts.Switched(at, task.slug, task.id, "prompt"))
            self._keep(facts.Switched(at, task.slug, task.id, "trouble"))
            self._note_verify_queue(at, task.id)
            if task.has_ended and (tally := self._tallies.get(task.id)):
                self._tallies[task.id] = replace(tally, ended=at)
        self._note_tabs(at)

    @property
    def _now(self) -> int:
        return self._watch.record.at

    def _slug_of(self, ticket: str) -> str:
        task = self._watch.read(TASKS).get(ticket)
        return task.slug if task else ""

    def _note(self, ticket: str, text: str, *, is_fault: bool = True) -> None:
        text = self._scrub(text, TEXT_CHARACTERS)
        self._keep(facts.Noted(self._now, self._slug_of(ticket), ticket, text, is_fault))

    def _told(self, event: Event) -> None:
        is_fault = event.tone == "trouble"
        if event.text.startswith(ASKS_YOU):
            return  # the question itself is kept
        if event.subject.startswith("#"):
            self._note(event.subject, f"{event.subject} {event.text}", is_fault=is_fault)
        elif is_fault:
            self._note("", f"{event.subject} {event.text}")

    def _described(self, at: int, task: Task) -> facts.Described:
        title = self._scrub(labelled(task.own_id, task.title), TEXT_CHARACTERS)
        blockers = tuple(blocker.task for blocker in task.blocked_by)
        return facts.Described(at, task.slug, task.id, title, task.files, blockers, task.repair)

    def _task_changed(self, old: Task | None, task: Task | None) -> None:
        if task is None or not task.number:
            return
        now, is_new = self._now, task.id not in self._costs
        if old and old.has_ended and task.has_ended and old.agent == task.agent:
            return
        if is_new or old is None or _description(old) != _description(task):
            self._keep(self._described(now, task))
        moved = _moved(now, task)
        if is_new or old is None or moved != _moved(now, old):
            self._keep(moved)
        cost = self._costs.setdefault(task.id, None)
        if old and old.stage != task.stage:
            self._traffic.begin_stage(task.id)
            if (tally := self._tallies.get(task.id)) and tally.cost_usd not in (None, cost):
                self._costs[task.id] = tally.cost_usd
                self._keep(facts.Spent(now, task.slug, task.id, tally.cost_usd or 0))
            if task.stage in _FAILED and task.work.trouble:
                self._note(task.id, f"{task.id} halts: {task.work.trouble}")
        if task.has_ended and not task.agent:
            del self._costs[task.id]
            self._traffic.begin_stage(task.id)

    def _item_changed(self, old: Item | None, item: Item | None) -> None:
        if item is None or item.arrival == "held":
            return
        ticket = item.task if item.task.startswith("#") else ""
        for number, posed in enumerate(item.posed, 1):
            key, was_open = question_id(item.id, number), True
            if old and old.arrival != "held":
                was_open = old.posed[number - 1].state == "open"
            else:
                text = self._scrub(posed.question.event, TEXT_CHARACTERS)
                labels = (self._scrub(c.label, TEXT_CHARACTERS) for c in posed.question.choices)
                self._keep(facts.Asked(self._now, item.slug, ticket, key, text, tuple(labels)))
            if was_open and posed.state != "open":
                answer = self._scrub(_answer_to(posed), TEXT_CHARACTERS)
                self._keep(facts.Settled(self._now, item.slug, ticket, key, answer))

    def _base_changed(self, old: Base | None, new: Base | None) -> None:
        old, new = old or Base(), new or Base()
        for condition in _OF_THE_BASE:
            if (holds := getattr(new, condition)) != getattr(old, condition):
                self._keep(facts.Switched(self._now, condition=condition, holds=holds))
        if new.paused and not old.paused:
            snapshot = RunSnapshot(self._watch.state())
            for task in snapshot.tasks.scan(IN_FLIGHT, ALL):
                if task.stage in RUNNING and not snapshot.runs_a_job(task):
                    self._keep(facts.Switched(self._now, task.slug, task.id, "unbegun", holds=True))
        if new.broken and not old.broken:
            self._note("", f"The base branch is broken at {new.commit}")

    def _run_changed(self, old: Run | None, run: Run | None) -> None:
        if run and run.slug and (old is None or run.holds_starts != old.holds_starts):
            self._keep(facts.Switched(self._now, run.slug, "", "budget", run.holds_starts))

    def _visit_changed(self, old: Visit | None, new: Visit | None) -> None:
        if (visit := new or old) and visit.task.startswith("#"):
            slug = self._slug_of(visit.task)
            self._keep(facts.Switched(self._now, slug, visit.task, "visit", new is not None))

    def _note_tabs(self, at: int) -> None:
        snapshot = RunSnapshot(self._watch.state())
        now: set[tuple[str, facts.Condition]] = set()
        for task in snapshot.tasks.scan(IN_FLIGHT, ALL):
            if snapshot.at_prompts(task):
                now.add((task.id, "prompt"))
            if snapshot.trouble_of(task):
                now.add((task.id, "trouble"))
        for ticket, condition in sorted(now ^ self._held_tabs):
            holds = (ticket, condition) in now
            self._keep(facts.Switched(at, self._slug_of(ticket), ticket, condition, holds))
        self._held_tabs = now

    def _verify_queue_changed(self) -> None:
        """Its rows do not name their tickets. Only their keys do."""
        for write in self._watch.record.writes:
            if write.table is TIMES and write.key != names.LANDER:
                self._note_verify_queue(self._now, write.key)

    def _note_verify_queue(self, at: int, ticket: str) -> None:
        if time := self._watch.read(TIMES).get(ticket):
            queues = time.since is not None
            self._keep(facts.Switched(at, self._slug_of(ticket), ticket, "verify-queue", queues))

    def _train_ended(self, train: EndedTrain) -> None:
        ends = tuple(self._scrub(clause, TEXT_CHARACTERS) for clause in told(train.rides))
        is_fault = any(ride.is_fault for ride in train.rides.values())
        tickets = tuple(train.rides)
        self._keep(facts.TrainEnded(self._now, "", "", train.number, tickets, ends, is_fault))

    def _heard(self, message: Message, envelope: Envelope) -> None:
        self._traffic.hear(self._now, envelope)
        if envelope.sender in _PORTS:
            self._port_replied(message, envelope)
        elif isinstance(message, Claim):
            self._claimed(message)
        elif isinstance(message, Recovered):
            self._note("", "huntaway crashes, and starts again")
        elif isinstance(message, Faulted):
            self._note("", f"{role_of(message.actor)} hits a bug: {message.error}")
        elif isinstance(message, Slept) and envelope.to == names.WAKING:
            self._keep(facts.Slept(self._now, lasted=message.lasted))

    def _port_replied(self, reply: Message, envelope: Envelope) -> None:
        """An outage is one fault, however often it is met."""
        port = envelope.sender
        if not isinstance(reply, Trouble):
            self._failing.pop(port, None)
        elif self._failing.get(port) != reply.error:
            self._failing[port] = reply.error
            self._note(ticket_of(envelope), f"A call to the {port} fails: {reply.error}")

    def _claimed(self, claim: Claim) -> None:
        slug, limits = self._slug_of(claim.task), claim.config.limits
        overlap = claim.config.overlap
        limited = facts.Limited(
            0,
            slug,
            "",
            limits.agents,
            limits.total_agents,
            overlap.shareable,
            overlap.by,
            overlap.exclusive,
            limits.waiting,
        )
        if self._limits.get(slug) != limited:
            self._limits[slug] = limited
            self._keep(replace(limited, at=self._now))


def _description(task: Task) -> object:
    return task.slug, task.own_id, task.title, task.files, task.blocked_by, task.repair


def _lined(at: int, line: Line) -> facts.Lined:
    return facts.Lined(at, **line._asdict())


def _moved(at: int, task: Task) -> facts.Moved:
    work = task.work
    is_checked = task.stage == Stage.IN_PEER_REVIEW and work.checked == work.head
    return facts.Moved(
        at,
        task.slug,
        task.id,
        stage=task.stage.value,
        has_slot=bool(task.agent),
        is_ready=task.is_ready_to_land or task.stage == Stage.ACCEPTED or is_checked,
        after=task.after,
        stacked_on=work.parent,
        has_worktree=bool(work.worktree),
        closed=task.closed,
        blocked=task.block is not None,
        on_hold=task.on_hold,
        parked=task.parked,
        taken=task.taken,
        need=need_of(task),
        started=task.started,
        landed=task.landed,
        origin=task.origin.value,
        is_built=bool(work.changed_files),
        is_stale=work.stale,
        is_being_corrected=awaits_a_correction(task),
        has_trouble=bool(work.trouble),
        yields=task.yields,
        gave_up_slot=task.gave_up_slot,
        wants_slot=bool(task.slot_asks),
        conflicts=work.conflicts,
    )


def _answer_to(posed: Posed) -> str:
    if posed.answer is None:
        return ""
    choice = posed.question.choice(posed.answer.choice)
    said = choice.label if choice else " ".join(posed.answer.words)
    return f"{said} (as recommended)" if posed.answer.by == "recommendation" else said
