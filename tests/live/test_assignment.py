"""An assignment from Telegram to its close, on the real Claude Code, across a kill."""

import json
import threading

import pytest

from adapters.support.secrets import TELEGRAM_TOKEN
from tests.live.machine import wait_until
from tests.standins.model import report
from tests.standins.telegram import TOKEN, TelegramStandIn

ANN, BOB, TEAM = 11, 12, -100


class Worker:
    """Its result lists the follow-ups that it has read."""

    def __init__(self):
        self.may_finish = threading.Event()
        self.read = ""

    def __call__(self, turn):
        self.read += turn.text
        if turn.kind == "stop":
            return [report(kind="findings", findings=[])]
        self.may_finish.wait(60)
        extras = [extra for extra in ("VAT", "euros") if extra in self.read]
        return [report(kind="outcome", status="done", result=f"A table with {extras}")]


@pytest.mark.slow
def test_an_assignment_is_steered_refused_a_stale_confirmation_and_closed(site):
    checkout = site.one
    worker = site.model.script = Worker()
    with TelegramStandIn() as telegram:
        telegram.group(TEAM, forum=True)
        site.env[TELEGRAM_TOKEN] = TOKEN
        people = json.dumps([f"telegram:{ANN}", f"telegram:{BOB}"])
        with (checkout.folder / "huntaway.toml").open("a") as config:
            config.write(f'[telegram]\napi = "{telegram.address}"\n[desk]\nallowed = {people}\n')

        def soon(condition):
            return wait_until(condition, 90, lambda: f"{telegram.posts(TEAM)}{checkout.account()}")

        def posts(text):
            return [post for post in telegram.posts(TEAM) if text in post["text"]]

        def task():
            return json.loads(checkout.huntaway("task", "show", "T-1", "--json").stdout)

        checkout.huntaway("run")
        telegram.say(ANN, TEAM, "Compare the <b>offers</b>\nDone: a table")
        soon(lambda: "Compare the <b>offers</b>" in worker.read)
        (topic,) = {p["message_thread_id"] for p in telegram.posts(TEAM) if "is_topic_message" in p}

        checkout.kill_daemon()
        telegram.say(ANN, TEAM, "Add the VAT", topic=topic)
        worker.may_finish.set()
        telegram.forgets_offsets = 2
        checkout.huntaway("run")
        (first,) = soon(lambda: posts("A table with ['VAT']"))

        telegram.say(BOB, TEAM, "Give it in euros", topic=topic)
        soon(lambda: posts("A table with ['VAT', 'euros']"))
        telegram.say(ANN, TEAM, "Looks good", topic=topic, reply_to=first["message_id"])
        soon(lambda: posts("Read it, and confirm that revision"))
        assert task()["labels"] == ["unconfirmed"]

        second = posts("A table with ['VAT', 'euros']")[0]
        telegram.say(ANN, TEAM, "Looks good", topic=topic, reply_to=second["message_id"])
        soon(lambda: task()["labels"] == ["closed"])
        soon(lambda: site.tabs.open_now() == {})
        assert [entry["text"] for entry in task()["entries"]].count("Add the VAT") == 1
        checkout.huntaway("down")

    assert len(telegram.called("createForumTopic")) == len(site.tabs.ever()) == 1
    assert checkout.huntaway("replay").returncode == 0
