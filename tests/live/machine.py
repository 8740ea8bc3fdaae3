"""A user's machine: herdr, Claude Code on a scripted model, and repositories run from outside."""

import json
import os
import shutil
import signal
import subprocess
import threading
import time
from collections import defaultdict
from contextlib import contextmanager, suppress
from functools import cached_property

from tests.live.phrase_book import EXAMPLE
from tests.standins.herdr import RefusalError
from tests.standins.tools import HUNTAWAY


class Checkout:
    """A clone of a bare remote whose base branch is `trunk`."""

    program = HUNTAWAY

    def __init__(self, folder, env):
        self.folder, self.remote, self.env = folder, folder.with_suffix(".git"), env
        folder.mkdir()
        self.git("init", "--quiet", "--initial-branch=trunk")
        shutil.copy(EXAMPLE / "check.sh", folder)
        self.git("add", "check.sh")
        self.git("commit", "--quiet", "-m", "Add the check")
        self.git("clone", "--quiet", "--bare", folder, self.remote)
        self.git("remote", "add", "origin", self.remote)
        self.git("fetch", "--quiet", "origin")

    def configure(self, example, **tools):
        table = "".join(f"{name} = {json.dumps(str(value))}\n" for name, value in tools.items())
        text = (EXAMPLE / example).read_text(encoding="utf-8")
        (self.folder / "huntaway.toml").write_text(f"{text}\n[tools]\n{table}", encoding="utf-8")

    def git(self, *arguments):
        done = self._run("git", *arguments)
        assert done.returncode == 0, done.stderr
        return done.stdout

    def on_remote(self, *arguments):
        return self.git(f"--git-dir={self.remote}", *arguments)

    def huntaway(self, *arguments, check=True):
        done = self._run(self.program, *arguments)
        assert "Traceback" not in done.stderr, done.stderr
        assert done.returncode == 0 or not check, done.stdout + done.stderr
        return done

    def read(self, command):
        return json.loads(self.huntaway(command, "--json").stdout)

    @cached_property
    def state(self):
        states = self.folder.parent / "home" / "state" / "huntaway"
        return next(states.glob(f"{self.folder.name}-*"))

    def kill_daemon(self):
        os.kill(int((self.state / "daemon.pid").read_text()), signal.SIGKILL)
        wait_until(lambda: not self.read("status")["running"], 20, self.account)

    @contextmanager
    def daemon(self):
        """One in the foreground, which is killed at the exit."""
        quiet = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.DEVNULL)
        command = [self.program, "daemon"]
        with subprocess.Popen(command, cwd=self.folder, env=self.env, **quiet) as it:
            try:
                yield it
            finally:
                it.kill()

    def account(self):
        """For a failure's message."""
        said = (self.huntaway(command, check=False) for command in ("status", "log"))
        logs = (path.read_text()[-3000:] for path in self.state.glob("daemon.log"))
        return "\n".join((*(each.stdout + each.stderr for each in said), *logs))

    def _run(self, *command):
        return subprocess.run(
            command,
            cwd=self.folder,
            env=self.env,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            timeout=120,
        )


class TabWatch:
    """Notes every tab that herdr shows, under its label."""

    def __init__(self, herdr):
        self._herdr = herdr
        self._stopping = threading.Event()
        self._thread = threading.Thread(target=self._watch, daemon=True)
        self._labels = {}

    def __enter__(self):
        self._thread.start()
        return self

    def __exit__(self, *_):
        self._stopping.set()
        self._thread.join()

    def open_now(self):
        return {tab["tab_id"]: tab["label"] for tab in self._herdr.call("tab.list")["tabs"]}

    def ever(self):
        tabs = defaultdict(list)
        for tab, label in self._labels.items():
            tabs[label].append(tab)
        return tabs

    def _watch(self):
        while not self._stopping.wait(0.25):
            with suppress(OSError, ValueError, RefusalError):  # herdr may be restarting
                self._labels |= self.open_now()


def wait_until(condition, seconds, complaint, pause=0.5):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, complaint()
        time.sleep(pause)
    return result
