"""Holds the daemon still once the ground shifts under it, as when its repository or code moves.

Its requests stay open, and the next daemon issues them again. So no step fails for the shift.
"""

from collections.abc import Callable

import anyio
import attrs

from runtime import Message
from runtime.live import Port

POLL_SECONDS = 0.5


@attrs.frozen
class Footing:
    is_firm: Callable[[], bool]

    async def await_loss(self) -> None:
        while self.is_firm():  # noqa: ASYNC110 (no event tells of it on every system)
            await anyio.sleep(POLL_SECONDS)

    def guard(self, port: Port) -> Port:
        async def serve(request: Message) -> Message:
            if self.is_firm():
                reply = await port(request)
                if self.is_firm():
                    return reply
            await anyio.sleep_forever()  # until the daemon stops, with the request still open
            raise AssertionError

        return serve
