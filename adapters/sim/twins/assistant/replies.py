"""A simulated session's replies to the user's questions. They leave its turn as it is."""

from actors.ports.inquiry import AwaitReply, Inquiry, Reply
from adapters.sim.twins.assistant.mind import change_pane, pane_of
from runtime import SECOND, Context, Data, Failed, Message, Step, Table

REPLY_TAKES = 20 * SECOND
ANSWER = "The issue asks for it."


class ReplyDue(Data, tag="sim.reply-due"):
    at: int


REPLIES = Table("sim-replies", ReplyDue, writers=["sim-assistant"])  # by the inquiry's number


class Replying(Step, tag="sim.replying"):
    reply: Reply
    ask: int


def read(session: str, inquiry: Inquiry, ctx: Context) -> None:
    at = ctx.now + REPLY_TAKES
    ctx.write(REPLIES).put(str(inquiry.number), ReplyDue(at))
    change_pane(session, ctx, busy_until=max(at, pane_of(session, ctx).busy_until))


def listen(request: AwaitReply, ask: int, ctx: Context) -> Message | None:
    if (due := ctx.read(REPLIES).get(str(request.number))) is None:
        return Failed(f"{request.session} has not read that question")
    ctx.after(max(due.at - ctx.now, 0), then=Replying(Reply(request.number, ANSWER), ask))
    return None
