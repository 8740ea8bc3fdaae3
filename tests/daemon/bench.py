"""A repository, and a `huntaway` with twins for ports that runs in it as a real process."""

import json
import os
import signal
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path
from unittest import mock

from adapters.daemon import api, client
from adapters.daemon.layout import Layout
from adapters.daemon.lock import is_locked
from adapters.project.home import Home
from adapters.project.plans.simulation import Chances, Durations
from adapters.views import shapes
from tests.checkout import ROOT
from tests.scratch import SCRATCH
from tests.standins.tools import HUNTAWAY, bare_environment

CONFIG = '[repo]\nbase = "main"\nremote = "origin"\ngithub = "acme/widgets"\n'

# Only a command that starts something needs the twins. The others run as they are installed.
SCRIPT = f"""#!{sys.executable}
import sys
sys.path.insert(0, {str(ROOT)!r})
from tests.daemon.twinned import run
run()
"""


def plan_of(*tickets, settings="", title="M1 — Parser", **durations):
    """Each ticket is the rest of its table. The world is calm, and fast but for `durations`."""
    times = dict.fromkeys(Durations.__struct_fields__, "1ms") | durations
    return "\n".join(
        (
            settings,
            '[waits]\npoll = "20ms"',
            "[simulation.durations]",
            *(f'{name} = "{time}"' for name, time in times.items()),
            "[simulation.chances]",
            *(f"{name} = 0.0" for name in Chances.__struct_fields__),
            f'[[milestone]]\ntitle = "{title}"',
            *(
                f"[[milestone.ticket]]\nnumber = {number}\n{ticket}"
                for number, ticket in enumerate(tickets, 1)
            ),
        )
    )


def until(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not (found := condition()):
        assert time.monotonic() < deadline, "it did not come to pass"
        time.sleep(0.03)
    return found


class Bench:
    def __init__(self, folder, plan):
        self.repository, self.plan = folder / "repo", folder / "plan.toml"
        self.script = folder / "huntaway"
        self.env = bare_environment(folder / "home") | {
            "HUNTAWAY_STATE_DIR": str(folder / "state"),
            "TWINS_PLAN": str(self.plan),
            "COLUMNS": "80",
        }
        subprocess.run(["git", "init", "-q", self.repository], env=self.env, check=True)
        self.plan.write_text(plan, encoding="utf-8")
        self.script.write_text(SCRIPT)
        self.script.chmod(0o700)
        with mock.patch.dict(os.environ, self.env):
            self.home = Home.find(self.repository)
        self.home.config.write_text(CONFIG)
        self.layout = Layout(self.home)

    def popen(self, *arguments, twins=True, **options):
        script = self.script if twins and arguments[0] in ("run", "add", "daemon") else HUNTAWAY
        pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
        return subprocess.Popen(
            [script, *map(str, arguments)],
            cwd=self.repository,
            env=self.env,
            encoding="utf-8",
            **pipes | options,
        )

    def __call__(self, *arguments, code=0, typed="", **options):
        """All that the command printed."""
        with self.popen(*arguments, stderr=subprocess.STDOUT, **options) as process:
            output, _ = process.communicate(typed, timeout=120)
        assert process.returncode == code, output
        assert "Traceback" not in output
        return output

    def json(self, *arguments):
        return json.loads(self(*arguments, "--json"))

    def start(self):
        return self("run", self.plan, "--yes")

    def status(self):
        return client.call(self.home, api.ReadStatus(), shapes.Status)

    def stages(self):
        return [ticket.stage for ticket in self.status().tickets]

    @property
    def pid(self):
        return int(self.layout.pid.read_text())

    def end(self, by=signal.SIGKILL):
        if is_locked(self.home):
            os.kill(self.pid, by)
            until(lambda: not is_locked(self.home))


@contextmanager
def bench_of(plan):
    with tempfile.TemporaryDirectory(prefix="hw-", dir=SCRATCH) as folder:
        bench = Bench(Path(folder).resolve(), plan)
        try:
            yield bench
        finally:
            bench.end()
