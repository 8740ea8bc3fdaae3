"""What the daemon's services need of whatever runs the actors, live or simulated."""

from typing import Protocol

from runtime import Message
from runtime.state import State


class Driver(Protocol):
    @property
    def state(self) -> State: ...

    async def saved(self) -> None: ...

    async def ask(self, to: str, request: Message, /) -> Message: ...
