"""What a session's git moves is found, and nothing that anybody else moves."""

import shlex
import subprocess
from pathlib import Path

import pytest

from actors.ports import repo as port
from adapters.ports.git import session_hooks
from adapters.project.home import Home
from runtime import Done, Failed
from tests.ports.git.yard import reviewed

SESSION = "agent-m1-1"
TRUNK = "refs/heads/trunk"


class Session:
    """It works on ticket 1, where it has committed."""

    def __init__(self, yard, branch):
        self.yard, self.branch = yard, branch
        self.exports = session_hooks.install(yard.home, SESSION, Path(branch.worktree))

    def __call__(self, lines):
        ran = subprocess.run(
            ["sh", "-ec", f"{self.exports}\n{lines}"],
            cwd=self.branch.worktree,
            env=self.yard.env | {"checkout": str(self.yard.clone)},
            capture_output=True,
            text=True,
        )
        assert ran.returncode == 0, ran.stderr
        return ran.stdout.strip()

    def user(self, *arguments):
        return self.yard.git(self.yard.clone, *arguments)

    async def moves(self):
        return (await self.yard(port.FindStrayMoves())).moves

    async def settle(self, put_back=True):
        assert await self.yard(port.SettleMoves(await self.moves(), put_back)) == Done()

    def refs(self):
        listed = self.user("for-each-ref", "--format=%(refname) %(objectname)").splitlines()
        return {ref for ref in listed if "-kept.moved." not in ref}


async def session_in(yard):
    yard.home = Home(yard.clone, yard.folder / 'it\'s "the" [state]')
    return Session(yard, await yard.work(1, {"one.txt": "1\n"}))


@pytest.fixture
async def session(local):
    return await session_in(local)


async def test_every_kind_of_move_is_told_kept_and_put_back(local, session):
    other = await local.work(2, {"two.txt": "2\n"})
    base, head = session.branch.base, session.branch.head
    for name in ("moved", "deleted", "renamed", "pushed", "fetched", "détaché"):
        session.user("branch", name)
    session.user("tag", "-a", "v1", "-m", "One")
    tag = session.user("rev-parse", "v1")
    kept = session.user("for-each-ref", "--format=%(refname)", "refs/huntaway-kept.2.*").split()[0]
    kept_commit = session.user("rev-parse", kept)
    session.user("pack-refs", "--all")
    before = session.refs()

    session(f"""
        git branch -f moved; git branch -D deleted; git branch -m renamed mine; git branch made
        git push . HEAD:pushed; git fetch . HEAD:fetched; git update-ref refs/heads/détaché HEAD
        git tag -d v1; git tag v2; git update-ref -d {kept}
        git -C ../2 reset --soft HEAD~
    """)
    session.user("branch", "-D", "mine")

    moves = await session.moves()
    assert {(move.ref, move.before, move.after, move.command) for move in moves} == {
        ("refs/heads/moved", base, head, "branch"),
        ("refs/heads/deleted", base, "", "branch"),
        ("refs/heads/renamed", base, "", "branch"),
        ("refs/heads/made", "", head, "branch"),
        ("refs/heads/pushed", base, head, "receive-pack"),
        ("refs/heads/fetched", base, head, "fetch"),
        ("refs/heads/détaché", base, head, "update-ref"),
        ("refs/tags/v1", tag, "", "tag"),
        ("refs/tags/v2", "", head, "tag"),
        (kept, kept_commit, "", "update-ref"),
        ("refs/heads/huntaway/2", other.head, base, "reset"),
    }
    assert {(move.session, move.is_base, move.can_go_back) for move in moves} == {
        (SESSION, False, True)
    }
    session.user("gc", "--quiet", "--prune=now")
    await session.settle()
    assert session.refs() == before
    assert await local(port.SettleMoves(moves, True)) == Done()
    assert not await session.moves()


@pytest.mark.parametrize("kind", ["--no-bare", "--bare"])
async def test_a_move_is_seen_when_the_user_works_in_a_linked_worktree(local, kind, monkeypatch):
    monkeypatch.setenv("HUNTAWAY_STATE_DIR", str(local.folder / "states"))
    local.git(local.folder, "clone", kind, local.clone, "main")
    local.git(local.folder / "main", "worktree", "add", "../linked")
    local.home = Home.find(local.folder / "linked")
    session = Session(local, await local.work(1, {"one.txt": "1\n"}))

    session("git branch made")

    assert [move.ref for move in await session.moves()] == ["refs/heads/made"]


async def test_its_own_work_and_what_others_move_meanwhile_raise_nothing(hosted):
    session = await session_in(hosted)
    other = await hosted.work(2, {"two.txt": "2\n"})
    hosted.script(hosted.folder / "user", 'cd "$1"; git commit --allow-empty -m Mine; git tag $$')
    as_user = shlex.join(("env", "-i", *map("=".join, hosted.env.items()), f"{hosted.folder}/user"))
    await hosted.land(other)
    hosted.git(hosted.bare, "tag", "theirs", "trunk")

    session(f"""
        {as_user} "$checkout"
        git fetch origin; git rebase origin/trunk; git commit --amend -m Amended
        echo more >> one.txt; git stash; git stash pop; git commit -am More
        git checkout -b trial; git checkout huntaway/1; git branch -D trial
        git bisect start HEAD HEAD~2; git bisect reset; git gc --quiet
        git clone . "$TMPDIR/test"; git -C "$TMPDIR/test" branch trunk
        {as_user} "$checkout"
    """)

    assert session.user("tag").count("\n") == 2
    assert not await session.moves()


@pytest.mark.parametrize("folder", [".git/hooks", "tools"])
async def test_the_users_hooks_run_as_ever_and_commits_keep_their_authors(local, session, folder):
    heard = local.folder / "heard"
    if folder == "tools":
        session.user("config", "core.hooksPath", str(local.clone / folder))
    local.script(local.clone / folder / "pre-commit", "test ! -e secret")
    local.script(local.clone / folder / "commit-msg", 'git config core.hooksPath >> "$1"; true')
    refuses = f"cat >> {heard}; ! grep -q refs/tags {heard}"
    local.script(local.clone / folder / "reference-transaction", refuses)

    said = session("""
        touch secret; if git commit --allow-empty -m Leak; then exit 1; fi
        rm secret; git commit -q --allow-empty -m Fine
        if git tag v1; then exit 1; fi
        git log -1 --format='%an <%ae> %cn <%ce> %s'
    """)

    own_setting = f" {local.clone / folder}" if folder == "tools" else ""
    assert said == f"Test <test@example.com> Test <test@example.com> Fine{own_setting}"
    assert "refs/heads/huntaway/1" in heard.read_text()
    assert not await session.moves()


async def test_nothing_lands_on_or_starts_from_a_moved_base_until_it_is_back(local, session):
    branch, other = session.branch, await local.work(2, {"two.txt": "2\n"})
    train = await local.train(other)
    session("git commit --allow-empty -m Unseen; echo x > x; git add x; git commit -m X")
    session(f"git update-ref {TRUNK} HEAD")

    for request in (
        port.BuildTrain((reviewed(other),)),
        port.Merge(2, train.cars[0].commit, train.tip),
    ):
        refusal = await local(request)
        assert (type(refusal), refusal.code) == (Failed, port.STRAYED)
    assert (await local(port.CreateWorktree(3))).head == branch.base
    assert [move.is_base for move in await session.moves()] == [True]

    await session.settle()
    mine = await local(port.Inspect(1, branch.base))
    assert (mine.files, mine.flaws) == (("one.txt", "x"), ())
    await local.land(other)
    assert not local.files("trunk") & {"one.txt", "x"}


async def test_a_base_that_the_user_has_built_on_is_theirs_to_mend_or_leave(local, session):
    other = await local.work(2, {"two.txt": "2\n"})
    session('git -C "$checkout" merge --ff-only huntaway/1')
    theirs = local.commit(local.clone, {"mine.txt": "mine\n"})

    await session.settle()
    assert local.tip() == theirs
    assert [move.can_go_back for move in await session.moves()] == [False]
    assert (await local.train(other)).code == port.STRAYED

    await session.settle(put_back=False)
    assert (await local.land(other)).tip == theirs


async def test_a_push_to_the_base_is_told_and_never_forced_back(hosted):
    session = await session_in(hosted)
    session("git push --no-verify origin HEAD:trunk")

    [move] = await session.moves()
    assert (move.is_base, move.can_go_back, move.command) == (True, False, "push")
    assert (await hosted.train(session.branch)).code == port.STRAYED

    hosted.reset_base(session.branch.base)
    await hosted(port.ReadBase())
    assert not await session.moves()
    await hosted.land(session.branch)


async def test_what_it_puts_on_a_reviewed_branch_does_not_land(local, session):
    other = await local.work(2, {"two.txt": "2\n"})
    session("cd ../2; echo x > x; git add x; git commit -m Unseen")

    await local.land(other)
    assert "x" not in local.files("trunk")
    assert [move.ref for move in await session.moves()] == ["refs/heads/huntaway/2"]


@pytest.mark.parametrize(
    ("lines", "taken", "left"),
    [
        ("git stash; git stash pop", 1, 0),  # it had nothing to stash
        ("git stash drop; git stash drop", 2, 0),
        ("git stash clear", 2, 0),
        ("echo x > one.txt; git stash", 0, 1),
        ("echo x > one.txt; git stash; git stash pop", 0, 0),
    ],
)
async def test_the_users_stash_comes_back_as_it_was(local, session, lines, taken, left):
    for text in "first", "second", "third":
        (local.clone / "b.txt").write_text(text)
        session.user("stash", "push", "-m", text)
    assert not await session.moves()
    session.user("stash", "drop")
    if taken:  # else the user's drop and the session's commands fall between the same two looks
        assert not await session.moves()
    before = session.user("stash", "list")

    session(lines)

    assert [bool(move.before) for move in await session.moves()] == [True] * taken + [False] * left
    await session.settle()
    assert session.user("stash", "list") == before
    assert not await session.moves()
