"""Gets one text into a chat, and remembers what it was about."""

from msgspec.structs import replace

from actors.base import names
from actors.base.items import Raise
from actors.chat.rows import About, mark
from actors.ports import chat
from actors.ports.chat import Button, Place
from actors.ports.request import request
from runtime import Context, Failed, Message, Procedure, Step, actor


def fresh_key(ctx: Context) -> str:
    """With the time, because the port's keys and old buttons may outlive the store."""
    return f"{ctx.now}-{ctx.next_id()}"


def report(ctx: Context, topic: str, text: str) -> None:
    """For what cannot be said in chat."""
    ctx.send(names.INBOX, Raise(names.RECEPTION, topic, text))


class PostedAt(Message, tag="reception.landed"):
    place: Place
    message: str


class AwaitPost(Step, tag="reception.await-post"):
    pass


@actor("chat-posting")
class Posting(Procedure):
    """Gives `PostedAt`, or the trouble. What a deleted thread cannot take goes to its chat."""

    place: Place
    text: str
    about: About | None = None
    buttons: tuple[Button, ...] = ()
    reply_to: str = ""

    def start(self, ctx: Context) -> None:
        post = chat.Post(fresh_key(ctx), self.place, self.text, self.buttons, self.reply_to)
        request(ctx, post, then=AwaitPost())

    def on(self, step: Step, outcome: Message, ctx: Context) -> None:
        match outcome:
            case chat.Posted(message, earlier):
                if self.about:
                    for part in (*earlier, message):
                        mark(ctx, self.place, part, self.about)
                ctx.finish(PostedAt(self.place, message))
            case Failed(code=chat.THREAD_GONE) if self.place.thread:
                self.place, self.reply_to = replace(self.place, thread=""), ""
                self.start(ctx)
            case _:
                ctx.finish(outcome)
