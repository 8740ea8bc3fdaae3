"""A real assistant on a pty, launched with the adapter's arguments."""

import json
import os
import pty
import re
import signal
import subprocess
import termios
import threading
import time
from contextlib import asynccontextmanager, suppress
from functools import partial
from unittest.mock import patch

import anyio

from actors.ports.terminal import ModelChoice
from adapters.ports.assistant.core.kind import kind_named
from tests.standins import model
from tests.standins.herdr_screen import COLUMNS, ROWS, Screen
from tests.standins.responses import codex_environment
from tests.standins.tools import tool

ESCAPES = re.compile(r"\x1b\[[0-9;?<>=]*[a-zA-Z]|\s")


PLAIN = "gemini"  # any kind that huntaway does not know
STATE = re.compile(rb"\x1b\]7501;state=(\w+)")  # as Codex tells its terminal


class Tab:
    def __init__(self, kind, choice, cwd, env):
        self._kind, self._choice, self._cwd, self._env = kind_named(kind), choice, cwd, env
        self._keyboard, self._terminal = pty.openpty()
        termios.tcsetwinsize(self._terminal, (ROWS, COLUMNS))
        self.output, self.on_state = bytearray(), lambda state: None
        self._screen, self._drawn = Screen(), 0
        self._reader = threading.Thread(target=self._read, daemon=True)
        self._reader.start()

    def run(self, args):
        kind, streams = self._kind, dict.fromkeys(("stdin", "stdout", "stderr"), self._terminal)
        command = [kind.runner() or kind.name, *kind.with_model(self._choice, args)]
        if kind.name == PLAIN:
            command = ["codex", "--no-daemon", "--dangerously-bypass-approvals-and-sandbox"]
        self.process = subprocess.Popen(
            command, cwd=self._cwd, env=self._env, start_new_session=True, **streams
        )

    @property
    def text(self):
        """What it shows now."""
        output = bytes(self.output)
        self._screen.feed(output[self._drawn :])
        self._drawn = len(output)
        return self._screen.text

    def has_shown(self, text):
        """Spaces do not count, and a program skips the letters that are in place already."""
        return text in self.text or _bare(text) in _bare(self.output.decode(errors="replace"))

    def press(self, keys):
        os.write(self._keyboard, keys.encode())

    def submit(self, line):
        self.press(f"\x1b[200~{line}\x1b[201~")
        time.sleep(0.5)  # an Enter that comes with a paste is taken for a part of it
        self.press("\r")

    async def press_until(self, keys, condition, pause=0.3):
        """A dialog ignores keys at first."""
        with anyio.fail_after(30):
            while not condition():
                self.press(keys)
                await anyio.sleep(pause)

    def kill(self):
        if self.process.returncode is None:
            os.killpg(self.process.pid, signal.SIGKILL)
            self.process.wait()

    def close(self):
        # As a closed tab does. A kill would leave the relay of its sandbox running.
        self.process.send_signal(signal.SIGHUP)
        with suppress(subprocess.TimeoutExpired):
            self.process.wait(10)
        self.kill()
        os.close(self._terminal)
        self._reader.join(5)
        os.close(self._keyboard)

    def _read(self):
        with suppress(OSError):
            while chunk := os.read(self._keyboard, 65536):
                self.output += chunk
                for state in STATE.findall(chunk):
                    self.on_state(state.decode())


def _bare(text):
    return ESCAPES.sub("", text)


def by_id(actions):
    return lambda turn: actions.get(turn.id, [])


def make_repository(rig):
    rig.git("init", "-b", "main")
    rig.git("commit", "--allow-empty", "-m", "Begin")
    rig.git("init", "--bare", rig.root / "remote")
    rig.git("remote", "add", "origin", rig.root / "remote")
    rig.git("worktree", "add", "-b", "huntaway/7", rig.worktree)


def _set_up(kind, rig, scripted, subscriber, settings):
    """Gives the environment of a user who has that assistant."""
    home, program = rig.root / "home", tool("claude" if kind == "claude" else "codex")
    if kind == "claude":
        extra = model.claude_environment(home, scripted, [rig.home.repository], subscriber)
        own = home / "claude" / "settings.json"
        own.write_text(json.dumps(json.loads(own.read_text()) | settings))
    else:
        trust = {"projects": {str(rig.home.repository): {"trust_level": "trusted"}}}
        extra = codex_environment(home, scripted, **(trust if kind == PLAIN else settings))
    return rig.env | extra | {"PATH": f"{program.parent}{os.pathsep}{rig.env['PATH']}"}


@asynccontextmanager
async def launched(
    rig, script, role="agent", subscriber=False, settings=None, kind="claude", choice=None
):
    """`settings` are the user's own."""
    if not rig.worktree.exists():
        make_repository(rig)
    with model.ScriptedModel(script) as scripted:
        env = _set_up(kind, rig, scripted, subscriber, settings or {})
        with patch.dict(os.environ, env, clear=True):  # as a daemon's would be
            launch = await rig.prepare(kind, role)
        tab = Tab(kind, choice or ModelChoice(), rig.worktree, env)
        rig.panes.shown, rig.panes.on_line = "idle", tab.submit
        if kind == PLAIN:  # only its pane tells what it is doing
            rig.panes.shown, tab.on_state = "working", partial(setattr, rig.panes, "shown")
        tab.run(launch.args)
        try:
            yield tab, scripted
        finally:
            tab.close()
            # pytest shows these if the test fails.
            print(ESCAPES.sub(" ", tab.output[-2500:].decode(errors="replace")), scripted.results)
            print(*(log.read_text() for log in rig.folder.path.glob("*s.jsonl")))
