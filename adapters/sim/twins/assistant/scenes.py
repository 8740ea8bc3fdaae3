"""Tells those who watch a session's tab when its scene changes."""

from actors.ports import assistant as port
from adapters.sim.twins.assistant.mind import latest_mind, mind_of
from runtime import Context, Data, Table


class Watchers(Data, tag="sim.watchers"):
    marks: tuple[tuple[int, str], ...] = ()  # for each ask, the scene that it knows


WATCHERS = Table("sim-watchers", Watchers, writers=["sim-assistant"])


def watch_scene(request: port.AwaitScene, ask: int, ctx: Context) -> None:
    marks = dict((ctx.read(WATCHERS).get(request.session) or Watchers()).marks)
    marks[ask] = request.known
    ctx.write(WATCHERS).put(request.session, Watchers(tuple(marks.items())))


def show_scene(session: str, ctx: Context) -> None:
    if (watchers := ctx.read(WATCHERS).get(session)) is None:
        return
    mind = mind_of(session, ctx)
    scene = mind.scene if mind else port.Scene(said=latest_mind(session, ctx).typed)
    mark = scene.mark
    for ask, known in watchers.marks:
        if known != mark:
            ctx.reply(scene, to=ask)
    left = tuple((ask, mark) for ask, known in watchers.marks if known == mark and ctx.is_open(ask))
    if not left:
        ctx.write(WATCHERS).delete(session)
    elif left != watchers.marks:
        ctx.write(WATCHERS).put(session, Watchers(left))
