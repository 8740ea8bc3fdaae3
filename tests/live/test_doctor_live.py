"""`doctor --live`, on a Claude Code that has never seen the temporary repository."""

import json
import signal
import subprocess
from contextlib import contextmanager

import pytest

from tests.live.machine import wait_until
from tests.standins.model import bash, no_credits, report, write
from tests.standins.tools import HUNTAWAY

pytestmark = pytest.mark.parametrize("site", ["real-herdr"], indirect=True)


def greeter(turn):
    match turn.kind:
        case "write-plan":
            return [report(kind="plan", text="Write it.", files=["greeting.txt"], questions=[])]
        case "implement":
            return [
                write("greeting.txt", "hello\n"),
                bash("git add -A"),
                bash('git commit -m "Add a greeting"'),
                report(kind="implemented", decisions="None."),
            ]
    return [report(kind="findings", findings=[])]


@contextmanager
def at_the_trust_dialog(site):
    command = [HUNTAWAY, "doctor", "--live", "--json"]
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen(command, cwd=site.one.folder, env=site.env, text=True, **pipes) as doctor:
        try:
            doctor.stdin.write("y\n")
            doctor.stdin.flush()
            assert any("trust the folder" in line for line in doctor.stderr), doctor.stdout.read()
            yield doctor
        finally:
            doctor.terminate()


def trust(site):
    (agent,) = site.herdr.call("session.snapshot")["snapshot"]["agents"]
    pane = {"pane_id": agent["pane_id"]}

    def screen():
        return site.herdr.call("pane.read", pane | {"source": "visible"})["read"]["text"]

    def is_on_yes():
        if "\u276f Yes" in screen() or "\u276f 2. Yes" in screen():
            return True
        site.herdr.call("pane.send_keys", pane | {"keys": ["down"]})
        return False

    wait_until(is_on_yes, 20, screen)
    site.herdr.call("pane.send_keys", pane | {"keys": ["enter"]})


def verdict(site, doctor):
    said = json.loads(doctor.communicate(timeout=180)[0])
    assert site.tabs.open_now() == {}
    left = {path.name for path in site.one.state.parent.iterdir()}
    assert left == {site.one.state.name, "huntaway-trial.lock"}
    (live,) = (each for each in said["findings"] if each["name"] in ("live", "clean-up"))
    assert doctor.returncode == (live["state"] == "failure")
    return live, said["used"]


def test_a_toy_ticket_lands_once_the_user_trusts_its_folder(site):
    site.model.script = greeter
    settings = site.root / "home/claude/settings.json"
    before = settings.read_text()
    with at_the_trust_dialog(site) as doctor:
        trust(site)
        live, used = verdict(site, doctor)
    assert live["state"] == "ok", live
    assert min(used.values()) > 0
    assert {"write-plan", "implement", "review"} <= {turn.kind for turn in site.model.turns}
    assert settings.read_text() == before


def test_a_failure_names_its_step(site):
    site.model.script = lambda turn: [no_credits()] if turn.kind == "implement" else greeter(turn)
    with at_the_trust_dialog(site) as doctor:
        trust(site)
        live, used = verdict(site, doctor)
    assert live["detail"].startswith("failed at writing the change"), live
    assert "credit" in live["detail"]
    assert used["tokens"] > 0


def test_an_interrupted_trial_is_cleared_away(site):
    with at_the_trust_dialog(site) as doctor:
        doctor.send_signal(signal.SIGINT)
        live, _ = verdict(site, doctor)
    assert "interrupted" in live["detail"]
