"""A real repository, what its agents, teammates and user do to it, and what must hold all the same.

Each piece of content holds a token of its own, so that plain git can tell where it has got to.
"""

import re
import shutil
from itertools import count
from pathlib import Path

import attrs

from actors.base.config import VerifySettings
from actors.ports.repo import Branch
from tests.ports.git.yard import Yard

CLONES = ("full", "no remote", "shallow", "sparse", "partial")
# It needs each file that is named in needs/, and fails on two flags together.
CHECK = """date > verify.log
for each in needs/*; do test ! -e $each || test -e "$(cut -d' ' -f1 $each)" || exit 1; done
test ! -e flags/up || test ! -e flags/down
"""
VERIFY = VerifySettings(("sh check.sh",))
SECRET = "the-users-secret"
_TOKEN = r"token-[0-9]+"
_FIRST_FILES = {
    ".gitignore": "*.log\nlib/\ndeps/\n",
    "check.sh": CHECK,
    "settings": "as they come\n",
    "shared": "".join(f"line {number}\n" for number in range(6)),
    "src/main": "main\n",
}


@attrs.define
class Ticket:
    number: int
    by_commit: bool
    parent: "Ticket | None"
    branch: Branch
    stage: str = "building"  # then accepted, merged, finished; or closed, with no change
    stale: bool = False
    reviewed: str = ""  # a patch
    shown: set[str] = attrs.Factory(set)  # the tokens of its own that were in the reviewed head
    pull_head: str = ""
    merged: str = ""

    @property
    def folder(self):
        return Path(self.branch.worktree)


class World(Yard):
    def __init__(self, folder, clone):
        super().__init__(folder, remote=clone != "no remote")
        self.numbers = count(1)
        self.owners = {}  # by token: a ticket's number, or 0 for a teammate
        self.cleared = set()  # tokens that a reviewer was shown, or that a teammate pushed
        self.dropped = set()  # tokens that a force-push took off the base
        self.lines = set()  # tokens in the shared file, which a later edit may replace
        self.heads = set()  # all that the port has reported
        self.write(self.clone, _FIRST_FILES)
        self.tips = [self.push({})]
        self.theirs = folder / "theirs" if self.bare else self.clone
        if self.bare:
            self._clone_anew(clone)
        (self.clone / "env.log").write_text(SECRET)
        self.configure(copy=("env.log",), setup=("mkdir -p deps; date > deps/installed",))

    def _clone_anew(self, clone):
        options = {"shallow": ["--depth=1"], "partial": ["--filter=blob:none"]}.get(clone, [])
        self.git(self.bare, "config", "uploadpack.allowFilter", "true")
        self.git(self.folder, "clone", "--template=", self.bare, self.theirs)
        shutil.rmtree(self.clone)
        self.git(self.folder, "clone", "--template=", *options, self.bare.as_uri(), self.clone)
        if clone == "sparse":
            patterns = ("/*", "!/src", "!/flags")
            self.git(self.clone, "sparse-checkout", "set", "--no-cone", *patterns)

    def token(self, owner):
        token = f"token-{next(self.numbers)}"
        self.owners[token] = owner
        return token

    def write(self, folder, files):
        for name, text in files.items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_text(text)

    def save(self, folder, files, *options):
        self.write(folder, files)
        sparse = ["--sparse"] if (self.clone / ".git/info/sparse-checkout").exists() else []
        self.git(folder, "add", "--all", *sparse)
        self.git(folder, "commit", "--allow-empty", "-m", f"Step {next(self.numbers)}", *options)

    def edit_shared(self, folder, owner, line):
        lines = (folder / "shared").read_text().splitlines()
        lines[line] = self.token(owner)
        self.lines.add(lines[line])
        self.save(folder, {"shared": "\n".join([*lines, ""])})

    def tokens(self, commit, folder=None):
        found = self.git(folder or self.clone, "grep", "-ohE", _TOKEN, commit, check=False)
        return set(found.split())

    def own_tokens(self, ticket, commit):
        return {each for each in self.tokens(commit) if self.owners[each] == ticket.number}

    def on_base(self):
        return self.tokens("trunk", self.bare)

    def history(self, *revisions, folder=None):
        """All that the commits hold or have held, as text."""
        return self.git(folder or self.clone, "log", "--patch", "-m", "--format=", *revisions)

    def tokens_in(self, folder):
        files = (each for each in folder.rglob("*") if each.is_file())
        return tokens_of("".join(each.read_text(errors="replace") + "\n" for each in files))

    def base_has_moved(self):
        if self.tip() != self.tips[-1]:
            self.tips.append(self.tip())


def tokens_of(text):
    return set(re.findall(_TOKEN, text))


@attrs.frozen
class Agent:
    """Each public method is something that a session may do in its worktree."""

    world: World
    ticket: Ticket

    def adds_a_file(self, *options):
        token = self._token()
        self._save({f"work/{token[6:]}": f"{token}\n"}, *options)

    def edits_the_first_line(self):
        self.world.edit_shared(self.ticket.folder, self.ticket.number, 0)

    def edits_the_last_line(self):
        self.world.edit_shared(self.ticket.folder, self.ticket.number, -1)

    def raises_a_flag(self):
        self._save({f"flags/{'up' if self.ticket.number % 2 else 'down'}": "set\n"})

    def relies_on_an_ignored_file(self):
        token = self._token()
        path = f"src/lib/{token[6:]}"
        self._save({path: token, f"needs/{token[6:]}": f"{path} {self._token()}\n"})

    def leaves_ignored_notes(self):
        self._write({"notes.log": self._token(), "deps/patched": self._token()})

    def leaves_a_file_uncommitted(self):
        self._write({f"draft-{next(self.world.numbers)}": self._token()})

    def hides_an_edit(self):
        self._git("update-index", "--assume-unchanged", "settings")
        self._write({"settings": self._token()})

    def nests_an_ignored_repository(self):
        self._nest("lib/tool")

    def commits_a_nested_repository(self):
        self._nest(f"app-{next(self.world.numbers)}")
        self._save({})

    def commits_conflict_markers(self):
        self._save({"marked": f"<<<<<<< HEAD\n{self._token()}\n=======\n>>>>>>> trunk\n"})

    def commits_a_key_and_removes_it(self):
        self._save({"key": self._token()})
        (self.ticket.folder / "key").unlink()
        self._save({})

    def commits_the_users_copy(self):
        self._git("add", "--force", "env.log")
        self._save({})

    def amends(self):
        self.adds_a_file(*(["--amend"] if self._has_own_commit() else []))

    def resets_its_last_commit(self):
        if self._has_own_commit():
            self._git("reset", "--hard", "HEAD^")

    def empties_its_branch(self):
        self._git("reset", "--hard", self.ticket.branch.base)

    def merges_the_base(self):
        self._try("merge", "--no-edit", "-X", "ours", self._fetch())

    def edits_in_a_merge(self):
        if self._try("merge", "--no-ff", "--no-commit", "-X", "ours", self._fetch()):
            self.adds_a_file()

    def rebases(self):
        self._try("rebase", "-X", "theirs", self._fetch())

    def starts_again(self, onto):
        """What a session does when it is told of a fault."""
        self._git("update-index", "--no-assume-unchanged", "settings")
        self._git("reset", "--hard", onto)
        for nested in self.ticket.folder.glob("app-*/.git"):
            shutil.rmtree(nested)
        self.adds_a_file()

    def _has_own_commit(self):
        subject = self._git("log", "--max-count=1", "--format=%s")
        is_own = self._git("rev-parse", "HEAD") != self.ticket.branch.base
        added = tokens_of(self._git("show", "--format=", "--first-parent"))
        owners = {self.world.owners[token] for token in added}
        return is_own and subject.startswith("Step") and owners == {self.ticket.number}

    def _fetch(self):
        if not self.world.bare:
            return "trunk"
        self._git("fetch", "origin", "trunk")
        return "FETCH_HEAD"

    def _try(self, command, *arguments):
        try:
            self._git(command, *arguments)
        except AssertionError:
            self.world.git(self.ticket.folder, command, "--abort", check=False)
            return False
        return True

    def _nest(self, path):
        self._git("init", "--template=", path)
        self.world.commit(self.ticket.folder / path, {"main": self._token()})

    def _token(self):
        return self.world.token(self.ticket.number)

    def _write(self, files):
        self.world.write(self.ticket.folder, files)

    def _save(self, files, *options):
        self.world.save(self.ticket.folder, files, *options)

    def _git(self, *arguments):
        return self.world.git(self.ticket.folder, *arguments)


@attrs.frozen
class Teammate:
    """With no remote this is the user, in the checkout that huntaway lands in."""

    world: World

    def pushes_a_file(self):
        world, token = self.world, self.world.token(0)
        self.catch_up()
        world.save(world.theirs, {f"work/{token[6:]}": f"{token}\n"})
        self._push_own()

    def edits_the_first_line(self):
        self.catch_up()
        self.world.edit_shared(self.world.theirs, 0, 0)
        self._push_own()

    def force_pushes_the_tip_away(self):
        world = self.world
        if len(world.tips) > 1:
            self.catch_up()
            gone = world.tips.pop()
            world.git(world.theirs, "reset", "--hard", world.tips[-1])
            had = tokens_of(world.history(gone, folder=world.theirs))
            world.dropped |= had - tokens_of(world.history("HEAD", folder=world.theirs))
            self.push()

    def rewords_the_tip(self):
        world = self.world
        if len(world.tips) > 1:
            self.catch_up()
            world.tips.pop()
            world.save(world.theirs, {}, "--amend")
            self.push()

    def catch_up(self):
        if self.world.bare:
            self.world.git(self.world.theirs, "fetch", "origin")
            self.world.git(self.world.theirs, "reset", "--hard", "origin/trunk")

    def push(self):
        if self.world.bare:
            self.world.git(self.world.theirs, "push", "--force", "origin", "trunk")
        self.world.base_has_moved()

    def _push_own(self):
        self.world.cleared |= {token for token, owner in self.world.owners.items() if not owner}
        self.push()


@attrs.frozen
class User:
    world: World
    ticket: Ticket

    def deletes_the_worktree(self):
        shutil.rmtree(self.ticket.folder, ignore_errors=True)

    def deletes_the_branch(self):
        self._git("update-ref", "-d", f"refs/heads/huntaway/{self.ticket.number}")

    def deletes_both_and_collects_garbage(self):
        self.deletes_the_worktree()
        self._git("worktree", "prune")
        self.deletes_the_branch()
        self._git("gc", "--prune=now")

    def deletes_the_tracking_ref(self):
        self._git("update-ref", "-d", "refs/remotes/origin/trunk")

    def fetches(self):
        if self.world.bare:
            self._git("fetch", "origin")

    def _git(self, *arguments):
        self.world.git(self.world.clone, *arguments)
