"""What an operator and its front are told by others than the user."""

from actors import names
from actors.ports.tracker import Milestone
from runtime import Cue, Message


def front_of(slug: str) -> str:
    return f"{names.operator(slug)}/front"


class HoldEnded(Message, tag="operator.hold-ended"):
    """The user has released a ticket or given it back, and no orchestrator ran. Gives `Heard`."""

    slug: str
    milestone: Milestone


class ItemArrived(Cue, tag="operator.item-arrived"):
    item: str
