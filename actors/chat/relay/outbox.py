"""Keeps the relay's letters in step with the items, and within bounds."""

from msgspec.structs import replace

from actors.assignments.rows import ASSIGNMENTS, chat_of
from actors.base import names
from actors.base.items import ITEMS, OPEN, Item, question_id
from actors.base.items import SHELF as ITEM_SHELF
from actors.chat.relay.letters import (
    KEPT,
    POSTBAG,
    RELAYED,
    SHELF,
    UNSETTLED,
    WAITING,
    Letter,
    Relayed,
    outcome_of,
    question_letter,
    report_letter,
)
from actors.ports.chat import Place, Posted, Said, message_key
from runtime import Context

LETTERS_KEPT = 1000  # that need nothing more, so that a late reply or press is understood
LETTERS_WAITING = 1000  # beyond these, a report stays in the inbox alone


def take_in(items: list[Item], ctx: Context) -> int:
    """Gives the number of reports for which there was no room."""
    letters, left_out = ctx.read(POSTBAG), 0
    for item in items:
        if item.arrival == "held" or item.sender == names.RELAY or item.id in letters:
            continue
        if not item.is_report:
            _follow_questions(item, ctx)
        elif letters.count(SHELF, WAITING) < LETTERS_WAITING:
            put(report_letter(item, ctx.next_id(), ctx.now), ctx)
        else:
            left_out += 1
    return left_out


def start_afresh(ctx: Context) -> int:
    """For a new inbox chat, which gets all that is open. Counts as `take_in` does."""
    for letter in ctx.read(POSTBAG).find(SHELF, UNSETTLED):
        put(replace(letter, state="unposted", place=None), ctx)
    return take_in(ctx.read(ITEMS).find(ITEM_SHELF, OPEN), ctx)


def add_note(text: str, ctx: Context, question: str = "", to: Said | None = None) -> None:
    order = ctx.next_id()
    note = Letter(f"note {order}", order, ctx.now, text, question=question)
    put(replace(note, place=to.place, reply_to=to.message) if to else note, ctx)


def mark_posted(letter: Letter, place: Place, posted: Posted, ctx: Context) -> None:
    keys = [message_key(place, message) for message in (*posted.earlier, posted.message)]
    for key in keys:
        ctx.write(RELAYED).put(key, Relayed(key, letter.question, ctx.now))
    letter = replace(letter, place=place, message=posted.message)
    # What stands in the chat may be from a try before the question closed.
    state = "outdated" if letter.outcome else "posted"
    put(replace(letter, state=state, replyable=(*letter.replyable, *keys)), ctx)


def put(letter: Letter, ctx: Context) -> None:
    ctx.write(POSTBAG).put(letter.id, letter)
    letters = ctx.read(POSTBAG)
    if letters.count(SHELF, KEPT) > LETTERS_KEPT:
        discard(next(letters.scan(SHELF, KEPT)), ctx)


def discard(letter: Letter, ctx: Context) -> None:
    ctx.write(POSTBAG).delete(letter.id)
    for key in letter.replyable:
        ctx.write(RELAYED).delete(key)


def _follow_questions(item: Item, ctx: Context) -> None:
    for number, posed in enumerate(item.posed, 1):
        letter = ctx.read(POSTBAG).get(question_id(item.id, number))
        outcome = outcome_of(item, posed)
        if letter is None and not outcome:
            letter = question_letter(item, number, ctx.next_id(), ctx.now)
            put(replace(letter, asked_in=_chat_that_is_asked(item, letter.id, ctx)), ctx)
        elif letter and letter.outcome != outcome:
            unposted = letter.state == "unposted"
            put(replace(letter, outcome=outcome, state="unposted" if unposted else "outdated"), ctx)


def _chat_that_is_asked(item: Item, question: str, ctx: Context) -> str:
    """Only an assignment's decision reaches its thread: no question of a worker's session does."""
    assignment = ctx.read(ASSIGNMENTS).get(item.task)
    if item.sender != names.DESK or not (assignment and (decision := assignment.decision)):
        return ""
    is_asked = decision.question in ("", question) and not decision.is_confidential
    return chat_of(assignment.conversation) if is_asked else ""
