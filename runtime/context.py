"""The one way in which a handler acts. What it does is held back until it returns."""

from contextlib import AbstractContextManager
from typing import TYPE_CHECKING, TypeAlias

from msgspec import Struct

from runtime.behaviour import Actor
from runtime.data import Done, Message, Retry, Step
from runtime.state import KERNEL, AfterSleep, Envelope, State, Wait
from runtime.table import Row, Table, View, Write, Writer

if TYPE_CHECKING:
    from runtime.chooser import Chooser


class Spawn(Struct, gc=False):
    name: str
    actor: Actor
    born: int
    call: int


class Cancel(Struct, gc=False):
    wait: int


class Halt(Struct, gc=False):
    name: str
    result: Message | None


class Forward(Struct, gc=False):
    envelope: Envelope


Effect: TypeAlias = Envelope | Wait | Spawn | Cancel | Halt | Forward


class Pending:
    """The step under way: its message, and what its handler has done so far."""

    __slots__ = ("effects", "envelope", "rules", "writes")

    def __init__(self) -> None:
        self.envelope = Envelope(0, KERNEL, KERNEL, Done())
        self.effects: list[Effect] = []
        self.rules: list[str] = []
        self.writes: list[Write] = []

    def take_back(self, state: State, effects: int = 0, writes: int = 0) -> None:
        """Undoes all but the first so many effects and writes."""
        del self.effects[effects:]
        while len(self.writes) > writes:
            write = self.writes.pop()
            state.rows(write.table).set(write.key, write.old)


class _Attempt:
    __slots__ = ("_effects", "_pending", "_state", "_writes")

    def __init__(self, state: State, pending: Pending) -> None:
        self._state, self._pending = state, pending

    def __enter__(self) -> None:
        self._effects, self._writes = len(self._pending.effects), len(self._pending.writes)

    def __exit__(self, kind: object, error: BaseException | None, traceback: object) -> None:
        if error is not None:
            self._pending.take_back(self._state, self._effects, self._writes)


class Context:
    __slots__ = ("_chooser", "_pending", "_state")

    def __init__(self, state: State, pending: Pending, chooser: "Chooser | None") -> None:
        self._state = state
        self._pending = pending
        self._chooser = chooser

    @property
    def now(self) -> int:
        """The time of the outside world, in milliseconds."""
        return self._state.now

    @property
    def asleep(self) -> int:
        """How long the machine has slept in all."""
        return self._state.asleep

    @property
    def awake(self) -> int:
        """A clock that stands still while the machine sleeps. Deadlines are kept on it."""
        return self._state.now - self._state.asleep

    @property
    def name(self) -> str:
        return self._pending.envelope.to

    @property
    def sender(self) -> str:
        return self._pending.envelope.sender

    @property
    def asked(self) -> int:
        """The id of the ask being handled, to `reply` to later. 0 for a plain send."""
        return self._pending.envelope.ask

    @property
    def chooser(self) -> "Chooser":
        """The source of every choice, for actors that stand for the outside."""
        if self._chooser is None or not self._state.cells[self._pending.envelope.to].actor.outside:
            raise PermissionError(f"{self.name} is not a twin, so it may draw no choice")
        return self._chooser

    def names(self) -> list[str]:
        """The names of all live actors."""
        return sorted(self._state.cells)

    def is_alive(self, name: str) -> bool:
        return name in self._state.cells

    def is_open(self, wait: int) -> bool:
        """Whether somebody still waits for the outcome of this ask, call or timer."""
        return wait in self._state.waits

    def next_id(self) -> int:
        """A number that is higher than any given before."""
        return self._state.next_id()

    def send(self, to: str, message: Message) -> None:
        """Sends with no reply. If it cannot be delivered, `Undelivered` comes back."""
        state, pending = self._state, self._pending
        state.last_id += 1
        pending.effects.append(Envelope(state.last_id, pending.envelope.to, to, message))

    def ask(
        self,
        to: str,
        request: Message,
        *,
        then: Step,
        within: int | None = None,
        retry: Retry | None = None,
    ) -> int:
        """`on` gets `then` with exactly one outcome: the reply, `Failed` or `Unknown`."""
        state, pending = self._state, self._pending
        state.last_id += 1
        wait = Wait(state.last_id, pending.envelope.to, then, to, request, within, retry)
        pending.effects.append(wait)
        return wait.id

    def reply(self, message: Message, *, to: int | None = None) -> None:
        """Answers the ask being handled, or an earlier one. A reply to nobody is dropped."""
        state, handled = self._state, self._pending.envelope
        if wait := state.waits.get(handled.ask if to is None else to):
            state.last_id += 1
            reply = Envelope(state.last_id, handled.to, wait.owner, message, 0, wait.id)
            self._pending.effects.append(reply)

    def forward(self, to: str, request: Message) -> None:
        """Hands the ask being handled on to another actor, which then answers it."""
        envelope = Envelope(self.next_id(), self.name, to, request, self.asked)
        self._pending.effects.append(Forward(envelope))

    def after(self, delay: int, *, then: Step) -> int:
        """Sets a timer: `on` gets `then` with `Elapsed`. Time asleep does not count."""
        return self._set_timer(delay, then, "later")

    def at(self, time: int, *, then: Step) -> int:
        """Sets a timer for a time of the outside world, which no sleep puts off."""
        return self._set_timer(time - self.now, then, "on-time")

    def poll(self, delay: int, *, then: Step) -> int:
        """Sets the timer for the next look at the outside. Waking cuts it short."""
        return self._set_timer(delay, then, "at-once")

    def listen(self, *, then: Step) -> int:
        """Moves a procedure to a step that only one of its interrupts can end."""
        wait = Wait(self.next_id(), self.name, then)
        self._pending.effects.append(wait)
        return wait.id

    def cancel(self, wait: int) -> None:
        """Gives up an ask or timer, or stops a call. No outcome follows."""
        self._pending.effects.append(Cancel(wait))

    def spawn(self, name: str, child: Actor) -> None:
        self._claim(name)
        self._pending.effects.append(Spawn(name, child, self.next_id(), 0))

    def call(self, child: Actor, *, then: Step, name: str = "") -> int:
        """Runs a child. `on` gets `then` with what it finishes with, or `Failed`."""
        wait, parent = self._state.next_id(), self._pending.envelope.to
        name = name or f"{parent}/{child.tag}-{wait}"
        self._claim(name)
        self._pending.effects += Spawn(name, child, wait, wait), Wait(wait, parent, then, name)
        return wait

    def stop(self, name: str) -> None:
        """Stops an actor and its children. Whatever was asked of them fails."""
        self._pending.effects.append(Halt(name, None))

    def finish(self, result: Message | None = None) -> None:
        """Ends this actor. Whoever called it gets the result, or `Done`."""
        self._pending.effects.append(Halt(self.name, Done() if result is None else result))

    def rule(self, name: str) -> None:
        """Marks that a named rule fired in this step."""
        self._pending.rules.append(name)

    def read(self, table: Table[Row]) -> View[Row]:
        return self._state.tables[table]

    def write(self, table: Table[Row]) -> Writer[Row]:
        state, pending = self._state, self._pending
        if state.cells[pending.envelope.to].actor.tag not in table.writers:
            raise PermissionError(f"{self.name} is not a writer of the table {table.name}")
        return Writer(state.tables[table], pending.writes)

    def attempt(self) -> AbstractContextManager[None]:
        """An exception that leaves the block takes back its writes and whatever it sent."""
        return _Attempt(self._state, self._pending)

    def _set_timer(self, delay: int, then: Step, after_sleep: AfterSleep) -> int:
        wait = Wait(self.next_id(), self.name, then, within=max(0, delay), after_sleep=after_sleep)
        self._pending.effects.append(wait)
        return wait.id

    def _claim(self, name: str) -> None:
        taken = name in self._state.cells
        for effect in self._pending.effects:
            taken |= type(effect) is Spawn and effect.name == name
        if taken:
            raise ValueError(f"the name {name} is taken")
