"""Shows items to the user, and remembers what they saw under which number."""

from msgspec.structs import replace

from actors.base.items import CLOSED, ITEMS, OPEN, SHELF, mark_known
from actors.base.words import Declined, Heard, Listing
from actors.items.listing import full_text, listing
from runtime import Context, Data, Table

LISTS_KEPT = 100
CLOSED_ITEMS_KEPT = 500


class Numbering(Data, tag="inbox.numbering"):
    """The permanent ids behind the numbers of one list."""

    questions: tuple[str, ...]


NUMBERINGS = Table("numberings", Numbering, writers=["inbox"])


def numbered_list(listing_id: int, home: str, ctx: Context) -> Listing:
    ctx.rule("item.list")
    if home:
        ctx.rule("item.links")
    items = [item for item in ctx.read(ITEMS).scan(SHELF, OPEN) if item.arrival != "held"]
    mark_known((item.id for item in items), ctx)
    shown = listing(listing_id, items, home)
    numbering = Numbering(tuple(question.id for question in shown.questions))
    ctx.write(NUMBERINGS).put(str(listing_id), numbering)
    ctx.write(NUMBERINGS).delete(str(listing_id - LISTS_KEPT))
    return shown


def question_at(listing_id: int, number: int, ctx: Context) -> str | Declined:
    """The permanent id of the question that had this number in that list."""
    ctx.rule("item.renumber")
    numbering = ctx.read(NUMBERINGS).get(str(listing_id))
    if numbering is None:
        return Declined("That list is no longer kept. Read the inbox again.")
    if not 1 <= number <= len(numbering.questions):
        return Declined(f"That list has no question {number}.")
    return numbering.questions[number - 1]


def mark_shown(shown: tuple[str, ...], ctx: Context) -> None:
    """That closes a report, so the oldest closed items make room here."""
    mark_known(shown, ctx)
    items, writer = ctx.read(ITEMS), ctx.write(ITEMS)
    for item in filter(None, map(items.get, shown)):
        if item.arrival == "due":
            writer.put(item.id, replace(item, arrival="shown"))
    while items.count(SHELF, CLOSED) > CLOSED_ITEMS_KEPT:
        writer.delete(next(items.scan(SHELF, CLOSED)).id)


def text_of(item_id: str, home: str, ctx: Context) -> Heard | Declined:
    ctx.rule("item.report-text")
    if item := ctx.read(ITEMS).get(item_id):
        mark_known((item.id,), ctx)
        return Heard(full_text(item, home))
    sender = item_id.rpartition("-")[0] or "its sender"
    return Declined(f"The inbox does not keep an item {item_id} from {sender}.")
