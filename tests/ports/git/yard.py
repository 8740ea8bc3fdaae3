"""A user's clone, its bare remote if it has one, and the port on top of them."""

import re
import shutil
import subprocess
from pathlib import Path

import anyio
from msgspec.structs import replace

from actors.base.config import Config, VerifySettings
from actors.ports.repo import (
    Branch,
    BuildTrain,
    CreateWorktree,
    Inspect,
    Landed,
    Merge,
    ReviewedChange,
    VerifyHead,
)
from adapters.ports.git.repo import GitRepo
from adapters.project.home import Home
from adapters.project.settings import Repo, Settings, Setup
from tests.standins.tools import bare_environment

GIT = shutil.which("git")
VERSION = tuple(map(int, re.findall(rb"\d+", subprocess.check_output([GIT, "--version"]))))
PASS = VerifySettings(("true",))
LINES = "".join(f"line {number}\n" for number in range(20))


class Yard:
    def __init__(self, folder, *, remote):
        self.folder, self.env = folder, bare_environment(folder / "home")
        self.clone, self.bare = folder / "the clone", folder / "remote.git" if remote else None
        self.home = Home(self.clone, folder / "state")
        self.repo = Repo("trunk", "origin" if remote else "")
        self.git(folder, "init", "--template=", "-b", "trunk", self.clone)
        self.commit(self.clone, {"a.txt": LINES, "b.txt": "b\n", ".gitignore": "*.log\n"})
        if remote:
            self.git(folder, "clone", "--template=", "--bare", self.clone, self.bare)
            self.git(self.clone, "remote", "add", "origin", self.bare)

    @property
    def port(self):
        """A new one each time, as after a restart."""
        return GitRepo(self.home, lambda: Settings(Config(), Setup(self.repo)), self.env)

    async def __call__(self, request):
        return await self.port(request)

    def configure(self, **settings):
        self.repo = replace(self.repo, **settings)

    def git(self, folder, *arguments, check=True):
        ran = subprocess.run(
            ["git", *arguments], cwd=folder, env=self.env, capture_output=True, text=True
        )
        assert ran.returncode == 0 or not check, ran.stderr
        return ran.stdout.rstrip()

    def commit(self, folder, files, message="Change"):
        for name, text in files.items():
            (Path(folder) / name).parent.mkdir(parents=True, exist_ok=True)
            (Path(folder) / name).write_text(text)
        self.git(folder, "add", "--all")
        self.git(folder, "commit", "-m", message)
        return self.git(folder, "rev-parse", "HEAD")

    def push(self, files):
        """Somebody else moves the base."""
        if self.bare:
            self.git(self.clone, "pull", "--ff-only", "origin", "trunk", check=False)
        head = self.commit(self.clone, files, "Elsewhere")
        if self.bare:
            self.git(self.clone, "pull", "--rebase", "origin", "trunk")
            self.git(self.clone, "push", "origin", "trunk")
            return self.tip()
        return head

    def reset_base(self, commit):
        """Somebody else rewrites the base."""
        self.git(self.clone, "reset", "--hard", commit)
        if self.bare:
            self.git(self.clone, "push", "--force", str(self.bare), "trunk")

    def read(self, commit, name):
        return self.git(self.clone, "show", f"{commit}:{name}")

    def files(self, commit):
        return set(self.git(self.clone, "ls-tree", "-r", "--name-only", commit).splitlines())

    def log(self, base, head, shape="%s"):
        """Oldest first."""
        selection = ("--reverse", f"--format={shape}", f"{base}..{head}")
        return self.git(self.clone, "log", *selection).splitlines()

    def tip(self, branch="trunk"):
        return self.git(self.bare or self.clone, "rev-parse", "--verify", "-q", branch, check=False)

    def worktrees(self):
        return self.git(self.clone, "worktree", "list").count("\n")

    def script(self, path, body):
        path.parent.mkdir(exist_ok=True)
        path.write_text(f"#!/bin/sh\n{body}\n")
        path.chmod(0o755)

    async def work(self, ticket, files, start=""):
        branch = await self(CreateWorktree(ticket, start))
        assert isinstance(branch, Branch), branch
        self.commit(branch.worktree, files, f"Ticket {ticket}")
        return await self(Inspect(ticket, branch.base))

    async def more(self, branch, files, message="More"):
        self.commit(branch.worktree, files, message)
        return await self(Inspect(reviewed(branch).ticket, branch.base))

    async def train(self, *branches, by_commit=False, **options):
        changes = tuple(reviewed(branch, by_commit=by_commit) for branch in branches)
        return await self(BuildTrain(changes, **options))

    async def land(self, *branches, **options):
        train = await self.train(*branches, **options)
        last = train.cars[-1]
        assert await self(Merge(last.ticket, last.commit, train.tip)) == Landed(last.commit)
        return train

    async def verify(self, *commands, **settings):
        return await self(VerifyHead(1, VerifySettings(commands, **settings)))


def reviewed(branch, *, by_commit=False):
    ticket = int(Path(branch.worktree).name)
    return ReviewedChange(ticket, branch.base, branch.head, f"Change {ticket}", by_commit)


def inside(branch, name=""):
    return Path(branch.worktree, name)


async def appears(path):
    with anyio.fail_after(60):
        while not path.exists():  # noqa: ASYNC110
            await anyio.sleep(0.02)
