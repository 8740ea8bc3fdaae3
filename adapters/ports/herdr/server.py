"""What huntaway reads of a herdr server. Fields that it does not know are ignored."""

from pathlib import Path
from typing import Any, TypeVar, cast, get_args

import anyio
import attrs
import msgspec

from actors.ports.terminal import PaneState
from adapters.ports.herdr import client

T = TypeVar("T")


class Workspace(msgspec.Struct):
    workspace_id: str
    label: str = ""


class Tab(msgspec.Struct):
    tab_id: str
    label: str = ""
    pane_count: int = 1


class Pane(msgspec.Struct):
    pane_id: str
    tab_id: str
    workspace_id: str
    terminal_id: str  # unlike the other ids it never recurs, and it is new after a restart
    label: str | None = None
    cwd: str | None = None
    display_agent: str | None = None  # what the sidebar shows in place of the agent's name
    agent_session: object = None  # the conversation that herdr resumes here after a restart

    def is_in(self, folder: str) -> bool:
        """Not by name: on macOS herdr gives the case and Unicode form that the disk has."""
        try:
            return self.cwd is not None and Path(self.cwd).samefile(folder)
        except OSError:
            return False


class Agent(msgspec.Struct):
    pane_id: str
    agent_status: str
    agent: str | None = None  # the kind, once herdr has seen its process
    name: str | None = None
    launch_pending: bool = False

    @property
    def state(self) -> PaneState:
        is_known = self.agent_status in get_args(PaneState)
        return cast("PaneState", self.agent_status) if is_known else "unknown"


class Inventory(msgspec.Struct):
    workspaces: list[Workspace] = []
    tabs: list[Tab] = []
    panes: list[Pane] = []
    agents: list[Agent] = []

    def tab_of(self, pane: Pane) -> Tab:
        return next(tab for tab in self.tabs if tab.tab_id == pane.tab_id)

    def agent_in(self, pane: Pane) -> Agent | None:
        return next((agent for agent in self.agents if agent.pane_id == pane.pane_id), None)


def incarnation(socket: Path) -> str:
    """Tells one run of the server from the next, which makes its socket anew. Empty without one."""
    try:
        made = socket.stat()
    except OSError:
        return ""
    return f"{made.st_ino}-{made.st_mtime_ns}"


class _Processes(msgspec.Struct):
    shell_pid: int | None = None
    foreground_process_group_id: int | None = None


class _Screen(msgspec.Struct):
    text: str


@attrs.define
class Server:
    socket: Path
    _turn: anyio.Lock = attrs.field(init=False, factory=lambda: anyio.Lock(fast_acquire=True))
    _snapshots_begun: int = attrs.field(init=False, default=0)
    _latest: tuple[int, Inventory | client.HerdrError] = attrs.field(
        init=False, factory=lambda: (0, Inventory())
    )

    async def call(self, method: str, **params: object) -> dict[str, Any]:
        return await client.call(self.socket, method, params)

    async def get(self, key: str, kind: type[T], method: str, **params: object) -> T:
        try:
            return msgspec.convert((await self.call(method, **params)).get(key), kind)
        except msgspec.ValidationError as error:
            cause = f"herdr's reply to {method} has an unknown shape: {error}"
            raise client.HerdrError(client.NO_REPLY, f"{cause}\nFix: update huntaway") from error

    async def snapshot(self) -> Inventory:
        """Callers share one, but never one begun before they asked. Many at once swamp herdr."""
        too_old = self._snapshots_begun
        async with self._turn:
            if self._latest[0] <= too_old:
                self._snapshots_begun += 1
                self._latest = self._snapshots_begun, await self._snapshot_or_error()
            _, outcome = self._latest
        if isinstance(outcome, client.HerdrError):
            raise client.HerdrError(outcome.code, str(outcome))
        return outcome

    async def _snapshot_or_error(self) -> Inventory | client.HerdrError:
        try:
            return await self.get("snapshot", Inventory, "session.snapshot")
        except client.HerdrError as error:
            return error

    async def is_at_prompt(self, pane: Pane) -> bool:
        """Whether the shell itself, and no program, would read what is typed."""
        seen = await self.get("process_info", _Processes, "pane.process_info", pane_id=pane.pane_id)
        return seen.shell_pid is not None and seen.shell_pid == seen.foreground_process_group_id

    async def screen(self, pane: Pane) -> str:
        read = await self.get("read", _Screen, "pane.read", pane_id=pane.pane_id, source="visible")
        return read.text
