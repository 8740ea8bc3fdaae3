"""The tab list: the tabs that huntaway opened, and so may close, and the sessions that rest."""

from msgspec.structs import replace

from actors.base.config import SessionRole
from actors.consult import Voice
from actors.ports.terminal import Row
from runtime import Context, Data, Table


class Seat(Data, tag="session.seat"):
    """What a session is for."""

    name: str
    role: SessionRole
    voice: Voice
    cwd: str = ""  # empty for the repository itself
    effort: str = ""  # in place of the one that is configured for its role

    @property
    def looks_back(self) -> bool:
        """Whether its session has rounds. A ticket's lessons come with its reports."""
        return self.role not in ("agent", "reviewer", "worker")

    @property
    def works_on_a_ticket(self) -> bool:
        return self.role in ("agent", "reviewer") and bool(self.voice.task)


class Rest(Data, tag="session.rest"):
    """What was known of a session when it was closed for the time of its wait."""

    since: int  # its wait began
    context: int  # in tokens; 0 is not known
    can_resume: bool


class ListedTab(Data, tag="session.listed-tab"):
    seat: Seat
    tab: str
    pane: str
    launch: int = 0  # tells its sessions apart; 0 until the latest is known to have run
    denial: str = ""  # the last one that was put to the user. It may outlast its instruction
    is_spared: bool = False  # its stop ended with the tab open, so no other begins unasked
    rest: Rest | None = None  # from just before its pane closes. After that it has no `tab`
    kind: str = ""  # of its latest launch

    @property
    def is_open(self) -> bool:
        return bool(self.tab)

    def holds(self, row: Row) -> bool:
        return (self.tab, self.pane) == (row.tab, row.pane)


_WRITERS = ["start-session", "stop-session", "put-to-rest", "denial", "session"]

TABS = Table("tabs", ListedTab, writers=_WRITERS)
TABS_BY_TASK = TABS.index(lambda tab: (tab.seat.voice.task,))


def mark_tab(ctx: Context, session: str, *, is_spared: bool) -> None:
    listed = ctx.read(TABS).get(session)
    if listed and listed.is_spared != is_spared:
        ctx.write(TABS).put(session, replace(listed, is_spared=is_spared))


class Incumbent(Data, tag="session.incumbent"):
    session: str


INCUMBENTS = Table("incumbents", Incumbent, writers=["handoff"])


def session_of(ctx: Context, role: str) -> str:
    """What the ports and the tab list call a role's session. An operator's handoff changes it."""
    incumbent = ctx.read(INCUMBENTS).get(role)
    return incumbent.session if incumbent else role
