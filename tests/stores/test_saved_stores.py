"""What any release stored opens whole, and goes on, in this one."""

import json
import sqlite3
from contextlib import closing

import anyio
import pytest

from actors.base import names, words
from actors.system import FORMAT_VERSION, SUPERVISOR, roots
from adapters.daemon import storage
from adapters.daemon.layout import Layout
from adapters.daemon.server.ports import judge_port
from adapters.project.home import Home
from runtime.live import run_live
from tests.stores.save import HERE, facts


@pytest.fixture(params=range(1, FORMAT_VERSION + 1))
def saved(request, tmp_path):
    home = Home(tmp_path, tmp_path / "state")
    home.folder(Layout(home).store.name)
    with closing(sqlite3.connect(Layout(home).database)) as db:
        db.executescript((HERE / f"format-{request.param}.sql").read_text(encoding="utf-8"))
    with storage.open_to_write(home) as store:
        yield store, json.loads((HERE / f"format-{request.param}.json").read_bytes())


def test_it_opens_whole(saved):
    store, expected = saved
    assert facts(store.load()) == expected


async def test_its_open_requests_go_out_again_and_its_question_takes_an_answer(saved):
    store, _ = saved
    requests = []

    async def busy(request):
        requests.append(request)
        await anyio.sleep_forever()

    ports = dict.fromkeys(
        (names.ASSISTANT, names.FILES, names.REPO, names.TERMINAL, names.TRACKER), busy
    )
    async with run_live(
        store, roots(), ports | {names.JUDGE: judge_port}, supervisor=SUPERVISOR
    ) as live:
        question = (await live.ask(names.INBOX, words.ReadInbox())).questions[0]
        reply = await live.ask(names.INBOX, words.Say(question.id, "a"))

    assert reply.text.startswith(f"Your answer to {question.id}, “")
    assert requests
    assert store.set_aside() == []
