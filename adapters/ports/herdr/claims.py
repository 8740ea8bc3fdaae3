"""The durable record of our tabs, and the proof that a pane is one of them."""

import hashlib
import re
import secrets
from pathlib import Path

import msgspec

from adapters.ports.herdr.server import Inventory, Pane
from adapters.project.home import Home
from adapters.support.durable import load_json, save_json

NAME_LENGTH = 32
CLOSED_KEPT = 200  # a busy herdr may go minutes without a save


class Claim(msgspec.Struct, frozen=True):
    """One session's pane. It is written before the pane is made."""

    session: str
    mark: str  # the repository's tag, and a part that no other pane has
    cwd: str
    terminal_id: str = ""  # empty until the pane is made and labelled
    tab_id: str = ""
    pane_id: str = ""
    seen_under: str = ""  # the incarnation of the server that the pane was last labelled in
    launched_in: str = ""  # the terminal in which the session was last launched
    launched_under: str = ""  # the incarnation of the server then
    moved_from: str = ""  # where the repository was at the launch, if it has moved since

    @property
    def label(self) -> str:
        return f"{self.session} [{self.mark}]"

    @property
    def own_id(self) -> str:
        """The id by which the actors know it."""
        return f"{self.mark}:pane"

    def find(self, snapshot: Inventory) -> Pane | None:
        """By the best proof that there is. Ids recur, so an id alone is none."""
        panes, label = snapshot.panes, self.label
        if same := [pane for pane in panes if pane.terminal_id == self.terminal_id]:
            return same[0]
        tabs = {tab.tab_id for tab in snapshot.tabs if tab.label == label}
        spaces = {space.workspace_id for space in snapshot.workspaces if space.label == label}
        labelled_around = [p for p in panes if p.tab_id in tabs or p.workspace_id in spaces]
        proven = (
            *(p for p in panes if p.label == label),
            *(p for p in labelled_around if not self.terminal_id or p.pane_id == self.pane_id),
        )
        return proven[0] if proven else None

    def is_outlived_in(self, pane: Pane) -> bool:
        """Whether herdr has restarted since the launch, so that what runs now lacks our flags."""
        return self.launched_in not in ("", pane.terminal_id)


class _Saved(msgspec.Struct, frozen=True):
    claims: dict[str, Claim] = {}
    closed: tuple[str, ...] = ()  # labels: a herdr that is killed may bring their panes back


class PaneClaims:
    def __init__(self, home: Home) -> None:
        self._home = home
        self._path = home.state / "herdr.json"
        self._saved = load_json(self._path, _Saved, _Saved())

    @property
    def claims(self) -> dict[str, Claim]:
        return self._saved.claims

    @property
    def closed(self) -> tuple[str, ...]:
        return self._saved.closed

    def new_claim(self, session: str, cwd: str) -> Claim:
        return self.put(Claim(session, f"{self._home.tag}-{secrets.token_hex(3)}", cwd))

    def put(self, claim: Claim) -> Claim:
        self._save(_Saved(self.claims | {claim.session: claim}, self.closed))
        return claim

    def amend(self, session: str, **changes: str) -> Claim:
        return self.put(msgspec.structs.replace(self.claims[session], **changes))

    def follow_move(self, old: Path) -> None:
        """The repository was at `old`."""
        for claim in self.claims.values():
            cwd = str(self._home.repository) if Path(claim.cwd) == old else claim.cwd
            self.amend(claim.session, cwd=cwd, moved_from=str(old))

    def release(self, claim: Claim) -> None:
        others = {name: other for name, other in self.claims.items() if other.mark != claim.mark}
        self._save(_Saved(others, (*self.closed, claim.label)[-CLOSED_KEPT:]))

    def _save(self, saved: _Saved) -> None:
        self._home.folder()
        save_json(self._path, saved)
        self._saved = saved


def herdr_name(session: str, tag: str) -> str:
    """A name that herdr takes, and that no other session on the server has."""
    room = NAME_LENGTH - len(tag) - 1
    name = re.sub(r"^[^a-z]|[^a-z0-9_-]", "x", session.replace(".", "_"))
    if name != session or len(name) > room:
        digest = hashlib.sha256(session.encode()).hexdigest()[:6]
        name = f"{name[: room - len(digest) - 1]}-{digest}"
    return f"{name}-{tag}"
