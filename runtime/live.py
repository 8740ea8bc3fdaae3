"""Drives a kernel in real time. Nothing leaves the process before its step is on disk."""

import logging
import math
import time
from collections import deque
from collections.abc import AsyncIterator, Awaitable, Callable, Mapping
from contextlib import asynccontextmanager
from heapq import heappop, heappush

import anyio
import anyio.to_thread
import attrs
from anyio.abc import TaskGroup

from runtime import snapshot
from runtime.behaviour import Actor
from runtime.chooser import Chooser
from runtime.codec import require_storable
from runtime.data import AnyMessage, Cue, Failed, Message, Recovered, Slept, Unknown
from runtime.journal import Checkpoint, Entry
from runtime.kernel import Kernel, Record
from runtime.sleep import LOOK_SECONDS, SleepSensor
from runtime.state import KERNEL, Envelope, State
from runtime.store import Store, batch_of

Port = Callable[[Message], Awaitable[Message]]

CLIENT = "(client)"
GROUP_STEPS = 512
CHECKPOINT_STEPS = 100_000

_LEFT = Unknown("the asker has left")
_CUT_OFF = Unknown("huntaway stopped before it could reply")

logger = logging.getLogger(__name__)


@attrs.define
class _Client:
    answered: anyio.Event = attrs.Factory(anyio.Event)
    reply: Message = _CUT_OFF


@asynccontextmanager
async def run_live(
    store: Store,
    roots: Mapping[str, Actor],
    ports: Mapping[str, Port],
    *,
    supervisor: str,
    chooser: Chooser | None = None,
    observer: Callable[[Record], None] | None = None,
    wall_clock: Callable[[], float] | None = None,
) -> AsyncIterator["Live"]:
    """Opens the store's state, starts those of `roots` that it lacks, and runs until the exit.

    A store that fails ends the run: catch that with `except* StoreError`. `observer` sees each
    step once it is on disk, when the state may already be a group of steps further. With
    a `wall_clock`, in seconds, the driver notices when the machine has slept.
    """
    async with anyio.create_task_group() as tasks:
        live = Live(store, ports, tasks, supervisor, chooser, observer, wall_clock)
        await live.begin(roots)
        tasks.start_soon(live.drive)
        try:
            yield live
        finally:
            live.end()


class Live:
    def __init__(
        self,
        store: Store,
        ports: Mapping[str, Port],
        tasks: TaskGroup,
        supervisor: str,
        chooser: Chooser | None,
        observer: Callable[[Record], None] | None,
        wall_clock: Callable[[], float] | None,
    ) -> None:
        self._store = store
        self._ports = ports
        self._tasks = tasks
        self._supervisor = supervisor
        self._choices = chooser.choices if chooser else []
        self._observer = observer
        self._outside = (*ports, CLIENT)
        self._kernel = Kernel(
            store.load(), ports=self._outside, chooser=chooser, supervisor=supervisor
        )
        # Wall time is read once, so that setting the system's clock moves no timer.
        self._origin = max(time.time(), self.state.now / 1000) - anyio.current_time()
        self._sensor = SleepSensor(wall_clock) if wall_clock else None
        self._ready: deque[Envelope] = deque(self.state.mail.values())
        self._alarms = sorted(
            (w.due, w.alarm, w.ring()) for w in self.state.waits.values() if w.alarm
        )
        self._records: list[Record] = []
        self._entries: list[Entry] = []
        self._serving: dict[int, anyio.CancelScope] = {}
        self._clients: dict[int, _Client] = {}
        self._wake = anyio.Event()
        self._saving: anyio.Event | None = None
        self._checkpointed = self._last_usable_checkpoint()

    @property
    def state(self) -> State:
        """It runs ahead of the disk. Await `saved` before anything read here leaves the process."""
        return self._kernel.state

    async def saved(self) -> None:
        """Waits until all steps so far are on disk. For tasks that the run's end cancels."""
        if self._saving:  # no step is taken during a commit, so this one holds them all
            await self._saving.wait()

    async def ask(self, to: str, request: Message) -> Message:
        """Asks an actor from outside. The reply comes once its step is on disk."""
        if self._tasks.cancel_scope.cancel_called:
            return Failed("huntaway has stopped", "stopped")
        ask = self._admit(CLIENT, to, request, ask=True).envelope.ask
        client = self._clients[ask] = _Client()
        try:
            await client.answered.wait()
        finally:
            del self._clients[ask]
            if ask in self.state.waits:
                self._admit(CLIENT, CLIENT, _LEFT, answers=ask)
        return client.reply

    async def begin(self, roots: Mapping[str, Actor]) -> None:
        # Requests that never left are taken from the mail, as recovery issues them again.
        for envelope in [mail for mail in self._ready if mail.ask and mail.to in self._ports]:
            self._ready.remove(envelope)
            self._note(self._kernel.step(self._now(), envelope))
        await self._commit()
        self._admit(KERNEL, KERNEL, Recovered())
        for name, actor in roots.items():
            if name not in self.state.cells:
                self._follow(self._kernel.boot(name, actor))
                self._checkpointed = None  # the journal cannot repeat a boot
        self._publish(await self._commit())

    async def drive(self) -> None:
        while True:
            self._wake = anyio.Event()
            self._take_steps()
            if self._records:
                self._publish(await self._commit())
            else:
                next_look = LOOK_SECONDS if self._sensor else math.inf
                with anyio.move_on_after(min(self._seconds_to_next_alarm(), next_look)):
                    await self._wake.wait()

    def end(self) -> None:
        """Stops as a crash would, but leaves no client waiting."""
        self._tasks.cancel_scope.cancel()
        for client in self._clients.values():
            client.answered.set()

    def _last_usable_checkpoint(self) -> int | None:
        """A replay keeps its checkpoint's ports and supervisor, so they must be this run's."""
        if not (numbers := self._store.checkpoints()):
            return None
        last = self._store.checkpoint(numbers[-1], with_state=False)
        same = set(last.ports) == set(self._outside) and last.supervisor == self._supervisor
        return last.number if same else None

    def _now(self) -> int:
        return max(self.state.now, round((self._origin + anyio.current_time()) * 1000))

    def _seconds_to_next_alarm(self) -> float:
        while self._alarms and not self._kernel.is_due(self._alarms[0][2]):
            heappop(self._alarms)
        return (self._alarms[0][0] - self._now()) / 1000 if self._alarms else math.inf

    def _notice_sleep(self) -> None:
        """It goes through the journal like any input, so a replay sleeps at the same step."""
        if self._sensor and (seconds := self._sensor.seconds_slept()):
            self._origin += seconds
            self._admit(KERNEL, KERNEL, Slept(round(seconds * 1000)))

    def _take_steps(self) -> None:
        self._notice_sleep()
        while len(self._records) < GROUP_STEPS:
            # Mail goes first: a reply that is here has not timed out.
            if self._ready:
                envelope = self._ready.popleft()
            elif self._seconds_to_next_alarm() <= 0:
                envelope = heappop(self._alarms)[2]
            else:
                return
            self._note(self._kernel.step(self._now(), envelope))

    def _admit(
        self, sender: str, to: str, body: Message, *, ask: bool = False, answers: int = 0
    ) -> Record:
        require_storable(body, AnyMessage)  # fails the sender, before the kernel sees it
        record = self._kernel.admit(self._now(), sender, to, body, ask=ask, answers=answers)
        self._note(record, admitted=True)
        self._wake.set()
        return record

    def _note(self, record: Record, *, admitted: bool = False) -> None:
        rules, choices = tuple(record.rules), tuple(self._choices)
        self._entries.append(
            Entry(record.number, record.at, record.envelope, admitted, rules, choices)
        )
        self._choices.clear()
        self._follow(record)

    def _follow(self, record: Record) -> None:
        self._records.append(record)
        self._ready.extend(record.sent)
        for wait_id in dict.fromkeys(record.waits):
            wait = self.state.waits.get(wait_id)
            if wait is not None and wait.alarm:
                heappush(self._alarms, (wait.due, wait.alarm, wait.ring()))

    async def _commit(self) -> list[tuple[Record, bool]]:
        records, entries = self._records, self._entries
        self._records, self._entries = [], []
        batch = batch_of(self.state, records, entries)
        steps = self.state.steps
        if self._checkpointed is None or steps - self._checkpointed >= CHECKPOINT_STEPS:
            saved = snapshot.save(self.state)
            batch.checkpoint = Checkpoint(steps, self._outside, self._supervisor, saved)
            batch.restarts_journal = self._checkpointed is None
            self._checkpointed = steps
        saving = self._saving = anyio.Event()
        await anyio.to_thread.run_sync(self._store.commit, batch)
        self._saving = None
        saving.set()
        stepped = {entry.number for entry in entries if not entry.admitted}
        return [(record, record.number in stepped) for record in records]

    def _publish(self, committed: list[tuple[Record, bool]]) -> None:
        for record, delivered in committed:
            for wait in record.waits:
                if wait in self._serving and wait not in self.state.waits:
                    self._serving.pop(wait).cancel()
            if delivered:
                self._hand_over(record)

    def _hand_over(self, record: Record) -> None:
        envelope = record.envelope
        if record.error:
            logger.error("%s raised on %r", envelope.to, envelope.body, exc_info=record.error)
        if self._observer:
            self._observer(record)
        if envelope.to in self._ports:
            self._start_serving(envelope)
        elif (client := self._clients.get(envelope.answers)) and not client.answered.is_set():
            client.reply = envelope.body
            client.answered.set()

    def _start_serving(self, envelope: Envelope) -> None:
        if envelope.ask in self.state.waits:
            if earlier := self._serving.get(envelope.ask):
                earlier.cancel()
            scope = self._serving[envelope.ask] = anyio.CancelScope()
            self._tasks.start_soon(self._serve, envelope, scope)
        elif not (envelope.ask or isinstance(envelope.body, Cue)):
            # A plain send: nobody waits for it, so nobody cancels it or issues it again.
            self._tasks.start_soon(self._serve, envelope, anyio.CancelScope())

    async def _serve(self, envelope: Envelope, scope: anyio.CancelScope) -> None:
        with scope:
            try:
                reply = await self._ports[envelope.to](envelope.body)
                require_storable(reply, AnyMessage)
            except Exception as error:
                logger.exception("the port %s raised on %r", envelope.to, envelope.body)
                reply = Unknown(f"{envelope.to}: {error!r}")
            if envelope.ask:
                self._admit(envelope.to, envelope.sender, reply, answers=envelope.ask)
