"""Hands each step's messages and row changes to whoever watches their kind."""

from collections import defaultdict
from collections.abc import Callable
from typing import Any, TypeVar

from actors.base.config import Config
from actors.ports.files import Configured
from runtime import Data, Message, Table, View
from runtime.kernel import Record
from runtime.state import KERNEL, Envelope, State

M = TypeVar("M", bound=Message)
Row = TypeVar("Row", bound=Data)
_OnMessage = Callable[[Any, Envelope], object]


class Observer:
    """Either driver calls `see`. `state` gives the kernel's state, which a reload replaces."""

    def __init__(self, state: Callable[[], State]) -> None:
        self.state = state
        self.record = Record(0, 0, Envelope(0, KERNEL, KERNEL, Message()), ())
        self.key = ""  # of the row whose change is being handed on
        self.rules: dict[str, int] = defaultdict(int)  # how often each has fired
        self._messages: list[tuple[type, _OnMessage]] = []
        self._by_type: dict[type, list[_OnMessage]] = {}
        self._tables: dict[Table[Any], list[Callable[[Any, Any], None]]] = defaultdict(list)
        self._config: Config | None = None
        self._on_config: list[Callable[[Config], None]] = []
        self.on_message(Configured, self._configured)

    def on_message(self, kind: type[M], handler: Callable[[M, Envelope], object]) -> None:
        self._messages.append((kind, handler))
        self._by_type.clear()

    def on_config(self, handler: Callable[[Config], None]) -> None:
        """For each config that is read and differs from the last. Nearly all are the same."""
        self._on_config.append(handler)

    def on_write(
        self, table: Table[Row], handler: Callable[[Row | None, Row | None], None]
    ) -> None:
        self._tables[table].append(handler)

    def read(self, table: Table[Row]) -> View[Row]:
        return self.state().tables[table]

    def see(self, record: Record) -> None:
        self.record = record
        envelope, kind = record.envelope, type(record.envelope.body)
        if (handlers := self._by_type.get(kind)) is None:
            handlers = [handler for base, handler in self._messages if issubclass(kind, base)]
            self._by_type[kind] = handlers
        if handlers:  # most steps have none of the three, and a test is cheaper than an empty loop
            for on_message in handlers:
                on_message(envelope.body, envelope)
        if record.writes:
            for write in record.writes:
                self.key, old, new = write.key, write.old, write.new
                for on_write in self._tables.get(write.table, ()):
                    on_write(old, new)
        if record.rules:
            for rule in record.rules:
                self.rules[rule] += 1

    def _configured(self, configured: Configured, _: Envelope) -> None:
        if configured.config != self._config:
            self._config = configured.config
            for on_config in self._on_config:
                on_config(configured.config)
