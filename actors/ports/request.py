"""How every port is asked."""

from typing import ClassVar

from runtime import MINUTE, SECOND, Context, Message, Retry, Step

# A port looks before it acts, so asking again is safe even when the outcome was unknown.
PASSING_FAULTS = Retry((2 * SECOND, 10 * SECOND, MINUTE), "failure.retry")


class Request(Message):
    port: ClassVar[str]
    limit: ClassVar[int] = MINUTE
    retry: ClassVar[Retry | None] = PASSING_FAULTS


def request(ctx: Context, message: Request, *, then: Step, within: int | None = None) -> None:
    ctx.ask(message.port, message, then=then, within=within or message.limit, retry=message.retry)


def read_once(ctx: Context, message: Request, *, then: Step) -> None:
    """One read of what is usually polled. No next poll follows, so a passing fault is retried."""
    ctx.ask(message.port, message, then=then, within=message.limit, retry=PASSING_FAULTS)
