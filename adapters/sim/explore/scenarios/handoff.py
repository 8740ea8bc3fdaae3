"""A handoff with an item in flight: the real session actor and its procedures, among stubs."""

from collections.abc import Iterator

import attrs
from msgspec.structs import replace

from actors.base import names
from actors.base.config import Config, HandoffSettings, Limits
from actors.base.items import Raise
from actors.consult import Voice
from actors.messages.session import HandOff, Inform, Instruct
from actors.ports import instructions as told
from actors.ports import terminal
from actors.ports.assistant import AwaitReport, Deliver, Exited, Launch, Prepare, Receipt
from actors.ports.files import Configured, Draft, ReadConfig, ReadDraft, WriteDraft
from actors.session.session import Session
from actors.session.tabs import Seat
from adapters.sim.explore.scenarios import stop
from adapters.sim.explore.scenarios.stubs import SLUG, Port, find, is_an_attendants
from runtime import Actor, AnyMessage, Context, Cue, Data, Done, Failed, Message, Step, Table, actor
from runtime.state import State
from runtime.walk import Facts, Scenario
from runtime.walk_moves import Budget

CALLER = "caller"
USER = names.keeper(SLUG)

_WORK = Instruct(told.LookBack(()))
_PROMPT = "All that the old session knew."


def handoff_in_flight(name: str, budget: Budget) -> Scenario:
    """A second instruction is one too many, so it waits while the session is replaced."""
    agent = names.agent(SLUG, 1)
    return _scenario(name, budget, Seat(agent, "agent", Voice(SLUG, agent)), _WORK)


def operator_handoff_in_flight(name: str, budget: Budget) -> Scenario:
    """The handoff is asked for, and the two sessions overlap."""
    operator = names.operator(SLUG)
    return _scenario(name, budget, Seat(operator, "operator", Voice(SLUG, operator)), HandOff())


def _scenario(name: str, budget: Budget, seat: Seat, cause: Message) -> Scenario:
    session = names.session_actor(seat.name)
    handoff = HandoffSettings(after=1 if cause == _WORK else 0, context=0)
    actors = {
        names.ASSISTANT: Assistant(),
        names.FILES: Files(Config(limits=Limits(rounds=0), handoff=handoff)),
        names.TERMINAL: Terminal(),
        names.operator(SLUG): Operator(),
        USER: User(),
        session: Session(seat),
        CALLER: Caller(session, cause),
    }
    return Scenario(
        name,
        actors,
        budget,
        always=_loses_nothing,
        at_end=_has_every_outcome,
        is_aside=is_an_attendants,
    )


def _loses_nothing(state: State, _: Facts) -> Iterator[str]:
    minds = [mind for _, mind in state.rows(MINDS).items()]
    for mind in minds:
        if mind.is_closed and not find(state, USER, User).said_close:
            if mind.unread:
                yield "a pane closed on an unread message"
            elif mind.owes_report:
                yield "a pane closed before its report"
        if mind.has_worked_unbriefed:
            yield "a successor got work before it had the handoff"
    if sum(mind.items for mind in minds) > 1:
        yield "the item arrived twice"


def _has_every_outcome(state: State, _: Facts) -> Iterator[str]:
    caller, minds = find(state, CALLER, Caller), [mind for _, mind in state.rows(MINDS).items()]
    if caller.waits:
        yield "a request got no outcome"
    if caller.is_delivered and not any(mind.items for mind in minds):
        yield "the item was said to be read, and was not"
    running = sum(not mind.is_closed for mind in minds)
    if running > 1 and not (caller.has_failure or find(state, USER, User).knows_of_trouble):
        yield "two sessions run, and the user was not told"


class Mind(Data, tag="stub.mind"):
    """One launch of a session."""

    session: str
    needs_handoff: bool
    unread: tuple[Deliver, ...] = ()
    read: tuple[int, ...] = ()  # the last two, since no more are ever on their way
    instruction: AnyMessage | None = None
    owes_report: bool = False
    items: int = 0
    has_worked_unbriefed: bool = False
    is_closed: bool = False


# By the number of the launch.
MINDS = Table("stub-minds", Mind, writers=["stub-panes", "stub-sessions"])


def _running(session: str, ctx: Context) -> tuple[str, Mind] | None:
    launches = ctx.read(MINDS).items()
    return next(((k, m) for k, m in launches if m.session == session and not m.is_closed), None)


class Arrive(Cue, tag="stub.arrive"):
    """The item. As mail, it can come at any moment."""


class FirstWork(Step, tag="stub.first-work"):
    pass


class Informing(Step, tag="stub.informing"):
    pass


class Waiting(Step, tag="stub.waiting"):
    pass


@actor("stub-caller")
class Caller(Actor):
    """After a first instruction, sends what causes the handoff, and the notice of an item."""

    session: str
    cause: AnyMessage
    waits: int = 1
    is_delivered: bool = False
    has_failure: bool = False  # which it is the asker's part to tell

    def start(self, ctx: Context) -> None:
        ctx.ask(self.session, _WORK, then=FirstWork())

    def receive(self, message: Message, ctx: Context) -> None:
        ctx.ask(self.session, Inform(told.Notice(("A new item.",))), then=Informing())

    def on(self, step: Step, outcome: Message, ctx: Context) -> None:
        self.waits -= 1
        self.is_delivered |= isinstance(step, Informing) and isinstance(outcome, Done)
        self.has_failure |= isinstance(step, Waiting) and isinstance(outcome, Failed)
        if isinstance(step, FirstWork) and isinstance(outcome, told.Report):
            self.waits = 2
            ctx.ask(self.session, self.cause, then=Waiting())
            ctx.send(ctx.name, Arrive())


@actor("stub-go")
class Operator(Actor):
    def receive(self, message: Message, ctx: Context) -> None:
        ctx.reply(Done())


@actor("stub-told-decider")
class User(stop.User):
    knows_of_trouble: bool = False

    def receive(self, message: Message, ctx: Context) -> None:
        self.knows_of_trouble |= isinstance(message, Raise) and "could not" in message.topic
        super().receive(message, ctx)


@actor("stub-files")
class Files(Port):
    config: Config
    text: str = ""

    def serve(self, request: Message, ask: int, ctx: Context) -> Message | None:
        match request:
            case ReadConfig():
                return Configured(self.config, prompts="")
            case WriteDraft(text=text):
                self.text = text
                return Draft("handoff.md", text)
            case ReadDraft(path):
                return Draft(path, self.text)
        return super().serve(request, ask, ctx)


@actor("stub-panes")
class Terminal(Port):
    """A tab and its pane bear their session's name, and always look idle."""

    tabs: list[str] = attrs.Factory(list)

    def serve(self, request: Message, ask: int, ctx: Context) -> Message | None:
        match request:
            case terminal.CreateTab(label):
                self.tabs = sorted({*self.tabs, label})
                return terminal.Tab(label, label)
            case terminal.FindRows(title):
                row = terminal.Row(title, title, title, "idle")
                return terminal.Rows((row,) if _running(title, ctx) else ())
            case terminal.CheckCutOff():
                return Done()  # this herdr never restarts
            case terminal.GetTab(tab) if tab in self.tabs:
                return terminal.Tab(tab, tab)
            case terminal.WaitIdle(pane) if pane in self.tabs:
                return terminal.Settled("idle")
            case terminal.StartAgent(pane) if pane in self.tabs:
                if not _running(pane, ctx):
                    _launch(pane, ctx)
                return Done()
            case terminal.ClosePane(tab) if tab in self.tabs:
                self.tabs.remove(tab)
                if found := _running(tab, ctx):
                    ctx.write(MINDS).put(found[0], replace(found[1], is_closed=True))
                return Done()
        return Failed("there is no such tab", terminal.NOT_FOUND)


def _launch(session: str, ctx: Context) -> None:
    earlier = sorted(ctx.read(MINDS).items())
    is_left = any(
        isinstance(last.instruction, told.WriteHandoff) or last.needs_handoff
        for _, last in earlier[-1:]
    )
    ctx.write(MINDS).put(str(len(earlier) + 1), Mind(session, needs_handoff=is_left))


class Read(Message, tag="stub.read"):
    """A session reads its oldest message. As mail, that can come at any moment."""

    launch: str


@actor("stub-sessions")
class Assistant(Port):
    """Sessions that take any time to read, and report when they are asked."""

    receipts: dict[int, int] = attrs.Factory(dict)  # the open ask for each unread message

    def receive(self, message: Message, ctx: Context) -> None:
        if not isinstance(message, Read):
            super().receive(message, ctx)
        elif not (mind := ctx.read(MINDS)[message.launch]).is_closed:
            ctx.reply(Receipt(), to=self.receipts.pop(mind.unread[0].id))
            ctx.write(MINDS).put(message.launch, _after_reading(mind))

    def serve(self, request: Message, ask: int, ctx: Context) -> Message | None:
        match request:
            case Prepare():
                return Launch(())
            case Deliver(session) if found := _running(session, ctx):
                launch, mind = found
                if request.id in mind.read:
                    return Receipt()
                if request not in mind.unread:
                    ctx.write(MINDS).put(launch, replace(mind, unread=(*mind.unread, request)))
                    ctx.send(ctx.name, Read(launch))
                self.receipts[request.id] = ask
                return None
            case AwaitReport(session) if found := _running(session, ctx):
                launch, mind = found
                ctx.write(MINDS).put(launch, replace(mind, owes_report=False))
                return _report_on(mind.instruction)
            case Deliver() | AwaitReport():
                return Exited()
        return super().serve(request, ask, ctx)


def _after_reading(mind: Mind) -> Mind:
    message = mind.unread[0]
    mind = replace(mind, unread=mind.unread[1:], read=(*mind.read[-1:], message.id))
    match message.instruction:
        case told.Notice():
            return replace(mind, items=mind.items + 1)
        case told.Remind():
            return mind
        case told.TakeOver(handoff):
            mind = replace(mind, needs_handoff=_PROMPT not in handoff)
        case told.LookBack():
            mind = replace(mind, has_worked_unbriefed=mind.needs_handoff)
    return replace(mind, instruction=message.instruction, owes_report=True)


def _report_on(instruction: Message | None) -> Message:
    match instruction:
        case told.WriteHandoff():
            return told.Handover(_PROMPT)
        case told.TakeOver():
            return told.Ready()
    return told.Findings(())
