"""What a simulated session holds in mind, and the pane that it runs in."""

from operator import attrgetter
from typing import Literal

from msgspec.structs import replace

from actors.ports import assistant as port
from actors.ports.instructions import Stop
from adapters.sim.twins.assistant import denials
from adapters.sim.twins.terminal import BY_SESSION, PANES, Pane
from runtime import AnyMessage, Context, Data, Step, Table

Conduct = (
    Literal["reports", "claims", "falls-silent", "ignores", "stalls", "dies", "prompts"]
    | port.Cause
)


class Read(Step, tag="sim.read"):
    message: port.Deliver
    launch: int
    ask: int


class EndTurn(Step, tag="sim.end-turn"):
    session: str
    turn: int
    report: AnyMessage | None
    command: str = denials.COMMAND


class Mind(Data, tag="sim.mind"):
    """One launch of one session."""

    launch: int
    unread: tuple[int, ...] = ()
    read: tuple[int, ...] = ()
    turn: int = 0
    instruction: AnyMessage | None = None
    conduct: Conduct = "reports"
    is_working: bool = False
    withheld: AnyMessage | None = None
    report: AnyMessage | None = None
    listener: int = 0
    cut_short: EndTurn | None = None  # the rest of its turn
    halted_by: AnyMessage | None = None  # a usage limit, a lost model or a prompt
    behind_prompt: tuple[Read, ...] = ()  # notices that it reads once its prompt is answered
    hindrance: port.Troubled | None = None  # keeps it from reading
    clear_listeners: tuple[int, ...] = ()
    usage: port.Usage = port.Usage()
    typed: tuple[port.Said, ...] = ()
    denial: port.Denied | None = None
    word_listener: int = 0
    ending: EndTurn | None = None  # how its latest turn is to end
    is_with_user: bool = False
    stirred_at: int = 0
    revision: AnyMessage | None = None

    @property
    def scene(self) -> port.TabState:
        prompt = self.halted_by if isinstance(self.halted_by, port.Prompting) else None
        return port.TabState(prompt, self.is_with_user, self.stirred_at, self.typed, self.revision)

    @property
    def held_by(self) -> port.Denied | None:
        """A stop takes no commands, so a denial does not keep the session from answering it."""
        return None if isinstance(self.instruction, Stop) else self.denial

    @property
    def owes_report(self) -> bool:
        return self.instruction is not None and self.report is None


MINDS = Table("sim-minds", Mind, writers=["sim-assistant"])

_LAUNCH = attrgetter("launch")


def pane_of(session: str, ctx: Context) -> Pane:
    return max(ctx.read(PANES).find(BY_SESSION, session), key=_LAUNCH)


def change_pane(name: str, ctx: Context, /, **changes: object) -> None:
    pane = pane_of(name, ctx)
    ctx.write(PANES).put(pane.id, replace(pane, **changes))


def latest_mind(session: str, ctx: Context) -> Mind:
    """What a session used and heard can still be read after its end."""
    return mind_of(session, ctx) or ctx.read(MINDS).get(session) or Mind(0)


def mind_of(session: str, ctx: Context) -> Mind | None:
    """None if no session of that name runs."""
    if not (panes := ctx.read(PANES).find(BY_SESSION, session)):
        return None
    launch, mind = max(map(_LAUNCH, panes)), ctx.read(MINDS).get(session)
    return mind if mind and mind.launch == launch else Mind(launch)


# Tells those who watch a session's tab when its scene changes.


class Watchers(Data, tag="sim.watchers"):
    marks: tuple[tuple[int, str], ...] = ()  # for each ask, the scene that it knows


WATCHERS = Table("sim-watchers", Watchers, writers=["sim-assistant"])


def watch_scene(request: port.AwaitTabState, ask: int, ctx: Context) -> None:
    marks = dict((ctx.read(WATCHERS).get(request.session) or Watchers()).marks)
    marks[ask] = request.known
    ctx.write(WATCHERS).put(request.session, Watchers(tuple(marks.items())))


def show_scene(session: str, ctx: Context) -> None:
    if (watchers := ctx.read(WATCHERS).get(session)) is None:
        return
    mind = mind_of(session, ctx)
    scene = mind.scene if mind else port.TabState(said=latest_mind(session, ctx).typed)
    mark = scene.mark
    for ask, known in watchers.marks:
        if known != mark:
            ctx.reply(scene, to=ask)
    left = tuple((ask, mark) for ask, known in watchers.marks if known == mark and ctx.is_open(ask))
    if not left:
        ctx.write(WATCHERS).delete(session)
    elif left != watchers.marks:
        ctx.write(WATCHERS).put(session, Watchers(left))
