import pytest

from actors.base.config import VerifySettings
from actors.ports import repo as port


@pytest.fixture
async def branch(local):
    return await local(port.CreateWorktree(1))


async def test_commands_run_in_order_until_one_fails(local, branch):
    broke = await local.verify(
        "touch 1.log", "test -e 1.log && echo why >&2; exit 3", "touch 2.log"
    )
    assert (broke.commit, broke.output, broke.outside) == (branch.head, "why\n[exit code 3]", False)
    assert isinstance(await local.verify("test ! -e 2.log"), port.Passed)


async def test_only_the_end_of_long_output_is_kept(local, branch):
    broke = await local.verify("seq 100000; false")
    assert "100000" in broke.output
    assert len(broke.output) < 20_000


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
