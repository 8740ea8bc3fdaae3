"""A stop with a message in flight: the real session actor and its procedures, among stubs."""

from collections.abc import Iterator

import attrs

from actors.base import names
from actors.base.items import Answer, Answered, Question, Raise
from actors.consult import RETRY, Voice
from actors.messages.session import Ended, EndSession, Instruct
from actors.ports import terminal
from actors.ports.assistant import AwaitReport, Deliver, Launch, Prepare, Receipt
from actors.ports.instructions import Findings, LookBack, Remind
from actors.session.session import Session
from actors.session.tabs import Seat
from adapters.sim.explore.scenarios.stubs import SLUG, GiveUp, Port, Whim, find, is_an_attendants
from runtime import Actor, AnyMessage, Context, Cue, Done, Failed, Message, Step, actor
from runtime.state import State
from runtime.walk import Facts, Scenario
from runtime.walk_moves import Budget

ROLE = names.agent(SLUG, 1)
SESSION = names.session_actor(ROLE)
USER = names.keeper(SLUG)
_TAB = terminal.Tab("tab", "pane")


def stop_in_flight(name: str, budget: Budget) -> Scenario:
    actors = {
        names.ASSISTANT: Assistant(),
        names.FILES: Port(),
        names.TERMINAL: Terminal(),
        USER: User(),
        SESSION: Session(Seat(ROLE, "agent", Voice(SLUG, ROLE))),
        ROLE: Role(),
        "whim": Whim(ROLE),
    }
    return Scenario(
        name,
        actors,
        budget,
        always=_closes_safely,
        at_end=_has_every_outcome,
        is_aside=is_an_attendants,
    )


def _closes_safely(state: State, _: Facts) -> Iterator[str]:
    session = find(state, names.ASSISTANT, Assistant)
    if find(state, names.TERMINAL, Terminal).has_tab or find(state, USER, User).said_close:
        return
    if session.unread:
        yield "the pane closed on an unread message"
    elif session.owes_report:
        yield "the pane closed before its report"


def _has_every_outcome(state: State, _: Facts) -> Iterator[str]:
    role, has_tab = find(state, ROLE, Role), find(state, names.TERMINAL, Terminal).has_tab
    if role.instructing:
        yield "the instruction got no outcome"
    if role.stopped is None:
        yield "the stop got no outcome"
    if isinstance(role.stopped, Ended) and role.stopped.closed and has_tab:
        yield "the stop was said to have closed a pane that is open"


class Instructing(Step, tag="stub.instructing"):
    pass


class Stopping(Step, tag="stub.stopping"):
    pass


@actor("stub-role")
class Role(Actor):
    """Sends an instruction, and a stop right behind it. It may give up the instruction."""

    instructing: int = 0
    stopped: AnyMessage | None = None

    def start(self, ctx: Context) -> None:
        self.instructing = ctx.ask(SESSION, Instruct(LookBack(())), then=Instructing())
        ctx.ask(SESSION, EndSession(), then=Stopping())

    def receive(self, message: Message, ctx: Context) -> None:
        if isinstance(message, GiveUp):
            ctx.cancel(self.instructing)
            self.instructing = 0

    def on(self, step: Step, outcome: Message, ctx: Context) -> None:
        if isinstance(step, Instructing):
            self.instructing = 0
        else:
            self.stopped = outcome


@actor("stub-terminal")
class Terminal(Port):
    """One tab, whose pane always looks idle: that must prove nothing."""

    has_tab: bool = False
    runs: bool = False

    def serve(self, request: Message, ask: int, ctx: Context) -> Message | None:
        match request:
            case terminal.CreateTab():
                self.has_tab = True
                return _TAB
            case terminal.FindRows(title):
                row = terminal.Row(title, _TAB.tab, _TAB.pane, "idle")
                return terminal.Rows((row,) if self.runs else ())
            case terminal.CheckCutOff():
                return Done()  # this herdr never restarts
            case _ if not self.has_tab:
                return Failed("there is no such tab", terminal.NOT_FOUND)
            case terminal.GetTab():
                return _TAB
            case terminal.WaitIdle():
                return terminal.Settled("idle")
            case terminal.StartAgent():
                self.runs = True
                return Done()
            case terminal.ClosePane():
                self.has_tab = self.runs = False
                return Done()
        return super().serve(request, ask, ctx)


class Act(Cue, tag="stub.act"):
    """The session's next move. As mail, it can come at any moment."""


@actor("stub-assistant")
class Assistant(Port):
    """A session that reads each message and reports, but takes any time over both."""

    unread: list[int] = attrs.Factory(list)
    read: list[int] = attrs.Factory(list)
    reminders: list[int] = attrs.Factory(list)
    reported: int = 0  # how many messages it had read at its last report
    receipt: tuple[int, int] | None = None  # an open ask, and the message that it is about
    report: tuple[int, int] | None = None

    @property
    def owes_report(self) -> bool:
        """A reminder that crosses the report asks for nothing more."""
        return any(message not in self.reminders for message in self.read[self.reported :])

    def receive(self, message: Message, ctx: Context) -> None:
        is_acting = bool(self.unread or self.owes_report)
        if isinstance(message, Act):
            self._act(ctx)
            is_acting = False
        else:
            super().receive(message, ctx)
        self._reply(ctx)
        if not is_acting and (self.unread or self.owes_report):
            ctx.send(ctx.name, Act())

    def serve(self, request: Message, ask: int, ctx: Context) -> Message | None:
        match request:
            case Prepare():
                return Launch(())
            case Deliver(id=message):
                if message not in (*self.read, *self.unread):
                    self.unread.append(message)
                    if isinstance(request.instruction, Remind):
                        self.reminders.append(message)
                self.receipt = ask, message
            case AwaitReport(since=message):
                self.report = ask, message
            case _:
                return super().serve(request, ask, ctx)
        return None

    def _act(self, ctx: Context) -> None:
        if self.unread and (not self.owes_report or ctx.chooser.pick((False, True))):
            self.read.append(self.unread.pop(0))
        else:
            self.reported = len(self.read)

    def _reply(self, ctx: Context) -> None:
        if self.receipt and self.receipt[1] in self.read:
            ctx.reply(Receipt(), to=self.receipt[0])
            self.receipt = None
        if self.report and self.report[1] in self.read[: self.reported]:
            ctx.reply(Findings(()), to=self.report[0])
            self.report = None


@actor("stub-decider")
class User(Actor):
    """Stands for the keeper and the user, who may make any choice, but retries only once."""

    outside = True

    said_close: bool = False
    has_retried: bool = False

    def receive(self, message: Message, ctx: Context) -> None:
        if isinstance(message, Raise):
            for number, question in enumerate(message.questions, 1):
                answer = Answer(number, self._choose(question, ctx), ())
                ctx.send(ctx.sender, Answered("item", message.ref, answer, ()))

    def _choose(self, question: Question, ctx: Context) -> str:
        spent = RETRY if self.has_retried else None
        key = ctx.chooser.pick([choice.key for choice in question.choices if choice != spent])
        self.said_close |= key == "close"
        self.has_retried |= key == RETRY.key
        return key
