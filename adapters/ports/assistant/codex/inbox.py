"""The daemon's side of the runner's socket. Text stays text there, and a draft is left alone."""

import re

import anyio

from adapters.ports.assistant.codex.file_names import MESSAGE
from adapters.ports.assistant.core.kind import InboxError

SECONDS = 30
TAKEN = b"taken"


async def post(socket: str, text: str) -> None:
    """That it was taken is no receipt: it may wait in the server until the model's next request."""
    number = re.findall(r"\d+", text.partition("]")[0])[0]  # of its heading
    try:
        with anyio.fail_after(SECONDS):
            async with await anyio.connect_unix(socket) as stream:
                await stream.send(MESSAGE + f"{number}\n{text}".encode())
                await stream.send_eof()
                answer = b"".join([chunk async for chunk in stream])
    except (OSError, anyio.BrokenResourceError) as error:
        raise InboxError(f"cannot write to {socket}: {error!r}") from error
    if answer != TAKEN:
        raise InboxError(answer.decode(errors="replace") or "its runner gave no answer")
