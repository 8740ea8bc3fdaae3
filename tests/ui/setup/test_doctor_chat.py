import os

import pytest
from click.testing import CliRunner

from adapters.support.secrets import TELEGRAM_TOKEN
from adapters.ui.cli.doctor import doctor
from tests.standins.telegram import SECRET, TOKEN, TelegramStandIn
from tests.ui.setup.test_doctor import configure, findings  # noqa: F401 (a fixture)

NAMES = ("chat", "allow list", "privacy mode", "inbox chat")
ANN, GROUP = "telegram:11", "telegram:-5"


@pytest.fixture
def telegram(folder):
    os.environ[TELEGRAM_TOKEN] = TOKEN
    with TelegramStandIn() as standin:
        standin.private(11)
        yield standin


@pytest.fixture
def examine(telegram, configure):  # noqa: F811
    def run(**keys):
        configure(telegram_api=telegram.address, **keys)
        found = findings()
        assert SECRET not in str(found)
        return {name: found[name] for name in NAMES if name in found}

    return run


def warnings(found):
    assert all(each.state != "failure" for each in found.values())
    return {name: f"{each.detail} {each.fix}" for name, each in found.items() if each.fix}


def test_without_chat_in_the_config_it_is_not_looked_at(examine, telegram):
    assert not examine()
    assert not telegram.calls


def test_a_sound_bot_passes_and_its_updates_are_left_alone(examine, telegram):
    telegram.has_privacy_mode = True
    found = examine(desk_controllers=[ANN], desk_inbox_chat=ANN)

    assert [found[name].state for name in NAMES] == ["ok"] * 4
    assert "@huntaway_bot" in found["chat"].detail
    assert not telegram.called("getUpdates")
    assert SECRET not in CliRunner().invoke(doctor).output


@pytest.mark.parametrize(
    ("token", "said"),
    [("", "is not set"), (SECRET, "does not have the form"), (f"{TOKEN}x", "Unauthorized")],
)
def test_a_bad_token_is_named(examine, token, said):
    os.environ[TELEGRAM_TOKEN] = token

    assert said in warnings(examine(desk_controllers=[ANN]))["chat"]


@pytest.mark.parametrize(
    ("keys", "name", "said"),
    [
        ({"telegram_enabled": True}, "allow list", "nobody is heard"),
        ({"desk_controllers": ["telegram:@ann"]}, "allow list", "is no id"),
        ({"desk_controllers": [GROUP]}, "allow list", "anyone who posts as it"),
        ({"desk_allowed": [ANN], "desk_inbox_chat": ANN}, "allow list", "nobody may answer"),
        ({"desk_controllers": [ANN], "desk_inbox_chat": "telegram:12"}, "inbox chat", "Start"),
    ],
)
def test_a_mistake_in_the_desk_is_named(examine, keys, name, said):
    assert said in warnings(examine(**keys))[name]


def test_what_keeps_messages_from_the_bot_is_named(examine, telegram):
    telegram.has_privacy_mode, telegram.webhook = True, "https://example.com/hook"
    telegram.group(-5, forum=True, bot_is_admin=False)

    amiss = warnings(examine(desk_controllers=[ANN], desk_inbox_chat=GROUP))
    assert "webhook" in amiss["chat"]
    assert "/setprivacy" in amiss["privacy mode"]
    assert "manage topics" in amiss["inbox chat"]


def test_a_group_that_has_moved_gets_its_new_id(examine, telegram):
    telegram.migrate(11, telegram.group(-5), -1005)

    amiss = warnings(examine(desk_controllers=[ANN], desk_inbox_chat=GROUP))
    assert "set desk.inbox_chat to telegram:-1005" in amiss["inbox chat"]
