"""Runs one command in Claude Code's own sandbox, with no account and no model.

Claude Code has no verb for that. So it gets a home of its own, and a server on loopback that
plays a model which calls for the command.
"""

import json
import re
import shlex
import shutil
import tempfile
import threading
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any

import anyio

from adapters.ports.assistant.claude import own_settings, sandbox
from adapters.ports.assistant.core.confinement import Reach
from adapters.ports.assistant.core.log import SCRATCH
from adapters.ports.assistant.core.tail import read_tail
from adapters.project.home import Home
from adapters.project.settings import Settings
from adapters.support import process
from adapters.support.durable import save_json
from adapters.support.errors import SetupError
from adapters.support.text import one_line

OUTPUT_BYTES = 256 * 1024
START_SECONDS = 30

_FLAGS = ("--print", "--tools=Bash", "--strict-mcp-config", "--no-session-persistence")
_LISTS = (
    ("filesystem", "allowWrite"),
    ("filesystem", "denyWrite"),
    ("filesystem", "allowRead"),
    ("filesystem", "denyRead"),
    ("network", "allowedDomains"),
    ("network", "deniedDomains"),
)


async def run(
    command: str,
    reach: Reach,
    env: Mapping[str, str],
    seconds: float,
    home: Home,
    settings: Settings,
) -> process.Ran:
    name = settings.setup.tools.claude
    program = shutil.which(name) or name  # the worktree's PATH may lack it
    with tempfile.TemporaryDirectory(prefix="huntaway-") as folder:
        own = Path(await anyio.Path(folder).resolve())
        walls = sandbox.build(reach, settings.setup.repo.base, home, own)
        allowed = {"allow": ["Bash"], "defaultMode": "default"}
        save_json(own / "ours.json", {"sandbox": walls.settings, "permissions": allowed})
        save_json(own / "settings.json", {"sandbox": _users_lists(home)})
        # Through files, since Claude Code cuts a long output, and tells the exit code in prose.
        script, output, code = (own / SCRATCH / each for each in ("in", "out", "code"))
        script.write_text(command)
        line = "sh {} </dev/null >{} 2>&1; echo $? >{}".format(
            *(shlex.quote(str(each)) for each in (script, output, code))
        )
        limit = round((seconds + 2 * START_SECONDS) * 1000)  # so that ours comes first
        with _model({"command": line, "timeout": limit}) as model:
            ran = await process.run(
                (program, *_FLAGS, "--setting-sources=user", f"--settings={own / 'ours.json'}"),
                seconds=seconds + START_SECONDS,
                cwd=reach.folder,
                env=_offline(env, own, model.server_port, limit) | walls.env,
                stdin=b"Run the command.",
            )
        if not output.exists():
            said = one_line(model.result or ran.complaint)
            raise SetupError(f"Claude Code ran no command in its sandbox: {said}")
        refused = "".join(re.findall(r"^deny .*\n", model.result, re.MULTILINE)).encode()
        printed = read_tail(output, OUTPUT_BYTES) + refused
        return process.Ran(int(code.read_text()) if code.exists() else None, printed, b"")


def _users_lists(home: Home) -> dict[str, dict[str, list[str]]]:
    """Not their other settings, which may name a hook to run, or the way to a real model."""
    users = own_settings.files_of(home.repository)
    lists: dict[str, dict[str, list[str]]] = {"filesystem": {}, "network": {}}
    for group, key in _LISTS:
        lists[group][key] = own_settings.entries(users, "sandbox", group, key)
    return lists


def _offline(env: Mapping[str, str], own: Path, port: int, limit: int) -> dict[str, str]:
    kept = {name: env[name] for name in env if not name.startswith(("ANTHROPIC_", "CLAUDE"))}
    direct = ",".join(filter(None, ("127.0.0.1", env.get("no_proxy") or env.get("NO_PROXY"))))
    return kept | {
        "ANTHROPIC_API_KEY": "none",
        "ANTHROPIC_BASE_URL": f"http://127.0.0.1:{port}",
        "BASH_MAX_TIMEOUT_MS": str(limit),
        "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
        "CLAUDE_CODE_MAX_RETRIES": "0",
        "CLAUDE_CONFIG_DIR": str(own),
        "DISABLE_AUTOUPDATER": "1",
        "NO_PROXY": direct,
        "no_proxy": direct,
    }


class _Model(ThreadingHTTPServer):
    def __init__(self, call: Mapping[str, object]) -> None:
        super().__init__(("127.0.0.1", 0), _Handler)
        self.calls = [call]
        self.result = ""

    def answer(self, request: dict[str, Any]) -> list[dict[str, object]]:
        """The events of one reply: the call at first, and after that an end."""
        for message in request.get("messages", ()):
            for part in message["content"]:
                match part:
                    case {"type": "tool_result", "content": str(text)}:
                        self.result = text
        block: dict[str, object] = {"type": "text", "text": ""}
        delta, reason = {"type": "text_delta", "text": "Done."}, "end_turn"
        if request.get("tools") and self.calls:
            block = {"type": "tool_use", "id": "toolu_1", "name": "Bash", "input": {}}
            delta = {"type": "input_json_delta", "partial_json": json.dumps(self.calls.pop())}
            reason = "tool_use"
        usage = {"input_tokens": 0, "output_tokens": 0}
        reply = {"id": f"msg_{reason}", "role": "assistant", "content": [], "usage": usage}
        return [
            {"type": "message_start", "message": reply | {"model": request.get("model")}},
            {"type": "content_block_start", "index": 0, "content_block": block},
            {"type": "content_block_delta", "index": 0, "delta": delta},
            {"type": "content_block_stop", "index": 0},
            {"type": "message_delta", "delta": {"stop_reason": reason}, "usage": usage},
            {"type": "message_stop"},
        ]


class _Handler(BaseHTTPRequestHandler):
    server: _Model

    def do_POST(self) -> None:
        request = json.loads(self.rfile.read(int(self.headers["content-length"])))
        self.send_response(200)
        self.send_header("content-type", "text/event-stream")
        self.end_headers()
        for event in self.server.answer(request):
            self.wfile.write(f"event: {event['type']}\ndata: {json.dumps(event)}\n\n".encode())

    def log_message(self, *_: object) -> None:
        pass


@contextmanager
def _model(call: Mapping[str, object]) -> Iterator[_Model]:
    with _Model(call) as model:
        threading.Thread(target=model.serve_forever, args=(0.05,), daemon=True).start()
        try:
            yield model
        finally:
            model.shutdown()
