import pytest

from actors.base.config import Config, VerifySettings
from adapters.ports.git.preflight import Preflight, run_preflight
from adapters.project.settings import Settings, Setup


async def preflight(yard, *commands):
    settings = Settings(Config(verify=VerifySettings(commands)), Setup(yard.repo))
    result = await run_preflight(yard.home, settings, yard.env)
    assert yard.worktrees() == 0
    assert not any(yard.home.state.glob("scratch/*"))
    return result


async def test_it_runs_as_for_a_ticket_and_leaves_nothing(local):
    (local.clone / "key.log").write_text("key")
    local.configure(copy=("key.log",), setup=("cp key.log made", "echo more >> b.txt"))
    result = await preflight(local, "test -e made", "test $HUNTAWAY_PORT_OFFSET = 100")
    assert result == Preflight(local.tip(), ("key.log",), left=("made",))


@pytest.mark.parametrize(
    ("settings", "commands", "step", "words"),
    [
        ({"base": "nowhere"}, ["true"], "worktree", "no branch nowhere"),
        ({"copy": ("../key",)}, ["true"], "worktree", "`repo.copy` names ../key"),
        ({"setup": ("echo offline; false",)}, ["true"], "set-up", "offline"),
        ({}, ["echo red; false"], "verify", "red"),
        ({}, ["echo more >> b.txt"], "verify", "b.txt"),
        ({}, [], "verify", "no verify command"),
    ],
)
async def test_it_says_which_step_failed(local, settings, commands, step, words):
    local.configure(**settings)
    result = await preflight(local, *commands)
    assert result.failed_at == step
    assert words in result.output
