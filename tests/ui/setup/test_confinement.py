"""What `doctor` and the preview say of the sandbox, and the one question of `run`."""

import json
import sys

import click
import pytest
from click.testing import CliRunner

from adapters.ports.assistant.claude import own_settings
from adapters.ports.trackers.registry import PLANS
from adapters.ui.cli import preview
from adapters.ui.setup.doctor.allowances import what_to_allow
from tests.standins.tools import require_sandbox, tool
from tests.ui.setup.test_doctor import configure, findings, script  # noqa: F401

NEEDS_A_SOCKET = f"{sys.executable} -c 'import socket; socket.socket(socket.AF_UNIX)'"


@pytest.fixture
def real(request, monkeypatch):
    require_sandbox()
    # The usual place may be under /dev, and a sandbox has a /dev of its own.
    for name in ("tests.repository.SCRATCH", "tempfile.tempdir"):
        monkeypatch.setattr(name, "/tmp")
    write = request.getfixturevalue("configure")
    ours = {"confinement_enabled": True, "tools_claude": str(tool("claude"))}
    return lambda **changes: write(**ours | changes)


@pytest.fixture
def pretended(folder, configure):  # noqa: F811
    """Programs that say yes to the probe, and a way to give the user's own settings."""
    for name in ("bwrap", "socat", "sandbox-exec"):
        script(folder / "bin" / name, "true")
    script(folder / "bin/claude", "echo 2.1.358")
    configure(confinement_enabled=True, verify_commands=["false"])
    (own := own_settings.config_folder()).mkdir()
    return lambda **settings: (own / "settings.json").write_text(json.dumps(settings))


def previewed(home, answer=None):
    """The output, and whether the run would start."""

    @click.command()
    def run():
        preview.agree(home, PLANS, [], None, yes=answer is None)

    result = CliRunner().invoke(run, input=answer)
    return " ".join(f"{result.output} {result.exception or ''}".split()), result.exit_code == 0


def test_run_asks_once_if_verify_fails_in_the_sandbox_alone(real, home):
    real(verify_commands=["true", NEEDS_A_SOCKET])
    shown, starts = previewed(home, "n\n")
    assert "AF_UNIX)'` fails in the sandbox of claude" in shown
    assert ("add sockets = true" in shown, "Start all the same?" in shown) == (True, True)
    assert not starts

    shown, starts = previewed(home, "y\n")
    assert ("Trying" in shown, "Start all the same?" in shown, starts) == (False, True, True)
    shown, _ = previewed(home, "y\n")
    assert ("Verify fails there" in shown, "all the same" in shown) == (True, False)
    assert not any(home.repository.glob(".git/worktrees/*"))


def test_run_shows_a_set_up_that_failed_in_its_trial_before_it_asks(pretended, configure, home):  # noqa: F811
    configure(confinement_enabled=True, repo_setup=["echo No such package; false"])

    shown, starts = previewed(home, "n\n")

    assert "| No such package" in shown
    assert ("Start all the same?" in shown, starts) == (True, False)


@pytest.mark.slow
def test_doctor_names_what_to_allow_and_passes_with_that(real, folder):
    (outside := folder / "out side").mkdir()
    needs = {"verify_commands": [NEEDS_A_SOCKET], "repo_setup": [f"touch '{outside}/made'"]}
    real(**needs)
    found = findings()
    assert found["confined verify"].fix.endswith("add sockets = true")
    assert found["confined set-up"].fix.endswith(f'add writable = ["{outside}"]')

    real(**needs, confinement_sockets=True, confinement_writable=[str(outside)])
    assert findings()["confined"].state == "ok"


@pytest.mark.slow
def test_a_sandbox_that_does_not_hold_stops_a_run_and_a_red_base_does_not(real, home):
    real(confinement_writable=[str(home.folder())])
    shown, starts = previewed(home, "y\n")
    assert (f"it could write {home.state}/scratch" in shown, starts) == (True, False)
    assert findings()["confined"].state == "failure"

    real(verify_commands=["false"])
    shown, starts = previewed(home, "y\n")
    assert ("the verify command `false` failed" in shown, starts) == (True, True)


@pytest.mark.skipif(sys.platform != "linux", reason="it plays bubblewrap")
@pytest.mark.parametrize(
    ("program", "line", "mode", "cause", "prompts"),
    [
        ("bwrap", "echo No namespaces >&2; false", "default", "(No namespaces)", "one test"),
        ("claude", "echo 2.1.300", "bypassPermissions", "this version", "may do anything"),
    ],
)
def test_with_no_sandbox_both_say_why_and_what_will_prompt(
    pretended, home, folder, program, line, mode, cause, prompts
):
    pretended(permissions={"defaultMode": mode, "allow": ["Bash(sed *)"]})
    script(folder / "bin" / program, line)
    found, (shown, _) = findings(), previewed(home)
    assert found["claude sandbox"].state == "warning"
    for words in (cause, f"in mode {mode}", prompts):
        assert words in found["claude sandbox"].detail
        assert words in shown
    assert "hold for a reviewer too, even if they write: Bash(sed *)" in shown


def test_each_of_the_users_settings_that_widens_the_sandbox_is_named(pretended, home):
    pretended(
        sandbox={"excludedCommands": ["docker *"], "filesystem": {"allowWrite": ["~/data"]}},
        permissions={
            "additionalDirectories": ["../docs"],
            "allow": ["Edit(~/notes/**)", "Edit(src/**)", "WebFetch(domain:a.test)", "mcp__db"],
            "ask": ["Bash(npm publish *)"],
        },
    )
    shown, _ = previewed(home)
    assert "Confined: yes" in shown
    for opening in ("docker *", "~/data", "../docs", "~/notes", "a.test", "mcp__db", "npm publish"):
        assert opening in shown
    assert "src/**" not in shown


def test_an_administrators_setting_that_outranks_ours_means_no_sandbox(
    pretended, home, folder, monkeypatch
):
    monkeypatch.setattr(own_settings, "MANAGED", folder)
    (folder / "managed-settings.json").write_text('{"sandbox": {"enabled": false}}')
    assert "Confined: no, since the managed settings" in previewed(home)[0]


@pytest.mark.parametrize(
    ("output", "setting"),
    [
        ("403\ndeny network-outbound pypi.org:443 (not on the list)", 'network = ["pypi.org"]'),
        ("curl: (6) Could not resolve host: a.test", 'network = ["a.test"]'),
        ("npm error code EAI_AGAIN", "network = "),
        ("dial unix /run/docker.sock: socket: operation not permitted", "add sockets = true"),
        ("EROFS: read-only file system, mkdir '/usr/no/such'", 'writable = ["/usr"]'),
        ("sh: 1: cannot create /usr/x: Read-only file system", 'writable = ["/usr"]'),
        ("port 5432 failed: Connection refused", "this machine's own ports"),
        ("AssertionError", "allow what it needs"),
    ],
)
def test_a_refusal_in_the_output_names_its_setting(output, setting):
    assert setting in what_to_allow(output)


def test_the_whole_home_folder_is_never_what_to_allow(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    fix = what_to_allow(f"mkdir: cannot create '{tmp_path}/.tool/a': Read-only file system")
    assert fix.endswith(f'writable = ["{tmp_path}/.tool"]. First make {tmp_path}/.tool')
