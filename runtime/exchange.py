"""Carries out effects: posts mail, opens and ends waits, starts and stops actors."""

from collections.abc import Callable, Collection

import attrs
import msgspec
from msgspec.structs import replace

from runtime.context import Cancel, Effect, Forward, Halt, Spawn
from runtime.data import (
    SECOND,
    Abandoned,
    Cue,
    Failed,
    Message,
    Postponed,
    Started,
    Undelivered,
    Unknown,
    tag_of,
)
from runtime.state import KERNEL, Cell, Envelope, State, Wait

_pack = msgspec.msgpack.Encoder().encode


@attrs.frozen
class Limits:
    """Past either limit a message is refused, and its sender is told."""

    message_bytes: int = 16 * 1024 * 1024
    mailbox: int = 10_000


@attrs.define
class Exchange:
    state: State
    ports: Collection[str]  # names that a driver serves from outside the kernel
    limits: Limits
    on_post: Callable[[bytes], None] | None  # gets each message, encoded

    # What the step under way has done, until the kernel takes it.
    sent: list[Envelope] = attrs.Factory(list)
    waits: list[int] = attrs.Factory(list)
    actors: list[str] = attrs.Factory(list)

    def apply(self, effect: Effect, by: str) -> None:
        """Any effect but mail and waits, which go straight to `post` and `open`."""
        # Not `match`, whose class patterns take several times as long.
        if type(effect) is Halt:
            self.stop(effect.name, effect.result)
        elif type(effect) is Spawn:
            if by in self.state.cells:  # no child outlives its parent
                self.spawn(effect.name, Cell(effect.actor, by, effect.born, effect.call))
        elif type(effect) is Cancel:
            self.abandon(effect.wait)
        elif type(effect) is Forward:
            self.forward(effect.envelope)

    def forward(self, envelope: Envelope) -> None:
        if asked := self.state.waits.get(envelope.ask):
            self.state.remove_wait(asked)
            self._keep(replace(asked, target=envelope.to, request=envelope.body))
        self.post(envelope)

    def post(self, envelope: Envelope) -> None:
        state, limits = self.state, self.limits
        cell = state.cells.get(envelope.to)
        try:
            size = len(packed := _pack(envelope.body))
        except (TypeError, ValueError, OverflowError) as error:
            return self._bounce(envelope, "unencodable", f"cannot be stored: {error}")
        if size > limits.message_bytes:
            excess = f"is {size} bytes, over the limit of {limits.message_bytes}"
            return self._bounce(envelope, "too_large", excess)
        if cell is not None:
            if cell.unread >= limits.mailbox and not envelope.answers and envelope.sender != KERNEL:
                return self._bounce(envelope, "mailbox_full", "found the mailbox full")
            cell.unread += 1
        elif envelope.to not in self.ports:
            return self.bounce_off_nobody(envelope)
        sent = self.sent
        if sent and envelope.id < sent[-1].id:
            # Drivers order mail by id, and the kernel's own mail is numbered after a handler's.
            envelope = replace(envelope, id=state.next_id())
        state.mail[envelope.id] = envelope
        sent.append(envelope)
        if self.on_post is not None:
            self.on_post(packed)
        return None

    def bounce_off_nobody(self, envelope: Envelope) -> None:
        self._bounce(envelope, "nobody", "found nobody of that name")

    def _bounce(self, envelope: Envelope, code: str, why: str) -> None:
        error = f"{tag_of(envelope.body)} for {envelope.to} {why}"
        failure = Failed(error, code, transient=code == "mailbox_full")
        if envelope.ask:
            self.answer(envelope.ask, failure)
        elif envelope.answers and code != "nobody":
            self.answer(envelope.answers, Unknown(error))
        elif not (envelope.answers or isinstance(envelope.body, Cue) or self._is_orphan(envelope)):
            fits = code in ("nobody", "mailbox_full")
            returned = envelope.body if fits else failure
            self.tell(envelope.sender, Undelivered(envelope.to, returned, error))

    def tell(self, to: str, message: Message) -> None:
        self.post(Envelope(self.state.next_id(), KERNEL, to, message))

    def answer(self, wait_id: int, outcome: Message, sender: str = KERNEL) -> None:
        if wait := self.state.waits.get(wait_id):
            self.post(Envelope(self.state.next_id(), sender, wait.owner, outcome, 0, wait_id))

    def open(self, wait: Wait) -> None:
        owner = self.state.cells.get(wait.owner)
        if owner is None:
            if wait.owner not in self.ports:
                return  # the handler finished or stopped itself earlier in this step
        elif owner.waits and owner.actor.is_procedure:
            for earlier in list(owner.waits):
                self.abandon(earlier)
        self.issue(wait)

    def issue(self, wait: Wait) -> None:
        """Sends the request and starts its clock."""
        state = self.state
        if wait.within is not None or wait.alarm:
            wait = self._timed(wait, wait.within, pausing=False)
        state.add_wait(wait)
        self.waits.append(wait.id)
        if wait.request is not None:
            self.post(Envelope(state.next_id(), wait.owner, wait.target, wait.request, wait.id))

    def issue_again(self, wait: Wait) -> None:
        self.issue(replace(wait, after_sleep="later") if wait.is_postponed else wait)

    def pause(self, wait: Wait, delay: int, *, in_doubt: bool) -> None:
        tried = replace(wait, attempts=wait.attempts + 1, in_doubt=in_doubt)
        self._keep(self._timed(tried, delay, pausing=True))

    def postpone(self, wait: Wait, reply: Postponed) -> bool:
        """Unless the request's patience is at an end."""
        patience = wait.request.waits_out if wait.request is not None else None
        lasts = max(reply.lasts, SECOND)  # so that the patience does end
        if patience is None or wait.postponed + lasts > patience.limit:
            return False
        held = replace(
            wait,
            postponed=wait.postponed + lasts,
            in_doubt=wait.in_doubt or reply.in_doubt,
            after_sleep="on-time",
        )
        self._keep(self._timed(held, lasts, pausing=True))
        self.tell(patience.tells, reply)
        return True

    def sleep_through(self, wait: Wait, lasted: int) -> None:
        """Sets its alarm anew, and gives its retries back: the network went down with the lid."""
        now = self.state.now
        if wait.retry:
            wait = replace(wait, attempts=0 if wait.pausing else -1)
        if wait.alarm:
            due = {"later": wait.due + lasted, "on-time": wait.due, "at-once": now}
            delay = max(0, due[wait.after_sleep] - now)
            wait = self._timed(wait, delay, pausing=wait.pausing)
        self._keep(wait)

    def close(self, wait: Wait) -> None:
        self.state.remove_wait(wait)
        self.waits.append(wait.id)

    def abandon(self, wait_id: int) -> None:
        if wait := self.state.waits.get(wait_id):
            self.close(wait)
            self.release_target(wait)

    def release_target(self, wait: Wait) -> None:
        """Nobody waits for the outcome any more: stop the child, or tell whoever was asked."""
        if wait.request is None:
            child = self.state.cells.get(wait.target)
            if child and child.call == wait.id:
                self.stop(wait.target)
        elif wait.request.abandonable:
            # In the asker's name, so that it cannot overtake the request.
            self.post(Envelope(self.state.next_id(), wait.owner, wait.target, Abandoned(wait.id)))

    def spawn(self, name: str, cell: Cell) -> None:
        self.state.add_cell(name, cell)
        self.actors.append(name)
        self.tell(name, Started())

    def stop(self, name: str, result: Message | None = None) -> None:
        cell = self.state.cells.pop(name, None)
        if cell is None:
            return
        self.actors.append(name)
        if parent := self.state.cells.get(cell.parent):
            del parent.children[name]
        if cell.waits or cell.children:
            for wait in sorted(cell.waits):
                self.abandon(wait)
            for child in list(cell.children):
                self.stop(child)
        for wait in sorted(self.state.asked.get(name, ())):
            if result is not None and wait == cell.call:
                self.answer(wait, result, name)
            else:
                self.answer(wait, Failed(f"{name} has stopped", "stopped"), name)

    def _is_orphan(self, envelope: Envelope) -> bool:
        """Whether its sender is gone. A later holder of the name knows nothing of it."""
        sender = self.state.cells.get(envelope.sender)
        return envelope.id < sender.born if sender else envelope.sender not in self.ports

    def _keep(self, wait: Wait) -> None:
        self.state.add_wait(wait)
        self.waits.append(wait.id)

    def _timed(self, wait: Wait, delay: int | None, *, pausing: bool) -> Wait:
        if delay is None:
            return replace(wait, alarm=0, pausing=False)
        due = self.state.now + delay
        return replace(wait, alarm=self.state.next_id(), due=due, pausing=pausing)
