"""Actors and procedures: synchronous state machines whose fields are their whole state."""

from collections.abc import Callable
from typing import TYPE_CHECKING, ClassVar, TypeVar, dataclass_transform

import attrs

from runtime.data import Cue, Message, Step

if TYPE_CHECKING:
    from runtime.context import Context


class UnhandledError(Exception):
    """An actor got something that it has no answer to."""


class Actor:
    """Handles one message at a time, and may have any number of asks and timers open."""

    __slots__ = ()

    tag: ClassVar[str]
    # True for a stand-in for the world: it may draw choices, and it survives a simulated crash.
    outside: ClassVar[bool] = False
    minds_sleep: ClassVar[bool] = False  # it gets `Slept` when the machine wakes
    is_procedure: ClassVar[bool] = False  # every step asks, and `isinstance` takes longer

    def start(self, ctx: "Context") -> None:
        """Runs once, before any message."""

    def receive(self, message: Message, ctx: "Context") -> None:
        """Handles a send or an ask."""
        if not isinstance(message, Cue):
            raise UnhandledError(f"{ctx.name} takes no {message!r} from {ctx.sender}")

    def on(self, step: Step, outcome: Message, ctx: "Context") -> None:
        """Handles the one outcome of an ask, call or timer."""
        raise UnhandledError(f"{ctx.name} has no case for {outcome!r} at {step!r}")


class Procedure(Actor):
    """An actor that is at exactly one step until it finishes.

    Each ask, call or timer replaces the step, and gives up what the old one waited for. A message
    that the step names in `interrupts` goes to `on`; any other goes to `receive`.
    """

    __slots__ = ()

    is_procedure = True


ACTOR_TYPES: dict[str, type[Actor]] = {}

A = TypeVar("A", bound=Actor)


@dataclass_transform(field_specifiers=(attrs.field,))
def actor(tag: str) -> Callable[[type[A]], type[A]]:
    """Makes an attrs class of an actor, stored under `tag`."""

    def define(cls: type[A]) -> type[A]:
        if tag in ACTOR_TYPES:
            raise TypeError(f"the actor tag {tag!r} is taken by {ACTOR_TYPES[tag].__qualname__}")
        cls.tag = tag
        ACTOR_TYPES[tag] = defined = attrs.define(cls)
        return defined

    return define
