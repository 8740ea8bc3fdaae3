"""What the lander is told."""

from actors.base.config import Landing
from runtime import Message


class Offer(Message, tag="lander.offer"):
    """A ticket is ready to land, by its agent's settings. The verdict comes through the board.

    It may be said again at any time, and lapses as soon as the ticket is ready no more.
    """

    task: str
    landing: Landing
