"""Writes a new item, and the changes of its questions: for a keeper, and for the board."""

from msgspec.structs import replace

from actors.items import ITEMS, Item, Posed, Raise, next_item_id
from actors.reception.relay_cue import cue_relay
from runtime import Context


def file_item(raised: Raise, slug: str, ctx: Context, *, reply_to: str = "", ask: int = 0) -> Item:
    """It is held back from the user until its keeper announces it."""
    sentence = " ".join(f"{raised.sender} {raised.topic}.".split())
    item = Item(
        id=next_item_id(raised.sender, ctx),
        order=ctx.next_id(),
        slug=slug,
        sender=raised.sender,
        first_line=sentence if raised.questions else f"Report: {sentence}",
        text=raised.text,
        posed=tuple(Posed(question) for question in raised.questions),
        draft=raised.draft,
        task=raised.task,
        ref=raised.ref,
        reply_to=reply_to,
        ask=ask,
        arrival="held",
    )
    ctx.write(ITEMS).put(item.id, item)
    return item


def change_question(item: Item, number: int, ctx: Context, **fields: object) -> Item:
    """The fields are those of `Posed`."""
    posed = list(item.posed)
    posed[number - 1] = replace(posed[number - 1], **fields)
    item = replace(item, posed=tuple(posed))
    ctx.write(ITEMS).put(item.id, item)
    cue_relay(item.id, ctx)
    return item
