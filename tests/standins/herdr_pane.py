"""A pane of the herdr stand-in: bash on a pty, and the agent that is seen in it."""

import fcntl
import os
import select
import signal
import subprocess
import termios
import threading
import time
import uuid
from contextlib import suppress
from pathlib import Path

from tests.standins.herdr_screen import COLUMNS, ROWS, Screen

KINDS = ("claude", "codex", "gemini", "opencode")

# Looks come every 50 ms. herdr calls any agent ready after three seconds; a script needs less.
LOOKS_AT_BINARY, LOOKS_AT_SCRIPT = 40, 5


class Pane:
    def __init__(self, pane_id, tab_id, cwd, env, label=None):
        self.id, self.tab_id, self.label = pane_id, tab_id, label
        self.workspace_id = tab_id.partition(":")[0]
        self.terminal_id = f"term_{uuid.uuid4().hex[:14]}"
        self.cwd = cwd if cwd and Path(cwd).is_dir() else env["HOME"]  # without a word
        self.kind = self.name = self.session_id = None
        self.deadline = None  # of a launch that is pending
        self.caption, self.caption_ends = None, 0
        self._calm_looks = 0
        self.status, self.screen = "unknown", Screen()
        self._master, slave = os.openpty()
        termios.tcsetwinsize(slave, (ROWS, COLUMNS))
        ids = {"WORKSPACE": self.workspace_id, "TAB": tab_id, "PANE": pane_id}
        self.shell = subprocess.Popen(
            ["bash"],
            stdin=slave,
            stdout=slave,
            stderr=slave,
            cwd=self.cwd,
            env=env | {f"HERDR_{noun}_ID": value for noun, value in ids.items()},
            start_new_session=True,
            preexec_fn=lambda: fcntl.ioctl(0, termios.TIOCSCTTY, 0),
        )
        os.close(slave)
        self._closing = threading.Event()
        self._reader = threading.Thread(target=self._read, daemon=True)
        self._reader.start()

    @property
    def foreground(self):
        with suppress(OSError):
            return os.tcgetpgrp(self._master) or None
        return None

    @property
    def is_agent(self):
        return bool(self.kind or self.name)

    def type(self, text):
        if not self._closing.is_set():
            os.write(self._master, text.encode())

    def paste(self, text):
        self.type(f"\x1b[200~{text}\x1b[201~" if self.screen.takes_pastes else text)

    def detect(self):
        group = self.foreground
        words = _command_line(group)[:2] if group not in (None, self.shell.pid) else []
        programs = [Path(word).name for word in words]
        kind = next((program for program in programs if program in KINDS), None)
        if self.kind and not kind:
            self.name = self.deadline = self.session_id = None
            self.screen.title = ""
        elif kind and not self.kind:  # a title from before it was seen tells nothing of its state
            self.screen.title = self.screen.stripped_title
        state = self.screen.state if kind else "unknown"
        has_worked = state == "idle" and self.status in ("working", "blocked", "done")
        self.kind, self.status = kind, "done" if has_worked else state
        self._calm_looks = self._calm_looks + 1 if state == "idle" else 0
        if self.deadline and state != "blocked":
            if self._calm_looks >= (LOOKS_AT_BINARY if programs[:1] == [kind] else LOOKS_AT_SCRIPT):
                self.deadline = None
            elif kind:  # as in herdr, one that was never seen stays until `agent.get`
                self.expire()

    def expire(self):
        if self.deadline and self.status != "blocked" and time.monotonic() > self.deadline:
            self.name = self.deadline = None  # whatever runs goes on

    def record(self):
        fields = {
            "pane_id": self.id,
            "tab_id": self.tab_id,
            "workspace_id": self.workspace_id,
            "terminal_id": self.terminal_id,
            "agent_status": self.status,
            "agent": self.kind,
            "label": self.label,
            "display_agent": time.monotonic() < self.caption_ends and self.caption,
            "cwd": self._shell_cwd(),
            "terminal_title_stripped": self.screen.stripped_title,
        }
        return {key: value for key, value in fields.items() if value} | {"focused": False}

    def agent_record(self):
        fields = self.record() | {
            "label": None,
            "name": self.name,
            "launch_pending": bool(self.deadline),
            "interactive_ready": bool(self.name and not self.deadline),
        }
        return {key: value for key, value in fields.items() if value}

    def close(self):
        groups = {self.foreground, self.shell.pid} - {None}
        for ending in (signal.SIGHUP, signal.SIGTERM, signal.SIGKILL):
            deadline = time.monotonic() + 0.25
            groups = {group for group in groups if _signal(group, ending)}
            while groups and time.monotonic() < deadline:
                time.sleep(0.01)
                self.shell.poll()
                groups = {group for group in groups if _signal(group, 0)}
        self._closing.set()
        self._reader.join()
        os.close(self._master)
        self.shell.wait()

    def _shell_cwd(self):
        with suppress(OSError):
            return str(Path(f"/proc/{self.shell.pid}/cwd").readlink())
        return self.cwd

    def _read(self):
        with suppress(OSError):
            while not self._closing.is_set():
                if select.select([self._master], [], [], 0.05)[0]:
                    if not (data := os.read(self._master, 65536)):
                        return
                    self.screen.feed(data)


def _signal(group, number):
    with suppress(ProcessLookupError, PermissionError):
        os.killpg(group, number)
        return True
    return False


def _command_line(pid):
    if not Path("/proc/self").exists():
        listing = subprocess.run(["ps", "-o", "args=", "-p", str(pid)], capture_output=True)
        return os.fsdecode(listing.stdout).split()
    with suppress(OSError):
        return os.fsdecode(Path(f"/proc/{pid}/cmdline").read_bytes()).split("\0")
    return []
