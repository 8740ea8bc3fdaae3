"""The real Claude Code on a pty, launched with the adapter's flags."""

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
from unittest.mock import patch

from tests.standins import model
from tests.standins.tools import tool

ESCAPES = re.compile(r"\x1b\[[0-9;?<>=]*[a-zA-Z]|\s")


class Tab:
    def __init__(self, args, cwd, env):
        self._keyboard, terminal = pty.openpty()
        termios.tcsetwinsize(terminal, (40, 160))
        streams = dict.fromkeys(("stdin", "stdout", "stderr"), terminal)
        command = [tool("claude"), *args]
        self.process = subprocess.Popen(
            command, cwd=cwd, env=env, start_new_session=True, **streams
        )
        os.close(terminal)
        self.output = bytearray()
        self._reader = threading.Thread(target=self._read, daemon=True)
        self._reader.start()

    def has_shown(self, text):
        """Spaces do not count, since the program draws them by moving the cursor."""
        return ESCAPES.sub("", text) in ESCAPES.sub("", self.output.decode(errors="replace"))

    def press(self, keys):
        os.write(self._keyboard, keys.encode())

    def submit(self, line):
        self.press(f"\x1b[200~{line}\x1b[201~")
        time.sleep(0.5)  # an Enter that comes with a paste is taken for a part of it
        self.press("\r")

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
        self._reader.join(5)
        os.close(self._keyboard)

    def _read(self):
        with suppress(OSError):
            while chunk := os.read(self._keyboard, 65536):
                self.output += chunk


def by_id(actions):
    return lambda turn: actions.get(turn.id, [])


@asynccontextmanager
async def launched(rig, script, role="agent", subscriber=False, settings=None):
    """`settings` are the user's own."""
    if not rig.worktree.exists():
        rig.git("init", "-b", "main")
        rig.git("commit", "--allow-empty", "-m", "Begin")
        rig.git("init", "--bare", rig.root / "remote")
        rig.git("remote", "add", "origin", rig.root / "remote")
        rig.git("worktree", "add", "-b", "ticket", rig.worktree)
    with model.ScriptedModel(script) as scripted:
        home = rig.root / "home"
        extra = model.claude_environment(home, scripted, [rig.home.repository], subscriber)
        own = home / "claude" / "settings.json"
        own.write_text(json.dumps(json.loads(own.read_text()) | (settings or {})))
        with patch.dict(os.environ, rig.env | extra, clear=True):  # as a daemon's would be
            launch = await rig.prepare(role=role)
        tab = Tab(launch.args, rig.worktree, rig.env | extra)
        rig.panes.shown, rig.panes.on_line = "idle", tab.submit
        try:
            yield tab, scripted
        finally:
            tab.close()
            # pytest shows these if the test fails.
            print(ESCAPES.sub(" ", tab.output[-2500:].decode(errors="replace")), scripted.results)
            print(*(log.read_text() for log in rig.folder.path.glob("*s.jsonl")))
