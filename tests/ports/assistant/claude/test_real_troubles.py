"""The real Claude Code with no login, and in an outage."""

import itertools
import json
import time

import pytest

from actors.base.output import without_output
from actors.ports.assistant import Receipt
from actors.ports.instructions import Implemented, Remind
from adapters.ports.assistant.claude.file_names import SETTINGS
from tests.ports.assistant.core.tab import by_id, launched
from tests.standins import model

DONE = model.report(kind="implemented", decisions="None.")


async def test_a_lost_login_and_an_outage_are_named_and_the_same_session_goes_on(rig):
    refusals = {1: [model.expired_login()], 2: [model.overloaded()], 3: [model.unknown_model()] * 3}
    script = by_id(refusals | {4: [DONE]})
    async with rig.listening(), launched(rig, script):
        assert await rig.deliver(1) == Receipt()
        login = await rig.hear(1)
        assert (login.cause, "claude auth login" in login.fix) == ("login", True)

        assert await rig.deliver(2, Remind()) == Receipt()
        outage = await rig.hear(1)
        assert (outage.cause, "529" in outage.text) == ("outage", True)
        assert "529" not in without_output(outage.text)

        assert await rig.deliver(3, Remind()) == Receipt()
        assert "model" in (await rig.hear(1)).error

        assert await rig.deliver(4, Remind()) == Receipt()
        assert await rig.hear(1) == Implemented("None.")


@pytest.mark.slow
async def test_a_key_that_is_refused_is_named_within_a_minute_for_all_its_retries(rig, monkeypatch):
    usual = model.claude_environment

    def with_retries(*args):
        return {k: v for k, v in usual(*args).items() if k != "CLAUDE_CODE_MAX_RETRIES"}

    monkeypatch.setattr(model, "claude_environment", with_retries)
    refusals = itertools.repeat(model.expired_login(**{"x-should-retry": "true"}))
    async with rig.listening(), launched(rig, by_id({1: refusals})) as (_, scripted):
        assert await rig.deliver(1) == Receipt()
        began = time.monotonic()
        assert (await rig.hear(1)).cause == "login"
        assert time.monotonic() - began < 50
        assert len(scripted.requests) > 5


async def test_what_keeps_it_from_waiting_unseen_gives_way_to_the_users_own_value(rig):
    (own := rig.home.repository / ".claude").mkdir()
    (own / "settings.json").write_text(json.dumps({"env": {"CLAUDE_CODE_MAX_RETRIES": "20"}}))
    await rig.prepare()

    given = json.loads((rig.folder.path / SETTINGS).read_text())["env"]
    assert "CLAUDE_CODE_MAX_RETRIES" not in given
    assert int(given["CLAUDE_CODE_RESUME_TOKEN_THRESHOLD"]) > 1_000_000
