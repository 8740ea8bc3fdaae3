"""A run told as it happened, a line for each thing that a person would notice."""

from collections.abc import Callable
from functools import partial
from typing import Literal

import attrs

from actors.assignments.rows import ASSIGNMENTS, Assignment, ClosedBy, is_assignment
from actors.assignments.verbs import Steer
from actors.base.items import ITEMS, Item, Posed, question_id
from actors.base.names import DESK, GENERAL, INBOX, LANDER
from actors.base.output import unmarked
from actors.base.words import Declined
from actors.board.findings import UNSETTLED, Finding, those
from actors.board.runs.rows import RUNS, Run
from actors.board.stages import LIMITED, Stage
from actors.board.task import ALL, IN_FLIGHT, SHORT_ID, TASKS, Task
from actors.board.tasks.reads.runs import spending
from actors.lander.queue import TRAINS, TrainUnderWay
from actors.ports.repo import Broke, Conflict, PushRefused
from actors.session.instruction import Lost
from actors.session.tabs import TABS
from actors.session.visits import TALKS, Talk
from adapters.support.observer import Observer
from adapters.support.text import counted, labelled
from adapters.views.trains import EndedTrain, watch_ends
from adapters.views.user_words import retold
from runtime import Message
from runtime.state import Envelope

Tone = Literal["plain", "good", "trouble", "user", "quiet"]

ASKS_YOU = "asks you: "
LAST_LINES = 3  # of a failed verify
LAST_CHARACTERS = 150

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
        self._unanswered: dict[int, str] = {}  # the slug of each of the user's words, by its ask
        watch.on_message(Message, self._heard)
        watch.on_write(TALKS, self._talk_changed)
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

    def _heard(self, message: Message, envelope: Envelope) -> None:
        """A word is told as it comes, so that it stands before what it brings about."""
        if envelope.answers in self._unanswered:
            slug = self._unanswered.pop(envelope.answers)
            if isinstance(message, Declined):
                self._tell(slug, "you", f"are refused: {message.reason}", "user")
        elif envelope.to == INBOX and envelope.ask and (word := retold(message)):
            self._unanswered[envelope.ask] = slug = self._slug_for(word.about)
            self._tell(slug, "you", word.text, "user")
        elif envelope.to == DESK and isinstance(message, Steer):
            text = f"gets a follow-up from {message.by.shown}: {message.words}"
            self._tell(GENERAL, message.task, text, "user")

    def _slug_for(self, about: str) -> str:
        if task := self._watch.read(TASKS).get(about) or self._agents.get(about):
            return task.slug
        if tab := self._watch.read(TABS).get(about):
            return tab.seat.voice.slug
        return "" if about.startswith("#") else about

    def _talk_changed(self, old: Talk | None, talk: Talk | None) -> None:
        """Its row does not name its task. Only its key does."""
        task = next(write.key for write in self._watch.record.writes if write.new is talk)
        for said in talk.said if talk else ():
            if not (old and said in old.said):
                text = f"say in the tab of {_named(task)}: {said.text}"
                self._tell(self._slug_for(task), "you", text, "user")

    def _task_changed(self, old: Task | None, task: Task | None) -> None:
        if task and task.reverts and not (old and old.reverts):
            self._tell(task.slug, task.id, f"is filed to undo {task.reverts}", "user")
        if old is None or task is None or not task.number:
            return
        slug, work = task.slug, task.work
        if task.agent and not old.agent:
            self._agents[task.agent] = task
            stacked = f", stacked on {work.parent}" if work.parent else ""
            label = labelled(task.own_id, task.title)
            self._tell(slug, task.id, f"{'resumes' if old.started else 'starts'}{stacked}: {label}")
        if len(task.after) > len(old.after):
            self._tell(slug, task.id, f"will land after {task.after[-1]}", "quiet")
        if task.parked and not old.parked:
            self._tell(slug, task.id, "is parked", "user")
        if task.taken != old.taken and not task.has_landed:
            self._tell(slug, task.id, "is taken over" if task.taken else "is given back", "user")
        if task.yields and not old.yields and not old.is_aside:
            self._tell(slug, task.id, "gives up its slot until its blocker has landed")
        if task.work.pull and task.work.returns > old.work.returns:
            self._tell(slug, task.id, "gets its pull request back", "trouble")
        before = {(each.text, each.state) for each in old.work.findings}
        for finding in work.findings:
            if (finding.text, finding.state) not in before and (turn := _turn_of(finding)):
                self._tell(slug, task.id, turn)
        if task.stage != old.stage:
            self._stage_changed(old, task)

    def _stage_changed(self, old: Task, task: Task) -> None:
        slug, work = task.slug, task.work
        if task.stage == Stage.REVIEWED and old.stage == Stage.REVIEWING:
            if new := those(work.findings, "open"):
                self._tell(slug, task.id, f"has {counted(len(new), 'finding')} in review")
        elif task.stage == Stage.AWAITING_WORK_REVIEW and old.stage == Stage.REVIEWING:
            if work.reviewed == work.head and not those(work.findings, *UNSETTLED):
                self._tell(slug, task.id, "passes its review", "quiet")
        elif old.stage == Stage.OPENING_PR and work.pull != old.work.pull:
            self._tell(slug, task.id, "opens a pull request")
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
                event = posed.question.event.partition("\n")[0].removeprefix("- ").rstrip(":")
                self._tell(item.slug, subject, f"{ASKS_YOU}{event}", "user")
            if item.is_report:
                topic = item.first_line.removeprefix(f"Report: {item.sender} ").rstrip(".")
                self._tell(item.slug, item.sender.partition("-")[0], topic, "quiet")
        for number, (before, posed) in enumerate(zip(old.posed, item.posed, strict=True), 1):
            if posed.answer and not before.answer:
                if posed.answer.by != "recommendation":  # of which a report tells
                    about = f" {_named(item.task)}" if item.task else ""
                    self._tell(item.slug, "you", f"answer{about}: {chosen(posed)}", "user")
            elif posed.said != before.said:
                text = f"say to {question_id(item.id, number)}, which stays open: {posed.said[-1]}"
                self._tell(item.slug, "you", text, "user")
            elif posed.state == "withdrawn" != before.state and item.arrival != "held":
                self._tell(item.slug, subject, "withdraws its question", "quiet")

    def _broke(self, broke: Broke, envelope: Envelope) -> None:
        task = self._agents.get(envelope.to.partition("/")[0])
        if task and self._watch.read(TASKS)[task.id].work.head == broke.commit:
            self._tell_of_agent(envelope.to, f"fails its verify: {_failure(broke)}")

    def _conflicted(self, conflict: Conflict, envelope: Envelope) -> None:
        first, others = conflict.files[0], len(conflict.files) - 1
        more = f" and {counted(others, 'other file')}" if others else ""
        self._tell_of_agent(envelope.to, f"conflicts with the base in {first}{more}")

    def _push_refused(self, refused: PushRefused, envelope: Envelope) -> None:
        self._tell_of_agent(envelope.to, f"has its push refused: {refused.text}")

    def _lost(self, lost: Lost, envelope: Envelope) -> None:
        self._tell_of_agent(envelope.to, f"loses its session, which {lost.why}")


def _turn_of(finding: Finding) -> str:
    """Empty for a state of which a review's count or the user's answer tells."""
    match finding.state:
        case "disputed":
            return f"disputes the finding “{finding.text}”: {finding.reason}"
        case "contested":
            return f"still differs with its reviewer on “{finding.text}”"
        case "upheld":
            return f"has the finding “{finding.text}” upheld: {finding.reply}"
        case "withdrawn":
            return f"has the finding “{finding.text}” withdrawn by its reviewer"
    return ""


def _failure(broke: Broke) -> str:
    """The command and the end of its output, where tools sum up."""
    lines = [line.strip() for line in unmarked(broke.output).splitlines() if line.strip()]
    end = " | ".join(lines[-LAST_LINES:])
    end = end if len(end) <= LAST_CHARACTERS else f"…{end[-LAST_CHARACTERS:]}"
    return f"`{broke.command}`: {end or 'no output'}"


def _named(task: str) -> str:
    return task if task.startswith("#") or is_assignment(task) else task[:SHORT_ID]


def chosen(posed: Posed) -> str:
    """The answer's choice, and those of the user's words that do more than pick it."""
    if posed.answer is None:
        return ""
    said, is_theirs = posed.answer.own_words, posed.answer.by == "user"
    if not (choice := posed.question.choice(posed.answer.choice)):
        return " ".join(said)
    more = [each for each in said if is_theirs or not choice.is_all_of(each)]
    return f"{choice.label} (“{' '.join(more)}”)" if more else choice.label
