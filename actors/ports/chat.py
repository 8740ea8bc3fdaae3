"""Chat: people who write to huntaway on some service. All text is plain.

Chats and people bear the name of their service, such as `telegram:1234`. Ids are opaque,
except that those of a chat's messages rise, as `precedes` compares them.
"""

from typing import TypeAlias

from actors.base.names import CHAT
from actors.ports.request import Request
from runtime import MINUTE, Data, Message

BUTTON_DATA_BYTES = 64
THREAD_NAME_CHARACTERS = 100

# Codes of `Failed`. Only the first may pass.
RATE_LIMITED = "rate_limited"
THREAD_GONE = "thread_gone"  # deleted or closed
MESSAGE_GONE = "message_gone"
NO_THREADS = "no_threads"
FORBIDDEN = "forbidden"  # no such chat, or huntaway may not do this there
TOO_LARGE = "too_large"
NO_TOKEN = "no_token"  # chat is configured, and the service cannot be entered


class ChatRequest(Request):
    port = CHAT


class Place(Data, tag="chat.place"):
    chat: str
    thread: str = ""  # empty at the top level

    @property
    def key(self) -> str:
        return f"{self.chat}~{self.thread}" if self.thread else self.chat

    @classmethod
    def of(cls, key: str) -> "Place":
        chat, _, thread = key.partition("~")
        return cls(chat, thread)


class Person(Data, tag="chat.person"):
    id: str
    name: str = ""  # of their own choosing, so it proves nothing


class Attachment(Data, tag="chat.attachment"):
    id: str
    name: str


class Button(Data, tag="chat.button"):
    label: str
    data: str  # comes back with a press, and may be forged


class Said(Data, tag="chat.said"):
    """A message. One that is neither text nor a file, such as a sticker, has neither."""

    id: str  # of the update: the same whenever it is repeated
    place: Place
    sender: Person
    message: str  # unique in its chat
    text: str  # without any mention of huntaway, so `/help@bot` is `/help`
    reply_to: str = ""  # a message that the sender picked, never the mere start of the thread
    attachments: tuple[Attachment, ...] = ()
    has_threads: bool = False  # of the chat
    is_addressed: bool = True  # a private chat, a mention, or a reply to huntaway
    is_edit: bool = False
    is_forwarded: bool = False  # the words are somebody else's
    is_private: bool = False  # nobody else reads this chat


class Pressed(Data, tag="chat.pressed"):
    """The port itself tells the service that the press has arrived."""

    id: str
    place: Place
    sender: Person
    message: str
    data: str


Update: TypeAlias = Said | Pressed


class Connected(Message, tag="chat.connected"):
    service: str


class Connect(ChatRequest, tag="chat.connect"):
    """Gives `Connected` once a service is set up. Until then it stays open, and costs nothing."""


class Updates(Message, tag="chat.updates"):
    updates: tuple[Update, ...]  # oldest first; any of them may have come before
    offset: int  # for the next poll


class Poll(ChatRequest, tag="chat.poll"):
    """Gives `Updates` once there are any, and lets the service forget those before the offset.

    It is asked with no time limit, so the port itself must notice a dead connection.
    """

    offset: int


class Posted(Message, tag="chat.posted"):
    message: str  # the one that has the buttons
    earlier: tuple[str, ...] = ()  # of a text that the service takes only in parts


class Post(ChatRequest, tag="chat.post"):
    """Gives `Posted`; the same again for the same key.

    Only where the service's own reply was lost does the text appear a second time. A `reply_to`
    that is gone is left out.
    """

    key: str
    place: Place
    text: str
    buttons: tuple[Button, ...] = ()
    reply_to: str = ""


class Edit(ChatRequest, tag="chat.edit"):
    """Replaces text and buttons. Gives `Done`, also if nothing changes. A long text is cut."""

    place: Place
    message: str
    text: str
    buttons: tuple[Button, ...] = ()


class ThreadOpened(Message, tag="chat.thread-opened"):
    place: Place


class OpenThread(ChatRequest, tag="chat.open-thread"):
    """Gives `ThreadOpened`. Its key works as that of a post."""

    key: str
    chat: str
    name: str
    message: str = ""  # its origin, for a service whose threads hang on one


class Downloaded(Message, tag="chat.downloaded"):
    path: str


class Download(ChatRequest, tag="chat.download"):
    """Gives `Downloaded`: a file that sessions can read, the same again for the same attachment."""

    limit = 5 * MINUTE

    attachment: Attachment


def precedes(message: str, other: str) -> bool:
    return (len(message), message) < (len(other), other)


def message_key(place: Place, message: str) -> str:
    """Names a message among those of all chats."""
    return f"{place.chat}/{message}"
