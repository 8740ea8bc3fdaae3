"""The digest. It needs the history and the sessions' costs, which no actor has."""

from actors.base.names import DIGEST
from actors.ports.request import Request
from runtime import Message


class DigestText(Message, tag="digest.text"):
    text: str


class ReadDigest(Request, tag="digest.read"):
    """Gives `DigestText`, for chat. `Failed` if `since` is no time."""

    port = DIGEST
    retry = None  # a person waits for it

    since: str = ""  # as it was typed
