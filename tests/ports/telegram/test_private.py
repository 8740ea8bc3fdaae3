"""Nothing private reaches Telegram, and nothing that is posted mentions anybody."""

import json
import subprocess

from msgspec.structs import replace

from actors.base.output import as_output
from actors.ports.chat import Button, Edit, OpenThread
from adapters.ports.telegram.posting import MESSAGE_UNITS
from adapters.project.settings import Repo
from runtime import Done, Failed
from tests.ports.telegram.rig import FORUM, PRIVATE, LiveRig, post
from tests.standins.telegram import SECRET as BOT_SECRET
from tests.standins.telegram import TOKEN
from tests.standins.tools import bare_environment

SECRET = "tr0ub4dor-and-3"


def copying(rig, *paths):
    rig.configure(setup=replace(rig.settings.setup, repo=Repo("main", copy=paths)))


async def test_every_text_is_scrubbed_before_it_is_split(telegram, tmp_path):
    rig, env = LiveRig(telegram, tmp_path), bare_environment(tmp_path / "home")
    script = f"git init -q repo; cd repo; echo .env > .gitignore; echo PASSWORD={SECRET} > .env"
    subprocess.run(["sh", "-ec", script], cwd=tmp_path, env=env, check=True)  # noqa: ASYNC221
    copying(rig, ".env")
    text = f"😀 @ann has {TOKEN} in {rig.home.state}. `make` failed:\n{as_output('printed')}"
    async with rig.running():
        await rig(post(f"{'x' * (MESSAGE_UNITS - 9)}{SECRET}", "long"))
        posted = await rig(post(text, buttons=(Button(SECRET, "a"),)))
        assert await rig(Edit(PRIVATE, posted.message, f"{SECRET} {text}")) == Done()
        await rig(OpenThread("thread", await rig.group(FORUM, has_threads=True), SECRET))

    sent = json.dumps([call.arguments for call in telegram.calls])
    assert sent.count("@ann has [hidden] in [local path]. `make` failed:\\n[output not") == 2
    assert not any(each in sent for each in (SECRET[:8], BOT_SECRET, "printed"))
    assert not telegram.mentioned


async def test_nothing_is_posted_while_the_secrets_cannot_be_read(telegram, tmp_path):
    rig = LiveRig(telegram, tmp_path)
    copying(rig, "../.env")
    async with rig.running():
        outcome = await rig(post("Hello"))

    assert isinstance(outcome, Failed)
    assert "`repo.copy`" in outcome.error
    assert not rig.shown(PRIVATE)
