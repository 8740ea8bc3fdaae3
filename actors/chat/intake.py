"""New work from chat: its thread, its card, its attachments, and only then its record."""

import attrs
from msgspec.structs import replace

from actors.assignments.messages import Moved
from actors.assignments.rows import ASSIGNMENTS, OPEN_IN_CONVERSATION, Speaker
from actors.assignments.verbs import Assign, Confirm, Order, Recorded, Replace, Verb
from actors.base import names
from actors.board.refusals import Refused
from actors.chat.acts import Open
from actors.chat.posting import PostedAt, Posting, fresh_key
from actors.chat.rows import CARDS, About, Card, mark
from actors.chat.wording import shortened
from actors.ports import chat
from actors.ports.chat import Attachment, Download, Downloaded, Place, Said
from actors.ports.judge import Wish
from actors.ports.request import request
from runtime import Context, Failed, Message, Procedure, Step, Trouble, actor

DEFAULT_DONE = "The result is accepted."


# Downloads the attachments of a message: all of them, or the work would lack an input.


class Fetched(Message, tag="reception.fetched"):
    paths: tuple[str, ...]


class AwaitFile(Step, tag="reception.await-file"):
    name: str


@actor("chat-fetching")
class Fetching(Procedure):
    """Gives `Fetched` or `Failed`."""

    attachments: tuple[Attachment, ...]
    paths: list[str] = attrs.Factory(list)

    def start(self, ctx: Context) -> None:
        if left := self.attachments[len(self.paths) :]:
            request(ctx, Download(left[0]), then=AwaitFile(left[0].name))
        else:
            ctx.finish(Fetched(tuple(self.paths)))

    def on(self, step: Step, outcome: Message, ctx: Context) -> None:
        match step, outcome:
            case AwaitFile(), Downloaded(path):
                self.paths.append(path)
                self.start(ctx)
            case AwaitFile(name), Trouble(error):
                ctx.finish(Failed(f"{name} could not be downloaded: {error}"))


def order_of(wish: Wish) -> Order:
    terms = wish.terms
    return Order(
        wish.words,
        terms.done or DEFAULT_DONE,
        shortened(wish.words),
        terms.check,
        terms.approver,
        terms.due,
        effort=terms.effort,
        own_session=terms.session,
    )


class AwaitThread(Step, tag="reception.await-thread"):
    pass


class AwaitCard(Step, tag="reception.await-card"):
    pass


class AwaitInputs(Step, tag="reception.await-inputs"):
    card: Card


class AwaitRecord(Step, tag="reception.await-record"):
    card: Card


class AwaitRetraction(Step, tag="reception.await-retraction"):
    reply: Refused | Failed


@actor("chat-intake")
class Intake(Procedure):
    """Gives `Recorded`, `Refused` or `Failed`."""

    key: str
    by: Speaker
    said: Said
    act: Open

    @property
    def title(self) -> str:
        return shortened(self.act.wish.words)

    def start(self, ctx: Context) -> None:
        ctx.rule("desk.intake")
        place, assignments = self.said.place, ctx.read(ASSIGNMENTS)
        thread_required = self.said.has_threads and not place.thread
        thread_busy = place.thread and assignments.count(OPEN_IN_CONVERSATION, place.key)
        frees_it = (
            isinstance(confirm := self.act.along_with, Confirm)
            and assignments[confirm.task].conversation == place.key
        )
        if thread_required or (thread_busy and not frees_it):
            ctx.rule("desk.thread")
            thread = chat.OpenThread(fresh_key(ctx), place.chat, self.title, self.said.message)
            request(ctx, thread, then=AwaitThread())
        else:
            self._acknowledge(place, self.said.message, ctx)

    def on(self, step: Step, outcome: Message, ctx: Context) -> None:
        match step, outcome:
            case AwaitThread(), chat.ThreadOpened(place):
                self._acknowledge(place, "", ctx)
            case AwaitThread(), Trouble(error):
                ctx.finish(Failed(f"its thread could not be opened: {error}"))
            case AwaitCard(), PostedAt(place, message):
                card = Card(place, message, "")
                if self.said.has_threads and not place.thread:
                    self._retract(card, Failed("its thread has been deleted"), ctx)
                else:
                    ctx.call(Fetching(self.said.attachments), then=AwaitInputs(card))
            case AwaitCard(), Trouble(error):
                ctx.finish(Failed(f"its card could not be posted: {error}"))
            case AwaitInputs(card), Fetched(paths):
                ctx.ask(names.DESK, self._verb(card, paths), then=AwaitRecord(card))
            case AwaitRecord(card), Recorded(task):
                ctx.write(CARDS).put(task, card)
                mark(ctx, card.place, card.message, About(task))
                if card.place == self.said.place:
                    mark(ctx, card.place, self.said.message, About(task))
                ctx.send(names.RECEPTION, Moved(task))
                ctx.finish(outcome)
            case AwaitRecord(card), Refused():
                self._retract(card, outcome, ctx)
            case AwaitInputs(card) | AwaitRecord(card), Trouble(error):
                self._retract(card, Failed(error), ctx)
            case AwaitRetraction(reply), _:
                ctx.finish(reply)

    def _acknowledge(self, place: Place, reply_to: str, ctx: Context) -> None:
        ctx.call(Posting(place, f"On it: {self.title}", reply_to=reply_to), then=AwaitCard())

    def _retract(self, card: Card, reply: Refused | Failed, ctx: Context) -> None:
        edit = chat.Edit(card.place, card.message, f"Not recorded: {self.title}")
        request(ctx, edit, then=AwaitRetraction(reply))

    def _verb(self, card: Card, paths: tuple[str, ...]) -> Verb:
        order = replace(
            order_of(self.act.wish),
            after=self.act.after,
            attachments=paths,
            conversation=card.place.key,
            origin=self.said.message,
            card=card.message,
        )
        match self.act.along_with:
            case Confirm() as confirm:
                return replace(confirm, key=self.key, by=self.by, then=order)
            case Replace() as replacement:
                return replace(replacement, key=self.key, by=self.by, order=order)
            case None:
                return Assign(self.key, self.by, order)
