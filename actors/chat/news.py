"""Takes the desk's news to chat: what it announces, and the card of each task."""

from actors.assignments.messages import Announce
from actors.assignments.rows import ASSIGNMENTS
from actors.assignments.verbs import Amend
from actors.base import names
from actors.chat import buttons, wording
from actors.chat.posting import PostedAt, Posting, fresh_key
from actors.chat.rows import CARDS, About, Card
from actors.ports import chat
from actors.ports.chat import Place
from runtime import MINUTE, Context, Done, Failed, Message, Procedure, Retry, Step, actor

# Nobody waits for a card, so it can sit out a long rate limit.
PATIENTLY = Retry((MINUTE // 6, MINUTE, 5 * MINUTE, 30 * MINUTE), "failure.retry")


def announcing(news: Announce, ctx: Context) -> Posting:
    task = ctx.read(ASSIGNMENTS)[news.task]
    about = About(task.id)
    if news.kind in ("consent", "result", "stall"):
        options = news.options if news.kind == "stall" else ()  # the others take yes or no
        about = About(task.id, news.kind, news.revision, news.generation, options)
    text = f"{task.handle}: {news.text}"
    reply_to = "" if task.is_in_thread else task.origin
    return Posting(Place.of(task.conversation), text, about, buttons.for_decision(about), reply_to)


class AwaitEdit(Step, tag="reception.await-edit"):
    card: Card


class AwaitNewCard(Step, tag="reception.await-new-card"):
    text: str


class AwaitAmendment(Step, tag="reception.await-amendment"):
    pass


@actor("chat-card")
class UpdateCard(Procedure):
    """Makes a card show how its task stands now. One that was deleted is posted anew."""

    task: str

    def start(self, ctx: Context) -> None:
        task = ctx.read(ASSIGNMENTS)[self.task]
        card = ctx.read(CARDS).get(task.id) or Card(Place.of(task.conversation), task.card, "")
        text = wording.card(task, ctx.now)
        if not card.message or card.text == text:
            ctx.finish()
            return
        ctx.rule("desk.thread")
        edit = chat.Edit(card.place, card.message, text)
        then = AwaitEdit(Card(card.place, card.message, text))
        ctx.ask(names.CHAT, edit, then=then, within=edit.limit, retry=PATIENTLY)

    def on(self, step: Step, outcome: Message, ctx: Context) -> None:
        task = ctx.read(ASSIGNMENTS)[self.task]
        match step, outcome:
            case AwaitEdit(card), Done() if task.is_open:
                ctx.write(CARDS).put(task.id, card)
                ctx.finish()
            case AwaitEdit(card), Failed(code=chat.MESSAGE_GONE | chat.THREAD_GONE) if task.is_open:
                ctx.call(
                    Posting(card.place, card.text, About(task.id)), then=AwaitNewCard(card.text)
                )
            case AwaitNewCard(text), PostedAt(place, message):
                ctx.write(CARDS).put(task.id, Card(place, message, text))
                amend = Amend(fresh_key(ctx), task.requester, task.id, card=message)
                ctx.ask(names.DESK, amend, then=AwaitAmendment())
            case AwaitEdit(card), _ if not task.is_open:
                if card.text == wording.card(task, ctx.now):  # else one more edit is on its way
                    ctx.write(CARDS).delete(task.id)
                ctx.finish()
            case _:
                ctx.finish()
