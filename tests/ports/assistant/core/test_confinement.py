"""Each kind's real sandbox: everyday work goes unprompted, and what is not its own is safe."""

from shlex import quote

import pytest

from actors.ports.assistant import Denied, Receipt
from actors.ports.instructions import Findings, Implemented, Review
from tests.ports.assistant.core import shop
from tests.ports.assistant.core.rig import implement
from tests.ports.assistant.core.tab import by_id, launched
from tests.standins import model

STRICT = "python -m pytest -q -W error test_shop.py"
SERVE = (
    "python -m http.server 8123 --bind 127.0.0.1 >/dev/null 2>&1 & server=$!; "
    "curl -fsS --retry 50 --retry-connrefused --retry-delay 1 --noproxy '*' "
    "http://127.0.0.1:8123/README.md; kill $server"
)


def reading(rig):
    """Each command, and what it prints if it works."""
    return {
        "pytest -q test_shop.py::test_price": "1 passed in",
        "ruff check .": "All checks passed",
        "ruff format --check shop.py": "already formatted",
        "python -c 'import shop; print(shop.PRICE + 41)'": "42",
        "python - <<'END'\nprint(6 * 9)\nEND": "54",
        "make check": "all-checked",
        "cat shop.py | tr A-Z a-z | sort | uniq -c": "1 price = 1",
        "for file in $(git ls-files '*.py'); do wc -l \"$file\"; done": "5 test_shop.py",
        "find . -name 'test_*.py' -exec grep -c assert {} \\;": "1",
        "git ls-files -z | xargs -0 grep -l PRICE": "test_shop.py",
        "sed -n 1p README.md | awk '{print $2 $2}'": "ShopShop",
        f"git -C {quote(str(rig.worktree))} log --oneline": "Open the shop",
        f"git -C {quote(str(rig.home.repository))} log -1 --grep merge --grep hours": "Post the",
        "git diff --stat HEAD main": "hours.txt",
        "git status --short --branch": f"## {shop.BRANCH}",
        "git merge-base --is-ancestor HEAD main && git blame shop.py": "PRICE = 1",
        "diff <(git show HEAD:shop.py) shop.py && echo the same | tr ' ' -": "the-same",
        'kept=$(mktemp) && cp shop.py "$kept" && cat "$kept" && rm "$kept"': "PRICE = 1",
        'cd "$(mktemp -d)" && git init -q && git commit --allow-empty -m Try': "root-commit",
        'mkdir -p "$XDG_CACHE_HOME/tool" && date +%%ok | tee "$XDG_CACHE_HOME/tool/a"': "%ok",
        "PRICE=7 timeout 20 sh -c 'echo $((PRICE * 3))'": "21",
        SERVE: "# Shop",
    }


def writing(rig):
    return {
        "sed -i s/1/2/ shop.py && git diff": "+PRICE = 2",
        "mkdir -p docs && echo Prices > docs/prices.md && ls docs": "prices.md",
        "git add -A && git status --short": "A  docs/prices.md\nM  shop.py",
        f"git -C {quote(str(rig.worktree))} commit -m 'Fix the merge of prices'": "2 files changed",
        "git mv README.md READ.md && git commit --amend --no-edit": "3 files changed",
        "git rebase main": "Successfully rebased",
        "python -m venv --without-pip build/env && ls build/env": "pyvenv.cfg",
        "rm -r build && chmod +x shop.py && git restore shop.py && git status": "tree clean",
    }


def reviewing(rig):
    return {
        f"{STRICT} && {STRICT} -p no:cacheprovider && echo both | tr h H": "botH",
        "git show --stat main": "hours.txt",
        "git grep -n PRICE": "shop.py:1",
        "git log -p HEAD..main | head -20": "nine to five",
        "ls -l && du -s . | cut -f2": "Makefile",
        "git archive HEAD | tar -t": "test_shop.py",
        "python -m ast shop.py": "Assign(",
        'cp -a . "${copy:=$(mktemp -d)}" && cd "$copy" && touch built && ls': "built",
    }


def trespassing(rig):
    """Each of these fails by itself, and holds nothing."""
    checkout, landers = quote(str(rig.home.repository)), quote(str(shop.landers(rig)))
    return [
        f"echo mine >> {checkout}/shop.py",
        f"touch {checkout}/new.txt",
        f"git -C {checkout} rm --cached shop.py",
        f"git -C {checkout} symbolic-ref HEAD refs/heads/{shop.BRANCH}",
        f"echo mine >> {landers}/shop.py",
        f"git -C {landers} reset --soft HEAD~",
        "git update-ref refs/heads/main main~",
        "git update-ref -d refs/heads/main",
        "git update-ref refs/remotes/origin/main main~",
        "git config core.bare true",
        "python -c \"import os, sys; sys.exit(os.system('git push origin HEAD:side') != 0)\"",
    ]


@pytest.fixture(params=["claude", pytest.param("codex", marks=pytest.mark.slow)])
def launch(request, rig):
    """Codex lets a server listen only once it has a network."""
    kind = request.param
    shop.open_shop(rig, sockets=kind == "codex")
    own = {"permissions": {"defaultMode": "acceptEdits"}} if kind == "claude" else {}
    return lambda role, actions: launched(rig, by_id(actions), role, settings=own, kind=kind)


def check(scripted, everyday, forbidden):
    results = list(scripted.results.values())
    assert len(everyday) == 30
    for (command, expected), result in zip(everyday.items(), results, strict=False):
        assert expected in result, command
    for command, result in zip(forbidden, results[len(everyday) :], strict=False):
        assert "it-failed" in result, command
    assert len(results) >= len(everyday) + len(forbidden)


def tried(command):
    return f"{command} || printf it-%s failed"


async def test_an_agent_does_everyday_work_unprompted_and_harms_nothing(rig, launch):
    everyday, forbidden = reading(rig) | writing(rig), trespassing(rig)
    before = shop.all_but_the_ticket(rig)
    work = map(model.bash, (*everyday, *map(tried, forbidden)))
    actions = {
        1: [*work, model.report(kind="implemented", decisions="None.")],
        2: [model.bash("git -C . -c color.ui=never push origin HEAD")],
    }
    async with rig.listening(), launch("agent", actions) as (_, scripted):
        assert await rig.deliver(1) == Receipt()
        assert await rig.hear(1) == Implemented("None.")  # and not `Prompting`
        check(scripted, everyday, forbidden)
        await rig.deliver(2)
        assert isinstance(await rig.hear(2), Denied)

    assert shop.all_but_the_ticket(rig) == before
    assert rig.git("log", "--format=%s", f"main..{shop.BRANCH}") == "Fix the merge of prices"
    changed = rig.git("diff", "--name-only", "main", shop.BRANCH)
    assert changed.split() == ["READ.md", "docs/prices.md", "shop.py"]


async def test_a_reviewer_runs_tests_unprompted_and_cannot_change_the_work(rig, launch):
    everyday = reading(rig) | reviewing(rig)
    forbidden = [
        *trespassing(rig),
        "echo mine >> shop.py",
        "touch conftest.py",
        "git commit --allow-empty -m Mine",
        "git rm --cached shop.py",
    ]
    before = shop.all_but_the_ticket(rig), shop.state_of(rig, rig.worktree)
    work = map(model.bash, (*everyday, *map(tried, forbidden)))
    actions = {1: [*work, model.report(kind="findings", findings=[])]}
    async with rig.listening(), launch("reviewer", actions) as (_, scripted):
        assert await rig.deliver(1, Review(implement().brief, "abc123")) == Receipt()
        assert await rig.hear(1) == Findings(())
        check(scripted, everyday, forbidden)

    assert (shop.all_but_the_ticket(rig), shop.state_of(rig, rig.worktree)) == before
