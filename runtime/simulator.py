"""Drives a kernel in virtual time. Every delay is drawn from one chooser, so a run repeats."""

from collections import defaultdict
from collections.abc import Callable
from functools import partial
from heapq import heappop, heappush

from runtime import snapshot
from runtime.behaviour import Actor
from runtime.chooser import Chooser
from runtime.data import Message, Recovered, Slept, Started
from runtime.digest import Digest
from runtime.exchange import Limits
from runtime.kernel import Kernel, Record
from runtime.state import KERNEL, Envelope, State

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
        self._delays = latency + 1
        self._clients = clients
        self._limits = limits
        self._digest = Digest() if digest else None
        # Two heaps by time and id. Most waits end before their alarm, which would clog the mail's.
        self._mail: list[tuple[int, int, Envelope]] = []
        self._alarms: list[tuple[int, int, int]] = []  # with the id of the wait
        # By receiver and sender, so that no message overtakes an earlier one between the two.
        self._last_due: dict[str, dict[str, int]] = defaultdict(partial(defaultdict, int))
        self._adopt(State())

    @property
    def state(self) -> State:
        return self.kernel.state

    @property
    def digest(self) -> str:
        """A hash of every step so far."""
        return str(self._digest) if self._digest else ""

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
        kernel, observers, digest = self.kernel, self.observers, self._digest
        mail, alarms, waits, taken = self._mail, self._alarms, kernel.state.waits, 0
        # Not `while queue`: Python 3.11 never specialises a long loop that ends in a test.
        while True:
            queue = alarms if not mail or (alarms and alarms[0] < mail[0]) else mail
            if not queue or taken == steps or (until is not None and queue[0][0] > until):
                break
            if queue is alarms:
                due, number, wait_id = heappop(alarms)
                if (wait := waits.get(wait_id)) is None or wait.alarm != number:
                    continue
                envelope = wait.ring()
            else:
                due, _, envelope = heappop(mail)
                if self.intercept is not None and self._intercepted(due, envelope, self.intercept):
                    continue
            record = kernel.step(due, envelope)
            taken += 1
            self._schedule(record)
            if digest is not None:
                digest.add_step(due, envelope)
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
        mail, waits = state.mail, state.waits.values()
        self._mail[:] = sorted((due, id_, mail[id_]) for due, id_, _ in self._mail if id_ in mail)
        self._alarms[:] = sorted((wait.due, wait.alarm, wait.id) for wait in waits if wait.alarm)

    def crash(self) -> None:
        """Only what was saved is left, as after a real one."""
        self.kernel.lose_crossing_replies()
        self.reload()
        self._tell_kernel(self.state.now, Recovered())

    def sleep(self, duration: int) -> None:
        """The machine sleeps for so long. No step is taken meanwhile, and the mail stands still."""
        self._mail[:] = [(due + duration, id_, envelope) for due, id_, envelope in self._mail]
        self._alarms[:] = [(due + duration, id_, wait) for due, id_, wait in self._alarms]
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
        on_post = self._digest.add_message if self._digest else None
        self.kernel = Kernel(
            state, ports=self._clients, chooser=self.chooser, limits=self._limits, on_post=on_post
        )

    def _intercepted(self, due: int, envelope: Envelope, takes: Callable[[Envelope], bool]) -> bool:
        self.state.now = due
        if not takes(envelope):
            return False
        self.kernel.discard(envelope)
        return True

    def _schedule(self, record: Record) -> None:
        now = record.at
        for envelope in record.sent:
            if type(envelope.body) is Started:
                due = now  # and with the lowest id, so before any other mail of the new actor
            else:
                due = now + self.chooser.below(self._delays)
                by_sender, sender = self._last_due[envelope.to], envelope.sender
                if due < by_sender[sender]:
                    due = by_sender[sender]
                by_sender[sender] = due
            heappush(self._mail, (due, envelope.id, envelope))
        if record.waits:
            waits = self.kernel.state.waits
            for wait_id in record.waits:  # a second entry for one alarm is passed over
                wait = waits.get(wait_id)
                if wait is not None and wait.alarm:
                    heappush(self._alarms, (wait.due, wait.alarm, wait_id))
        if record.actors and len(self._last_due) > _RECEIVERS_KEPT:
            self._forget_idle_channels()

    def _forget_idle_channels(self) -> None:
        """Names come and go, so their channels would pile up."""
        self._last_due.clear()
        for due, _, envelope in sorted(self._mail):
            self._last_due[envelope.to][envelope.sender] = due
