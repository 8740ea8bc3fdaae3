"""Opens, finds and closes this repository's tabs on a server that others use too."""

from collections.abc import Collection
from contextlib import suppress

import anyio
import attrs

from actors.ports import terminal as port
from adapters.ports.herdr.claims import Claim, PaneClaims
from adapters.ports.herdr.client import HerdrError
from adapters.ports.herdr.server import Agent, Inventory, Pane, Server, incarnation
from adapters.project.home import Home
from adapters.support.errors import SetupError


@attrs.frozen
class OwnPane:
    """A pane that is proven ours, as it was a moment ago.

    The ids that actors hold come from the claim's mark, since herdr's own recur.
    """

    claim: Claim
    pane: Pane
    snapshot: Inventory

    @property
    def id(self) -> str:
        return self.claim.own_id

    @property
    def tab(self) -> port.Tab:
        claim, tab = self.claim, self.snapshot.tab_of(self.pane)
        is_moved = tab.tab_id != claim.tab_id and tab.label != claim.label
        return port.Tab(
            f"{claim.mark}:{tab.tab_id if is_moved else 'tab'}", self.id, tab.pane_count
        )

    @property
    def agent(self) -> Agent | None:
        return self.snapshot.agent_in(self.pane)

    @property
    def row(self) -> port.Row | None:
        """None for a shell, and for a session that herdr resumed by itself."""
        agent = self.agent
        if agent is None or agent.agent is None or self.claim.is_outlived_in(self.pane):
            return None
        return port.Row(self.claim.session, self.tab.tab, self.id, agent.state)


async def require_folder(folder: str) -> None:
    if not await anyio.Path(folder).is_dir():
        raise HerdrError(
            port.NO_FOLDER, f"{folder} is not a folder\nFix: restore it, and try again"
        )


class Tabs:
    def __init__(self, home: Home, ledger: PaneClaims) -> None:
        self._home = home
        self._ledger = ledger
        self._workspace_label = f"{home.repository.name} [{home.tag}]"
        self._changing = anyio.Lock()  # two tabs opened at once would make two workspaces

    async def ours(self, server: Server, sessions: Collection[str] | None = None) -> list[OwnPane]:
        """Those of these sessions, or else all."""
        snapshot, claims = await server.snapshot(), self._ledger.claims.values()
        wanted = (claim for claim in claims if sessions is None or claim.session in sessions)
        found = ((claim, claim.find(snapshot)) for claim in wanted)
        return [OwnPane(claim, pane, snapshot) for claim, pane in found if pane]

    async def of_session(self, server: Server, session: str) -> OwnPane | None:
        return next(iter(await self.ours(server, (session,))), None)

    async def by_id(self, server: Server, tab_or_pane: str) -> OwnPane:
        for own in await self.ours(server):
            if tab_or_pane in (own.id, own.tab.tab):
                return own
        raise HerdrError(port.NOT_FOUND, "its tab is no longer open in herdr")

    async def open(self, server: Server, session: str, cwd: str, *, focus: bool) -> OwnPane:
        folder = str(self._home.repository / cwd)
        await require_folder(folder)
        async with self._changing:
            snapshot, known = await self._tidy(server), self._ledger.claims.get(session)
            if known and known.find(snapshot):
                claim = self._ledger.amend(session, cwd=folder)
            else:
                claim = self._ledger.new_claim(session, folder)
                await self._create(server, claim, focus=focus)
        return await self.by_id(server, claim.own_id)

    async def renew(self, server: Server, own: OwnPane) -> None:
        """Ends what runs in a pane, and puts a fresh shell under the same claim."""
        async with self._changing:
            tab = own.snapshot.tab_of(own.pane)
            if tab.pane_count > 1 and tab.label == own.claim.label:  # what stays is the user's
                await server.call("tab.rename", tab_id=tab.tab_id, label=own.claim.session)
            claim = self._ledger.amend(own.claim.session, terminal_id="")
            await self._close(server, own.pane)
            await self._create(server, claim)

    async def finish_renewal(self, server: Server, pane: str) -> None:
        """Opens the shell that an interrupted `renew` owes, or that a killed herdr forgot."""
        with suppress(HerdrError):
            own = await self.by_id(server, pane)
            if own.claim.terminal_id == own.pane.terminal_id:
                return  # nothing is owed, so it need not wait behind each tab that is opening
        async with self._changing:
            snapshot, current = await self._tidy(server), incarnation(server.socket)
            for claim in self._ledger.claims.values():
                is_owed = not claim.terminal_id or claim.seen_under != current
                if pane == claim.own_id and is_owed and not claim.find(snapshot):
                    await self._create(server, self._ledger.amend(claim.session, terminal_id=""))

    async def tidy(self, server: Server) -> None:
        async with self._changing:
            await self._tidy(server)

    async def close(self, server: Server, pane: str) -> Claim:
        """herdr closes its tab too, unless the user has a pane in it."""
        async with self._changing:
            try:
                own = await self.by_id(server, pane)
            except HerdrError as error:
                if error.code == port.NOT_FOUND:  # a kill may have come just after an earlier try
                    self._release(pane)
                raise
            with anyio.CancelScope(shield=True):
                await self._close(server, own.pane)
                self._release(pane)
            return own.claim

    def _release(self, pane: str) -> None:
        """From now on, a pane that comes back under its label is closed again."""
        for claim in self._ledger.claims.values():
            if pane == claim.own_id:
                with suppress(OSError):  # at worst, a shell comes back and stays
                    self._ledger.release(claim)

    async def _tidy(self, server: Server) -> Inventory:
        """Completes what a kill of huntaway left half done, and what a kill of herdr undid."""
        snapshot = await server.snapshot()
        for claim in self._ledger.claims.values():
            if (pane := claim.find(snapshot)) and pane.terminal_id != claim.terminal_id:
                await self._label(server, claim, pane, snapshot)
        for pane in snapshot.panes:
            if pane.label in self._ledger.closed:
                await self._close(server, pane)
        return snapshot

    async def _create(self, server: Server, claim: Claim, *, focus: bool = False) -> None:
        await require_folder(claim.cwd)
        # Were it cancelled, the next look could come before herdr has made the tab.
        with anyio.CancelScope(shield=True):
            pane = await self._new_pane(server, claim, focus=focus)
            if not pane.is_in(claim.cwd):  # herdr falls back on the home folder without a word
                await self._close(server, pane)
                cause = f"herdr opened {pane.cwd} instead of {claim.cwd}"
                raise SetupError(cause, "check that herdr can enter that folder")
            await self._label(server, claim, pane, await server.snapshot())

    async def _new_pane(self, server: Server, claim: Claim, *, focus: bool) -> Pane:
        """The call that makes it also puts the claim's label on its tab or its workspace."""
        params = {"cwd": claim.cwd, "label": claim.label, "focus": focus}
        for space in (await server.snapshot()).workspaces:
            if space.label.endswith(f" [{self._home.tag}]"):  # a move may have changed the name
                try:
                    return await server.get(
                        "root_pane", Pane, "tab.create", workspace_id=space.workspace_id, **params
                    )
                except HerdrError as error:
                    if error.code != "workspace_not_found":
                        raise
        return await server.get("root_pane", Pane, "workspace.create", **params)

    async def _label(self, server: Server, claim: Claim, pane: Pane, snapshot: Inventory) -> None:
        if pane.label != claim.label:
            await server.call("pane.rename", pane_id=pane.pane_id, label=claim.label)
        if any(space.label == claim.label for space in snapshot.workspaces):
            await server.call("tab.rename", tab_id=pane.tab_id, label=claim.label)
            await server.call(
                "workspace.rename", workspace_id=pane.workspace_id, label=self._workspace_label
            )
        tab_id = claim.tab_id if claim.terminal_id else pane.tab_id  # a moved pane stays moved
        self._ledger.amend(
            claim.session,
            terminal_id=pane.terminal_id,
            tab_id=tab_id,
            pane_id=pane.pane_id,
            seen_under=incarnation(server.socket),
        )

    async def _close(self, server: Server, pane: Pane) -> None:
        try:
            await server.call("pane.close", pane_id=pane.pane_id)
        except HerdrError as error:
            if error.code != "pane_not_found":
                raise
