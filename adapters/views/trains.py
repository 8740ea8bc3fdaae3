"""Follows the lander step by step: its line, and what became of the tickets of each train."""

from collections.abc import Callable, Iterator, Mapping
from typing import Literal, NamedTuple

from msgspec import Struct

from actors.agent.work.verify_queue import TIMES
from actors.base import names
from actors.board.messages import Changed, Merged, Returned, Settle
from actors.board.tickets.delay import Line
from actors.lander.queue import QUEUE, TRAINS, TrainUnderWay
from actors.lander.train import BuildAgain, ForMergeQueue, Raced, SentToUpdate, Split
from actors.messages.lander import Offer
from adapters.support.observer import Observer
from adapters.views.snapshot import RunSnapshot
from runtime import Message, Trouble
from runtime.state import Envelope

WHY_CHARACTERS = 300

# "again" waits for the next train, and "back" is with its agent or the user.
End = Literal["landed", "merge-queue", "split", "again", "back"]


class Ride(Struct, frozen=True):
    """How one train ended for one ticket. The history keeps these, so a field needs a default."""

    train: int
    at: int
    end: End
    why: str = ""
    is_fault: bool = False


class EndedTrain(NamedTuple):
    number: int
    rides: Mapping[str, Ride]  # by ticket


def watch_line(watch: Observer, listener: Callable[[Line], None]) -> None:
    """Tells of each change."""
    known = RunSnapshot(watch.state()).line

    def look(*_: object) -> None:
        nonlocal known
        if (line := RunSnapshot(watch.state()).line) != known:
            known = line
            listener(line)

    def heard(_: Message, envelope: Envelope) -> None:
        """No table shows the moment at which the lander stops waiting for an update."""
        if envelope.to == names.LANDER:
            look()

    watch.on_write(QUEUE, look)
    watch.on_write(TRAINS, look)
    watch.on_write(TIMES, look)
    watch.on_message(Offer, heard)
    watch.on_message(Changed, heard)


def watch_ends(watch: Observer, listener: Callable[[EndedTrain], None]) -> None:
    verdicts: dict[str, Merged | Returned] = {}  # of the train under way

    def settled(settle: Settle, envelope: Envelope) -> None:
        if envelope.sender != names.LANDER:  # its own are on the forge's merge queue, or halt all
            verdicts.update({each.task: each for each in settle.verdicts})

    def train_changed(old: TrainUnderWay | None, new: TrainUnderWay | None) -> None:
        if old is None or new is not None:
            return
        outcome, at = watch.record.envelope.body, watch.record.at
        rides = {
            task: Ride(old.number, at, *_end_of(verdicts.get(task), outcome))
            for task in (*old.tickets, *verdicts)
        }
        verdicts.clear()
        listener(EndedTrain(old.number, rides))

    watch.on_message(Settle, settled)
    watch.on_write(TRAINS, train_changed)


def told(rides: Mapping[str, Ride]) -> Iterator[str]:
    """A clause for each way in which a train ended, such as `#1, #2 landed`."""
    alike: dict[tuple[End, str], list[str]] = {}
    for task, ride in rides.items():
        alike.setdefault((ride.end, ride.why), []).append(task)
    for (end, why), tasks in alike.items():
        yield f"{', '.join(tasks)} {_ENDS[end]}{why and ': '}{why}"


_ENDS: dict[End, str] = {
    "landed": "landed",
    "merge-queue": "went to the merge queue",
    "split": "were split up",
    "again": "stayed in the queue",
    "back": "went back",
}


def _end_of(verdict: Merged | Returned | None, outcome: Message) -> tuple[End, str, bool]:
    match verdict, outcome:
        case Merged(), _:
            return "landed", "", False
        case Returned(feedback=why), _ if why:
            return "back", _first_line(why), True
        case Returned(trouble=why), _ if why:
            return "back", _first_line(why), True
        case Returned(stale=True), SentToUpdate():
            return "back", "it must be updated before it may merge", False
        case Returned(stale=True), _:
            return "back", "it no longer applies to the base as it was reviewed", False
        case Returned(look_at="issue"), _:
            return "back", "its issue has changed", False
        case Returned(look_at="pull"), _:
            return "back", "its pull request needs another look", False
        case Returned(protection=protection), _ if protection:
            return "back", "the base now takes pull requests", False

        case _, ForMergeQueue():
            return "merge-queue", "", False
        case _, Split(failure=failure):
            return "split", "the verify failed" if failure else "the push was refused", True
        case _, Raced():
            return "again", "somebody else moved the base", False
        case _, BuildAgain():
            return "again", "something changed during the verify", False
        case (_, Trouble()) | (Returned(), _):
            return "again", "the train was cut short", False
    return "again", "the base itself fails its verify", False


def _first_line(text: str) -> str:
    line = text.partition("\n")[0].removeprefix("The change did not land. ")
    return line.rstrip(":.")[:WHY_CHARACTERS]
