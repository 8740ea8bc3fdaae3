"""The chat port on the stand-in and as a twin, each with the same things for people to do."""

from contextlib import asynccontextmanager

import anyio
import attrs

from actors.base import names
from actors.base.config import Config, DeskSettings
from actors.ports import chat as port
from actors.ports.chat import Attachment, Person, Place
from adapters.ports.telegram import ids
from adapters.ports.telegram.chat import open_chat
from adapters.project.home import Home
from adapters.project.settings import Repo, Settings, Setup, Telegram
from adapters.sim.twins import chat as twin
from adapters.support.secrets import TELEGRAM_TOKEN
from tests.standins.telegram import FILE_BYTES, TOKEN
from tests.standins.telegram_chats import buttons
from tests.standins.twins import Twins

ANN, FORUM, GROUP = 11, -1001, -5
PRIVATE = Place(ids.name_of(ANN))


async def until(condition):
    with anyio.fail_after(10):
        while not (found := condition()):  # noqa: ASYNC110 (it is another thread's doing)
            await anyio.sleep(0.005)
    return found


class LiveRig:
    def __init__(self, telegram, folder):
        self.telegram, self.home = telegram, Home(folder / "repo", folder / "state")
        setup = Setup(Repo("main"), telegram=Telegram(api=telegram.address))
        self.settings = Settings(Config(desk=DeskSettings(controllers=(PRIVATE.chat,))), setup)
        telegram.private(ANN)

    def configure(self, **fields):
        self.settings = attrs.evolve(self.settings, **fields)

    @asynccontextmanager
    async def running(self, token=TOKEN):
        """As long as one daemon lives."""
        records, env = self.home.folder() / "telegram.json", {TELEGRAM_TOKEN: token}
        async with open_chat(self.home, lambda: self.settings, records, env) as self.port:
            yield self

    async def __call__(self, request):
        with anyio.fail_after(10):
            return await self.port(request)

    async def group(self, number, *, has_threads, may_open_threads=True):
        return ids.name_of(
            self.telegram.group(number, forum=has_threads, bot_is_admin=may_open_threads)
        )

    async def says(self, place, text, reply_to="", file=None):
        chat = ids.number_of(place.chat)
        where = {"topic": ids.topic_of(place.thread), "reply_to": ids.number_in(chat, reply_to)}
        content = {}
        if file:
            size = FILE_BYTES + 1 if file.startswith("huge") else 3
            content["document"] = self.telegram.upload(bytes(size), file)
        return ids.message_id(chat, self.telegram.say(ANN, chat, text, **where, **content))

    async def edits(self, place, message, text):
        chat = ids.number_of(place.chat)
        self.telegram.edit(chat, ids.number_in(chat, message), text)

    async def presses(self, place, message, button):
        chat = ids.number_of(place.chat)
        shown = self.telegram.chats[chat].messages[ids.number_in(chat, message)]
        self.telegram.press(ANN, chat, shown, button.label)

    async def deletes_thread(self, place):
        self.telegram.delete_topic(ids.number_of(place.chat), int(place.thread))

    async def deletes(self, place, message):
        chat = ids.number_of(place.chat)
        del self.telegram.chats[chat].messages[ids.number_in(chat, message)]

    async def repeats_updates(self):
        self.telegram.forgets_offsets = 1

    async def loses_reply(self):
        self.telegram.fail("sendMessage", after_effect=True)

    async def limits_rate(self):
        self.telegram.rate_limit("sendMessage", 600)

    def shown(self, place):
        """The text and the labels of each post."""
        return [
            (post["text"], [button["text"] for button in buttons(post)])
            for post in self.telegram.posts(ids.number_of(place.chat))
            if post.get("message_thread_id") == ids.topic_of(place.thread)
        ]


class TwinRig:
    ann = Person(PRIVATE.chat)

    def __init__(self):
        self.twins = Twins()

    async def __call__(self, request):
        return await self.twins(request, names.CHAT)

    async def group(self, number, **rights):
        await self(twin.MakeChat(ids.name_of(number), **rights))
        return ids.name_of(number)

    async def says(self, place, text, reply_to="", file=None):
        if file and file.startswith("huge"):
            await self(twin.RefuseFile(file))
        attachments = (Attachment(file, file),) if file else ()
        return (await self(twin.Writes(self.ann, place, text, reply_to, attachments))).message

    async def edits(self, place, message, text):
        await self(twin.Writes(self.ann, place, text, edits=message))

    async def presses(self, place, message, button):
        await self(twin.Presses(self.ann, place, message, button.data))

    async def deletes_thread(self, place):
        await self(twin.DeleteThread(place))

    async def deletes(self, place, message):
        await self(twin.DeleteMessage(place, message))

    async def repeats_updates(self):
        await self(twin.RepeatUpdates())

    async def loses_reply(self):
        await self(twin.LoseReply())

    async def limits_rate(self):
        await self(twin.RateLimit(600_000))

    def shown(self, place):
        lines = self.twins.simulator.state.rows(twin.LINES).scan(twin.LINES_OF, place.chat)
        return [
            (line.text, [button.label for button in line.buttons])
            for line in lines
            if line.place == place and not line.sender
        ]


def post(text, key="key", place=PRIVATE, **fields):
    return port.Post(key, place, text, **fields)
