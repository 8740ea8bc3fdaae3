import re
from pathlib import Path

import pytest

from actors.base.config import VerifySettings
from actors.ports import repo as port
from adapters.project import outputs


@pytest.fixture
async def branch(local):
    return await local(port.CreateWorktree(1))


async def test_commands_run_in_order_until_one_fails(local, branch):
    broke = await local.verify(
        "touch 1.log", "test -e 1.log && echo why >&2; exit 3", "touch 2.log"
    )
    assert (broke.commit, broke.output, broke.outside) == (
        branch.head,
        "╎ why\n╎ [exit code 3]",
        False,
    )
    assert isinstance(await local.verify("test ! -e 2.log"), port.Passed)


async def test_output_has_no_terminal_codes(local, branch):
    broke = await local.verify(r"printf '\033[1;31mFAILED\033[0m\033[K \033c'; false")
    assert broke.output == "╎ FAILED \\x1bc\n╎ [exit code 1]"


def whole_output(text):
    """Of a message that shows only its end."""
    assert len(text.splitlines()) < 20
    assert len(text) < 4000
    return Path(re.search(r"\[The whole output is in (.*)\]", text)[1]).read_text()


LONG = "".join(f"{number}\n" for number in range(1, 10_001))


async def test_long_output_is_shown_by_its_end_and_kept_whole(local, branch):
    broke = await local.verify("seq 10000; false")
    assert broke.output.endswith("9999\n╎ 10000\n╎ [exit code 1]")
    assert LONG in whole_output(broke.output)
    wide = await local.verify("seq 10000 | tr '\\n' ' '; false")
    assert LONG.replace("\n", " ").strip() in whole_output(wide.output)


async def test_so_is_that_of_a_set_up(local):
    local.configure(setup=("seq 10000; false",))
    error = (await local(port.CreateWorktree(1))).error
    assert error.startswith("the set-up command `seq 10000; false` failed")
    assert error.endswith("in huntaway.toml")
    assert LONG in whole_output(error)


async def test_so_is_that_of_a_hook_that_refuses_a_push(hosted):
    branch = await hosted.work(1, {"c.txt": "c\n"})
    hosted.script(hosted.clone / ".git/hooks/pre-push", "seq 10000; false")
    refused = await hosted(port.Publish(1, branch.head))
    assert refused.text.startswith("the pre-push hook refused")
    assert LONG in whole_output(refused.text)


def test_only_the_latest_outputs_are_kept(local, monkeypatch):
    monkeypatch.setattr(outputs, "FILES_KEPT", 2)
    shown = [outputs.abridged(local.home, f"{LONG}{run}") for run in range(5)]
    assert whole_output(shown[-1]) == f"{LONG}4\n"
    assert len(list(local.home.folder(outputs.OUTPUTS).iterdir())) == 2


async def test_faults_outside_the_code(local, branch):
    for command in ("no-such-program", "./a.txt", "kill -KILL $$"):
        assert (await local.verify(command)).outside
    late = await local.verify("sleep 60", timeout=200)
    assert late.outside
    assert "time limit" in late.output


async def test_the_environment_is_minimal(local, branch):
    local.env |= {"WANTED": "yes", "OTHER": "yes"}
    command = 'test "$WANTED" = yes && test -z "$OTHER" && test -n "$HOME"'
    assert isinstance(await local.verify(command, env=("WANTED", "UNSET")), port.Passed)


async def test_a_change_meanwhile_voids_the_result(local, branch):
    commit = "git -c user.name=A -c user.email=a@example.com commit --allow-empty -m x"
    assert "moved while" in (await local.verify(commit)).error
    assert "b.txt" in (await local.verify("echo more >> b.txt")).error


async def test_no_commands_is_a_failure_with_its_fix(local, branch):
    for request in (port.VerifyHead(1, VerifySettings()), port.VerifyBase(VerifySettings())):
        assert "[verify]" in (await local(request)).error


async def test_the_base_is_verified_apart_and_only_a_pass_is_remembered(local):
    runs, outage = local.folder / "runs", local.folder / "outage"
    verify = VerifySettings((f"echo >> {runs}", f"test ! -e {outage} && test ! -e mine"))
    (local.clone / "mine").touch()
    outage.touch()
    assert (await local(port.VerifyBase(verify))).commit == local.tip()
    outage.unlink()
    for _ in range(2):
        assert await local(port.VerifyBase(verify)) == port.Passed(local.tip())
    assert runs.read_text().count("\n") == 2
    outage.touch()
    for request in (port.VerifyCommit(local.tip(), verify), port.VerifyBase(verify)):
        assert isinstance(await local(request), port.Broke)


async def test_an_outside_fault_of_the_base_is_not_remembered(local):
    tool = local.folder / "tool"
    request = port.VerifyBase(VerifySettings((str(tool),)))
    assert (await local(request)).outside
    local.script(tool, "true")
    assert await local(request) == port.Passed(local.tip())


async def test_a_command_inherits_no_descriptor_and_no_ignored_signal(local, branch):
    others = "for n in $(seq 3 200); do test ! -e /dev/fd/$n || exit 1; done"
    assert isinstance(await local.verify(others), port.Passed)
    for name in ("PIPE", "XFSZ"):
        assert "ended by signal" in (await local.verify(f"ulimit -c 0; kill -{name} $$")).output
