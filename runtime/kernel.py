"""Takes one step at a time. It has no clock, schedule or disk: a driver brings those."""

from collections.abc import Callable, Collection, Sequence

import msgspec

from runtime.behaviour import Actor, UnhandledError
from runtime.chooser import Chooser
from runtime.codec import decode_actor, encode_actor, require_storable
from runtime.context import Context, Forward, Halt, Pending, Spawn
from runtime.data import (
    AnyMessage,
    Failed,
    Faulted,
    Message,
    Postponed,
    Recovered,
    Slept,
    Started,
    Unknown,
    tag_of,
)
from runtime.exchange import Exchange, Limits
from runtime.state import CLOCK, KERNEL, Cell, Envelope, State, Wait
from runtime.table import Write


class Record(msgspec.Struct, gc=False):
    """What one step did."""

    number: int
    at: int
    envelope: Envelope
    sent: Sequence[Envelope]
    waits: Sequence[int] = ()  # opened, changed or ended
    actors: Sequence[str] = ()  # started or stopped
    writes: Sequence[Write] = ()
    rules: Sequence[str] = ()
    error: Exception | None = None


class HandlerError(Exception):
    """A handler raised in a kernel that has no supervisor."""


class Kernel:
    """With a `supervisor`, a handler that raises is rolled back and the supervisor is told."""

    def __init__(
        self,
        state: State | None = None,
        *,
        ports: Collection[str] = (),
        chooser: Chooser | None = None,
        supervisor: str | None = None,
        limits: Limits | None = None,
        on_post: Callable[[bytes], None] | None = None,
    ) -> None:
        self.state = state or State()
        self._supervisor = supervisor
        self._pending = Pending()
        self._context = Context(self.state, self._pending, chooser)
        self._exchange = Exchange(self.state, ports, limits or Limits(), on_post)
        self._error: Exception | None = None
        for cell in self.state.cells.values():
            self._remember(cell)

    def boot(self, name: str, actor: Actor) -> Record:
        """Starts an actor that has no parent."""
        if name in self.state.cells:
            raise ValueError(f"the name {name} is taken")
        cell = Cell(actor, "", self.state.next_id())
        self._remember(cell)
        self._exchange.spawn(name, cell)
        return self._record(Envelope(cell.born, KERNEL, name, Started()))

    def is_outside(self, name: str) -> bool:
        cell = self.state.cells.get(name)
        return cell.actor.outside if cell else name in self._exchange.ports

    def is_due(self, alarm: Envelope) -> bool:
        """Whether an alarm still counts. A driver passes over the others."""
        wait = self.state.waits.get(alarm.answers)
        return wait is not None and wait.alarm == alarm.id

    def admit(
        self, now: int, sender: str, to: str, body: Message, *, ask: bool = False, answers: int = 0
    ) -> Record:
        """Puts a message from outside into a mailbox."""
        state = self.state
        state.now = now
        state.steps += 1
        number = state.next_id()
        envelope = Envelope(number, sender, to, body, number if ask else 0, answers)
        if isinstance(body, Recovered):
            self._recover()
        elif isinstance(body, Slept):
            self._wake(body)
        elif ask:
            self._exchange.issue(Wait(number, sender, None, to, body))
        else:
            self._exchange.post(envelope)
        return self._record(envelope)

    def discard(self, envelope: Envelope) -> None:
        """Loses a message in transit."""
        del self.state.mail[envelope.id]
        cell = self.state.cells.get(envelope.to)
        if cell is not None and envelope.id > cell.born:
            cell.unread -= 1

    def lose_crossing_replies(self) -> None:
        """Loses what a real crash loses: the replies on their way in or out."""
        for envelope in list(self.state.mail.values()):
            crosses = self.is_outside(envelope.sender) != self.is_outside(envelope.to)
            wait = self.state.waits.get(envelope.answers)
            if crosses and wait is not None and wait.request is not None:
                self.discard(envelope)

    def step(self, now: int, envelope: Envelope) -> Record:
        """Delivers a message from the mail, or an alarm that is due."""
        state = self.state
        state.now = now
        state.steps += 1
        cell = state.cells.get(envelope.to)
        was_mail = state.mail.pop(envelope.id, None) is not None
        if cell is None or envelope.id < cell.born:
            cell = None
        elif was_mail:
            cell.unread -= 1
        if envelope.answers:
            self._end_wait(cell, envelope)
        elif cell is not None:
            self._handle(cell, envelope, None)
        elif envelope.to not in self._exchange.ports and not envelope.ask:
            # An ask needs no bounce: it failed when its receiver stopped.
            self._exchange.bounce_off_nobody(envelope)
        return self._record(envelope)

    def _end_wait(self, cell: Cell | None, envelope: Envelope) -> None:
        wait = self.state.waits.get(envelope.answers)
        if wait is None:
            return
        timed_out = envelope.sender == CLOCK and wait.request is not None
        if timed_out:
            if wait.pausing:
                self._exchange.issue_again(wait)
                return
            seconds = (wait.within or 0) / 1000
            late = Unknown(f"{wait.target} gave no reply within {seconds:g} seconds")
            envelope = msgspec.structs.replace(envelope, body=late)
        if type(reply := envelope.body) is Postponed:
            if wait.pausing or self._exchange.postpone(wait, reply):
                return
            doubt = wait.in_doubt or reply.in_doubt
            trouble = Unknown(reply.error) if doubt else Failed(reply.error, "postponed")
            envelope = msgspec.structs.replace(envelope, body=trouble)
        elif wait.retry and _may_pass(envelope.body):
            if wait.pausing:
                return
            if wait.in_doubt and isinstance(envelope.body, Failed):
                envelope = msgspec.structs.replace(envelope, body=Unknown(envelope.body.error))
            if wait.attempts < len(wait.retry.pauses):
                doubt = isinstance(envelope.body, Unknown)
                self._pending.rules.append(wait.retry.rule)
                pause = wait.retry.pauses[max(0, wait.attempts)]
                self._exchange.pause(wait, pause, in_doubt=doubt)
                return
        self._exchange.close(wait)
        if timed_out or envelope.sender == wait.owner != wait.target:
            self._exchange.release_target(wait)  # the asker gave up
        if cell is not None:
            self._handle(cell, envelope, wait)

    def _handle(self, cell: Cell, envelope: Envelope, wait: Wait | None) -> None:
        pending, actor, ctx, body = self._pending, cell.actor, self._context, envelope.body
        pending.envelope = envelope
        effects = pending.effects
        try:
            if wait is not None and wait.then is not None:
                actor.on(wait.then, body, ctx)
            elif type(body) is Started:
                actor.start(ctx)
            elif actor.is_procedure:
                self._interrupt(cell, body)
            else:
                actor.receive(body, ctx)
            if actor.is_procedure and not (cell.waits or (effects and type(effects[-1]) is Wait)):
                self._require_next_step(envelope, wait)
            if self._supervisor is not None:
                self._remember_step(cell)
        except Exception as error:
            self._set_aside(cell, envelope, error)
            return
        exchange = self._exchange
        for effect in effects:
            if type(effect) is Envelope:
                exchange.post(effect)
            elif type(effect) is Wait:
                exchange.open(effect)
            else:
                exchange.apply(effect, envelope.to)
        effects.clear()

    def _interrupt(self, cell: Cell, message: Message) -> None:
        for wait in cell.waits:
            step = self.state.waits[wait].then
            if step is not None and isinstance(message, step.interrupts):
                return cell.actor.on(step, message, self._context)
        return cell.actor.receive(message, self._context)

    def _require_next_step(self, envelope: Envelope, wait: Wait | None) -> None:
        for effect in self._pending.effects:
            if type(effect) is Wait or (type(effect) is Halt and effect.name == envelope.to):
                return
        step = wait.then if wait else "its start"
        raise UnhandledError(f"{envelope.to} has no next step for {envelope.body!r} at {step!r}")

    def _remember(self, cell: Cell) -> None:
        if self._supervisor is not None:
            cell.encoded = encode_actor(cell.actor)

    def _remember_step(self, cell: Cell) -> None:
        """What cannot be stored must fail its own step, and not a commit or the next start."""
        for write in self._pending.writes:
            if write.new is not None:
                require_storable(write.new, write.table.row)
                self.state.rows(write.table).require_fileable(write.new)
        for effect in self._pending.effects:
            match effect:
                case Envelope() | Wait():
                    require_storable(effect, type(effect))
                case Forward(envelope):
                    require_storable(envelope, Envelope)
                case Halt(_, result) if result is not None:
                    require_storable(result, AnyMessage)
                case Spawn(_, child):
                    decode_actor(encode_actor(child))
        if (encoded := encode_actor(cell.actor)) != cell.encoded:
            decode_actor(encoded)
            cell.encoded = encoded

    def _set_aside(self, cell: Cell, envelope: Envelope, error: Exception) -> None:
        pending, exchange, name = self._pending, self._exchange, envelope.to
        pending.take_back(self.state)
        pending.rules.clear()
        if self._supervisor is None:
            raise HandlerError(f"{name} raised {error!r} on {envelope.body!r}") from error
        self._error = error
        cell.actor = decode_actor(cell.encoded)
        cause = f"{type(error).__name__}: {error}".encode(errors="replace").decode()[:1000]
        failure = Failed(f"{name} hit a bug: {cause}", "bug")
        exchange.answer(envelope.ask, failure, name)
        lost_its_step = cell.actor.is_procedure and not cell.waits
        if lost_its_step or (cell.call and isinstance(envelope.body, Started)):
            exchange.stop(name, failure)  # or its caller would wait for ever
        if not isinstance(envelope.body, Faulted):
            exchange.tell(self._supervisor, Faulted(name, tag_of(envelope.body), cause))

    def _recover(self) -> None:
        """Asks the ports again for what was open, and lets go of the clients that were waiting."""
        exchange = self._exchange
        for wait in sorted(self.state.waits.values(), key=lambda wait: wait.id):
            if wait.request is None or self.is_outside(wait.owner) == self.is_outside(wait.target):
                continue
            if not self.is_outside(wait.target):
                exchange.release_target(wait)
                exchange.answer(wait.id, Unknown("huntaway restarted before it could reply"))
            elif not wait.is_postponed:
                exchange.issue(wait)

    def _wake(self, slept: Slept) -> None:
        state = self.state
        state.asleep += slept.lasted
        for name in sorted(state.cells):
            if state.cells[name].actor.minds_sleep:
                self._exchange.tell(name, slept)
        for wait in sorted(state.waits.values(), key=lambda wait: wait.id):
            if wait.alarm or wait.retry:
                self._exchange.sleep_through(wait, slept.lasted)

    def _record(self, envelope: Envelope) -> Record:
        state, exchange, pending = self.state, self._exchange, self._pending
        record = Record(state.steps, state.now, envelope, exchange.sent)
        exchange.sent = []
        if exchange.waits:
            record.waits, exchange.waits = exchange.waits, []
        if exchange.actors:
            record.actors, exchange.actors = exchange.actors, []
            if self._supervisor is not None:
                for name in record.actors:
                    if cell := state.cells.get(name):
                        self._remember(cell)
        if pending.writes:
            record.writes, pending.writes = pending.writes, []
        if pending.rules:
            record.rules, pending.rules = pending.rules, []
        if self._error is not None:
            record.error, self._error = self._error, None
        return record


def _may_pass(outcome: Message) -> bool:
    return type(outcome) is Unknown or (type(outcome) is Failed and outcome.transient)
