"""The traps that only Telegram has."""

import logging
import os
from pathlib import Path

import anyio
import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace

from actors.base.config import Config, DeskSettings
from actors.ports import chat as port
from actors.ports.chat import Attachment, Button, Connect, Download, Edit, Place, Poll
from adapters.ports.telegram import attachments, chat, ids, polling, posting, records
from runtime import Done, Failed, Unknown
from tests.ports.telegram.rig import ANN, FORUM, GROUP, PRIVATE, LiveRig, post, until
from tests.standins.telegram import SECRET, TOKEN, TelegramStandIn
from tests.standins.telegram_chats import utf16_units

THREE_PARTS = "\n".join(letter * 4000 for letter in "abc")


@pytest.fixture
def rig(telegram, tmp_path):
    return LiveRig(telegram, tmp_path)


@pytest.fixture
async def bot(rig):
    async with rig.running():
        yield rig


def set_up(rig, **fields):
    setup = rig.settings.setup
    rig.configure(setup=replace(setup, telegram=replace(setup.telegram, **fields)))


async def stays_open(call):
    with anyio.move_on_after(0.1) as waiting:
        await call
    return waiting.cancelled_caught


async def heard(bot, offset=0):
    return (await bot(Poll(offset))).updates


@pytest.mark.parametrize("token", ["", "7000:short", f"{TOKEN}/../x"])
async def test_without_a_token_it_says_so_once_and_makes_no_call(rig, telegram, token):
    async with rig.running(token):
        failed = await rig(Connect())
        assert "HUNTAWAY_TELEGRAM_TOKEN" in failed.error
        assert SECRET not in failed.error
        assert await stays_open(rig(Connect()))
        assert await stays_open(rig(Poll(0)))
    assert not telegram.calls


@pytest.mark.parametrize("token", ["", TOKEN])
async def test_a_config_without_chat_hears_nothing_of_it(rig, telegram, token):
    rig.configure(config=Config())
    async with rig.running(token):
        assert await stays_open(rig(Connect()))
        assert await stays_open(rig(Poll(0)))
        assert isinstance(await rig(post("Hello")), Failed)
    assert not telegram.calls


async def test_it_connects_once_the_config_turns_it_on(bot, monkeypatch):
    monkeypatch.setattr(chat, "LOOK_AGAIN_SECONDS", 0.01)
    bot.configure(config=Config())

    async def turn_on():
        await anyio.sleep(0.03)
        set_up(bot, enabled=True)

    async with anyio.create_task_group() as tasks:
        tasks.start_soon(turn_on)
        assert await bot(Connect()) == port.Connected("telegram")


async def test_a_long_poll_is_one_call_and_confirms_nothing_that_it_brings(bot, telegram):
    async def write():
        await until(lambda: telegram.is_polled)
        telegram.say(ANN, ANN, "Hello")

    async with anyio.create_task_group() as tasks:
        tasks.start_soon(write)
        assert (await heard(bot))[0].text == "Hello"
    assert (len(telegram.called("getUpdates")), len(telegram.updates)) == (1, 1)


async def test_a_second_poller_ends_the_first(bot, telegram, tmp_path):
    async def poll_too():
        await until(lambda: telegram.is_polled)
        async with LiveRig(telegram, tmp_path / "other").running() as other:
            await other(Poll(0))

    async with anyio.create_task_group() as tasks:
        tasks.start_soon(poll_too)
        assert "a bot of its own" in (await bot(Poll(0))).error
        tasks.cancel_scope.cancel()


@pytest.mark.parametrize("next_id", [7, 900_000_000])
async def test_ids_that_start_anew_lose_and_repeat_nothing(bot, telegram, next_id):
    telegram.say(ANN, ANN, "old")
    before = await bot(Poll(0))
    telegram.pass_a_quiet_week(next_id)
    telegram.say(ANN, ANN, "new")
    after = await bot(Poll(before.offset))
    telegram.say(ANN, ANN, "newer")

    assert [said.text for said in after.updates] == ["new"]
    assert [said.text for said in await heard(bot, after.offset)] == ["newer"]


async def test_even_an_id_that_recurs_is_heard_as_new(bot, telegram, monkeypatch):
    monkeypatch.setattr(polling, "POLL_SECONDS", 0)
    monkeypatch.setattr(polling, "LEAST_SECONDS", 0.01)
    telegram.say(ANN, ANN, "old")
    before = await bot(Poll(0))

    async def write_after_a_week():
        await until(lambda: len(telegram.called("getUpdates")) > 2)
        telegram.pass_a_quiet_week(before.offset - 1)
        telegram.say(ANN, ANN, "new")

    async with anyio.create_task_group() as tasks:
        tasks.start_soon(write_after_a_week)
        (new,) = await heard(bot, before.offset)
    assert new.text == "new"
    assert new.id != before.updates[0].id


async def test_what_nobody_said_to_the_bot_is_passed_over(bot, telegram):
    telegram.group(FORUM, forum=True)
    telegram.open_topic(ANN, FORUM, "Lunch")
    telegram.say(ANN, FORUM, "/help@another_bot")
    telegram.say(ANN, FORUM, new_chat_members=[])
    telegram.push(message={"message_id": "unreadable"})
    telegram.say(ANN, FORUM, sticker={})

    assert [(said.text, said.attachments) for said in await heard(bot)] == [("", ())]


@pytest.mark.parametrize(
    ("typed", "read"),
    [
        ("/help@Huntaway_Bot me", "/help me"),
        ("@huntaway_bot, fix  it", "fix  it"),
        ("fix it @huntaway_bot please", "fix it please"),
        ("ask @huntaway_bot2 or a@huntaway_bot", "ask @huntaway_bot2 or a@huntaway_bot"),
    ],
)
async def test_a_mention_addresses_the_bot_and_is_left_out(bot, telegram, typed, read):
    telegram.say(ANN, telegram.group(GROUP), typed)

    (said,) = await heard(bot)
    assert (said.text, said.is_addressed) == (read, typed != read)


async def test_anonymous_and_forwarded_words_are_nobodys_own(bot, telegram):
    telegram.say(ANN, telegram.group(GROUP), "yes", anonymous=True)
    telegram.say(ANN, GROUP, forward_origin={"type": "user"}, caption="yes")

    anonymous, forwarded = await heard(bot)
    assert anonymous.sender == port.Person(ids.name_of(GROUP), "anonymous")
    assert (anonymous.is_forwarded, forwarded.is_forwarded) == (False, True)


async def test_a_link_behind_other_words_keeps_its_address(bot, telegram):
    links = {"this": "https://example.test/1", "that": "https://example.test/2"}
    telegram.say(ANN, ANN, "🐕 fix this, then that", links=links)
    telegram.say(ANN, ANN, "see this and that", links=links, document=telegram.upload(b""))

    assert [said.text for said in await heard(bot)] == [
        "🐕 fix this (https://example.test/1), then that (https://example.test/2)",
        "see this (https://example.test/1) and that (https://example.test/2)",
    ]


async def test_what_cannot_be_read_is_heard_once(bot, telegram):
    kinds = ("location", "checklist", "dice", "rich_message", "story")
    live, *_ = [telegram.say(ANN, ANN, **{kind: {}}) for kind in kinds]
    telegram.push(edited_message=telegram.chats[ANN].messages[live])  # it has moved

    assert [(said.text, said.is_edit) for said in await heard(bot)] == [("", False)] * len(kinds)


async def test_a_file_that_telegram_cannot_get_just_now_may_be_asked_for_again(bot, telegram):
    assert (await bot(Download(Attachment("away", "a.txt")))).transient


async def test_a_press_is_acknowledged_and_counts_even_if_that_fails(bot, telegram):
    await bot(post("Well?", buttons=(Button("Yes", "y"),)))
    telegram.fail("answerCallbackQuery", 500)
    presses = [telegram.press(ANN, ANN, telegram.posts(ANN)[0], "Yes") for _ in range(2)]

    assert [pressed.data for pressed in await heard(bot)] == ["y", "y"]
    assert [telegram.presses[press] for press in presses] == [None, ""]


@pytest.mark.parametrize("polls_first", [True, False])
async def test_a_group_that_moves_keeps_its_name(rig, telegram, polls_first):
    group = Place(ids.name_of(telegram.group(GROUP)))
    async with rig.running():
        old = await rig(post("Before", "a", group))
        telegram.migrate(ANN, GROUP, FORUM)
        telegram.say(ANN, FORUM, "Hello")
        if polls_first:
            assert (await heard(rig))[0].place == group
        new = await rig(post("After", "b", group, reply_to=old.message))
        assert port.precedes(old.message, new.message)
    async with rig.running():
        assert (await heard(rig))[0].place == group
        assert (await rig(Edit(group, old.message, "Wrong"))).code == port.MESSAGE_GONE
        assert await rig(Edit(group, new.message, "Edited")) == Done()
        assert [each["text"] for each in telegram.posts(FORUM)] == ["Edited"]

        rig.configure(config=Config(desk=DeskSettings(inbox_chat=ids.name_of(FORUM))))
        assert (await heard(rig))[0].place.chat == ids.name_of(FORUM)


async def test_a_group_that_moved_before_any_post_has_its_new_name(bot, telegram):
    telegram.migrate(ANN, telegram.group(GROUP), FORUM)
    telegram.say(ANN, FORUM, "Hello")

    assert (await heard(bot))[0].place.chat == ids.name_of(FORUM)


async def test_after_a_restart_a_post_goes_on_with_the_parts_that_are_missing(rig, telegram):
    telegram.rate_limit("sendMessage", 600, skip=2)
    async with rig.running():
        assert (await rig(post(THREE_PARTS))).code == port.RATE_LIMITED
    async with rig.running():
        posted = await rig(post(THREE_PARTS))
    async with rig.running():
        assert await rig(post(THREE_PARTS)) == posted

    assert len(posted.earlier) == 2
    assert [each["text"] for each in telegram.posts(ANN)] == THREE_PARTS.split()


async def test_a_post_that_is_given_up_on_its_way_is_not_sent_twice(bot, telegram):
    await bot(post("Opens the connection", "first"))
    async with anyio.create_task_group() as tasks:
        with telegram.changed:  # holds the reply back
            tasks.start_soon(bot, post("Hello"))
            await anyio.sleep(0.1)
            tasks.cancel_scope.cancel()

    assert isinstance(await bot(post("Hello")), port.Posted)
    assert len(telegram.posts(ANN)) == 2


async def test_only_the_latest_keys_are_kept(bot, telegram, monkeypatch):
    monkeypatch.setattr(records, "KEYS_KEPT", 2)
    for key in "abccba":
        await bot(post(key, key))

    assert [each["text"] for each in telegram.posts(ANN)] == list("abca")


async def test_a_short_rate_limit_is_waited_out(bot, telegram):
    telegram.rate_limit("sendMessage", 1)

    assert isinstance(await bot(post("Hello")), port.Posted)
    refused, taken = telegram.called("sendMessage")
    assert taken.at - refused.at >= 1


async def test_a_long_rate_limit_stops_the_calls_to_its_chat_alone(bot, telegram):
    telegram.rate_limit("sendMessage", 600)
    for _ in range(2):
        assert (await bot(post("Hello"))).code == port.RATE_LIMITED
    assert len(telegram.calls) == 1

    other = Place(ids.name_of(telegram.group(GROUP)))
    assert isinstance(await bot(post("Hello", place=other)), port.Posted)


@pytest.mark.parametrize("place", ["telegram:@ann", "slack:1", "telegram:11~x", "telegram:12"])
async def test_a_place_that_does_not_exist_is_forbidden(bot, place):
    assert (await bot(post("Hello", place=Place.of(place)))).code == port.FORBIDDEN


async def test_a_long_edit_is_cut(bot, telegram):
    await bot(Edit(PRIVATE, (await bot(post("Hello"))).message, "🐑" * 3000))

    assert telegram.posts(ANN)[0]["text"] == "🐑" * 2047 + "…"


@given(st.lists(st.tuples(st.sampled_from("a🐑é \n"), st.integers(1, 3000)), max_size=8))
def test_parts_fit_and_lose_nothing_but_blank_space(runs):
    whole = "".join(character * count for character, count in runs)
    parts = list(posting.split(whole))

    assert all(part.strip() and utf16_units(part) <= 4096 for part in parts)
    assert "".join("".join(parts).split()) == "".join(whole.split())


async def test_no_log_error_or_update_holds_the_token(bot, telegram, caplog):
    caplog.set_level(logging.DEBUG)
    echo = f"no /bot{TOKEN}/sendMessage here"
    telegram.fail("sendMessage", 400, {"ok": False, "description": echo})
    telegram.fail("sendMessage", 404, echo.encode())
    telegram.fail("sendMessage", 502, echo.encode())
    telegram.fail("sendMessage")
    replies = [await bot(post("Hello")) for _ in range(4)]
    telegram.say(ANN, ANN, f"The token is {TOKEN}")
    updates = await heard(bot)
    telegram.token = "revoked"
    replies.append(await bot(Poll(0)))
    with TelegramStandIn() as closed:
        set_up(bot, api=closed.address)
    replies.append(await bot(post("Hello")))

    assert [type(each) for each in replies] == [Failed, Failed, Unknown, Unknown, Failed, Failed]
    assert "@BotFather" in replies[4].error
    assert f"cannot reach {closed.address}" in replies[5].error
    assert caplog.records
    assert SECRET not in f"{replies} {updates} {caplog.text}"


@pytest.mark.parametrize(
    ("name", "safe"),
    [
        ("../../.ssh/config", "config"),
        ("..", "file"),
        ("-rf $(x)\n\x1b[2J.txt", "rf_x_2J.txt"),
        ("C:\\日本語.pdf", "日本語.pdf"),
        ("x" * 300 + ".png", "x" * 56 + ".png"),
    ],
)
async def test_an_attachment_gets_a_safe_name_in_the_state_folder(bot, telegram, name, safe):
    file = telegram.upload(b"content")["file_id"]

    path = Path((await bot(Download(Attachment(file, name)))).path)
    assert (path.parent.parent, path.name) == (bot.home.state / "attachments", safe)
    assert await anyio.Path(path).read_bytes() == b"content"


@pytest.mark.parametrize("tells_size", [True, False])
async def test_a_file_meets_the_limit_whether_or_not_it_tells_its_size(bot, telegram, tells_size):
    set_up(bot, attachment_megabytes=1)
    file = telegram.upload(bytes(2 * attachments.MEGABYTE), tells_size=tells_size)["file_id"]

    assert (await bot(Download(Attachment(file, "big")))).code == port.TOO_LARGE
    assert not any((bot.home.state / "attachments").iterdir())
    assert bool(telegram.called("download")) != tells_size


async def test_a_local_server_names_its_files_on_the_disk(bot, telegram, tmp_path):
    stored = anyio.Path(tmp_path / TOKEN)
    reply = {"ok": True, "result": {"file_id": "f", "file_path": str(stored)}}
    telegram.fail("getFile", 200, reply, times=2)

    assert SECRET not in (await bot(Download(Attachment("f", "a.txt")))).error
    await stored.write_text("content")
    path = (await bot(Download(Attachment("f", "a.txt")))).path
    assert await anyio.Path(path).read_text() == "content"


async def test_a_new_attachment_leaves_old_ones_that_a_task_may_need(bot, telegram):
    old, new = (Attachment(telegram.upload(b"x")["file_id"], "a") for _ in range(2))
    kept = anyio.Path((await bot(Download(old))).path)
    os.utime(kept.parent, (0, 0))

    await bot(Download(new))
    assert await kept.read_bytes() == b"x"
