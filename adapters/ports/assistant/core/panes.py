"""What the assistant's adapter needs of the terminal's."""

from collections.abc import Collection
from typing import Protocol

from actors.ports.terminal import PaneState


class PaneError(Exception):
    """The terminal cannot be reached, or it refused."""


class Panes(Protocol):
    async def states(self, sessions: Collection[str]) -> dict[str, PaneState | None]:
        """None for each that does not run, as huntaway launched it, in a pane of ours."""

    async def screen(self, session: str) -> str:
        """All that its pane shows, also once the session has ended. Empty if it has no pane."""

    async def type_line(self, session: str, line: str) -> None:
        """Types and submits huntaway's own fixed words. Typed text can run commands."""
