"""What an operator and its front are told by others than the user."""

from actors.ports.issues import Milestone
from runtime import Cue, Message


class HoldEnded(Message, tag="operator.hold-ended"):
    """The user has released a ticket or given it back, and no orchestrator ran. Gives `Heard`."""

    slug: str
    milestone: Milestone


class ItemArrived(Cue, tag="operator.item-arrived"):
    item: str
