"""A run told as it happened, a line for each thing that a person would notice."""

from collections.abc import Callable
from functools import partial
from typing import Literal

import attrs

from actors.assignments.rows import ASSIGNMENTS, Assignment, ClosedBy, is_assignment
from actors.base.items import ITEMS, Answer, Item, Posed
from actors.base.names import GENERAL, LANDER
from actors.board.runs.rows import RUNS, Run
from actors.board.stages import LIMITED, Stage
from actors.board.task import ALL, IN_FLIGHT, SHORT_ID, TASKS, Task
from actors.board.tasks.reads.runs import spending
from actors.lander.queue import TRAINS, TrainUnderWay
from actors.ports.repo import Broke, Conflict, PushRefused
from actors.session.instruction import Lost
from adapters.support.observer import Observer
from adapters.support.text import counted
from adapters.views.trains import EndedTrain, watch_ends
from runtime.state import Envelope

Tone = Literal["plain", "good", "trouble", "user", "quiet"]

ASKS_YOU = "asks you: "

_CLOSED: dict[ClosedBy, tuple[str, Tone]] = {
    "check": ("closes by its check", "good"),
    "confirmed": ("is confirmed", "good"),
    "cancelled": ("is cancelled", "user"),
}


@attrs.frozen
class Event:
    at: int
    slug: str
    subject: str
    text: str
    tone: Tone = "plain"


class Story:
    """Its events go to `listener`, or with none, to `events`."""

    def __init__(self, watch: Observer, listener: Callable[[Event], None] | None = None) -> None:
        self._watch = watch
        self._agents = {task.agent: task for task in watch.read(TASKS).scan(IN_FLIGHT, ALL)}
        self.events: list[Event] = []
        self._listener = listener or self.events.append
        watch.on_write(TASKS, self._task_changed)
        watch.on_write(ASSIGNMENTS, self._assignment_changed)
        watch.on_write(RUNS, self._run_changed)
        watch.on_write(ITEMS, self._item_changed)
        watch.on_message(Broke, self._broke)
        watch.on_message(Conflict, self._conflicted)
        watch.on_message(PushRefused, self._push_refused)
        watch.on_message(Lost, self._lost)
        watch.on_write(TRAINS, self._train_changed)
        watch_ends(watch, self._train_ended)

    def _tell(self, slug: str, subject: str, text: str, tone: Tone = "plain") -> None:
        self._listener(Event(self._watch.record.at, slug, subject, text, tone))

    def _tell_of_agent(self, actor: str, text: str) -> None:
        if task := self._agents.get(actor.partition("/")[0]):
            self._tell(task.slug, task.id, text, "trouble")

    def _task_changed(self, old: Task | None, task: Task | None) -> None:
        if task and task.reverts and not (old and old.reverts):
            self._tell(task.slug, task.id, f"is filed to undo {task.reverts}", "user")
        if old is None or task is None or not task.number:
            return
        slug, work = task.slug, task.work
        if task.agent and not old.agent:
            self._agents[task.agent] = task
            stacked = f", stacked on {work.parent}" if work.parent else ""
            self._tell(
                slug, task.id, f"{'resumes' if old.started else 'starts'}{stacked}: {task.title}"
            )
        if len(task.after) > len(old.after):
            self._tell(slug, task.id, f"will land after {task.after[-1]}", "quiet")
        if task.parked and not old.parked:
            self._tell(slug, task.id, "is parked", "user")
        if task.taken != old.taken and not task.has_landed:
            self._tell(slug, task.id, "is taken over" if task.taken else "is given back", "user")
        if task.yields and not old.yields and not old.is_aside:
            self._tell(slug, task.id, "gives up its slot until its blocker has landed")
        if task.stage != old.stage:
            self._stage_changed(old, task)

    def _stage_changed(self, old: Task, task: Task) -> None:
        slug, work = task.slug, task.work
        has_returned = bool(work.pull) and work.returns > old.work.returns
        if task.stage == Stage.REVIEWED and old.stage == Stage.REVIEWING:
            self._tell(slug, task.id, f"has {counted(len(work.findings), 'finding')} in review")
        elif old.stage == Stage.OPENING_PR and work.pull != old.work.pull:
            self._tell(slug, task.id, "opens a pull request")
        elif has_returned:
            self._tell(slug, task.id, "gets its pull request back", "trouble")
        elif task.stage in LIMITED and task.limited_in != old.limited_in:
            self._tell(slug, task.id, "meets the usage limit", "trouble")
        elif task.stage == Stage.LANDED:
            self._tell(
                slug, task.id, f"lands{task.reverts and ', and so undoes '}{task.reverts}", "good"
            )
        elif old.work.merged and not work.merged:
            self._tell(slug, task.id, "had landed, but the base no longer holds it", "trouble")
        elif (old.stage, task.stage) == (Stage.EXECUTED, Stage.FINISHING):
            self._tell(slug, task.id, "is closed with nothing to land")
        elif task.stage == Stage.CANCELLED:
            self._tell(slug, task.id, "is cancelled", "user")

    def _train_changed(self, old: TrainUnderWay | None, new: TrainUnderWay | None) -> None:
        """A train of one is told only by what becomes of its ticket."""
        if new and new.tickets[1:] and new.doing == "verifying" != (old and old.doing):
            text = f"verifies train {new.number}: {', '.join(new.tickets)}"
            self._tell(self._slug_of(new.tickets[0]), LANDER, text, "quiet")

    def _train_ended(self, train: EndedTrain) -> None:
        """A landing, an update and a broken base each tell of themselves."""
        for task, ride in train.rides.items():
            if ride.end == "back" and ride.is_fault:
                text = f"goes back from train {train.number}: {ride.why}"
                self._tell(self._slug_of(task), task, text, "trouble")
        for task, ride in train.rides.items():
            if ride.end == "split":
                text = f"splits train {train.number}, since {ride.why}"
                self._tell(self._slug_of(task), LANDER, text, "trouble")
                break

    def _slug_of(self, ticket: str) -> str:
        return self._watch.read(TASKS)[ticket].slug

    def _assignment_changed(self, old: Assignment | None, new: Assignment | None) -> None:
        if new is None:
            return
        tell = partial(self._tell, GENERAL, new.id)
        if old is None:
            tell(f"is {'proposed' if new.is_proposal else 'assigned'}: {new.title}")
            return
        if new.worker and new.worker != old.worker:
            tell(f"goes to {new.worker}", "quiet")
        if new.done != old.done:
            tell(f"has a new definition of done: {new.done}", "user")
        if new.result and new.result != old.result:
            tell(f"has a result: {new.result}")
        if new.failed_checks > old.failed_checks:
            tell("fails its check", "trouble")
        if new.closure and not old.closure:
            tell(*_CLOSED[new.closure.by])

    def _run_changed(self, old: Run | None, run: Run | None) -> None:
        if old is None or run is None or not (spent := spending(run)):
            return
        tell = partial(self._tell, run.slug or GENERAL, run.name)
        if run.state == "paused" != old.state:
            tell(f"pauses at {spent}", "trouble")
        elif (old.state, run.state) == ("paused", "open"):
            tell(f"goes on at {spent}")
        elif run.state == "closed" != old.state:
            tell(f"ends at {spent}", "quiet")

    def _item_changed(self, old: Item | None, item: Item | None) -> None:
        if old is None or item is None:  # a new item is held, so nobody sees it yet
            return
        subject = _named(item.task) or item.sender.partition("-")[0]
        if (old.arrival, item.arrival) == ("held", "due"):
            for posed in item.posed:
                event = posed.question.event.partition("\n")[0].rstrip(":")
                self._tell(item.slug, subject, f"{ASKS_YOU}{event}", "user")
            if item.is_report:
                topic = item.first_line.removeprefix(f"Report: {item.sender} ").rstrip(".")
                self._tell(item.slug, item.sender.partition("-")[0], topic, "quiet")
        for before, posed in zip(old.posed, item.posed, strict=True):
            if posed.answer and not before.answer:
                self._tell(item.slug, "you", _said(posed, posed.answer, item.task), "user")
            elif posed.state == "withdrawn" != before.state and item.arrival != "held":
                self._tell(item.slug, subject, "withdraws its question", "quiet")

    def _broke(self, broke: Broke, envelope: Envelope) -> None:
        task = self._agents.get(envelope.to.partition("/")[0])
        if task and self._watch.read(TASKS)[task.id].work.head == broke.commit:
            self._tell_of_agent(envelope.to, f"fails its verify: {broke.output}")

    def _conflicted(self, conflict: Conflict, envelope: Envelope) -> None:
        first, others = conflict.files[0], len(conflict.files) - 1
        more = f" and {counted(others, 'other file')}" if others else ""
        self._tell_of_agent(envelope.to, f"conflicts with the base in {first}{more}")

    def _push_refused(self, refused: PushRefused, envelope: Envelope) -> None:
        self._tell_of_agent(envelope.to, f"has its push refused: {refused.text}")

    def _lost(self, lost: Lost, envelope: Envelope) -> None:
        self._tell_of_agent(envelope.to, f"loses its session, which {lost.why}")


def _named(task: str) -> str:
    return task if task.startswith("#") or is_assignment(task) else task[:SHORT_ID]


def _said(posed: Posed, answer: Answer, task: str) -> str:
    choice = posed.question.choice(answer.choice)
    about = f" {_named(task)}" if task else ""
    return f"answer{about}: {choice.label if choice else ' '.join(answer.words)}"
