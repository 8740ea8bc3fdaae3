"""Claude Code's inbox socket. Text stays text there, and the user's draft is left alone."""

import anyio
import msgspec

from adapters.ports.assistant.core.kind import InboxError

SECONDS = 5


async def post(socket: str, text: str, attempt: int) -> None:
    """The socket acknowledges nothing: only a hook tells that the message was read."""
    if attempt > 1:  # an exact repeat would be dropped
        text += f"\n\n(Attempt {attempt} to deliver this message.)"
    # Claude Code documents the socket, but not this line. A test on the real program holds it.
    line = msgspec.json.encode({"type": "user", "message": {"role": "user", "content": text}})
    try:
        with anyio.fail_after(SECONDS):
            async with await anyio.connect_unix(socket) as stream:
                await stream.send(line + b"\n")
    except (OSError, anyio.BrokenResourceError) as error:
        raise InboxError(f"cannot write to {socket}: {error!r}") from error
