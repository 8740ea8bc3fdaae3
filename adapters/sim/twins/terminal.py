"""The twin of herdr, with its traps."""

import attrs
from msgspec.structs import replace

from actors.base.config import Sessions
from actors.ports import terminal as port
from adapters.sim.twins.twin import Happening, Twin
from runtime import SECOND, Context, Data, Done, Failed, Message, Step, Table, actor

RESUME_FLAG = "--resume"  # the assistant's twin gives it to a launch that goes on
READY_AFTER = 4 * SECOND
START_DEADLINE = 30 * SECOND


class Pane(Data, tag="sim.pane"):
    id: str
    tab: str
    label: str = ""  # empty for a pane that the user opened
    session: str = ""  # empty while it is a shell
    launch: int = 0  # tells one session in this pane from the next
    busy_until: int = 0
    blocked: bool = False
    kind: str = Sessions().kind

    def state(self, now: int) -> port.PaneState:
        if self.blocked:
            return "blocked"
        return "working" if now < self.busy_until else "idle"


PANES = Table("sim-panes", Pane, writers=["sim-terminal", "sim-assistant"])
BY_TAB = PANES.index(lambda pane: (pane.tab,))
BY_LABEL = PANES.index(lambda pane: (pane.label,))
BY_SESSION = PANES.index(lambda pane: (pane.session,) if pane.session else ())
BY_PROMPT = PANES.index(lambda pane: (True,) if pane.session and pane.blocked else ())


class UserOpensPane(Happening, tag="sim.user-opens-pane"):
    """In the tab of the session `beside`, or in a new one."""

    session: str = ""
    beside: str = ""


class UserClosesTab(Happening, tag="sim.user-closes-tab"):
    label: str


class UserClosesNamesake(Happening, tag="sim.user-closes-namesake"):
    """A pane in a tab of their own, whose session has a name that huntaway needs."""

    session: str


class UserMovesPane(Happening, tag="sim.user-moves-pane"):
    """Into a tab of the user's own."""

    session: str


class FolderGoes(Happening, tag="sim.folder-goes"):
    """The next tab or launch of the session finds that its folder has been deleted."""

    session: str


class HerdrRestarts(Happening, tag="sim.terminal-restarts"):
    """Every session ends, and its pane comes back as a shell.

    So it seems to the port even where herdr resumes a session by itself, without our flags.
    """

    forgets: bool = False  # it was killed, and has lost its tabs


class PanePrompts(Happening, tag="sim.prompts"):
    """A session shows a permission prompt, or the user has answered it."""

    session: str
    showing: bool


class WatchPane(Step, tag="sim.watch-pane"):
    pane: str
    ask: int


@actor("sim-terminal")
class TerminalTwin(Twin):
    restarts: int = 0
    listener: int = 0  # for the next restart
    cut_off: dict[str, int] = attrs.Factory(dict)  # by session, the launch that a restart ended
    closed: dict[str, int] = attrs.Factory(dict)  # likewise, the one whose pane huntaway closed
    without_folder: list[str] = attrs.Factory(list)  # sessions

    def serve(self, request: Message, ask: int, ctx: Context) -> Message | None:
        panes = ctx.read(PANES)
        match request:
            case port.CreateTab(name) | port.StartAgent(name=name) if name in self.without_folder:
                self.without_folder.remove(name)
                return Failed(f"the folder of {name} is gone", port.NO_FOLDER)
            case port.CreateTab(label):
                pane = panes.first(BY_LABEL, label) or self._open(ctx, label=label)
                return port.Tab(pane.tab, pane.id, panes.count(BY_TAB, pane.tab))
            case port.GetTab(tab) if own := [p for p in panes.scan(BY_TAB, tab) if p.label]:
                return port.Tab(tab, own[0].id, panes.count(BY_TAB, tab))
            case port.StartAgent(pane_id) if pane_id in panes:
                return self._start(request, ask, ctx)
            case port.FindRows(title):
                found = panes.scan(BY_SESSION, title)
                return port.Rows(
                    tuple(port.Row(title, p.tab, p.id, p.state(ctx.now)) for p in found)
                )
            case port.FindBlocked():
                ours = (p for p in panes.scan(BY_PROMPT, True) if p.label or p.launch)
                return port.Rows(tuple(port.Row(p.session, p.tab, p.id, "blocked") for p in ours))
            case port.CheckCutOff(session):
                return port.CutOff() if session in self.cut_off else Done()
            case port.AwaitRestart(known) if known == str(self.restarts):
                self.listener = ask or self.listener
                return None
            case port.AwaitRestart():
                return port.Incarnation(str(self.restarts))
            case port.WaitIdle(pane_id):
                return self._watch(pane_id, ask, ctx)
            case port.ClosePane(pane_id) if pane_id in panes:
                pane = panes[pane_id]
                if launch := self.cut_off.pop(pane.label, pane.launch):
                    self.closed[pane.label] = launch
                ctx.write(PANES).delete(pane_id)
            case port.FocusTab(session) if panes.count(BY_LABEL, session) or any(
                pane.launch for pane in panes.scan(BY_SESSION, session)
            ):
                pass
            case port.GetTab() | port.StartAgent() | port.ClosePane() | port.FocusTab():
                return Failed("no such tab or pane", port.NOT_FOUND)
            case port.Notify() | port.ShowCaptions():
                pass
            case _:
                self._happen(request, ctx)
        return Done()

    def on(self, step: Step, outcome: Message, ctx: Context) -> None:
        if not isinstance(step, WatchPane):
            super().on(step, outcome, ctx)
        elif ctx.is_open(step.ask) and (reply := self._watch(step.pane, step.ask, ctx)):
            ctx.reply(reply, to=step.ask)

    def _happen(self, happening: Message, ctx: Context) -> None:
        panes, writer = ctx.read(PANES), ctx.write(PANES)
        match happening:
            case UserOpensPane(session, beside):
                neighbour = panes.first(BY_SESSION, beside)
                self._open(ctx, session=session, tab=neighbour.tab if neighbour else "")
            case UserClosesTab(label):
                for pane in panes.find(BY_LABEL, label):
                    writer.delete(pane.id)
            case UserClosesNamesake(session):
                for pane in panes.find(BY_SESSION, session):
                    if not pane.label:
                        writer.delete(pane.id)
            case UserMovesPane(session):
                for pane in panes.find(BY_SESSION, session):
                    writer.put(pane.id, replace(pane, tab=f"t{ctx.next_id()}", label=""))
            case FolderGoes(session):
                self.without_folder.append(session)
            case HerdrRestarts(forgets):
                self._restart(ctx, forgets=forgets)
            case PanePrompts(session, showing):
                for pane in panes.find(BY_SESSION, session):
                    writer.put(pane.id, replace(pane, blocked=showing))
            case _:
                self.unknown(happening, ctx)

    def _restart(self, ctx: Context, *, forgets: bool) -> None:
        panes = ctx.write(PANES)
        for _, pane in list(ctx.read(PANES).items()):
            if pane.session and pane.launch:
                self.cut_off[pane.session] = pane.launch
            if forgets:
                panes.delete(pane.id)
            else:
                panes.put(pane.id, replace(pane, session="", busy_until=0, blocked=False))
        self.restarts += 1
        ctx.reply(port.Incarnation(str(self.restarts)), to=self.listener)

    def _open(self, ctx: Context, *, label: str = "", session: str = "", tab: str = "") -> Pane:
        number = ctx.next_id()
        pane = Pane(f"p{number}", tab or f"t{number}", label, session)
        ctx.write(PANES).put(pane.id, pane)
        return pane

    def _start(self, start: port.StartAgent, ask: int, ctx: Context) -> Message | None:
        pane, faults = ctx.read(PANES)[start.pane], self.world.faults
        timeout = Failed("timed out waiting for agent startup", "timeout")
        if any("\n" in argument for argument in start.args):
            return Failed("an argument cannot be typed safely", "invalid_agent_argument")
        if pane.session == start.name:
            return Done()
        if pane.session or ctx.read(PANES).count(BY_SESSION, start.name):
            return Failed(f"the name {start.name} is taken", "agent_name_taken")
        if ctx.chooser.chance(faults.failed_start):
            self.reply_after(START_DEADLINE, timeout, ask, ctx)
            return None
        ended = self.cut_off.pop(start.name, self.closed.pop(start.name, 0))
        launch = ended if ended and RESUME_FLAG in start.args else ctx.next_id()
        ctx.write(PANES).put(
            pane.id, replace(pane, session=start.name, launch=launch, kind=start.kind)
        )
        if ctx.chooser.chance(faults.doubtful_start):
            nameless = Failed("the agent no longer owns its terminal", "agent_name_not_found")
            self.reply_after(START_DEADLINE, ctx.chooser.pick((timeout, nameless)), ask, ctx)
        else:
            self.reply_after(READY_AFTER, Done(), ask, ctx)
        return None

    def _watch(self, pane_id: str, ask: int, ctx: Context) -> Message | None:
        pane = ctx.read(PANES).get(pane_id)
        if pane is None:
            return Failed("no such pane", port.NOT_FOUND)
        if not pane.session:
            return Failed("no agent runs in that pane", port.NOT_RUNNING)
        if pane.state(ctx.now) != "working":
            return port.Settled(pane.state(ctx.now))  # even with a message still unread
        ctx.after(min(pane.busy_until - ctx.now, 30 * SECOND), then=WatchPane(pane_id, ask))
        return None
