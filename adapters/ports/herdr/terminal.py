"""The terminal port, served by herdr."""

from collections.abc import AsyncIterator, Callable, Collection
from contextlib import asynccontextmanager, suppress
from pathlib import Path

import anyio
from msgspec.structs import replace

from actors.ports import terminal as port
from adapters.ports.assistant.core.kind import kind_named
from adapters.ports.assistant.core.launches import folder_of, read_launches
from adapters.ports.assistant.core.panes import PaneError
from adapters.ports.herdr import client
from adapters.ports.herdr.claims import PaneClaims
from adapters.ports.herdr.client import HerdrError
from adapters.ports.herdr.command import Scripts
from adapters.ports.herdr.launch import Launcher, StartTimeouts
from adapters.ports.herdr.server import Server, incarnation
from adapters.ports.herdr.sidebar import Sidebar
from adapters.ports.herdr.tabs import Tabs
from adapters.project.home import Home
from adapters.project.settings import Settings
from adapters.support.errors import SetupError
from runtime import Done, Failed, Message, Unknown

IDLE_POLL_SECONDS = 0.5
RESTART_POLL_SECONDS = 2

_READS = (port.GetTab, port.FindRows, port.FindBlocked, port.CheckCutOff, port.WaitIdle)
_GONE = ("pane_not_found", "agent_pane_not_found", "tab_not_found")


class HerdrTerminal:
    """Keeps no connection, so a restart of the server needs no recovery here."""

    def __init__(
        self, home: Home, settings: Callable[[], Settings], timeouts: StartTimeouts | None = None
    ) -> None:
        self._home = home
        self._settings = settings
        self._timeouts = timeouts or StartTimeouts()
        self._ledger = PaneClaims(home)
        self._tabs = Tabs(home, self._ledger)
        self._sidebar = Sidebar()
        self._server = Server(Path())
        self._checked = ""  # the incarnation whose version is known to do

    async def __call__(self, request: Message) -> Message:
        server = None
        try:
            if isinstance(request, port.AwaitRestart):
                return await self._await_restart(request.known)
            server = await self._connect()
            return await self._serve(server, request)
        except HerdrError as error:
            is_outage = error.code in client.OUTAGES
            if is_outage and server and not isinstance(request, _READS):
                return Unknown(str(error))  # an earlier call of this request may have acted
            code = port.NOT_FOUND if error.code in _GONE else error.code
            return Failed(str(error), code, transient=is_outage)
        except SetupError as error:
            return Failed(str(error))
        except OSError as error:
            fix = "free some space, or check its permissions"
            return Unknown(f"cannot write in {self._home.state}: {error.strerror}\nFix: {fix}")

    async def states(self, sessions: Collection[str]) -> dict[str, port.PaneState | None]:
        async with self._for_panes() as server:
            rows = (own.row for own in await self._tabs.ours(server, sessions))
            return dict.fromkeys(sessions) | {row.title: row.state for row in rows if row}

    async def screen(self, session: str) -> str:
        async with self._for_panes() as server:
            own = await self._tabs.of_session(server, session)
            return await server.screen(own.pane) if own else ""

    async def type_line(self, session: str, line: str) -> None:
        # An assistant may run a line that starts with ! or /, and attach a file named after @.
        if not line.isprintable() or line.lstrip().startswith(("!", "/")) or " @" in f" {line}":
            raise PaneError(f"{line!r} is not safe to type")
        async with self._for_panes() as server:
            own = await self._tabs.of_session(server, session)
            if own is None or own.row is None:
                raise PaneError(f"{session} does not run in a tab of huntaway's")
            await server.call("agent.prompt", target=own.pane.pane_id, text=line)

    @asynccontextmanager
    async def _for_panes(self) -> AsyncIterator[Server]:
        try:
            yield await self._connect()
        except (HerdrError, SetupError) as error:
            raise PaneError(str(error)) from error

    def _socket(self) -> Path:
        configured = self._settings().setup.tools.herdr_socket
        return self._home.repository / client.socket_path(configured)

    async def _connect(self) -> Server:
        socket = self._socket()
        if not (current := incarnation(socket)) or current != self._checked:
            await client.check_version(socket)
            self._checked = current
        if self._server.socket != socket:
            self._server = Server(socket)
        return self._server

    async def _serve(self, server: Server, request: Message) -> Message:
        match request:
            case port.CreateTab(label, cwd, focus):
                return (await self._tabs.open(server, label, cwd, focus=focus)).tab
            case port.GetTab(tab):
                return (await self._tabs.by_id(server, tab)).tab
            case port.FindRows(title):
                return await self._rows(server, lambda row: row.title == title)
            case port.FindBlocked():
                return await self._rows(server, lambda row: row.state == "blocked")
            case port.CheckCutOff(session):
                return port.CutOff() if await self._is_cut_off(server, session) else Done()
            case port.WaitIdle(pane):
                return await self._wait_idle(server, pane)
            case port.StartAgent():
                await self._launch(server, request)
            case port.ClosePane(pane):
                await Scripts(self._home, await self._tabs.close(server, pane)).remove()
            case port.FocusTab(session):
                if not (own := await self._tabs.of_session(server, session)):
                    return Failed(f"{session} has no tab in herdr", port.NOT_FOUND)
                await server.call("pane.focus", pane_id=own.pane.pane_id)
            case port.ShowCaptions(captions):
                texts = {each.session: each.text for each in captions}
                await self._sidebar.show(server, await self._tabs.ours(server), texts)
            case port.Notify(title, sound):
                body = self._home.repository.name
                await server.call("notification.show", title=title, body=body, sound=sound)
            case _:
                return Failed(f"the terminal does not serve {type(request).__name__}")
        return Done()

    async def _rows(self, server: Server, is_wanted: Callable[[port.Row], bool]) -> port.Rows:
        rows = (own.row for own in await self._tabs.ours(server))
        return port.Rows(tuple(row for row in rows if row and is_wanted(row)))

    async def _is_cut_off(self, server: Server, session: str) -> bool:
        if own := await self._tabs.of_session(server, session):
            return own.claim.is_outlived_in(own.pane)
        # Either the user closed its tab, or herdr was killed and forgot it.
        claim = self._ledger.claims.get(session)
        return claim is not None and claim.launched_under not in ("", incarnation(server.socket))

    async def _await_restart(self, known: str) -> port.Incarnation:
        """It does not mind a herdr that is away, or is never used."""
        with suppress(HerdrError):  # with herdr, the sessions have ended too
            if await self._cut_off_after_a_move():
                known = ""
        while (current := incarnation(self._socket())) in ("", known):  # noqa: ASYNC110
            await anyio.sleep(RESTART_POLL_SECONDS)
        if self._ledger.closed:
            with suppress(HerdrError, OSError):  # the next tab that opens tidies too
                await self._tabs.tidy(await self._connect())
        return port.Incarnation(current)

    async def _cut_off_after_a_move(self) -> bool:
        """A sandbox opens the repository by its path, so a session in one could no longer commit.

        It ends as in a restart of herdr, and is resumed in the same way.
        """
        moved = [claim.session for claim in self._ledger.claims.values() if claim.moved_from]
        if not moved:
            return False
        server, launches = await self._connect(), read_launches(self._home.state)
        for own in await self._tabs.ours(server, moved):
            launched = launches.get(own.claim.session) if own.row else None
            if launched and (await launched.kind.sandbox(self._home, self._settings())).works:
                await self._tabs.renew(server, own)
        for session in self._ledger.claims.keys() & moved:
            self._ledger.amend(session, moved_from="")
        return True

    async def _wait_idle(self, server: Server, pane: str) -> Message:
        """Polls, so that each look proves anew whose pane it is. The asker sets the limit."""
        folder = None
        while row := (await self._tabs.by_id(server, pane)).row:
            if row.state != "working":
                return port.Settled(row.state)
            folder = folder or folder_of(self._home.state, row.title)
            if folder and folder.history().has_only_background_work:
                return port.Settled("idle")
            await anyio.sleep(IDLE_POLL_SECONDS)
        return Failed("no session runs in its pane", port.NOT_RUNNING)

    async def _launch(self, server: Server, request: port.StartAgent) -> None:
        home, kind = self._home, kind_named(request.kind)
        programs = kind.program_folder(self._settings().setup.tools, home.repository)
        start = replace(request, args=kind.with_model(request.choice, request.args))
        launcher = Launcher(start, home, server, self._tabs, self._ledger, programs, self._timeouts)
        await launcher.run()
