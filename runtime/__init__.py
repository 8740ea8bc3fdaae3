"""The actor API: all that protocol code may use. The drivers live in the submodules."""

from importlib import import_module
from typing import TYPE_CHECKING

from runtime.data import (
    DAY,
    HOUR,
    MINUTE,
    SECOND,
    Abandoned,
    AnyMessage,
    Cue,
    Data,
    Done,
    Elapsed,
    Failed,
    Faulted,
    Message,
    Patience,
    Postponed,
    Retry,
    Slept,
    Step,
    Trouble,
    Undelivered,
    Unknown,
)

if TYPE_CHECKING:
    from runtime.behaviour import Actor, Procedure, UnhandledError, actor
    from runtime.context import Context
    from runtime.table import Index, Table, View
else:
    # A client that only sends a message is spared these, and attrs: a fifth of its start.
    _LAZY = {
        **dict.fromkeys(("Actor", "Procedure", "UnhandledError", "actor"), "runtime.behaviour"),
        "Context": "runtime.context",
        **dict.fromkeys(("Index", "Table", "View"), "runtime.table"),
    }

    def __getattr__(name: str) -> object:
        if name not in _LAZY:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        value = globals()[name] = getattr(import_module(_LAZY[name]), name)
        return value


__all__ = [
    "DAY",
    "HOUR",
    "MINUTE",
    "SECOND",
    "Abandoned",
    "Actor",
    "AnyMessage",
    "Context",
    "Cue",
    "Data",
    "Done",
    "Elapsed",
    "Failed",
    "Faulted",
    "Index",
    "Message",
    "Patience",
    "Postponed",
    "Procedure",
    "Retry",
    "Slept",
    "Step",
    "Table",
    "Trouble",
    "Undelivered",
    "UnhandledError",
    "Unknown",
    "View",
    "actor",
]
