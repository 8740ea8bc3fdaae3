"""Frozen, tagged data, and the few messages that the kernel itself sends."""

from typing import TYPE_CHECKING, Any, ClassVar, NamedTuple, TypeAlias, dataclass_transform

import msgspec

SECOND = 1000
MINUTE = 60 * SECOND
HOUR = 60 * MINUTE
DAY = 24 * HOUR

DATA_TYPES: list[type["Data"]] = []


@dataclass_transform(frozen_default=True, field_specifiers=(msgspec.field,))
class Data(msgspec.Struct, frozen=True, forbid_unknown_fields=True, tag_field="type", gc=False):
    """A value that can be stored. Each stored subclass names its own `tag`."""

    def __init_subclass__(cls, **options: Any) -> None:
        DATA_TYPES.append(cls)


class Patience(NamedTuple):
    """How a request takes `Postponed` for an answer."""

    limit: int  # for all postponements of one ask
    tells: str  # the actor that gets a copy of each


class Message(Data):
    """What actors send each other."""

    # Whether the receiver gets `Abandoned` when the asker stops waiting for the reply.
    abandonable: ClassVar[bool] = False
    waits_out: ClassVar[Patience | None] = None


class Cue(Message):
    """A hint to look again. It is dropped when nobody, or no step, wants it."""


class Step(Data):
    """What an actor needs to know when the outcome of an ask, call or timer arrives."""

    # The messages that reach `on` while a procedure is at this step.
    interrupts: ClassVar[tuple[type[Message], ...]] = ()


class _AnyOf(type):
    """Stands for every subclass of `base` in a field; msgspec would decode the base itself."""

    base: type[Data]

    def __instancecheck__(cls, instance: object) -> bool:
        return isinstance(instance, cls.base)


if TYPE_CHECKING:
    AnyMessage: TypeAlias = Message
    AnyStep: TypeAlias = Step
else:
    AnyMessage = _AnyOf("AnyMessage", (), {"base": Message})
    AnyStep = _AnyOf("AnyStep", (), {"base": Step})


class Retry(Data, tag="retry"):
    """Ask again under the same id, after each pause in turn, while the fault may pass."""

    pauses: tuple[int, ...]
    rule: str


class Done(Message, tag="done"):
    """A reply that only says that it worked."""


class Trouble(Message):
    """Any outcome of an ask other than its reply."""

    error: str


class Failed(Trouble, tag="failed"):
    """The request had no effect."""

    code: str = ""
    transient: bool = False


class Unknown(Trouble, tag="unknown"):
    """The request may or may not have had its effect."""


class Postponed(Trouble, Cue, tag="postponed"):
    """A port's reply: it can serve the request once this much time has passed, awake or asleep.

    The kernel asks again then, at no cost of a retry or of the timeout. No asker gets this reply:
    past the request's `Patience` it becomes `Failed` or `Unknown`.
    """

    lasts: int
    in_doubt: bool = False  # a part of the request may have had its effect


class Elapsed(Message, tag="elapsed"):
    """The outcome of a timer."""


class Started(Message, tag="started"):
    """The first message of every actor."""


class Recovered(Message, tag="recovered"):
    """Tells the kernel that its state was loaded after a crash or a stop."""


class Slept(Cue, tag="slept"):
    """The machine has woken. The kernel hears it first, and tells the actors that mind sleep."""

    lasted: int


class Abandoned(Cue, tag="abandoned"):
    """Nobody waits any longer for the reply to this ask."""

    ask: int


class Undelivered(Message, tag="undelivered"):
    """A plain send came back."""

    to: str
    message: AnyMessage
    error: str


class Faulted(Cue, tag="faulted"):
    """Tells the supervisor that a handler raised and its message was set aside."""

    actor: str
    message: str
    error: str


def tag_of(data: Data | type[Data]) -> str:
    return str(data.__struct_config__.tag)
