"""A machine of its own with real git, a herdr and scripted agents, run only by its commands."""

import json
import os
import signal
import sys
import tempfile
import time
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from tests.checkout import ROOT
from tests.live.machine import Checkout
from tests.soak import diary, rote
from tests.standins.herdr import RealHerdr
from tests.standins.tools import bare_environment

SOURCE = ROOT
SLUG = "soak"

_PROGRAM = "#!{python}\nfrom {agent} import main\n\nmain()\n"
_SETTINGS = """
[repo]
base = "trunk"
remote = {remote}
{repo}
[verify]
commands = {verify}

[limits]
agents = {agents}

[tools]
claude = {claude}
herdr_socket = {socket}
{more}
"""
DIRECT = "[ci]\nenabled = false\n"


def when_clean(command):
    """For a verify: an agent's worktree is on a branch, and a clean checkout is on none."""
    return f"git symbolic-ref --quiet HEAD > /dev/null || {command}"


class Fleet:
    def __init__(self, root, stack, herdr, has_remote):
        self.root, self.desk = root, root / "desk"
        (self.desk / "sessions").mkdir(parents=True)
        self._diary = diary.Reader(self.desk)
        # The code beside this file runs, whichever checkout is installed.
        own = {"PYTHONPATH": str(SOURCE), "CLAUDE_CONFIG_DIR": str(self.desk)}
        self.env = bare_environment(root / "home", root / "bin") | own
        self.checkout = Checkout(root / "repo", self.env)
        self.remote = "origin" if has_remote else ""
        if not has_remote:  # then the base is read where it lives
            self.checkout.git("remote", "remove", "origin")
            self.checkout.remote = self.checkout.folder / ".git"
        self.checkout.on_remote("config", "core.logAllRefUpdates", "always")
        self.herdr = stack.enter_context(herdr(root / "herdr", self.env))
        self.verified = root / "verified"
        stack.callback(self.checkout.huntaway, "down", check=False)

    def configure(
        self,
        agents,
        seconds,
        *,
        endless=(),
        strays=None,
        verify=(),
        repo="",
        more=DIRECT,
        agent="tests.soak.agent",
    ):
        """A turn takes between the two `seconds`, or for ever if it matches one of `endless`.

        `strays` has, by ticket, a file that its plan names and its issue does not. `agent` is the
        module whose `main` stands in for Claude Code.
        """
        program = self.desk / "claude"
        program.write_text(_PROGRAM.format(python=sys.executable, agent=agent))
        program.chmod(0o755)
        habits = {"seconds": seconds, "endless": endless, "strays": strays or {}}
        habits["window_resets_at"] = time.time() + 5 * 60 * 60
        (self.desk / "habits.json").write_text(json.dumps(habits))
        texts = {"claude": program, "socket": self.herdr.socket, "remote": self.remote}
        quoted = {name: json.dumps(str(text)) for name, text in texts.items()}
        quoted["verify"] = json.dumps(
            [*verify, when_clean(f"git rev-parse HEAD >> {self.verified}")]
        )
        settings = _SETTINGS.format(agents=agents, repo=repo, more=more, **quoted)
        (self.checkout.folder / "huntaway.toml").write_text(settings)

    def run_plan(self, tickets):
        tables = (
            f'[[milestone.ticket]]\nnumber = {number}\ntitle = "{rote.subject(number)}"\n'
            f"files = {json.dumps(rote.files_of(number))}\n"
            for number in tickets
        )
        plan = self.root / "plan.toml"
        plan.write_text("\n".join((f'[[milestone]]\ntitle = "{SLUG}"\n', *tables)))
        self.checkout.huntaway("run", plan, "--yes")

    @property
    def daemon(self):
        return int((self.checkout.state / "daemon.pid").read_text())

    def kill_daemon(self):
        with suppress(FileNotFoundError, ProcessLookupError):
            os.kill(self.daemon, signal.SIGKILL)

    def note(self, event, **fields):
        diary.note(self.desk, event, **fields)

    def diary(self):
        return self._diary.read()


@contextmanager
def new_fleet(*, keep=False, herdr=RealHerdr, has_remote=True, under="/tmp"):
    with ExitStack() as stack:
        if keep:
            root = tempfile.mkdtemp(dir=under, prefix="soak")
        else:
            folder = tempfile.TemporaryDirectory("", "soak", under, ignore_cleanup_errors=True)
            root = stack.enter_context(folder)
        yield Fleet(Path(root).resolve(), stack, herdr, has_remote)
