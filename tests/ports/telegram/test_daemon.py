"""A real daemon, git and session: a run is followed from Telegram, and the token gets nowhere."""

import json
import shlex
import tempfile
from contextlib import ExitStack
from pathlib import Path
from types import SimpleNamespace

import pytest

from actors.ports.repo import RunCheck
from adapters.support.secrets import TELEGRAM_TOKEN
from tests.live.machine import Checkout, wait_until
from tests.live.phrase_book import ANSWER, QUESTION, PhraseBook
from tests.ports.git.yard import Yard
from tests.standins.herdr import HerdrStandIn
from tests.standins.model import ScriptedModel, claude_environment
from tests.standins.telegram import SECRET, TOKEN
from tests.standins.tools import bare_environment, tool

ANN = 11
PLAN = """
[[milestone]]
title = "M1"
[[milestone.ticket]]
number = 1
title = "Add a greeting"
files = ["greeting.txt"]
"""


def script(path, *lines):
    path.write_text("\n".join(("#!/bin/sh", *lines, "")))
    path.chmod(0o755)
    return str(path)


@pytest.fixture
def site(telegram):
    """Every program notes its environment in `seen`. Even herdr was started with the token."""
    claude = tool("claude")
    with ExitStack() as stack:
        temporary = tempfile.TemporaryDirectory(dir="/tmp", prefix="ha", ignore_cleanup_errors=True)
        root = Path(stack.enter_context(temporary)).resolve()
        (seen := root / "seen").mkdir()
        model = stack.enter_context(ScriptedModel(PhraseBook()))
        env = bare_environment(root / "home")
        checkout = Checkout(root / "one", env)
        env |= claude_environment(root / "home", model, [checkout.folder]) | {TELEGRAM_TOKEN: TOKEN}
        herdr = stack.enter_context(HerdrStandIn(root / "herdr", env))
        script(checkout.folder / ".git/hooks/pre-commit", f"env >> {seen}/commit")
        script(checkout.remote / "hooks/pre-receive", f"env >> {seen}/push")
        noting = f'env >> "{seen}/claude$1"', f'exec {shlex.quote(str(claude))} "$@"'
        keys = {
            "repo.base": "trunk",
            "repo.remote": "origin",
            "repo.setup": [f"env >> {seen}/set-up"],
            "verify.commands": [f"env >> {seen}/verify"],
            "verify.env": [TELEGRAM_TOKEN],
            "ci.enabled": False,
            "tools.claude": script(root / "claude", *noting),
            "tools.herdr_socket": str(herdr.socket),
            "telegram.api": telegram.address,
            "desk.controllers": [f"telegram:{ANN}"],
            "desk.inbox_chat": f"telegram:{telegram.private(ANN)}",
        }
        config = "".join(f"{key} = {json.dumps(value)}\n" for key, value in keys.items())
        (checkout.folder / "huntaway.toml").write_text(config)
        (root / "plan.toml").write_text(PLAN)
        stack.callback(checkout.huntaway, "down", check=False)
        yield SimpleNamespace(root=root, seen=seen, checkout=checkout)


@pytest.mark.slow
def test_a_run_is_answered_from_telegram_and_the_token_gets_nowhere(site, telegram):
    checkout = site.checkout

    def posts(text):
        return [post for post in telegram.posts(ANN) if text in post["text"]]

    def arrives(text):
        return wait_until(lambda: posts(text), 90, checkout.account)[0]

    printed = [
        checkout.huntaway("doctor"),
        checkout.huntaway("run", site.root / "plan.toml", "--yes"),
    ]
    question = arrives(QUESTION["question"])
    telegram.say(ANN, ANN, f"/milestones {TOKEN}")
    arrives("#1 waits on your answer")

    checkout.kill_daemon()
    telegram.say(ANN, ANN, ANSWER, reply_to=question["message_id"])
    telegram.forgets_offsets = 3
    telegram.fail("editMessageText", 502, f"No route for /bot{TOKEN}".encode())
    printed.append(checkout.huntaway("run"))
    arrives("Answered: Welsh")
    telegram.press(ANN, ANN, question, "English")
    arrives("does not count")
    arrives("the milestone is done")
    printed += map(checkout.huntaway, ("status", "log", "down"))

    assert checkout.on_remote("show", "trunk:greeting.txt") == "helo\n"
    assert len(posts(QUESTION["question"])) == len(posts("Your answer to")) == 1
    assert not posts("has its answer already")

    noted = {path.name for path in site.seen.iterdir()}
    assert noted >= {"claude--version", "claude-n", "commit", "push", "set-up", "verify"}
    files = [path for path in site.root.rglob("*") if path.is_file()]
    assert {"daemon.log", "state.db", "telegram.json"} <= {path.name for path in files}
    assert [path for path in files if SECRET.encode() in path.read_bytes()] == []
    assert SECRET not in "".join(each.stdout + each.stderr for each in printed)


async def test_an_assignments_check_does_not_get_the_token_even_by_name(tmp_path):
    yard = Yard(tmp_path, remote=False)
    yard.env |= {TELEGRAM_TOKEN: TOKEN, "WANTED": "yes"}

    checked = await yard(RunCheck("env", "task-1", (TELEGRAM_TOKEN, "WANTED")))
    assert "WANTED=yes" in checked.output
    assert SECRET not in checked.output
