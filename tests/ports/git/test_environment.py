"""Whatever is active in the user's checkout, a worktree's commands meet the worktree's code."""

import os
import subprocess
from pathlib import Path

import pytest

from actors.base.config import VerifySettings
from actors.ports.repo import Broke, Passed, VerifyCommit
from actors.ports.terminal import StartAgent
from adapters.ports.herdr.claims import Claim
from adapters.ports.herdr.command import Scripts
from adapters.project.home import Home
from adapters.support.environment import for_worktree
from tests.ports.git.yard import inside

WORKTREE = Path("/state/worktrees/1")


def furnish(folder, *names):
    """Each file is a program that prints where it is."""
    for name in names:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text('#!/bin/sh\necho "$0"\n')
        (folder / name).chmod(0o755)
    return folder


@pytest.mark.parametrize("place", ["the clone/.venv", "elsewhere"])
async def test_set_up_and_both_verifies_never_get_the_checkouts_virtualenv(local, place):
    local.commit(local.clone, {".gitignore": ".venv\n"})
    active = furnish(local.folder / place, "pyvenv.cfg", "bin/python", "bin/only-there")
    local.env |= {"VIRTUAL_ENV": str(active), "PATH": f"{active}/bin:{local.env['PATH']}"}
    local.env["PYTHONPATH"] = f"{local.clone}/src"
    own = 'test "$(command -v python)|$PYTHONPATH|$VIRTUAL_ENV" = "$PWD/.venv/bin/python|$PWD/src|"'
    local.configure(setup=("mkdir -p .venv/bin && ln -s /bin/sh .venv/bin/python", own))
    branch = await local.work(1, {"new.txt": "new\n"})
    assert inside(branch, ".venv/bin/python").exists()

    verify = VerifySettings((own,), env=("PYTHONPATH", "VIRTUAL_ENV"))
    assert await local.verify(own, env=verify.env) == Passed(branch.head)
    assert await local(VerifyCommit(branch.head, verify)) == Passed(branch.head)
    assert isinstance(await local.verify("only-there"), Broke)


def test_what_led_into_a_checkout_leads_into_the_worktree(tmp_path):
    checkout = furnish(tmp_path / "shop", "key.json", "Gemfile", ".claude/settings.json")
    worktree = furnish(tmp_path / "1", "Gemfile", ".claude/settings.json")
    (link := tmp_path / "link").symlink_to(checkout)
    (other := tmp_path / "shop-fix").mkdir()
    (other / ".git").write_text(f"gitdir: {checkout}/.git/worktrees/shop-fix\n")
    untouched = {
        "CREDENTIALS": f"{checkout}/key.json",
        "CLAUDE_CONFIG_DIR": f"{checkout}/.claude",
        "DATABASE_URL": f"sqlite:///{checkout}/Gemfile",
        "NEIGHBOUR_PATH": f"{checkout}-old/lib",
        "EMPTY": "",
        "LONG": "/" + "x" * 5000,
    }
    env = {
        "PATH": f"{checkout}/node_modules/.bin:{link}/bin:/usr/bin",
        "NODE_PATH": f"{other}/lib::lib",
        "BUNDLE_GEMFILE": f"{checkout}/Gemfile",
        "PROJECT_ROOT": str(checkout),
        "DIRENV_DIR": f"-{checkout}",
        "UV_PROJECT_ENVIRONMENT": "/envs/shop",
        "PYENV_VIRTUAL_ENV": "/pyenv/versions/shop",
        "PYENV_VERSION": "shop",
    }
    assert for_worktree(env | untouched, checkout, worktree) == untouched | {
        "PATH": f"{worktree}/.venv/bin:{worktree}/node_modules/.bin:{worktree}/bin:/usr/bin",
        "NODE_PATH": f"{worktree}/lib::lib",
        "BUNDLE_GEMFILE": f"{worktree}/Gemfile",
        "PROJECT_ROOT": str(worktree),
    }


def test_of_conda_only_a_base_without_the_checkout_stays(tmp_path):
    base = furnish(tmp_path / "conda", "conda-meta/history", "condabin/conda")
    named, checkout = furnish(base / "envs/shop", "conda-meta/history"), tmp_path / "shop"
    env = {
        "PATH": f"{named}/bin:{base}/bin:{base}/condabin",
        "CONDA_PREFIX": str(named),
        "UV_PYTHON": f"{named}/bin/python3",
    }
    own = f"{WORKTREE}/.venv/bin"
    assert for_worktree(env, checkout, WORKTREE) == {"PATH": f"{own}:{base}/bin:{base}/condabin"}

    (libraries := base / "lib/python3.12/site-packages").mkdir(parents=True)
    (libraries / "__editable__.shop-1.pth").write_text(f"{checkout}/src\n")
    assert for_worktree(env, checkout, WORKTREE) == {"PATH": f"{own}:{base}/condabin"}


def test_a_repository_of_dotfiles_keeps_the_users_tools(tmp_path):
    env = {"HOME": str(tmp_path), "PATH": f"{tmp_path}/.local/bin"}
    own = for_worktree(env, tmp_path, WORKTREE)
    assert own == env | {"PATH": f"{WORKTREE}/.venv/bin:{env['PATH']}"}


def test_a_session_loses_the_tabs_environment_but_not_its_program_or_huntaway(tmp_path):
    checkout = tmp_path / "it's a shop"
    active = furnish(checkout / ".venv", "pyvenv.cfg", "bin/python", "bin/huntaway", "bin/dog")
    worktree = furnish(tmp_path / "$(the) tree", ".venv/bin/python", ".venv/bin/dog")
    furnish(worktree, "lib/runtime/__init__.py")  # which huntaway's hooks would take for their own
    script = '#!/bin/sh\npython; huntaway; echo "$VIRTUAL_ENV|$PYTHONPATH|$*"\n'
    (active / "bin/dog").write_text(script)
    env = {"PATH": f"{active}/bin:{os.defpath}", "VIRTUAL_ENV": str(active)}
    env["PYTHONPATH"] = f"{checkout}/src:{checkout}/lib"

    for _ in range(2):  # as for a second launch in one tab
        start = StartAgent("pane", "agent-m1-1", "dog", ("a b",))
        claim = Claim(start.name, "mark", str(worktree))
        typed = (
            Scripts(Home(checkout, tmp_path / "state"), claim).prepare(start, None, "") + "\ndog"
        )
        said = subprocess.check_output(["sh", "-c", typed], cwd=worktree, env=env, text=True)
        assert said.splitlines() == [
            f"{worktree}/.venv/bin/python",
            f"{active}/bin/huntaway",
            f"|{worktree}/src|a b",
        ]
