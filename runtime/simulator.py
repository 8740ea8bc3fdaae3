"""Drives a kernel in virtual time. Every delay is drawn from one chooser, so a run repeats."""

import hashlib
from collections.abc import Callable
from heapq import heappop, heappush

import msgspec

from runtime import snapshot
from runtime.behaviour import Actor
from runtime.chooser import Chooser
from runtime.data import Message, Recovered, Slept, Started
from runtime.exchange import Limits
from runtime.kernel import Kernel, Record
from runtime.state import CLOCK, KERNEL, Envelope, State

_pack = msgspec.msgpack.Encoder().encode
_RECEIVERS_KEPT = 4096


class Simulator:
    """`latency` is the longest that a message travels. `clients` may ask from outside."""

    def __init__(
        self,
        chooser: Chooser,
        *,
        latency: int = 20,
        clients: tuple[str, ...] = (),
        digest: bool = True,
        limits: Limits | None = None,
    ) -> None:
        self.chooser = chooser
        self.observers: list[Callable[[Record], None]] = []
        # Returns true to take a message out of the mail in place of its receiver.
        self.intercept: Callable[[Envelope], bool] | None = None
        self._latency = latency
        self._clients = clients
        self._limits = limits
        self._hash = hashlib.sha256() if digest else None
        self._queue: list[tuple[int, int, Envelope]] = []
        # By receiver and sender, so that no message overtakes an earlier one between the two.
        self._last_due: dict[str, dict[str, int]] = {}
        self._adopt(State())

    @property
    def state(self) -> State:
        return self.kernel.state

    @property
    def digest(self) -> str:
        """A hash of every step so far."""
        return self._hash.hexdigest() if self._hash else ""

    def boot(self, name: str, actor: Actor) -> None:
        self._schedule(self.kernel.boot(name, actor))

    def admit(
        self, sender: str, to: str, body: Message, *, ask: bool = False, answers: int = 0
    ) -> int:
        """Sends a message from outside. Gives the id that a reply to an ask will answer."""
        record = self.kernel.admit(self.state.now, sender, to, body, ask=ask, answers=answers)
        self._schedule(record)
        return record.envelope.ask

    def run(self, *, until: int | None = None, steps: int = -1) -> int:
        """Runs until nothing is left to do, or up to a time or a count. Gives the steps taken."""
        queue, kernel, observers, taken = self._queue, self.kernel, self.observers, 0
        # Not `while queue`: Python 3.11 never specialises a long loop that ends in a test.
        while True:
            if not queue or taken == steps or (until is not None and queue[0][0] > until):
                break
            due, _, envelope = heappop(queue)
            if envelope.sender == CLOCK and not kernel.is_due(envelope):
                continue
            if self.intercept is not None and self._intercepted(due, envelope, self.intercept):
                continue
            record = kernel.step(due, envelope)
            taken += 1
            self._schedule(record)
            if self._hash is not None:
                self._hash.update(_pack((due, envelope)))
            if observers:
                for observer in observers:
                    observer(record)
        if until is not None and taken != steps:
            kernel.state.now = max(kernel.state.now, until)
        return taken

    def reload(self) -> None:
        """Saves everything as bytes and goes on from those alone."""
        self._adopt(snapshot.load(snapshot.save(self.state)))
        state = self.state
        delivery = [(due, id_) for due, id_, _ in self._queue if id_ in state.mail]
        alarms = [
            (wait.due, wait.alarm, wait.ring()) for wait in state.waits.values() if wait.alarm
        ]
        self._queue[:] = sorted([(due, id_, state.mail[id_]) for due, id_ in delivery] + alarms)

    def crash(self) -> None:
        """Loses what a real crash loses: the replies on their way in or out."""
        outside = self.kernel.is_outside
        for envelope in list(self.state.mail.values()):
            crosses = outside(envelope.sender) != outside(envelope.to)
            wait = self.state.waits.get(envelope.answers)
            if crosses and wait is not None and wait.request is not None:
                self.kernel.discard(envelope)
        self.reload()
        self._tell_kernel(self.state.now, Recovered())

    def sleep(self, duration: int) -> None:
        """The machine sleeps for so long. No step is taken meanwhile, and the mail stands still."""
        self._queue[:] = [(due + duration, id_, envelope) for due, id_, envelope in self._queue]
        for by_sender in self._last_due.values():
            for sender in by_sender:
                by_sender[sender] += duration
        self._tell_kernel(self.state.now + duration, Slept(duration))

    def _tell_kernel(self, now: int, news: Message) -> None:
        record = self.kernel.admit(now, KERNEL, KERNEL, news)
        self._schedule(record)
        for observer in self.observers:
            observer(record)

    def _adopt(self, state: State) -> None:
        self.kernel = Kernel(state, ports=self._clients, chooser=self.chooser, limits=self._limits)

    def _intercepted(self, due: int, envelope: Envelope, takes: Callable[[Envelope], bool]) -> bool:
        self.state.now = due
        if envelope.sender == CLOCK or not takes(envelope):
            return False
        self.kernel.discard(envelope)
        return True

    def _schedule(self, record: Record) -> None:
        queue, now = self._queue, record.at
        for envelope in record.sent:
            if type(envelope.body) is Started:
                due = now  # and with the lowest id, so before any other mail of the new actor
            else:
                due = now + self.chooser.below(self._latency + 1)
                try:
                    by_sender = self._last_due[envelope.to]
                    if due < by_sender[envelope.sender]:
                        due = by_sender[envelope.sender]
                except KeyError:
                    by_sender = self._last_due.setdefault(envelope.to, {})
                by_sender[envelope.sender] = due
            heappush(queue, (due, envelope.id, envelope))
        if record.waits:
            for wait_id in dict.fromkeys(record.waits):
                wait = self.kernel.state.waits.get(wait_id)
                if wait is not None and wait.alarm:
                    heappush(queue, (wait.due, wait.alarm, wait.ring()))
        if record.actors:
            self._forget_idle_channels()

    def _forget_idle_channels(self) -> None:
        """Names come and go, so their channels would pile up."""
        if len(self._last_due) > _RECEIVERS_KEPT:
            self._last_due.clear()
            for due, _, envelope in sorted(self._queue):
                if envelope.sender != CLOCK:
                    self._last_due.setdefault(envelope.to, {})[envelope.sender] = due
