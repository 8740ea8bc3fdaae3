"""A scripted API on loopback, which the real Claude Code and Codex take for their model."""

import json
import re
import shlex
import threading
import time
import traceback
from dataclasses import dataclass, field, replace
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from itertools import count
from pathlib import Path

from adapters.ports.assistant.claude.shared_lock import RUN_AGAIN
from tests.standins import responses

API_KEY = "sk-ant-dummy-key-for-the-scripted-model"
INPUT_TOKENS = 20_000
OUTPUT_TOKENS = 10
REPORT = "mcp__huntaway__report"

HEADING = re.compile(r"^\[huntaway (\d+)\] ([a-z-]+)(?: #(\d+))?$", re.MULTILINE)
TYPED_LINE = re.compile(r"\[huntaway (\d+)\] Run `(.+?)`")
# A request does not always say where its session runs, so the model asks once.
ASK_FOLDER = "echo session-folder && pwd"
FOLDER = re.compile(r"^session-folder\n(/.*)", re.MULTILINE)

HARMLESS = {"type": "evaluated", "outcome": "not_flagged"}
FLAGGED = {"type": "evaluated", "outcome": "flagged", "explanation": "It deletes data"}


@dataclass(frozen=True)
class Turn:
    id: int
    kind: str
    ticket: int | None
    text: str
    cwd: Path
    session_id: str
    assistant: str = "claude"


@dataclass(frozen=True)
class ToolCall:
    name: str
    input: dict
    verdict: dict = field(default_factory=lambda: HARMLESS)  # of auto mode's check


@dataclass(frozen=True)
class Refusal:
    status: int
    kind: str
    message: str
    headers: dict = field(default_factory=dict)


def bash(command, verdict=HARMLESS, **more):
    return ToolCall("Bash", {"command": command, **more}, verdict)


def write(path, text):
    """A relative path starts at the session's folder. To replace a file, `read` it first."""
    return ToolCall("Write", {"file_path": str(path), "content": text})


def read(path):
    return ToolCall("Read", {"file_path": str(path)})


def report(**arguments):
    return ToolCall(REPORT, arguments)


def usage_limit(resets_at):
    """Ends the turn. Only a subscriber's session learns the time, in seconds since the epoch."""
    limits = {
        "status": "rejected",
        "reset": resets_at,
        "representative-claim": "five_hour",
        "5h-utilization": 1.0,
        "5h-reset": resets_at,
    }
    headers = {f"anthropic-ratelimit-unified-{name}": value for name, value in limits.items()}
    return Refusal(429, "rate_limit_error", "Rate limited", headers)


def expired_login(**headers):
    return Refusal(401, "authentication_error", "The token has expired", headers)


def overloaded():
    return Refusal(529, "overloaded_error", "Overloaded")


def unknown_model():
    return Refusal(404, "not_found_error", "There is no such model")


def no_credits():
    return Refusal(400, "invalid_request_error", "Your credit balance is too low")


def claude_environment(home, model, trusted, subscriber=False):
    """Sets Claude Code up under `home`, and gives the variables that point it at `model`."""
    folder = home / "claude"
    folder.mkdir(parents=True, exist_ok=True)
    state = {
        "hasCompletedOnboarding": True,
        "hasSeenAutoDefaultNudge": True,
        "customApiKeyResponses": {"approved": [API_KEY[-20:]], "rejected": []},
        "projects": {str(path.resolve()): {"hasTrustDialogAccepted": True} for path in trusted},
    }
    (folder / ".claude.json").write_text(json.dumps(state))
    # The mode that asks about everything.
    (folder / "settings.json").write_text(json.dumps({"permissions": {"defaultMode": "default"}}))
    return {
        "CLAUDE_CONFIG_DIR": str(folder),
        "CLAUDE_CODE_OAUTH_TOKEN" if subscriber else "ANTHROPIC_API_KEY": API_KEY,
        "ANTHROPIC_BASE_URL": model.url,
        "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
        "CLAUDE_CODE_DISABLE_OFFICIAL_MARKETPLACE_AUTOINSTALL": "1",
        "CLAUDE_CODE_MAX_RETRIES": "0",
        "CLAUDE_CODE_TMPDIR": str(home / "tmp"),
        "DISABLE_AUTOUPDATER": "1",
        # Whatever else it may want to reach ends here too, and is refused.
        "HTTPS_PROXY": model.url,
        "NO_PROXY": "127.0.0.1",
    }


class ScriptedModel:
    """Calls `script(turn)` once for each huntaway message, and plays one action a request.

    `turns` lists those messages, `results` what each tool call gave, and `requests` every body.
    """

    def __init__(self, script):
        self.script = script
        self.turns = []
        self.results = {}
        self.requests = []
        self.key = ""  # of Codex's last request
        self._actions = {}
        self._last = {}  # by session, its latest action, which a hook may ask for again
        self._repeated = set()  # calls whose first result does not count
        self._fetched = set()
        self._reporters = {}  # the command of each session that has no report tool
        self._threads = set()  # the sessions that are Codex's
        self._folders = {}
        self._errors = []
        self._ids = count(1)

    def __enter__(self):
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._server.model = self
        self.url = f"http://127.0.0.1:{self._server.server_port}"
        threading.Thread(target=self._server.serve_forever, args=(0.05,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self._server.shutdown()
        self._server.server_close()
        assert not self._errors, f"the script raised:\n{self._errors[0]}"

    def answer(self, session_id, request):
        """The next action of this session, or None to end its turn."""
        if not request.get("tools"):  # a side request, as for a title
            return None
        self.requests.append(request)
        heard = [m["content"] for m in request["messages"] if m["role"] != "assistant"]
        for block in (block for content in heard if isinstance(content, list) for block in content):
            if block["type"] == "tool_result":
                result = "\n".join(_texts(block.get("content")))
                if folder := FOLDER.search(result):
                    self._folders[session_id] = Path(folder[1])
                elif block["tool_use_id"] not in self._repeated:
                    self.results[block["tool_use_id"]] = result
        said = [m for m in request["messages"] if m["role"] == "assistant"]
        since = request["messages"][request["messages"].index(said[-1]) + 1 :] if said else []
        if not any(RUN_AGAIN in text for text in _texts([m["content"] for m in since])):
            self._last[session_id] = self._next_action(session_id, list(_texts(heard)))
        elif failed := [b["id"] for b in said[-1]["content"] if b["type"] == "tool_use"]:
            self.results.pop(failed[0], None)
            self._repeated.add(failed[0])
        return self._last[session_id]

    def answer_codex(self, session_id, request):
        if responses.is_side_request(request):
            return None
        self.requests.append(request)
        texts, results, cwd = responses.heard_in(request)
        self.results |= results
        self._threads.add(session_id)
        self._folders[session_id] = Path(cwd)
        return self._next_action(session_id, [*texts, *results.values()])

    def _next_action(self, session_id, texts):
        for id_, command in TYPED_LINE.findall("\n".join(texts)):
            if (session_id, id_) not in self._fetched:
                self._fetched.add((session_id, id_))
                if REPORT not in json.dumps(self.requests[-1]):
                    self._reporters[session_id] = command.replace(" message ", " session-report ")
                return bash(command)
        headings = [found for text in texts if (found := HEADING.search(text))]
        if not headings:
            return None
        if session_id not in self._folders:
            return bash(ASK_FOLDER)
        heading = max(headings, key=lambda found: int(found[1]))
        key = (session_id, heading[1])
        if key not in self._actions:
            self._actions[key] = self._play(heading, self._folders[session_id], session_id)
        return next(self._actions[key], None)

    def next_id(self, prefix):
        return f"{prefix}_{next(self._ids):08}"

    def _play(self, heading, cwd, session_id):
        id_, kind, ticket = heading.groups()
        text = heading.string[heading.start() :]
        assistant = "codex" if session_id in self._threads else "claude"
        turn = Turn(int(id_), kind, ticket and int(ticket), text, cwd, session_id, assistant)
        self.turns.append(turn)
        try:
            for action in self.script(turn) or ():
                if isinstance(action, ToolCall) and "file_path" in action.input:
                    path = str(cwd / action.input["file_path"])
                    action = replace(action, input=action.input | {"file_path": path})
                elif session_id in self._reporters and getattr(action, "name", "") == REPORT:
                    said = shlex.quote(json.dumps(action.input))
                    action = bash(f"printf %s {said} | {self._reporters[session_id]}")
                yield action
        except Exception:
            self._errors.append(traceback.format_exc())


def _texts(content):
    match content:
        case str():
            yield content
        case list():
            for part in content:
                yield from _texts(part)
        case {"text": inner} | {"content": inner}:
            yield from _texts(inner)


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["content-length"])))
        match self.path.partition("?")[0]:
            case "/v1/messages":
                self._answer_claude(self.server.model, request)
            case "/v1/responses":
                self._answer_codex(self.server.model, request)
            case _:
                self._refuse(Refusal(404, "not_found_error", "Not found"))

    def _answer_codex(self, model, request):
        model.key = self.headers.get("authorization", "").removeprefix("Bearer ")
        action = model.answer_codex(self.headers["thread-id"], request)
        if isinstance(action, Refusal):
            status, error, headers = responses.refusal_for(action)
            self._send(status, "application/json", json.dumps({"error": error}), headers)
            return
        usage = {"input_tokens": INPUT_TOKENS, "output_tokens": OUTPUT_TOKENS}
        events = responses.events(action, usage, model.next_id)
        stream = "".join(f"data: {json.dumps(event)}\n\n" for event in events)
        self._send(200, "text/event-stream", stream, responses.window())

    def _answer_claude(self, model, request):
        action = model.answer(self.headers.get("x-claude-code-session-id", ""), request)
        if isinstance(action, Refusal):
            self._refuse(action)
            return
        events = _events(action, request, model.next_id)
        stream = "".join(f"event: {e['type']}\ndata: {json.dumps(e)}\n\n" for e in events)
        window = {"status": "allowed", "5h-utilization": 0.1, "5h-reset": int(time.time()) + 3600}
        headers = {f"anthropic-ratelimit-unified-{name}": value for name, value in window.items()}
        self._send(200, "text/event-stream", stream, headers)

    def log_message(self, *_):
        pass

    def _refuse(self, refusal):
        body = {"type": "error", "error": {"type": refusal.kind, "message": refusal.message}}
        headers = {"x-should-retry": "false"} | refusal.headers
        self._send(refusal.status, "application/json", json.dumps(body), headers)

    def _send(self, status, content_type, body, headers):
        content = body.encode()
        try:
            self.send_response(status)
            self.send_header("content-type", content_type)
            self.send_header("content-length", str(len(content)))
            for name, value in headers.items():
                self.send_header(name, str(value))
            self.end_headers()
            self.wfile.write(content)
        except ConnectionError:
            pass  # the session was ended while it waited


def _events(call, request, next_id):
    if call:
        block = {"type": "tool_use", "id": next_id("toolu"), "name": call.name, "input": {}}
        delta = {"type": "input_json_delta", "partial_json": json.dumps(call.input)}
    else:
        block, delta = {"type": "text", "text": ""}, {"type": "text_delta", "text": "Done."}
    usage = {"input_tokens": INPUT_TOKENS, "output_tokens": OUTPUT_TOKENS}
    message = {"id": next_id("msg"), "type": "message", "role": "assistant", "content": []}
    ending = {"stop_reason": "tool_use" if call else "end_turn", "stop_sequence": None}
    if "safeguards" in request:
        status = {"type": "available", "tool_uses": {block["id"]: call.verdict} if call else {}}
        ending["safeguard_results"] = [{"type": "dangerous_tool_use", "status": status}]
    return [
        {"type": "message_start", "message": message | {"model": request["model"], "usage": usage}},
        {"type": "content_block_start", "index": 0, "content_block": block},
        {"type": "content_block_delta", "index": 0, "delta": delta},
        {"type": "content_block_stop", "index": 0},
        {"type": "message_delta", "delta": ending, "usage": usage},
        {"type": "message_stop"},
    ]
