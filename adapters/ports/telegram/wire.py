"""What huntaway reads of the Bot API's objects. Fields that it does not know are ignored."""

from msgspec import Raw, Struct, field


class Parameters(Struct, frozen=True):
    retry_after: int | None = None
    migrate_to_chat_id: int | None = None


class Reply(Struct):
    ok: bool
    result: Raw = Raw(b"null")
    description: str = ""
    parameters: Parameters = Parameters()


class User(Struct):
    id: int
    is_bot: bool = False
    first_name: str = ""
    last_name: str = ""
    username: str = ""
    can_read_all_group_messages: bool = False


class Chat(Struct):
    id: int
    type: str
    is_forum: bool = False


class Member(Struct):
    status: str
    can_manage_topics: bool = False


class Webhook(Struct):
    url: str


class File(Struct):
    file_id: str
    file_name: str = ""
    file_size: int = 0
    file_path: str = ""


class Topic(Struct):
    message_thread_id: int


class Present(Struct):
    """An object of which it only matters that it is there."""


class Entity(Struct):
    offset: int  # in UTF-16 units, as is the length
    length: int
    url: str = ""  # of a link that shows other words


class Message(Struct):
    message_id: int
    chat: Chat
    sender: User | None = field(name="from", default=None)
    sender_chat: Chat | None = None
    message_thread_id: int = 0
    is_topic_message: bool = False
    reply_to_message: "Message | None" = None
    text: str = ""
    caption: str = ""
    entities: tuple[Entity, ...] = ()
    caption_entities: tuple[Entity, ...] = ()
    forward_origin: Present | None = None
    via_bot: Present | None = None
    is_automatic_forward: bool = False
    forum_topic_created: Present | None = None
    migrate_to_chat_id: int = 0
    migrate_from_chat_id: int = 0

    photo: tuple[File, ...] = ()  # one picture in several sizes, the largest last
    document: File | None = None
    audio: File | None = None
    video: File | None = None
    video_note: File | None = None
    voice: File | None = None

    sticker: Present | None = None
    location: Present | None = None
    contact: Present | None = None
    poll: Present | None = None
    checklist: Present | None = None
    dice: Present | None = None
    rich_message: Present | None = None
    story: Present | None = None

    @property
    def is_unreadable(self) -> bool:
        """A person has sent it, and it is neither plain text nor a file."""
        return any(
            (
                *(self.sticker, self.location, self.contact, self.poll),
                *(self.checklist, self.dice, self.rich_message, self.story),
            )
        )


class CallbackQuery(Struct):
    id: str
    sender: User = field(name="from")
    message: Message | None = None
    data: str = ""


class Numbered(Struct):
    update_id: int


class Update(Numbered):
    message: Message | None = None
    edited_message: Message | None = None
    callback_query: CallbackQuery | None = None


UPDATE_KINDS = ("message", "edited_message", "callback_query")
