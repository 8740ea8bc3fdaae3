"""Telegram's Bot API on loopback, with the limits and error texts of the public server."""

import json
import re
import threading
import time
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import unquote

from tests.standins.telegram_chats import BOT, Chats, utf16_units

SECRET = "AAdummy_Secret-for-the-stand-in-0123"
TOKEN = f"{BOT['id']}:{SECRET}"

FILE_BYTES = 20 << 20
LONGEST_POLL = 50
OFFSET_AHEAD, OFFSET_BEHIND = 10, 100_000  # an offset further from the queue counts as none

NOT_MODIFIED = (
    "message is not modified: specified new message content and reply markup are exactly the "
    "same as a current content and reply markup of the message"
)


class ApiError(Exception):
    def __init__(self, code, description, **parameters):
        self.code = code
        self.body = {"ok": False, "error_code": code, "description": description}
        self.body |= {"parameters": parameters} if parameters else {}


def bad(what, **parameters):
    return ApiError(400, f"Bad Request: {what}", **parameters)


@dataclass
class Fault:
    method: str
    reply: tuple[int, dict | bytes] | None  # None breaks the connection
    after_effect: bool
    skip: int
    times: int


@dataclass
class Call:
    method: str
    arguments: dict
    at: float


class TelegramStandIn(Chats):
    def __init__(self):
        super().__init__()
        self.token = TOKEN
        self.webhook = ""
        self.calls = []
        self.mentioned = []  # by the bot
        self.forgets_offsets = 0  # so many polls confirm nothing, and so updates come again
        self._faults = []
        self._poller = None
        self._is_closing = False

    def __enter__(self):
        self._stack = stack = ExitStack()
        server = stack.enter_context(ThreadingHTTPServer(("127.0.0.1", 0), _Handler))
        server.telegram = self
        self.address = f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        stack.callback(server.shutdown)
        return self

    def __exit__(self, *error):
        with self.changed:
            self._is_closing = True
            self.changed.notify_all()
        self._stack.close()

    @property
    def is_polled(self):
        return self._poller is not None

    def called(self, method):
        return [call for call in self.calls if call.method == method]

    def fail(self, method, status=None, body=b"", *, after_effect=False, skip=0, times=1):
        """After `skip` calls of the method, the next get this; with no status, no reply at all."""
        self._faults.append(Fault(method, status and (status, body), after_effect, skip, times))

    def rate_limit(self, method, seconds, **when):
        refusal = ApiError(429, f"Too Many Requests: retry after {seconds}", retry_after=seconds)
        self.fail(method, 429, refusal.body, **when)

    def respond(self, path, arguments):
        is_download = path.startswith("/file/")
        token, _, rest = path.removeprefix("/file").removeprefix("/bot").partition("/")
        method = "download" if is_download else rest
        with self.changed:
            self.calls.append(Call(method, arguments, time.monotonic()))
            fault = self._take_fault(method)
            if fault and not fault.after_effect:
                return fault.reply
            try:
                if token != self.token:
                    raise ApiError(401, "Unauthorized")
                result = self._download(rest) if is_download else self._call(method, arguments)
            except ApiError as error:
                return error.code, error.body
            return fault.reply if fault else (200, result)

    def _take_fault(self, method):
        fault = next((each for each in self._faults if each.times and each.method == method), None)
        if fault and fault.skip:
            fault.skip -= 1
            return None
        if fault:
            fault.times -= 1
        return fault

    def _call(self, method, arguments):
        methods = {
            "answerCallbackQuery": self._answer_callback_query,
            "createForumTopic": self._create_forum_topic,
            "editMessageText": self._edit_message_text,
            "getChat": lambda chat_id: self._chat(chat_id).json,
            "getChatMember": self._get_chat_member,
            "getFile": self._get_file,
            "getMe": lambda: BOT | {"can_read_all_group_messages": not self.has_privacy_mode},
            "getUpdates": self._get_updates,
            "getWebhookInfo": lambda: {"url": self.webhook},
            "sendMessage": self._send_message,
        }
        if method not in methods:
            raise ApiError(404, "Not Found")
        return json.dumps({"ok": True, "result": methods[method](**arguments)}).encode()

    def _get_updates(self, offset=0, limit=100, timeout=0, allowed_updates=None):
        if self.webhook:
            conflict = "can't use getUpdates method while webhook is active"
            raise ApiError(
                409, f"Conflict: {conflict}; use deleteWebhook to delete the webhook first"
            )
        head = self.updates[0]["update_id"] if self.updates else self.next_update
        if self.forgets_offsets:
            self.forgets_offsets -= 1
        elif head - OFFSET_BEHIND <= offset <= self.next_update + OFFSET_AHEAD:
            self.updates[:] = [each for each in self.updates if each["update_id"] >= offset]
        if timeout and not self.updates:
            self._await_updates(min(timeout, LONGEST_POLL))
        if allowed_updates:
            self.updates[:] = [each for each in self.updates if each.keys() & allowed_updates]
        return self.updates[:limit]

    def _await_updates(self, seconds):
        """A poller that waits is ended by the next one that would."""
        self._poller = poller = object()
        self.changed.notify_all()
        self.changed.wait_for(
            lambda: self.updates or self._poller is not poller or self._is_closing, seconds
        )
        if self._poller is not poller:
            advice = "make sure that only one bot instance is running"
            raise ApiError(409, f"Conflict: terminated by other getUpdates request; {advice}")
        self._poller = None

    def _send_message(
        self,
        chat_id,
        text,
        message_thread_id=None,
        reply_parameters=None,
        reply_markup=None,
        link_preview_options=None,
        entities=(),
    ):
        """It takes no `parse_mode`: a call that names one fails, and its test with it."""
        chat, reply = self._chat(chat_id), reply_parameters or {}
        if message_thread_id and message_thread_id not in chat.topics:
            raise bad("message thread not found")
        is_lost = reply and reply["message_id"] not in chat.messages
        if is_lost and not reply.get("allow_sending_without_reply"):
            raise bad("message to be replied not found")
        content = _content(text, reply_markup, "message is too long")
        self.mentioned += _mentions(text, entities)
        return chat.add(BOT, message_thread_id, reply.get("message_id"), **content)

    def _edit_message_text(
        self, chat_id, message_id, text, reply_markup=None, link_preview_options=None, entities=()
    ):
        message = self._chat(chat_id).messages.get(message_id)
        if message is None:
            raise bad("message to edit not found")
        if message["from"] != BOT:
            raise bad("message can't be edited")
        content = _content(text, reply_markup, "MESSAGE_TOO_LONG")
        if all(message.get(key) == content.get(key) for key in ("text", "reply_markup")):
            raise bad(NOT_MODIFIED)
        self.mentioned += _mentions(text, entities)
        message.pop("reply_markup", None)
        message |= content | {"edit_date": int(time.time())}
        return message

    def _create_forum_topic(self, chat_id, name):
        chat = self._chat(chat_id)
        if not chat.is_forum:
            raise bad("the chat is not a forum")
        if not chat.bot_is_admin:
            raise bad("not enough rights to create a topic")
        if not 1 <= len(name.strip()) <= 128:
            raise bad("TOPIC_TITLE_INVALID")
        first = chat.open_topic(BOT, name)
        return {"message_thread_id": first["message_id"]} | first["forum_topic_created"]

    def _answer_callback_query(self, callback_query_id, text="", show_alert=False):
        if self.presses.get(callback_query_id, "") is not None:
            raise bad("query is too old and response timeout expired or query ID is invalid")
        if utf16_units(text) > 200:
            raise bad("MESSAGE_TOO_LONG")
        self.presses[callback_query_id] = text
        return True

    def _get_chat_member(self, chat_id, user_id):
        if self._chat(chat_id).bot_is_admin and user_id == BOT["id"]:
            return {"status": "administrator", "can_manage_topics": True}
        return {"status": "member"}

    def _get_file(self, file_id):
        if file_id not in self.files:
            raise bad("wrong file_id or the file is temporarily unavailable")
        if len(self.files[file_id]) > FILE_BYTES:
            raise bad("file is too big")
        return {
            "file_id": file_id,
            "file_unique_id": f"u{file_id}",
            "file_path": f"files/{file_id}",
        } | self.sizes[file_id]

    def _download(self, path):
        if (content := self.files.get(path.removeprefix("files/"))) is None:
            raise ApiError(404, "Not Found")
        return content

    def _chat(self, chat_id):
        chat = self.chats.get(int(chat_id))
        if chat is None:
            raise bad("chat not found")
        if chat.migrated_to:
            upgraded = "group chat was upgraded to a supergroup chat"
            raise bad(upgraded, migrate_to_chat_id=chat.migrated_to)
        if chat.has_blocked_bot:
            raise ApiError(403, "Forbidden: bot was blocked by the user")
        return chat


def _mentions(text, entities):
    """Telegram finds them by itself, but not in code."""
    code = [(e["offset"], e["offset"] + e["length"]) for e in entities if e["type"] == "code"]
    return [
        name[0]
        for name in re.finditer(r"(?<!\w)@\w+", text)
        if not any(start <= utf16_units(text[: name.start()]) < end for start, end in code)
    ]


def _content(text, markup, too_long):
    if not (text := text.strip()):
        raise bad("message text is empty")
    if utf16_units(text) > 4096:
        raise bad(too_long)
    rows = (markup or {}).get("inline_keyboard")
    for button in (button for row in rows or () for button in row):
        if not 1 <= len(button["callback_data"].encode()) <= 64:
            raise bad("BUTTON_DATA_INVALID")
    return {"text": text} | ({"reply_markup": markup} if rows else {})


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def handle(self):
        with suppress(ConnectionError):  # a poller may leave at any time
            super().handle()

    def do_POST(self):
        content = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        reply = self.server.telegram.respond(unquote(self.path), json.loads(content or "{}"))
        if reply is None:
            self.close_connection = True
            return
        status, body = reply
        body = body if isinstance(body, bytes) else json.dumps(body).encode()
        self.send_response(status)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def do_GET(self):
        self.do_POST()

    def log_message(self, *_):
        pass
