"""What the user has said, in words that follow "you"."""

from typing import NamedTuple

from msgspec.structs import astuple

from actors.base import words
from runtime import Message


class Retold(NamedTuple):
    about: str  # a ticket, a slug or a session
    text: str


def retold(word: Message) -> Retold | None:
    """None for what only reads. An answer is told with its question, and a pause by the daemon."""
    match word:
        case words.Say() | words.SayToNumber() | words.Pause():
            return None
        case words.Tell(session, said):
            return Retold(session, f"tell {session}: {said}")
        case words.Correct(task, said, is_new):
            return Retold(task, f"{'add a requirement to' if is_new else 'correct'} {task}: {said}")
        case words.Ask(task, said):
            return Retold(task, f"ask {task}: {said}")
        case words.ParkTicket(task):
            return Retold(task, f"park {task}")
        case words.RetryTicket(task):
            return Retold(task, f"retry {task}")
        case words.AbortTicket(task):
            return Retold(task, f"abort {task}")
        case words.ApproveText(number):
            return Retold(f"#{number}", f"approve the text of #{number}")
        case words.Undo(task):
            return Retold(task, f"undo {task}")
        case words.HoldTicket(task, on):
            return Retold(task, f"{'hold' if on else 'release'} {task}")
        case words.Prioritize(number, priority):
            return Retold(f"#{number}", f"set the priority of #{number} to {priority}")
        case words.TakeTicket(task, on):
            return Retold(task, f"take {task}" if on else f"give {task} back")
        case words.SwapTickets(later, earlier):
            return Retold(later, f"let {later} land before {earlier}")
        case words.RunLoose(numbers, label, text):
            named = ", ".join(f"#{number}" for number in numbers) or f"the label {label}"
            return Retold("", f"add a ticket: {text}" if text else f"run {named}")
        case words.Begin(slug):
            return Retold(slug, f"run {slug}")
        case words.EndPlanning(slug, said):
            return Retold(slug, f"end the planning of {slug}: {said}".removesuffix(": "))
        case words.BeginClose(slug):
            return Retold(slug, f"begin the close of {slug}")
        case words.CloseOnTracker(slug, if_complete=True):
            return Retold(slug, f"have {slug} closed on the tracker once it is complete")
        case words.CloseOnTracker(slug):
            return Retold(slug, f"close {slug} on the tracker")
        case words.Recommend(slug, on):
            return Retold(slug, f"turn recommendation mode {'on' if on else 'off'}")
        case words.Dismiss(slug, name):
            return Retold(slug, f"stop {name}")
        case words.SteerStop(session, how):
            return Retold(session, f"steer the stop of {session}: {how}")
        case words.HandOff(slug, name):
            return Retold(slug, f"hand {name} off")
    if isinstance(word, words.UserWord):  # so that a new verb is never left out
        verb = str(word.__struct_config__.tag).removeprefix("word.")
        return Retold("", " ".join(map(str, (verb, *astuple(word)))))
    return None
