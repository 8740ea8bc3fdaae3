"""Forks, SSH aliases and a remote that is not `repo.github`, with the real git, ssh and gh."""

import os
import shutil

import anyio
import pytest
from click.testing import CliRunner
from msgspec.structs import replace

from actors.agent.landing.policy import objection
from actors.base.config import Landing
from actors.ports import issues
from actors.ports.forge import OpenPull, ReadProtection, ReadPull, RerunChecks
from actors.ports.repo import CreateWorktree, Publish, ReadBase
from adapters.ports.git.repo import GitRepo
from adapters.ports.github import GitHubClient, GitHubForge, GitHubIssues, github_of
from adapters.ports.trackers.router import Router
from adapters.project.settings import DEFAULTS, Repo, Settings, Setup, Tools, read_settings
from adapters.ui.cli.maintenance import init
from adapters.ui.setup.doctor.git import check_git
from runtime import Done
from tests.standins.github import GitHubStandIn
from tests.standins.github_remote import Remote
from tests.standins.github_rig import BRISK
from tests.standins.tools import tool

FORKED = Repo("trunk", "upstream", github="acme/widgets", fork="origin")
SSH_CONFIG = """\
Host gh-work github.com_work
  HostName github.com
Host corp
  HostName github.example.com
Host github-lookalike
  HostName gitlab.com
"""
needs_ssh = pytest.mark.skipif(not shutil.which("ssh"), reason="ssh is not installed")


@pytest.fixture
def github(home, git, folder):
    """The clone is as `gh repo fork --clone` leaves it."""
    for remote, owner in (("origin", "owner"), ("upstream", "acme")):
        url = f"https://github.com/{owner}/widgets.git"
        git("clone", "--bare", ".", folder / owner)
        git("config", f"url.{folder / owner}.insteadOf", url)
        git("remote", "add", "--fetch", remote, url)
    (folder / "bin/gh").symlink_to(tool("gh"))
    with GitHubStandIn(folder / "github", folder / "acme") as github:
        github.forks["owner"] = Remote(folder / "owner", folder)
        os.environ.update(github.environment)
        yield github


def settings_of(repo):
    return lambda: Settings(DEFAULTS.config, Setup(repo, Tools()))


def tracker(home, repo):
    client = GitHubClient(home, settings_of(repo), pace=BRISK)
    return Router(GitHubIssues(client), GitHubForge(client))


@pytest.mark.parametrize(
    ("url", "repository"),
    [
        ("git@github.com:acme/a.js.git", "acme/a.js"),
        ("ssh://git@ssh.github.com:443/acme/a", "acme/a"),
        ("git@github-work:acme/a", "acme/a"),
        ("git@github.com_home:acme/a", "acme/a"),
        ("https://github.example.com/acme/a/", "github.example.com/acme/a"),
        ("https://gitlab.com/acme/a", ""),
        ("/srv/github.com/acme/a", ""),
        ("hub:acme/a", "acme/a"),
        pytest.param("gh-work:acme/a.git", "acme/a", marks=needs_ssh),
        pytest.param("work:acme/a.git", "acme/a", marks=needs_ssh),
        pytest.param("ssh://git@github.com_work/acme/a", "acme/a", marks=needs_ssh),
        pytest.param("git@corp:acme/a", "github.example.com/acme/a", marks=needs_ssh),
        pytest.param("git@github-lookalike:acme/a", "", marks=needs_ssh),
    ],
)
async def test_the_github_repository_is_read_from_the_url(home, git, folder, url, repository):
    (folder / "ssh").write_text(SSH_CONFIG)
    git("config", "core.sshCommand", f"ssh -F {folder / 'ssh'}")
    git("config", "url.https://github.com/.insteadOf", "hub:")
    git("config", "url.git@gh-work:.insteadOf", "work:")
    git("remote", "add", "origin", url)
    assert await github_of(home.repository, "origin") == repository


def test_init_recognises_a_fork(home, git, github):
    result = CliRunner().invoke(init, ["--yes"])
    assert "by pull request from your fork" in result.output
    assert read_settings(home).setup.repo == FORKED
    assert {each.state for each in anyio.run(check_git, home, FORKED)} == {"ok"}

    git("config", "remote.origin.gh-resolved", "base")
    CliRunner().invoke(init, ["--yes", "--force"])
    assert read_settings(home).setup.repo == Repo("trunk", "origin", github="owner/widgets")


@pytest.mark.parametrize("remote", ["origin", "upstream"])
async def test_a_remote_that_is_not_the_project_closes_nothing_there(home, git, github, remote):
    git("config", "remote.upstream.pushurl", "git@github.com:owner/widgets")
    repo, number = Repo("trunk", remote, github="acme/widgets"), github.add_issue("Bug")
    [fault] = (each for each in await check_git(home, repo) if each.state == "failure")
    assert "owner/widgets, but repo.github is acme/widgets" in fault.detail
    assert "repo.fork" in fault.fix
    for request in (ReadProtection(), issues.CloseIssue(number)):
        assert fault.detail in (await tracker(home, repo)(request)).error
    assert not github.writes


async def test_a_branch_goes_to_the_fork_and_its_pull_request_to_the_project(home, git, github):
    github.permissions |= {"owner": "read", "ann": "write"}
    git("commit", "--allow-empty", "-m", "The fork lacks this")
    git("push", "upstream", "trunk")
    repo, ask = GitRepo(home, settings_of(FORKED)), tracker(home, FORKED)
    assert (await repo(ReadBase())).commit == github.remote.tip("trunk")
    tree = (await repo(CreateWorktree(1))).worktree
    git("-C", tree, "commit", "--allow-empty", "-m", "Mend")
    head = github.remote.git("rev-parse", "HEAD", cwd=tree)
    branch = (await repo(Publish(1, head))).branch
    assert (github.forks["owner"].tip(branch), github.remote.tip(branch)) == (head, None)

    github.add_pull(branch, "trunk", "From another fork", owner="bob")
    pull = await ask(OpenPull(branch, "trunk", "Mend", ""))
    assert (pull.head, pull.wording.title) == (head, "Mend")
    github.add_comment(pull.number, "Add a test", "ann")
    github.add_comment(pull.number, "Add my link", "stranger")
    assert [each.author for each in (await ask(ReadPull(pull.number))).remarks] == ["ann"]


async def test_with_no_write_access_a_refusal_names_its_cause_and_is_final(home, github):
    github.permissions["owner"] = "read"
    ask, number = tracker(home, FORKED), github.add_issue("Bug")
    protection = await ask(ReadProtection())
    assert (protection.pull_request, protection.read_only) == (True, True)
    assert not objection(Landing(), protection)
    assert "gh repo fork" in objection(Landing(), replace(protection, from_fork=False))[1]
    for request in (
        issues.CloseIssue(number),
        issues.SetHold(number, on=True),
        issues.PostIssue("key", 0, "Repair", "", priority="urgent"),
    ):
        refusal = await ask(request)
        assert (refusal.code, refusal.transient) == (issues.READ_ONLY, False)
    assert await ask(RerunChecks("key", github.remote.tip("trunk"))) == Done()
    assert [each.status for each in github.writes] == [403, 403]
