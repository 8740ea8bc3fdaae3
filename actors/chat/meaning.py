"""What a message means for one task."""

from collections.abc import Iterator

from msgspec.structs import replace

from actors.assignments.news import YES_OR_NO, labels
from actors.assignments.rows import Assignment
from actors.assignments.verbs import (
    Amend,
    Cancel,
    Confirm,
    Decide,
    Park,
    Redefine,
    Replace,
    SetCheck,
    Steer,
)
from actors.chat.acts import LATER, NEVER_MIND, Acts, Ask, Open, Option, Reply, ShowResult
from actors.chat.intake import order_of
from actors.chat.situation import Situation
from actors.ports.judge import Reading, Wish
from runtime import Message

NO_CHECK = ("clear", "none")


# Which terms a sender may set, and what they change in a task that is open.


class TermsError(Exception):
    """Its text is for the sender."""


def vetted(wish: Wish, scene: Situation) -> Wish:
    terms, speaker = wish.terms, scene.speaker
    if terms.check and not speaker.is_admin:
        scene.ctx.rule("desk.authorize")
        raise TermsError("A check is a command on this machine, so only a controller may give one.")
    if not terms.approver:
        return wish
    given = speaker.id if terms.approver.casefold() == "me" else terms.approver
    service = speaker.id.partition(":")[0]
    for person in (*scene.desk.allowed, *scene.desk.controllers):
        if person in (given, f"{service}:{given}"):
            return replace(wish, terms=replace(terms, approver=person))
    raise TermsError(
        f"“{terms.approver}” is not the id of anybody on my allow list. !whoami gives an id."
    )


def changes(wish: Wish, task: Assignment) -> Iterator[Message]:
    terms = wish.terms
    check = "" if terms.check.casefold() in NO_CHECK else terms.check
    if terms.done:
        yield Redefine(*LATER, task.id, terms.done, check)
    elif terms.check:
        yield SetCheck(*LATER, task.id, check)
    if terms.due or terms.approver:
        yield Amend(*LATER, task.id, terms.due or None, terms.approver or None)
    if terms.effort or terms.session:
        yield Reply("Effort and session are set when a task opens, so they stay.", task.id)


def plain(text: str) -> str:
    return " ".join(text.casefold().split()).rstrip(".!")


def new_work(reading: Reading) -> Acts:
    if not all(wish.words for wish in reading.wishes):
        return (Reply("Say what is to be done, too. Nothing has changed."),)
    return tuple(Open(wish) for wish in reading.wishes)


def meaning(reading: Reading, task: Assignment, scene: Situation) -> Acts:
    if decide := answer(reading, task, scene):
        return (decide,)
    text, wish = scene.said.text, reading.wishes[0] if reading.wishes else Wish()
    as_new = Option("New task", new_work(reading))
    match reading.intent:
        case "queue" | "replace" if not (task.is_open and wish.words):
            return new_work(reading)
        case _ if not task.is_open:
            closed = f"{task.handle} is closed, so nothing has changed."
            return (Ask(closed, (as_new,)) if wish.words else Reply(closed),)
        case "queue":
            return (Open(wish, after=task.id),)
        case "replace":
            return (_replacement(wish, task, text),)
        case "park":
            return (Park(*LATER, task.id, text),)
        case "cancel" if wish.words:
            return (Cancel(*LATER, task.id, wish.words),)
        case "cancel":
            return (Reply(f"A cancel needs a reason: !cancel {task.handle}: REASON", task.id),)
        case "accept" | "finished":
            return _acceptance(reading, task, scene)
        case "accept-or-steer" if task.result:
            options = (
                Option("Accept", _acceptance(Reading("accept"), task, scene)),
                Option("Accept, and new task", _acceptance(reading, task, scene)),
                Option("Correct it", _follow_up(Wish(text), task, scene)),
            )
            return (Ask(f"Do you accept the result of {task.handle} as it is?", options),)
        case "acknowledge" if task.result:
            question = Reply("That closes nothing. Do you accept the result?", task.id)
            return question, ShowResult(task.id)
        case "acknowledge" if not task.decision:
            return (Reply(_standing(task, scene), task.id),)
        case "question":
            onward = Option("Pass it to the worker", _follow_up(wish, task, scene))
            return (Ask(f"{_standing(task, scene)} A question opens nothing.", (onward, as_new)),)
        case "words" if wish.terms.done:
            change = Option(f"Change {task.handle}", _follow_up(wish, task, scene))
            return (Ask("Is this a change, or new work?", (change, as_new, NEVER_MIND)),)
        case "words" | "steer":
            return _follow_up(wish, task, scene)
        case _:
            return _follow_up(Wish(text), task, scene)


def answer(reading: Reading, task: Assignment, scene: Situation) -> Decide | None:
    """If the words try to pick a choice of the question that their sender saw. The desk judges."""
    seen, text = scene.seen(task), scene.said.text
    if scene.said.attachments or not seen or not (task.decision or seen is scene.reply):
        return None
    reply = plain(text)
    reply = reply.removeprefix(task.handle).lstrip(":, ") if reading.handle else reply
    if seen.asks != "stall" and reading.intent == "reject":
        reply = "no"
    elif seen.asks == "consent" and reading.intent == "accept" and not reading.wishes:
        reply = "yes"
    is_a_label = any(plain(option).startswith(reply) for option in seen.options)
    if reply and (reply in YES_OR_NO or is_a_label or (reply.isdecimal() and seen.options)):
        return Decide(*LATER, task.id, reply, seen.generation, seen.revision, text)
    return None


def _standing(task: Assignment, scene: Situation) -> str:
    return f"{task.handle} is {', '.join(labels(task, scene.ctx.now))}."


def _follow_up(wish: Wish, task: Assignment, scene: Situation) -> Acts:
    steer = (Steer(*LATER, task.id, wish.words),) if wish.words or scene.said.attachments else ()
    return (*changes(wish, task), *steer) or (Reply("That changes nothing.", task.id),)


def _acceptance(reading: Reading, task: Assignment, scene: Situation) -> Acts:
    seen, text = scene.seen(task), scene.said.text
    if seen and seen.asks == "result" and (task.result or seen is scene.reply):
        confirm = Confirm(*LATER, task.id, seen.revision, text, reading.intent == "finished")
    elif task.result:
        dropped = " The new work is not recorded." if reading.wishes else ""
        unseen = Reply(
            f"I cannot tell that you saw this result, so it stays open.{dropped}", task.id
        )
        return unseen, ShowResult(task.id)
    else:
        confirm = Confirm(*LATER, task.id, None, text, says_done=True)
        if reading.intent != "finished":
            close = Option("Close it as done", _closing(confirm, reading, task))
            onward = Option("Pass it to the worker", _follow_up(Wish(text), task, scene))
            return (Ask(f"{task.handle} has no result yet.", (close, onward, NEVER_MIND)),)
    return _closing(confirm, reading, task)


def _closing(confirm: Confirm, reading: Reading, task: Assignment) -> Acts:
    """The close comes first, and new work follows only if it stands."""
    wishes = reading.wishes
    if task.own_session and wishes and wishes[0].words:  # the next phase keeps the session
        return Open(wishes[0], along_with=confirm), *map(Open, wishes[1:])
    return confirm, *new_work(reading)


def _replacement(wish: Wish, task: Assignment, words: str) -> Ask:
    cancel = Replace(*LATER, task.id, "cancel", words, order_of(wish))
    park = Replace(*LATER, task.id, "park", words, order_of(wish))
    options = (
        Option("Cancel it", (Open(wish, along_with=cancel),)),
        Option("Park it", (Open(wish, along_with=park),)),
        Option("Keep both", (Open(wish),)),
        NEVER_MIND,
    )
    return Ask(f"What becomes of {task.handle}, if the new work takes its place?", options)
