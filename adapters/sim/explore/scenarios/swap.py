"""A swap that one orchestrator relays to another: both are real, and so is the board."""

from collections.abc import Iterator

from actors.base import names
from actors.base.config import Config, Overlap
from actors.base.items import Answer, Answered, Question, Raise
from actors.board.graph import comes_first
from actors.board.messages import Claim, IssueClosed, Move, Refused, Sync
from actors.board.stages import Event, Stage
from actors.board.task import TASKS, Tasks, Work
from actors.consult import Decided
from actors.messages.orchestrator import AwaitTurn, TurnOver
from actors.orchestrator.orchestrator import Orchestrator
from actors.orchestrator.swap_confirmation import CONFIRM, SwapConfirmation
from actors.ports.issues import Issue
from actors.system.board import Board
from adapters.sim.explore.scenarios.stubs import Port, find
from runtime import SECOND, Actor, Context, Cue, Message, Step, actor
from runtime.kernel import Record
from runtime.state import State
from runtime.walk import Facts, Scenario
from runtime.walk_moves import Budget

EARLIER, LATER = "#1", "#2"
_BY_FILES = Config(overlap=Overlap(by="files"))
_SLUGS = {EARLIER: "m1", LATER: "m2"}
_OTHER = names.orchestrator(_SLUGS[EARLIER])
_RELAYER = names.orchestrator(_SLUGS[LATER])
_DIRECTOR = "director"

_TO_WORK_REVIEW: tuple[Event, ...] = (
    *("start", "done", "plan", "done", "approve"),
    *("execute", "done", "verify", "done"),
)
_CHECKED = Work(plans=1, head="head", verified="head", reviewed="head")

_CONFIRMED = "the user confirmed"
_TOLD = "the user was told that the order stays"
_ENDED = "the other orchestrator ended"
_ACCEPTED = "the earlier ticket was accepted"
_CONFIRMED_HERE = "the relaying orchestrator took the confirmation"


def relayed_swap(name: str, budget: Budget) -> Scenario:
    actors = {
        names.BOARD: Board(),
        names.LOOKOUT: Deaf(),
        **{names.keeper(slug): Answerer() for slug in _SLUGS.values()},
        _DIRECTOR: Director(),
    }
    return Scenario(name, actors, budget, _witness, _needs_the_confirmation, _nothing_is_left)


def _witness(record: Record) -> Iterator[str]:
    envelope = record.envelope
    is_taken = any(isinstance(sent.body, Decided) for sent in record.sent)
    match envelope.body:
        case Answered(answer=answer) if answer.choice == CONFIRM and is_taken:
            yield _CONFIRMED
            if envelope.to.startswith(_RELAYER):
                yield _CONFIRMED_HERE
        case Raise(topic=topic) if topic.startswith(f"keeps {EARLIER} before {LATER}"):
            yield _TOLD
        case Move(event="accept") if any(write.table is TASKS for write in record.writes):
            yield _ACCEPTED
        case EndOther() if _OTHER in record.actors:
            yield _ENDED


def _is_swapped(state: State) -> bool:
    tasks = state.rows(TASKS)
    return EARLIER in tasks and LATER in tasks[EARLIER].after


def _needs_the_confirmation(state: State, facts: Facts) -> Iterator[str]:
    if _CONFIRMED_HERE in facts and _ENDED not in facts:
        yield "the orchestrator that relays took the confirmation itself"
    if not _is_swapped(state):
        return
    tasks = state.rows(TASKS)
    if _CONFIRMED not in facts:
        yield "the order changed with no confirmation"
    if EARLIER in tasks[LATER].after:
        yield "each ticket waits for the other"
    if _ACCEPTED in facts:
        yield "a ticket that was accepted was overtaken"


def _nothing_is_left(state: State, facts: Facts) -> Iterator[str]:
    tasks = state.rows(TASKS)
    waits = comes_first(tasks, EARLIER, LATER)
    if find(state, _DIRECTOR, Director).has_its_turn == waits:
        yield "the later agent and the board disagree on whether it waits"
    if waits and _CONFIRMED in facts and not (_TOLD in facts or _ENDED in facts):
        yield "a confirmed swap did not happen, and the user was not told"
    if any(isinstance(cell.actor, SwapConfirmation) for cell in state.cells.values()):
        yield "a confirmation was left open"
    asks = any(isinstance(wait.request, Raise) for wait in state.waits.values())
    if asks != waits:
        yield "the later ticket waits on nothing" if waits else "a needless question stays open"


class EndOther(Cue, tag="stub.end-other"):
    pass


def _accepts(ctx: Context) -> tuple[str, Message]:
    """The first step of a landing, which makes a swap too late. The close is the last."""
    return names.BOARD, _move("accept", ctx.read(TASKS))


_CLOSES = names.BOARD, IssueClosed(EARLIER)
_OTHER_ENDS = _DIRECTOR, EndOther()


@actor("stub-deaf")
class Deaf(Actor):
    def receive(self, message: Message, ctx: Context) -> None:
        pass


class Thinking(Step, tag="stub.thinking"):
    asker: str
    question: Question


@actor("stub-swapper")
class Answerer(Port):
    """A keeper and its user, who picks the swap once, and then confirms it or says no.

    One thing may happen while they think of either answer. A yes may also race with the accept.
    """

    taken: int = 0  # an ask, which a crash issues again
    has_picked: bool = False

    def receive(self, message: Message, ctx: Context) -> None:
        if isinstance(message, Raise) and ctx.asked != self.taken:
            super().receive(message, ctx)

    def serve(self, request: Message, ask: int, ctx: Context) -> Message | None:
        if ask and isinstance(request, Raise):
            [question] = request.questions
            if question.choice(CONFIRM) or not self.has_picked:
                self.taken, self.has_picked = ask, True
                ctx.after(SECOND, then=Thinking(ctx.sender, question))
                self._upset(ctx, _accepts(ctx), _CLOSES, _OTHER_ENDS)
        return None

    def on(self, step: Step, outcome: Message, ctx: Context) -> None:
        if not isinstance(step, Thinking):
            return
        keys = [choice.key for choice in step.question.choices]
        choice = ctx.chooser.pick(keys) if CONFIRM in keys else "swap"
        ctx.send(step.asker, Answered("item", "", Answer(1, choice, ()), ()))
        if choice == CONFIRM:
            self._upset(ctx, _accepts(ctx))

    def _upset(self, ctx: Context, *upsets: tuple[str, Message]) -> None:
        earlier = ctx.read(TASKS)[EARLIER]
        is_calm = ctx.is_alive(_OTHER) and not (earlier.stage == Stage.ACCEPTED or earlier.closed)
        if is_calm and (upset := ctx.chooser.pick((None, *upsets))):
            ctx.send(*upset)


class Preparing(Step, tag="stub.preparing"):
    done: int


class InLine(Step, tag="stub.in-line"):
    pass


@actor("stub-director")
class Director(Actor):
    """Brings the tickets into place, and then stands for the later agent."""

    has_its_turn: bool = False

    def start(self, ctx: Context) -> None:
        self._prepare(0, ctx)

    def receive(self, message: Message, ctx: Context) -> None:
        if isinstance(message, EndOther):
            ctx.stop(_OTHER)

    def on(self, step: Step, outcome: Message, ctx: Context) -> None:
        match step, outcome:
            case Preparing(), Refused(reason=reason):
                raise RuntimeError(f"the tickets could not be brought into place: {reason}")
            case Preparing(done), _:
                self._prepare(done, ctx)
            case InLine(), TurnOver():
                self.has_its_turn = True

    def _prepare(self, done: int, ctx: Context) -> None:
        tasks, starts = ctx.read(TASKS), 2 * len(_SLUGS)
        if done < starts:
            ctx.ask(names.BOARD, _start(done, tasks), then=Preparing(done + 1))
        elif events := _TO_WORK_REVIEW[done - starts :]:
            ctx.ask(names.BOARD, _move(events[0], tasks), then=Preparing(done + 1))
        else:
            for number, slug in enumerate(_SLUGS.values(), 1):
                ctx.spawn(names.orchestrator(slug), Orchestrator(slug, number, out_of_date=False))
            ctx.ask(_RELAYER, AwaitTurn(LATER, EARLIER, False, 0), then=InLine())


def _start(done: int, tasks: Tasks) -> Message:
    """Each ticket is taken in, and then claimed."""
    number = done // 2 + 1
    ticket = names.ticket_id(number)
    slug = _SLUGS[ticket]
    if ticket not in tasks:
        return Sync(slug, (Issue(number, number, "A ticket", "", ("a.py",)),))
    return Claim(ticket, tasks[ticket].revision, names.agent(slug, number), _BY_FILES)


def _move(event: Event, tasks: Tasks) -> Move:
    return Move(EARLIER, tasks[EARLIER].revision, event, _CHECKED)
