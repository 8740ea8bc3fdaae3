"""Follows the thread that the tab shows: delivers to it, and writes its events to the log."""

import os
from contextlib import suppress

import anyio
import attrs
import msgspec

from adapters.ports.assistant.codex import failures, figures, gate
from adapters.ports.assistant.codex.approvals import Approvals
from adapters.ports.assistant.codex.binding import Binding
from adapters.ports.assistant.codex.file_names import HOOK, INBOX, MESSAGE
from adapters.ports.assistant.codex.inbox import TAKEN
from adapters.ports.assistant.codex.launch import Plan
from adapters.ports.assistant.codex.server import Json, RefusedError, Server
from adapters.ports.assistant.core import calls, events, log
from adapters.ports.assistant.core.folder import Folder
from adapters.support.decoding import decode_json
from adapters.support.errors import SetupError

_OURS = "huntaway-"  # before the number of a message, as its id at the server


@attrs.define
class Request:
    """Of a hook, or of the daemon."""

    content: bytes
    answer: bytes = b""
    is_answered: anyio.Event = attrs.Factory(anyio.Event)


class Conversation:
    def __init__(self, server: Server, folder: Folder, plan: Plan, binding: Binding) -> None:
        self._server = server
        self._folder = folder
        self._plan = plan
        self._binding = binding
        self._approvals = Approvals(server, folder, plan, binding.permissions)
        self.thread = ""
        self._left: set[str] = set()  # other threads of the tab, taken up at their next turn
        self._aside: set[str] = set()  # those of subagents, and those that write a title

    async def begin(self, resumes: str) -> str:
        """Gives the id of the thread."""
        given = {"cwd": self._plan.cwd, **self._binding.permissions}
        if resumes:
            call = self._server.call("thread/resume", threadId=resumes, excludeTurns=True, **given)
        else:
            call = self._server.call("thread/start", **given)
        await self._adopt((await call)["thread"])
        self._record(events.ToolOffered())  # a required server is up before its thread is
        return self.thread

    async def follow(self) -> None:
        async for news in self._server.news:
            if isinstance(news, Request):
                news.answer = await self._answer(news.content)
                news.is_answered.set()
            else:
                await self._hear(news)
        raise SetupError("Codex's server has ended")

    async def _answer(self, content: bytes) -> bytes:
        try:
            if content.startswith(HOOK):
                hook = decode_json(content.removeprefix(HOOK), Json)
                return msgspec.json.encode(gate.answer(self._folder, self._plan, hook))
            number, _, text = content.removeprefix(MESSAGE).decode().partition("\n")
            await self._deliver(int(number), text)
        except RefusedError as error:
            # A compaction takes no message. With no receipt, it comes again after that turn.
            return TAKEN if self._folder.history().is_in_turn else error.cause.encode()
        except (ValueError, msgspec.DecodeError):
            return b""
        return TAKEN

    async def _deliver(self, message: int, text: str) -> None:
        """Codex would run a repeat twice."""
        if not log.is_read(str(self._folder.path), message):
            await self._server.call(
                "turn/start",
                threadId=self.thread,
                clientUserMessageId=f"{_OURS}{message}",
                input=[{"type": "text", "text": text}],
                **self._binding.permissions,
            )

    async def _hear(self, news: Json) -> None:
        method, params = news["method"], news.get("params") or {}
        await self._approvals.hear(news, self.thread)
        match method, params:
            case "thread/started", {"thread": {"id": thread}} if thread != self.thread:
                await self._consider(thread)
            case "thread/status/changed", {"threadId": thread, "status": {"type": status}}:
                if self._is_taken_up(thread, status):
                    await self._consider(thread)
            case "thread/tokenUsage/updated", {"threadId": thread, "tokenUsage": usage}:
                figures.note_tokens(self._folder.path, thread, usage, thread == self.thread)
            case "account/rateLimits/updated", {"rateLimits": limits}:
                figures.note_limits(self._folder.path, limits)
            case _, {"threadId": self.thread}:
                self._hear_of_turn(method, params)

    def _hear_of_turn(self, method: str, params: Json) -> None:
        match method, params:
            case "turn/started", _:
                self._record(events.Prompted("itself"))
            case "item/started", {"item": {"type": "userMessage"} as item}:
                self._note_prompt(item)
            case "turn/completed", {"turn": {"status": "interrupted"}}:
                self._record(events.Interrupted())
            case "turn/completed", {"turn": turn}:
                gate.note_refusal(self._folder, self._plan)
                self._record(failures.as_stopped(turn.get("error")))

    def _note_prompt(self, item: Json) -> None:
        id_ = item.get("clientId") or ""
        if id_.startswith(_OURS):
            message = int(id_.removeprefix(_OURS))
            self._record(events.Prompted("huntaway", message))
            log.mark_read(str(self._folder.path), message)
        else:
            text = "\n".join(part["text"] for part in item["content"] if part["type"] == "text")
            self._record(events.Prompted("user", typed=calls.as_text(text, calls.TYPED_CHARACTERS)))

    def _is_taken_up(self, thread: str, status: str) -> bool:
        """As by `/resume`, of which the server tells in no other way."""
        if thread == self.thread or thread in self._aside or status == "notLoaded":
            return False
        return thread not in self._left or status == "active"

    async def _consider(self, id_: str) -> None:
        thread = await self._read(id_)
        if not thread or thread["ephemeral"] or "subAgent" in thread["source"]:
            self._aside.add(id_)
            return
        if _is_active(await self._read(self.thread)):  # it would work on unseen, and be reminded
            self._left.add(id_)
            await self._configure(id_)
            return
        self._left.add(self.thread)
        await self._server.call("thread/unsubscribe", threadId=self.thread)
        await self._adopt(thread)
        if _is_active(thread):
            self._record(events.Prompted("user"))

    async def _read(self, id_: str) -> Json:
        thread: Json = {}
        with suppress(RefusedError):  # it is gone already
            thread = (await self._server.call("thread/read", threadId=id_))["thread"]
        return thread

    async def _configure(self, thread: str) -> None:
        if settings := self._binding.permissions | self._binding.model:
            await self._server.call("thread/settings/update", threadId=thread, **settings)

    async def _adopt(self, thread: Json) -> None:
        call, id_ = self._server.call, thread["id"]
        self.thread = id_
        await self._configure(id_)
        if not thread.get("name"):  # an empty thread with no name cannot be joined
            await call("thread/name/set", threadId=id_, name=self._plan.session)
        await call("thread/resume", threadId=id_, excludeTurns=True)
        started = events.Started(
            os.getpid(),
            inbox=str(self._folder.path / INBOX),
            is_blank=True,
            transcript=thread["path"],
            sid=os.getsid(0),
            uptime=log.uptime(),
        )
        self._record(started)

    def _record(self, event: events.AnyEvent) -> None:
        self._folder.record(event)
        self._folder.ring()


def _is_active(thread: Json) -> bool:
    return bool(thread and thread["status"]["type"] == "active")
