"""Hears chat, and works off what there is to do in each chat in the order that it came."""

from actors.assignments.messages import Announce, Moved
from actors.assignments.rows import ASSIGNMENTS, chat_of
from actors.base import names
from actors.chat.news import UpdateCard, announcing
from actors.chat.posting import report
from actors.chat.relay.relay import Relay
from actors.chat.rows import (
    HEARD,
    HEARD_BY_AGE,
    JOBS,
    LANE,
    UPDATES_KEPT,
    ChatJob,
    SeenUpdate,
    keep,
)
from actors.chat.update import HandleUpdate
from actors.ports.chat import NO_TOKEN, Connect, Connected, Poll, Pressed, Said, Update, Updates
from runtime import (
    MINUTE,
    SECOND,
    Actor,
    Context,
    Done,
    Elapsed,
    Failed,
    Message,
    Step,
    Trouble,
    actor,
)

MAX_WAITING = 1_000  # jobs; beyond it, the service keeps the updates
PAUSES = (SECOND, 5 * SECOND, 30 * SECOND, MINUTE, 5 * MINUTE)  # after troubles in a row
LANES = ("news", "cards", "updates")


class UpdateArrived(Message, tag="reception.arrived"):
    update: Said | Pressed


class Listen(Step, tag="reception.listen"):
    troubles: int = 0


class Working(Step, tag="reception.working"):
    chat: str
    job: ChatJob


@actor("reception")
class Reception(Actor):
    offset: int = 0
    listening: int = 0  # the open poll, or the pause before the next

    def start(self, ctx: Context) -> None:
        self._listen(ctx)

    def receive(self, message: Message, ctx: Context) -> None:
        match message:
            case Announce(task) | Moved(task) if not ctx.is_alive(names.RELAY):
                ctx.reply(Failed("chat is not connected"))
            case Announce(task) | Moved(task):
                chat = chat_of(ctx.read(ASSIGNMENTS)[task].conversation)
                if isinstance(message, Announce):
                    _queue("news", chat, str(ctx.next_id()), message, ctx)
                elif task not in ctx.read(JOBS):  # one edit shows any number of moves
                    _queue("cards", chat, task, message, ctx)
                _work(chat, ctx)
            case _:
                super().receive(message, ctx)

    def on(self, step: Step, outcome: Message, ctx: Context) -> None:
        match step, outcome:
            case Listen(), Connected():
                ctx.spawn(names.RELAY, Relay())
                self.listening = ctx.ask(names.CHAT, Poll(self.offset), then=Listen())
            case Listen(), Updates(updates, offset):
                self.offset = offset
                _take_in(updates, ctx)
                self._listen(ctx)
            case Listen(), Failed(code="nobody"):
                pass  # this driver has no chat port
            case Listen(troubles), Trouble(error):
                lacks_token = isinstance(outcome, Failed) and outcome.code == NO_TOKEN
                if troubles == (0 if lacks_token else len(PAUSES) - 1):
                    report(ctx, "cannot hear chat", f"{error}\nIt keeps trying.")
                pause = PAUSES[min(troubles, len(PAUSES) - 1)]
                self.listening = ctx.after(pause, then=Listen(troubles + 1))
            case Listen(troubles), Elapsed():
                self._listen(ctx, troubles)
            case Working(chat, job), _:
                _conclude(job, outcome, ctx)
                _work(chat, ctx)
                if not ctx.is_open(self.listening):
                    self._listen(ctx)

    def _listen(self, ctx: Context, troubles: int = 0) -> None:
        """With no time limit, so that a quiet chat costs no step."""
        if len(ctx.read(JOBS)) < MAX_WAITING:
            wanted = Poll(self.offset) if ctx.is_alive(names.RELAY) else Connect()
            self.listening = ctx.ask(names.CHAT, wanted, then=Listen(troubles))


def _lane(kind: str, chat: str) -> str:
    return f"{names.RECEPTION}/{kind}/{chat}"


def _queue(kind: str, chat: str, key: str, message: Message, ctx: Context) -> None:
    ctx.write(JOBS).put(key, ChatJob(key, ctx.next_id(), _lane(kind, chat), message, ctx.asked))


def _take_in(updates: tuple[Update, ...], ctx: Context) -> None:
    """In the step that moves the offset, so a crash can neither lose one nor repeat it."""
    for update in updates:
        if update.id not in ctx.read(HEARD):
            keep(ctx, HEARD, HEARD_BY_AGE, SeenUpdate(update.id, ctx.next_id()), UPDATES_KEPT)
            _queue("updates", update.place.chat, str(ctx.next_id()), UpdateArrived(update), ctx)
    for chat in dict.fromkeys(update.place.chat for update in updates):
        _work(chat, ctx)


def _work(chat: str, ctx: Context) -> None:
    """Updates wait for news: one may be the reply to a post whose id is not known yet."""
    jobs = ctx.read(JOBS)
    has_news = jobs.count(LANE, news := _lane("news", chat)) or ctx.is_alive(news)
    for kind in LANES:
        lane = _lane(kind, chat)
        if ctx.is_alive(lane) or (kind == "updates" and has_news):
            continue
        if job := jobs.first(LANE, lane):
            ctx.write(JOBS).delete(job.key)
            ctx.call(_procedure(job.message, ctx), then=Working(chat, job), name=lane)


def _procedure(message: Message, ctx: Context) -> Actor:
    match message:
        case UpdateArrived(update):
            return HandleUpdate(update)
        case Announce():
            return announcing(message, ctx)
        case Moved(task):
            return UpdateCard(task)
    raise TypeError(f"{message!r} is no job")


def _conclude(job: ChatJob, outcome: Message, ctx: Context) -> None:
    match job.message, outcome:
        case Announce(), Trouble(error):
            ctx.reply(Failed(error), to=job.ask)
        case Announce(), _:
            ctx.reply(Done(), to=job.ask)
        case UpdateArrived(update), Trouble(error):
            topic = f"could not act on a message from {update.sender.id}"
            report(ctx, topic, f"{error}\nIt is in {update.place.key}, and must be sent again.")
