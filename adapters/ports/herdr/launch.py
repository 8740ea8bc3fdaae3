"""Launches one session in our pane, from wherever an earlier attempt got to."""

from contextlib import suppress
from pathlib import Path

import anyio
import attrs

from actors.ports.terminal import StartAgent
from adapters.ports.assistant.core.kind import kind_named
from adapters.ports.assistant.core.screen import Screen
from adapters.ports.herdr.claims import PaneClaims, herdr_name
from adapters.ports.herdr.client import NO_REPLY, OUTAGES, HerdrError
from adapters.ports.herdr.command import Scripts
from adapters.ports.herdr.server import Server, incarnation
from adapters.ports.herdr.tabs import OwnPane, Tabs, require_folder
from adapters.project.home import Home

POLL_SECONDS = 0.1
RESTARTS = 3  # that one launch sits out
BUSY = "agent_pane_busy"


@attrs.frozen
class StartTimeouts:
    """In seconds. Those of one attempt stay within the limit of `StartAgent`."""

    shell: float = 20  # for the shell's prompt
    start: float = 40  # for the session; herdr takes nothing under three
    outage: float = 45  # for a herdr that went away in the middle to be back


@attrs.frozen
class Launcher:
    request: StartAgent
    home: Home
    server: Server
    tabs: Tabs
    ledger: PaneClaims
    programs: Path | None
    timeouts: StartTimeouts

    async def run(self) -> None:
        for _ in range(RESTARTS):
            began_under = incarnation(self.server.socket)
            try:
                return await self._attempt()
            except HerdrError:
                if not await self._has_restarted(began_under):
                    raise
        return await self._attempt()

    async def _has_restarted(self, began_under: str) -> bool:
        """If so, it returns once the new server answers."""
        with anyio.move_on_after(self.timeouts.outage):
            while True:
                try:
                    await self.server.snapshot()
                except HerdrError as outage:
                    if outage.code not in OUTAGES:
                        return False
                    await anyio.sleep(POLL_SECONDS)
                else:
                    return incarnation(self.server.socket) != began_under
        return False

    async def _attempt(self) -> None:
        await self.tabs.finish_renewal(self.server, self.request.pane)
        own = await self._look()
        if own.claim.session != self.request.name:
            raise HerdrError("agent_name_taken", f"that pane belongs to {own.claim.session}")
        # herdr puts its own resume off for a while, and until then the pane may look like a shell.
        is_to_resume = own.pane.agent_session and own.claim.is_outlived_in(own.pane)
        if is_to_resume or (own.agent and own.claim.launched_in != own.pane.terminal_id):
            await self._end_resumed(own)
            own = await self._look()
        if own.agent is None:
            await self._type_when_free()
        await self._await_ready()

    @property
    def _name(self) -> str:
        return herdr_name(self.request.name, self.home.tag)

    async def _look(self) -> OwnPane:
        return await self.tabs.by_id(self.server, self.request.pane)

    async def _end_resumed(self, own: OwnPane) -> None:
        """After a restart herdr resumes sessions by itself, without our hooks and tools."""
        agent = own.agent
        is_in_use = agent and agent.name != self._name and agent.state in ("working", "blocked")
        if is_in_use or not own.claim.is_outlived_in(own.pane):
            problem = "runs a session that huntaway did not launch. End it there, and try again"
            raise await self._failure(own, "agent_name_taken", problem)
        await self.tabs.renew(self.server, own)

    async def _type_when_free(self) -> None:
        deadline = anyio.current_time() + self.timeouts.shell
        while True:
            own = await self._look()
            is_free = own.agent is None and await self.server.is_at_prompt(own.pane)
            if is_free and await self._type(own):
                return
            if anyio.current_time() > deadline:
                raise await self._failure(own, BUSY, "is busy with another program")
            await anyio.sleep(POLL_SECONDS)

    async def _type(self, own: OwnPane) -> bool:
        """False if the shell turned out to be busy, as it is while it reads its start-up files."""
        claim, pane, call = own.claim, own.pane, self.server.call
        await require_folder(claim.cwd)
        move_to = "" if pane.is_in(claim.cwd) else claim.cwd
        runner = kind_named(self.request.kind).runner()
        line = Scripts(self.home, claim).prepare(self.request, self.programs, move_to, runner)
        under = incarnation(self.server.socket)
        self.ledger.amend(
            claim.session, launched_in=pane.terminal_id, launched_under=under, moved_from=""
        )
        with anyio.CancelScope(shield=True):
            await call("pane.send_keys", pane_id=pane.pane_id, keys=["ctrl+u"])  # a half-typed line
            # Typed for each launch: a tab's environment is lost in a restart.
            await call("pane.send_input", pane_id=pane.pane_id, text=line, keys=["enter"])
            try:
                await call(
                    "agent.start",
                    name=self._name,
                    kind=self.request.kind,
                    pane_id=pane.pane_id,
                    timeout_ms=round(self.timeouts.start * 1000),
                )
            except HerdrError as error:
                if error.code != NO_REPLY:
                    self.ledger.amend(claim.session, launched_in=claim.launched_in)
                if error.code != BUSY:
                    raise
                return False
        return True

    async def _await_ready(self) -> None:
        herdrs_deadline = anyio.current_time() + self.timeouts.start
        deadline = herdrs_deadline + self.timeouts.start
        while True:
            own = await self._look()
            agent = own.agent
            if agent is None or own.claim.is_outlived_in(own.pane):
                raise await self._failure(own, "agent_start_failed", "has no session running")
            if agent.state == "blocked" or (agent.agent and not agent.launch_pending):
                break
            if anyio.current_time() > deadline:
                raise await self._failure(own, "timeout", "has a session that is not ready")
            if agent.agent is None and anyio.current_time() > herdrs_deadline:
                # A launch that ended before herdr saw it stays pending until it is asked for.
                with suppress(HerdrError):
                    await self.server.call("agent.get", target=agent.pane_id)
            await anyio.sleep(POLL_SECONDS)
        if agent.name is None:  # herdr drops the name at its deadline, though the session runs
            with suppress(HerdrError):  # nothing depends on the name
                await self.server.call("agent.rename", target=agent.pane_id, name=self._name)

    async def _failure(self, own: OwnPane, code: str, problem: str) -> HerdrError:
        screen = Screen.of(await self.server.screen(own.pane)).quoted
        return HerdrError(
            code, f'The herdr tab "{own.claim.label}" {problem}. It shows:\n{screen}\n'
        )
