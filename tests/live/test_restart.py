"""herdr restarts under a session that is in the middle of its ticket."""

import os
import subprocess
import threading
from pathlib import Path
from unittest.mock import patch

import anyio
import pytest

from adapters.ports.assistant.codex.server import serving
from tests.live.machine import wait_until
from tests.standins.model import bash, report, write
from tests.standins.tools import real_herdr

PLAN = """
[[milestone]]
title = "v1"

[[milestone.ticket]]
number = 1
title = "Add a greeting"
files = ["greeting.txt"]
"""
SETTINGS = """
[limits]
replacements = 0
reminders = 0
"""


class Greeter:
    """Writes the file, hangs in that turn, and commits only when it is told to go on."""

    def __init__(self):
        self.is_midway, self.herdr_is_back = threading.Event(), threading.Event()

    def __call__(self, turn):
        match turn.kind:
            case "write-plan":
                yield report(kind="plan", text="Write it.", files=["greeting.txt"], questions=[])
            case "implement":
                yield write("greeting.txt", "hello\n")
                self.is_midway.set()
                self.herdr_is_back.wait(120)
            case "remind":
                yield bash("git add -A")
                yield bash('git commit -m "Add a greeting"')
                yield report(kind="implemented", decisions="Wrote it.")
            case _:
                yield report(kind="findings", findings=[])


class Attendance:
    """Notes the command lines of the processes that are in one conversation at the same time."""

    def __init__(self, conversation):
        self.sightings = set()
        self._conversation, self._stopping = conversation, threading.Event()
        self._thread = threading.Thread(target=self._watch, daemon=True)

    def __enter__(self):
        self._thread.start()
        return self

    def __exit__(self, *_):
        self._stopping.set()
        self._thread.join()

    def _watch(self):
        while not self._stopping.wait(0.1):
            # The program itself: its sweeper's line and its commands' name the conversation too.
            found = ["pgrep", "-af", "--", f"^[^ ]*claude .*{self._conversation}"]
            rows = subprocess.run(found, capture_output=True, text=True).stdout.splitlines()
            # A process that has just forked shows its parent's line, so each line counts once.
            self.sightings.add(frozenset(row.split(maxsplit=1)[1] for row in rows))

    def has_seen_one_without_flags(self):
        return any("--settings" not in line for lines in set(self.sightings) for line in lines)


def install_integration(site):
    install = [real_herdr(), "integration", "install", "claude"]
    subprocess.run(install, env=site.herdr.env, check=True, capture_output=True)
    assert "herdr" in (Path(site.env["CLAUDE_CONFIG_DIR"]) / "settings.json").read_text()
    # herdr resumes the `claude` that its own PATH has.
    site.herdr.env["PATH"] += f":{Path(site.tools['claude']).parent}"


@pytest.mark.parametrize("site", ["real-herdr"], indirect=True)
@pytest.mark.parametrize("case", ["bare", "integration", "integration-and-reboot"])
def test_the_same_conversation_lands_the_ticket_after_a_restart(site, case):
    checkout, greeter = site.one, Greeter()
    site.model.script = greeter
    if "integration" in case:
        install_integration(site)
    with (checkout.folder / "huntaway.toml").open("a") as settings:
        settings.write(SETTINGS)
    (site.root / "plan.toml").write_text(PLAN)
    checkout.huntaway("run", site.root / "plan.toml", "--yes")
    wait_until(greeter.is_midway.is_set, 120, checkout.account)
    conversation = site.model.turns[0].session_id

    def has_landed():
        return checkout.read("status")["tickets"][0]["stage"] == "finished"

    with Attendance(conversation) as attendance:
        if "reboot" in case:  # herdr's own resume is well under way when huntaway comes back
            checkout.kill_daemon()
            site.herdr.restart()
            wait_until(attendance.has_seen_one_without_flags, 30, checkout.account)
            checkout.huntaway("run")
        else:
            site.herdr.restart()
        greeter.herdr_is_back.set()
        wait_until(has_landed, 120, checkout.account)

    assert checkout.on_remote("show", "trunk:greeting.txt") == "hello\n"
    heard = [turn.kind for turn in site.model.turns if turn.session_id == conversation]
    assert heard[:3] == ["write-plan", "implement", "remind"]
    assert max(map(len, attendance.sightings)) == 1, attendance.sightings
    resumed = {line for lines in attendance.sightings for line in lines if "--resume" in line}
    assert any("--settings" in line and "--mcp-config" in line for line in resumed)
    assert checkout.huntaway("replay").returncode == 0


async def trust_hooks(site):
    """As the user does once, at Codex's dialog."""
    with patch.dict(os.environ, site.herdr.env, clear=True):
        async with serving(site.root, str(site.root), {}) as server:
            (listed,) = (await server.call("hooks/list", cwds=[str(site.root)]))["data"]
    assert listed["hooks"]
    with (Path(site.env["CODEX_HOME"]) / "config.toml").open("a") as config:
        for hook in listed["hooks"]:
            config.write(f'\n[hooks.state."{hook["key"]}"]\ntrusted_hash = "{hook["currentHash"]}"')


@pytest.mark.slow
@pytest.mark.parametrize("site", ["real-herdr"], indirect=True)
def test_codex_goes_on_with_its_server_though_herdr_would_resume_it_with_none(site):
    checkout, greeter = site.one, Greeter()
    site.model.script = greeter
    install = [real_herdr(), "integration", "install", "codex"]
    subprocess.run(install, env=site.herdr.env, check=True, capture_output=True)
    site.herdr.env["PATH"] += f":{Path(site.tools['codex']).parent}"
    anyio.run(trust_hooks, site)
    with (checkout.folder / "huntaway.toml").open("a") as settings:
        settings.write(f'{SETTINGS}\n[sessions]\nkind = "codex"\n')
    (site.root / "plan.toml").write_text(PLAN)
    checkout.huntaway("run", site.root / "plan.toml", "--yes")
    wait_until(greeter.is_midway.is_set, 120, checkout.account)
    site.herdr.restart()
    greeter.herdr_is_back.set()

    def has_landed():
        return checkout.read("status")["tickets"][0]["stage"] == "finished"

    wait_until(has_landed, 120, checkout.account)
    first, *_ = turns = site.model.turns
    heard = [turn.kind for turn in turns if turn.session_id == first.session_id]
    assert heard[:3] == ["write-plan", "implement", "remind"]
    assert checkout.on_remote("show", "trunk:greeting.txt") == "hello\n"
