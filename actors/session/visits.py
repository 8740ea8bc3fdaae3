"""What goes on in the tabs: who is with the user, what was said there, and which prompts show."""

from actors.base.items import FROM_THE_USER, USERS_MARKS
from actors.ports.assistant import AwaitTabState, Said, TabState
from actors.ports.instructions import Answers, Notice
from runtime import MINUTE, Context, Data, Message, Procedure, Step, Table, Trouble, actor

CHARACTERS_KEPT = 100_000  # of what was said about one task; the oldest goes first

_WRITERS = ["attendant", "session"]

PAUSE_AFTER_TROUBLE = MINUTE


class Visit(Data, tag="visits.visit"):
    """The user has stepped into a session's tab."""

    session: str
    task: str
    since: int


VISITS = Table("visits", Visit, writers=_WRITERS)  # by session
VISITS_BY_TASK = VISITS.index(lambda visit: (visit.task,) if visit.task else ())


class OpenPrompt(Data, tag="visits.open-prompt"):
    attendant: str  # the row holds for as long as this actor lives
    text: str


PROMPTS = Table("open-prompts", OpenPrompt, writers=_WRITERS)  # by session


class Talk(Data, tag="visits.talk"):
    said: tuple[Said, ...] = ()


TALKS = Table("talks", Talk, writers=["attendant"])  # by task


def keep_talk(task: str, said: tuple[Said, ...], ctx: Context) -> None:
    known = (ctx.read(TALKS).get(task) or Talk()).said
    kept = sorted(dict.fromkeys((*known, *said)), key=lambda each: each.at)
    while len(kept) > 1 and sum(len(each.text) for each in kept) > CHARACTERS_KEPT:
        del kept[0]
    if tuple(kept) != known:
        ctx.write(TALKS).put(task, Talk(tuple(kept)))


def talk_about(task: str, ctx: Context) -> tuple[str, ...]:
    """What the user has typed in the tabs of a task, as lines for a session."""
    return relayed((ctx.read(TALKS).get(task) or Talk()).said)


def relayed(said: tuple[Said, ...]) -> tuple[str, ...]:
    return tuple(FROM_THE_USER + each.text for each in said)


def has_users_words(instruction: Message) -> bool:
    """Such a message is not kept from a session that is with the user."""
    match instruction:
        case Answers(lines) | Notice(lines):
            return any(line.startswith(USERS_MARKS) for line in lines)
    return False


def forget(session: str, ctx: Context) -> None:
    if session in ctx.read(VISITS):
        ctx.write(VISITS).delete(session)
    if session in ctx.read(PROMPTS):
        ctx.write(PROMPTS).delete(session)


def await_scene(session: str, known: TabState | None, ctx: Context, *, then: Step) -> None:
    look = AwaitTabState(session, known.mark if known else "")
    ctx.ask(look.port, look, then=then, retry=look.retry)


class Watching(Step, tag="standby.watching"):
    pass


class Pause(Step, tag="standby.pause"):
    pass


@actor("stand-by")
class StandBy(Procedure):
    """Waits while a session is with the user, with no limit: its `TabWatch` minds the time.

    Finishes once the session has reported, was handed back, or no longer runs.
    """

    session: str

    def start(self, ctx: Context) -> None:
        await_scene(self.session, None, ctx, then=Watching())

    def on(self, step: Step, outcome: Message, ctx: Context) -> None:
        match step, outcome:
            case Watching(), TabState(is_with_user=True):
                ctx.rule("week.step-in")
                await_scene(self.session, outcome, ctx, then=Watching())
            case Watching(), Trouble():
                ctx.after(PAUSE_AFTER_TROUBLE, then=Pause())
            case Pause(), _:
                self.start(ctx)
            case _:
                ctx.finish()
