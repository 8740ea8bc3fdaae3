import json
import os
import shutil
from types import SimpleNamespace

import anyio
import pytest
from click.testing import CliRunner

from adapters.project.settings import Repo, Setup, Tools
from adapters.ui.cli.doctor import doctor
from adapters.ui.setup.doctor.checks import examine
from adapters.ui.setup.doctor.github import check_github
from adapters.ui.setup.doctor.installs import shared_install
from adapters.ui.setup.projects.tree import Tree
from tests.standins.github import GitHubStandIn
from tests.standins.herdr import HerdrStandIn, RealHerdr
from tests.standins.tools import real_herdr, tool


@pytest.fixture
def configure(home, folder):
    """Sets up all but herdr in good order. Keywords replace keys: `repo_base` is `repo.base`."""

    def write(**changes):
        keys = {
            "repo_base": "trunk",
            "verify_commands": ["true"],
            "ci_enabled": False,
            "confinement_enabled": False,
            "tools_herdr_socket": str(folder / "no.sock"),
            "tools_claude": str(folder / "bin/claude"),
            "tools_gh": str(folder / "bin/gh"),
        } | changes
        lines = (f"{key.replace('_', '.', 1)} = {json.dumps(value)}" for key, value in keys.items())
        home.config.write_text("\n".join(lines))

    script(folder / "bin/claude", "echo '2.1.224 (Claude Code)'")
    trust = {"projects": {str(home.repository): {"hasTrustDialogAccepted": True}}}
    (folder / "home/.claude.json").write_text(json.dumps(trust))
    write()
    return write


def script(path, line):
    path.write_text(f"#!/bin/sh\n{line}\n")
    path.chmod(0o755)


def findings():
    result = CliRunner().invoke(doctor, ["--json"], catch_exceptions=False)
    report = json.loads(result.output)
    states = [finding["state"] for finding in report["findings"]]
    assert result.exit_code == ("failure" in states) == (not report["ok"])
    assert all(bool(each["fix"]) == (each["state"] != "ok") for each in report["findings"])
    return {each["name"]: SimpleNamespace(**each) for each in report["findings"]}


@pytest.mark.parametrize(
    ("commands", "is_shared"),
    [
        (["pip install -e '.[dev]'"], True),
        (["npm ci", "make develop"], True),
        (["conda run -n shop python -m pip install ."], True),
        (["ln -s ~/shop/.venv", ".venv/bin/pip install -e ."], True),
        (["pip install -r requirements.txt", "pip install -t lib ."], False),
        (["python3 -m venv .venv", "make develop"], False),
        (["cd api && pipenv run pip install -e ."], False),
        (["python bootstrap.py", "env/bin/pip install -e ."], False),
    ],
)
def test_an_install_that_worktrees_would_share_is_found(tmp_path, commands, is_shared):
    (tmp_path / "Makefile").write_text("develop:\n\tpython setup.py develop\n")
    assert shared_install(commands, Tree(tmp_path, frozenset())) == commands[-1] * is_shared


def test_a_shared_install_is_not_even_tried(folder, configure):
    script(folder / "bin/pip", f"touch {folder}/installed")
    configure(repo_setup=[f"{folder}/bin/pip install -e ."])
    assert findings()["install"].state == "failure"
    assert not (folder / "installed").exists()


def test_a_locked_repository_gets_one_fix(home, configure, git):
    (home.repository / ".gitattributes").write_text("recipe filter=git-crypt\n")
    git("add", ".gitattributes")
    git("commit", "-m", "Encrypt")
    assert findings().keys() & {"git-crypt", "worktree"} == {"git-crypt"}


def test_a_sound_set_up_passes_and_no_worktree_stays(home, folder, configure):
    with HerdrStandIn(folder / "herdr", dict(os.environ)) as herdr:
        configure(tools_herdr_socket=str(herdr.socket), verify_commands=["echo Ran 1 test"])
        amiss = {name: each.state for name, each in findings().items() if each.state != "ok"}
        assert amiss == {"notifications": "warning"}
        (folder / "herdr.toml").write_text('[ui.toast]\ndelivery = "system"')
        os.environ["HERDR_CONFIG_PATH"] = str(folder / "herdr.toml")
        assert CliRunner().invoke(doctor).output.endswith("0 failures, 0 warnings.\n")
    assert not any(home.repository.glob(".git/worktrees/*"))
    assert not any(home.state.glob("scratch/*"))


@pytest.mark.parametrize(("protocol", "state"), [(19, "failure"), (22, "ok"), (23, "warning")])
def test_herdrs_protocol(folder, configure, protocol, state):
    with HerdrStandIn(folder / "herdr", dict(os.environ), protocol) as herdr:
        configure(tools_herdr_socket=str(herdr.socket))
        assert findings()["herdr"].state == state


def test_a_tools_path_starts_at_the_repository_or_at_home(home, folder, configure, monkeypatch):
    script(folder / "home/gh", "echo 'gh version 1.0.0'")
    (below := home.repository / "src").mkdir()
    monkeypatch.chdir(below)
    with HerdrStandIn(folder / "herdr", dict(os.environ)) as herdr:
        socket = os.path.relpath(herdr.socket, home.repository)
        configure(tools_herdr_socket=socket, tools_gh="~/gh", ci_enabled=True, repo_github="a/b")
        found = findings()
    assert (found["herdr"].state, found["gh"].detail) == ("ok", "version 1.0 is too old")


def test_the_real_herdr(request):
    program = real_herdr()  # before the PATH is emptied
    folder, configure = map(request.getfixturevalue, ("folder", "configure"))
    (folder / "bin/herdr").symlink_to(program)
    with RealHerdr(folder / "herdr", dict(os.environ)) as herdr:
        configure(tools_herdr_socket=str(herdr.socket))
        assert findings()["herdr"].state == "ok"


@pytest.mark.parametrize(
    ("changes", "name", "state", "words"),
    [
        ({}, "herdr", "failure", "no.sock"),
        ({"limits_agents": 0}, "config", "failure", "limits.agents"),
        ({"repo_base": "main"}, "base", "failure", "no branch main"),
        ({"repo_remote": "origin"}, "remote", "failure", "no remote origin"),
        ({"verify_commands": []}, "verify", "failure", "unverified"),
        ({"repo_setup": ["true", "exit 3"]}, "worktree", "failure", "set-up command `exit 3`"),
        ({"verify_commands": ["seq 99; false"]}, "worktree", "failure", "| 99\n  | [exit code 1]"),
        ({"verify_commands": ["test -e huntaway.toml"]}, "worktree", "failure", "verify command"),
        ({"repo_setup": ["touch made.o"]}, "leftovers", "warning", "made.o"),
        ({"landing_mode": "pull-request"}, "landing", "failure", "GitHub"),
        ({"ci_enabled": True}, "ci", "warning", "no checks"),
        ({"landing_merged_by": "user"}, "merged_by", "warning", "no effect"),
        ({"prompts_folder": "gone"}, "prompts", "failure", "not a folder"),
        ({"tools_claude": "/no/claude"}, "claude", "failure", "not found"),
        ({"tools_claude": "/no/claude-2"}, "claude", "failure", "named claude"),
        ({"sessions_kind": "nobody"}, "nobody", "warning", "PATH"),
        ({"sessions_kinds.reviewer": ["claude", "nobody"]}, "nobody", "warning", "PATH"),
        ({"ci_enabled": True, "repo_github": "acme/widgets"}, "gh", "failure", "not found"),
        ({"ci_enabled": True, "repo_github": "widgets"}, "gh", "failure", "no repository"),
    ],
)
def test_a_fault_is_named(configure, changes, name, state, words):
    configure(**changes)
    finding = findings()[name]
    assert finding.state == state
    assert words in finding.detail


def test_gh_is_checked_only_where_it_is_needed(configure):
    configure(repo_github="acme/widgets")
    assert "gh" not in findings()


def test_the_real_gh(folder, configure):
    gh = {"tools_gh": str(tool("gh")), "ci_enabled": True}
    with GitHubStandIn(folder / "github", None) as github:
        os.environ.update(github.environment)
        configure(repo_github="acme/widgets", **gh)
        assert findings()["gh"].state == "ok"
        configure(repo_github="acme/other", **gh)
        assert "correct repo.github" in findings()["gh"].fix
        del os.environ["GH_TOKEN"]
        assert findings()["gh"].detail == "not logged in"


@pytest.mark.parametrize(
    ("facts", "state", "words"),
    [
        ({"full_name": "acme/gadgets"}, "failure", "is now acme/gadgets"),
        ({"archived": True}, "failure", "archived"),
        ({"permissions": {"push": False}}, "warning", "may not write"),
        ({"private": True}, "warning", "this token"),
    ],
)
async def test_a_repository_that_gh_can_read_may_still_be_of_no_use(folder, facts, state, words):
    setup = Setup(Repo("trunk", github="Acme/widgets"), Tools(gh=str(tool("gh"))))
    with GitHubStandIn(folder / "github", None) as github:
        os.environ.update(github.environment, CLICOLOR_FORCE="1")
        github.facts, github.hides_checks = facts, True
        [finding] = await check_github(setup)
    assert finding.state == state
    assert words in finding.detail


def test_tools_that_are_too_old_are_failures(folder, configure):
    script(folder / "bin/gh", "echo gh version 2.4.0+dfsg1")
    script(folder / "bin/claude", "echo 2.1.99")
    configure(repo_github="acme/widgets", ci_enabled=True)
    found = findings()
    assert (found["gh"].state, found["gh"].fix) == ("failure", "install gh 2.23 or later")
    assert (found["claude"].state, found["claude"].fix) == ("failure", "update to 2.1.224 or later")


def test_hooks_that_are_off_are_a_warning_unless_the_project_turns_them_on(home, folder, configure):
    for place, is_off in ((folder / "home", True), (home.repository, False)):
        (place / ".claude").mkdir()
        (place / ".claude/settings.json").write_text(json.dumps({"disableAllHooks": is_off}))
        assert ("hooks" in findings()) == is_off


def test_the_real_claude(folder, configure):
    os.environ["CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC"] = "1"
    configure(tools_claude=str(tool("claude")))
    assert findings()["claude"].state == "ok"


def test_an_old_claude_and_a_trusted_parent_are_warnings(folder, configure):
    script(folder / "bin/claude", "echo 2.1.200")
    trust = {"projects": {str(folder): {"hasTrustDialogAccepted": True}}}
    (folder / "home/.claude.json").write_text(json.dumps(trust))
    found = findings()
    assert found["claude"].state == found["folder trust"].state == "warning"


def test_git_must_be_recent_and_know_who_commits(folder, git, configure):
    git("config", "user.useConfigOnly", "true")
    del os.environ["GIT_COMMITTER_EMAIL"]
    assert "user.email" in findings()["git"].fix
    pretend = '[ "$1" = --version ] && echo git version 2.30.9 && exit'
    script(folder / "bin/git", f'{pretend}\nexec {shutil.which("git")} "$@"')
    assert findings()["git"].fix == "install git 2.31 or later"


def test_a_base_that_was_never_pushed_is_a_warning(folder, git, configure):
    git("init", "--bare", folder / "bare")
    git("remote", "add", "origin", folder / "bare")
    configure(repo_remote="origin")
    assert findings()["base"].state == "warning"
    git("push", "origin", "trunk")
    assert findings()["base"].state == "ok"


def test_a_branch_called_huntaway_is_named_with_its_fix(git, configure):
    configure()
    git("branch", "huntaway")
    finding = findings()["branches"]
    assert (finding.state, "git branch -m huntaway" in finding.fix) == ("failure", True)


def test_the_state_folder_must_be_private_and_have_room(home, configure, monkeypatch):
    home.folder().chmod(0o755)
    assert "chmod 700" in findings()["state"].fix
    home.state.chmod(0o700)
    monkeypatch.setattr(shutil, "disk_usage", lambda _: SimpleNamespace(free=1))
    assert findings()["state"].state == "failure"


def test_with_no_config_or_no_repository(home, folder, monkeypatch):
    assert "huntaway init" in findings()["config"].fix
    monkeypatch.chdir(folder)
    assert "inside your repository" in findings()["git"].fix


def test_a_damaged_store_is_a_failure(home, configure):
    configure()
    (home.folder("store") / "state.db").write_bytes(b"no database" * 1000)
    assert "damaged" in findings()["state"].detail


def test_the_quick_checks_of_a_run_start_no_command(home, folder, configure):
    configure(repo_setup=[f"touch {folder}/ran"])
    anyio.run(examine, home, backend="trio")
    assert not (folder / "ran").exists()
    assert findings()["worktree"].state == "ok"
    assert (folder / "ran").exists()


@pytest.mark.parametrize("typed", ["n\n", ""])
def test_a_live_trial_needs_a_yes(home, configure, typed):
    result = CliRunner().invoke(doctor, ["--live"], input=typed)
    assert "nothing was started" in str(result.exception)
    assert not home.state.parent.exists()


def test_a_live_trial_needs_herdr(configure):
    result = CliRunner().invoke(doctor, ["--live", "--yes"])
    assert result.exit_code == 1
    assert "the toy ticket was not tried" in result.output
