"""Waits, with no time limit, while a session is with the user. Its attendant minds the time."""

from actors.ports.assistant import AwaitScene, Scene
from runtime import MINUTE, Context, Message, Procedure, Step, Trouble, actor

PAUSE_AFTER_TROUBLE = MINUTE


def await_scene(session: str, known: Scene | None, ctx: Context, *, then: Step) -> None:
    look = AwaitScene(session, known.mark if known else "")
    ctx.ask(look.port, look, then=then, retry=look.retry)


class Watching(Step, tag="standby.watching"):
    pass


class Pause(Step, tag="standby.pause"):
    pass


@actor("stand-by")
class StandBy(Procedure):
    """Finishes once the session has reported, was handed back, or no longer runs."""

    session: str

    def start(self, ctx: Context) -> None:
        await_scene(self.session, None, ctx, then=Watching())

    def on(self, step: Step, outcome: Message, ctx: Context) -> None:
        match step, outcome:
            case Watching(), Scene(is_with_user=True):
                ctx.rule("week.step-in")
                await_scene(self.session, outcome, ctx, then=Watching())
            case Watching(), Trouble():
                ctx.after(PAUSE_AFTER_TROUBLE, then=Pause())
            case Pause(), _:
                self.start(ctx)
            case _:
                ctx.finish()
