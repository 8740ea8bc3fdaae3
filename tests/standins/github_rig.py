"""A GitHub tracker, the stand-in that it talks to, and a bare remote, in one test's folder."""

from contextlib import contextmanager

import attrs

from actors.base.config import Config
from adapters.ports.github import GitHubClient, GitHubForge, GitHubIssues, Pace
from adapters.ports.trackers.router import Router
from adapters.project.home import Home
from adapters.project.settings import Repo, Settings, Setup, Tools
from tests.standins.github import GitHubStandIn
from tests.standins.github_remote import Remote
from tests.standins.tools import bare_environment, tool

BRISK = Pace(between_writes=0, settle=0)


def tracker_in(
    folder,
    env,
    *,
    state="state",
    repository="acme/widgets",
    gh=None,
    clock=None,
    config=None,
    **pace,
):
    setup = Setup(Repo("trunk", "origin", github=repository), Tools(gh=gh or str(tool("gh"))))
    home, settings = Home(folder, folder / state), Settings(config or Config(), setup)
    client = GitHubClient(home, lambda: settings, env, attrs.evolve(BRISK, **pace))
    client.polls.clock = clock or client.polls.clock
    return Router(GitHubIssues(client), GitHubForge(client), client.quicken)


class Rig:
    def __init__(self, folder, github):
        self.folder, self.github = folder, github
        self.env = bare_environment(folder / "home", tool("gh").parent) | github.environment
        self.ask = self.tracker()

    def tracker(self, **options):
        """A new one, as after a restart."""
        return tracker_in(self.folder, self.env, **options)

    def commit(self, branch, name, text="text", parent="trunk"):
        """Adds one file on `branch`, which starts from `parent` if it is new."""
        remote = self.github.remote
        tip = remote.tip(branch) or remote.tip(parent)
        entries = remote.git("ls-tree", tip).splitlines() if tip else []
        blob = remote.git("hash-object", "-w", "--stdin", text=text)
        tree = remote.git("mktree", text="\n".join([*entries, f"100644 blob {blob}\t{name}\n"]))
        commit = remote.git("commit-tree", tree, "-m", name, *(("-p", tip) if tip else ()))
        remote.git("update-ref", f"refs/heads/{branch}", commit)
        return commit


@contextmanager
def github_rig(folder):
    Remote(folder, folder).git("init", "--bare", "--initial-branch=trunk", "remote.git")
    with GitHubStandIn(folder, folder / "remote.git") as github:
        rig = Rig(folder, github)
        rig.commit("trunk", "README")
        yield rig
