"""The user's question to a session. It goes beside the session's steps, and is none of them."""

from actors.ports.assistant import AssistantRequest
from actors.ports.instructions import Notice, Report


class Inquiry(Notice, tag="instruction.inquiry"):
    """A notice that takes a `Reply`. A session with no step to do may only read meanwhile."""

    number: int


class Reply(Report, tag="report.reply"):
    """It ends no step, and no `AwaitReport` hears of it."""

    to: int  # the number of the inquiry
    answer: str


class AwaitReply(AssistantRequest, tag="assistant.await-reply"):
    """Gives the `Reply`, or why there is none: `TurnEnded` or `Exited`.

    It fails if the session's latest launch was never sent that inquiry.
    """

    session: str
    number: int
