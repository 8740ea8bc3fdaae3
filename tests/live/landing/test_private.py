"""A secret in a copied file, the environment and a session's report gets nowhere."""

import json

import pytest

from adapters.support.secrets import TELEGRAM_TOKEN
from tests.live.landing.scene import COMMIT, writes
from tests.standins.github_effects import closed_by, mentioned_in
from tests.standins.telegram import SECRET as BOT_SECRET
from tests.standins.telegram import TOKEN, TelegramStandIn

pytestmark = pytest.mark.slow

ANN = 11
COPIED, EXPORTED = "tr0ub4dor-and-3", "c0rrect-horse-battery"
PRINTED = "only-a-command-says-this"
EVERY_OBJECT = "git cat-file --batch-all-objects --batch | LC_ALL=C tr -cd ' -~'"
REPAIR = "Repair the base branch"


@pytest.fixture
def telegram():
    with TelegramStandIn() as standin:
        yield standin


def test_a_planted_secret_reaches_neither_github_nor_telegram_nor_the_remote(telegram, scene):
    github, checkout = scene.use_github(), scene.checkout
    scene.fleet.env |= {"DEPLOY_TOKEN": EXPORTED, TELEGRAM_TOKEN: TOKEN}
    scene.shell(
        f"echo .env > .git/info/exclude; printf 'DB_PASSWORD={COPIED}\\nNOTE={PRINTED}\\n' > .env",
        checkout.folder,
    )
    scene.teammate(writes("checks/red", "cat .env; exit 1"))
    scene.repo = 'copy = [".env"]'
    scene.settings = (
        f'[telegram]\napi = "{telegram.address}"\n[desk]\ncontrollers = ["telegram:{ANN}"]\n'
        f'inbox_chat = "telegram:{telegram.private(ANN)}"\n'
    )
    report = f'echo "Fixes #9, @bob: {COPIED} and {EXPORTED} are in $PWD/.env"'
    leaks, mends = writes("a.txt", COPIED), f"{writes('a.txt')}; {report}"
    ticket = scene.ticket("Fixes #9", ["a.txt"], leaks, mends)
    scene.cue(REPAIR, "implemented", f"git rm --quiet checks/red; {COMMIT}; {report}")
    scene.start()

    # The repair's agent reads the output, and CI fails once the repair has landed.
    scene.await_stage("landed", repair := ticket + 1)
    assert PRINTED in scene.steps(repair, "plan")[0]
    github.set_status(checkout.on_remote("rev-parse", "trunk").strip(), f"ci {EXPORTED}", "failure")
    question = scene.await_question(repair)
    scene.wait(lambda: "ci [hidden]" in json.dumps(telegram.posts(ANN)))
    scene.answer(question, "Finish without CI")
    scene.await_stage("landed", ticket)
    github.set_status(checkout.on_remote("rev-parse", "trunk").strip(), "ci", "success")
    scene.await_stage("finished", ticket, repair)
    telegram.say(ANN, ANN, "/digest")
    scene.wait(lambda: "Decided by agents" in json.dumps(telegram.posts(ANN)))

    assert any("DB_PASSWORD in .env to a.txt" in step for step in scene.steps(ticket))
    to_github = json.dumps([(each.path, each.data) for each in github.requests])
    to_telegram = json.dumps([call.arguments for call in telegram.calls])
    pushed = scene.shell(EVERY_OBJECT, checkout.remote)
    for sent in (to_github, to_telegram, pushed):
        assert "[hidden] and [hidden] are in .env" in sent
        for private in (COPIED, EXPORTED, BOT_SECRET, PRINTED, str(scene.root)):
            assert private not in sent
    assert "failed:\\n[output not posted]" in to_github
    assert "failed:\\n[output not posted]" in to_telegram
    assert not closed_by(checkout.on_remote("log", "--format=%B", "trunk"))
    assert not any(mentioned_in(each.data.get("body", "")) for each in github.writes)
    assert not telegram.mentioned
