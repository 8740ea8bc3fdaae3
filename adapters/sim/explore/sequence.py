"""Runs a trial, and tells it as the few messages that bear on its broken promise."""

import re
from collections.abc import Iterator, Sequence

import msgspec

from actors.assignments.messages import Moved
from actors.assignments.verbs import Recorded, Verb
from actors.base import names, words
from actors.base.items import Answered, Raise
from actors.board.refusals import Refused
from actors.board.task import Task
from actors.board.tasks.ops import Write, Written
from actors.ports.chat import Post, Updates
from adapters.sim.explore.trial import Trial
from adapters.sim.promises.violations import Violation
from adapters.sim.simulation import CLIENT
from adapters.sim.twins.chat import MakeChat, Presses, Writes
from adapters.sim.workloads.crew import CREW
from adapters.sim.workloads.people import PEOPLE
from adapters.sim.workloads.script import Hurry
from runtime import HOUR, MINUTE, SECOND, Elapsed, Message, Trouble
from runtime.data import Recovered, Started, tag_of
from runtime.kernel import Record

WIDTH = 150

_UUID_TAIL = re.compile(r"(?<=[0-9a-f]{8})(-[0-9a-f]{4}){3}-[0-9a-f]{12}")

MOST_LINES = 30
LAST_STEPS = 8

_INBOX_ROUTINE = (words.AwaitArrivals, words.ReadInbox, words.Seen, words.Listing)
_ROUTINE = (Started, Elapsed, Hurry, MakeChat, Moved, *_INBOX_ROUTINE)
_PORTS = (
    names.ASSISTANT,
    names.CHAT,
    names.FILES,
    names.JUDGE,
    names.REPO,
    names.TERMINAL,
    names.TRACKER,
)
_TICKET = re.compile(r"(?:#|agent-\S+?-|reviewer-\S+?-)(\d+)\b")
_ASSIGNMENT = re.compile(r"\b(?:T|worker)-(\d+)\b")
_WORKLOADS = (CREW, PEOPLE)


# One step as one short line.


def line_of(record: Record) -> str:
    envelope, at = record.envelope, record.at
    clock = f"{at // HOUR:2}:{at % HOUR // MINUTE:02}:{at % MINUTE // SECOND:02}"
    if isinstance(envelope.body, Recovered):
        return f"{clock} huntaway crashes, and starts again"
    line = f"{clock} {envelope.sender} -> {envelope.to}: {gist(envelope.body)}"
    line = _UUID_TAIL.sub("", line)
    return line if len(line) <= WIDTH else f"{line[: WIDTH - 1]}…"


def gist(message: Message) -> str:
    match message:
        case Raise(questions=[question, *_]):
            return f"asks {question.event!r}"
        case Answered(item, answer=answer):
            return f"{item} is answered {answer.choice!r}"
        case Write(caller, ops, atomic):
            return f"{caller.principal} sends{' as one' * atomic} {'; '.join(map(gist, ops))}"
        case Written(elements):
            return "; ".join(gist(element.result) for element in elements)
        case Refused(code):
            return f"refused as {code}"
        case Recorded(text=text):
            return repr(text)
        case Writes(sender, place, text, reply_to):
            return f"{sender.id} writes in {place.key}{reply_to and f', to {reply_to}'}: {text!r}"
        case Presses(sender, place, post, data):
            return f"{sender.id} presses {data!r} on {post} in {place.key}"
        case Post(place=place, text=text):
            return f"posts in {place.key}: {text!r}"
        case Updates(updates):
            return f"updates {', '.join(update.id for update in updates)}"
        case Verb(by=by):
            return f"{by.id} says {_fields(message)}"
    return _fields(message)


def _fields(message: Message) -> str:
    fields = (
        repr(value) if isinstance(value, str | int) else tag_of(value)
        for value in msgspec.structs.astuple(message)
        if value and isinstance(value, str | int | Message)
    )
    return " ".join((tag_of(message), *fields))


def replay(trial: Trial) -> tuple[Violation | None, list[str]]:
    records: list[Record] = []
    trial.simulation.simulator.observers.append(records.append)
    violation = trial.run()
    return violation, _tell(records, violation) if violation else []


def _tell(records: Sequence[Record], violation: Violation) -> list[str]:
    """What came from outside, and the last steps of the task that the violation names."""
    told = [
        record
        for record in records
        if record.number <= violation.step and not isinstance(record.envelope.body, _ROUTINE)
    ]
    tickets = _subjects(violation.detail)
    firsts = {gist(record.envelope.body): record for record in reversed(told)}
    own = [
        record
        for record in told
        if tickets.intersection(_subjects(line_of(record)))
        and firsts[gist(record.envelope.body)] is record
    ]
    last = {record.number for record in (*(own or told)[-LAST_STEPS:], *told[-1:])}
    ties = {record.number for record in told if _ties(record, tickets)}
    events = {record.number for record in _events(told) if not _is_aside(record, tickets)}
    shown = last | ties | events
    lines = [line_of(record) for record in told if record.number in shown]
    left_out = len(lines) - MOST_LINES
    return [f"({left_out} earlier lines)", *lines[-MOST_LINES:]] if left_out > 0 else lines


def _ties(record: Record, tickets: set[str]) -> bool:
    """Whether the step set or lifted a landing order between these tickets."""
    changes = ((write.old, write.new) for write in record.writes)
    return any(
        isinstance(old, Task)
        and isinstance(new, Task)
        and str(new.number) in tickets
        and any(earlier.removeprefix("#") in tickets for earlier in {*old.after} ^ {*new.after})
        for old, new in changes
    )


def _is_aside(record: Record, tickets: set[str]) -> bool:
    """A question or an answer that concerns none of these tickets."""
    is_talk = isinstance(record.envelope.body, Raise | Answered)
    return bool(tickets) and is_talk and tickets.isdisjoint(_subjects(line_of(record)))


def _events(records: Sequence[Record]) -> Iterator[Record]:
    """Upsets, moves, faults, questions and answers. A mere repeat of the last three is left out."""
    seen: set[tuple[str, str]] = set()
    for record in records:
        sender, to, body = record.envelope.sender, record.envelope.to, record.envelope.body
        match body:
            case Raise(questions=[question, *_]) if to.endswith("/items"):
                news = (body.sender, question.event)
            case Answered(answer=answer):
                news = (to.partition("/")[0], answer.choice)
            case Trouble(error) if sender in _PORTS:
                news = (to, error)
            case _:
                if sender == CLIENT or isinstance(body, Recovered) or _is_of_a_workload(record):
                    yield record
                continue
        if news not in seen:
            seen.add(news)
            yield record


def _is_of_a_workload(record: Record) -> bool:
    """A move, the verdict on it, or a post whose buttons a move may press."""
    envelope, body = record.envelope, record.envelope.body
    is_verdict = envelope.to in _WORKLOADS and envelope.sender == names.BOARD
    return (
        envelope.sender in _WORKLOADS
        or is_verdict
        or (isinstance(body, Post) and bool(body.buttons))
    )


def _subjects(text: str) -> set[str]:
    """The numbers of the tickets that it names, and the ids of the assignments."""
    return {*_TICKET.findall(text), *(f"T-{number}" for number in _ASSIGNMENT.findall(text))}
