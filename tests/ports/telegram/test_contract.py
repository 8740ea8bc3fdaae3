"""What the reception may rely on, from Telegram and from the twin alike."""

import pytest

from actors.ports import chat as port
from actors.ports.chat import Button, Download, Edit, OpenThread, Place, Poll
from adapters.sim.twins.chat import SetUp
from runtime import Done, Failed, Unknown
from tests.ports.telegram.rig import FORUM, GROUP, PRIVATE, LiveRig, TwinRig, post

YES, NO = Button("Yes", "y"), Button("No", "é" * 32)


@pytest.fixture(params=["telegram", "twin"])
async def chat(request, telegram, tmp_path):
    if request.param == "twin":
        rig = TwinRig()
        await rig(SetUp())
        yield rig
    else:
        async with LiveRig(telegram, tmp_path).running() as rig:
            yield rig


async def thread_in(chat):
    forum = await chat.group(FORUM, has_threads=True)
    return (await chat(OpenThread("thread", forum, "Fix the parser"))).place


async def test_it_connects(chat):
    assert isinstance(await chat(port.Connect()), port.Connected)


async def test_updates_come_again_until_a_poll_has_their_offset(chat):
    first = await chat.says(PRIVATE, "one")
    await chat.says(PRIVATE, "two")

    polled = await chat(Poll(0))
    one, two = polled.updates
    assert (one.place, one.sender.id, one.message) == (PRIVATE, PRIVATE.chat, first)
    assert (one.text, two.text, one.is_addressed, one.has_threads) == ("one", "two", True, False)
    assert one.id != two.id
    assert one.is_private
    assert port.precedes(one.message, two.message)
    assert await chat(Poll(0)) == polled

    await chat.says(PRIVATE, "three")
    assert [said.text for said in (await chat(Poll(polled.offset))).updates] == ["three"]


async def test_a_repeated_update_has_the_same_id(chat):
    await chat.says(PRIVATE, "one")
    polled = await chat(Poll(0))
    await chat.repeats_updates()

    assert (await chat(Poll(polled.offset))).updates == polled.updates


async def test_an_edit_is_a_new_update_of_the_same_message(chat):
    await chat.edits(PRIVATE, await chat.says(PRIVATE, "one"), "uno")

    said, edited = (await chat(Poll(0))).updates
    assert (said.text, said.is_edit, edited.text, edited.is_edit) == ("one", False, "uno", True)
    assert edited.message == said.message
    assert edited.id != said.id


async def test_markup_stays_text_both_ways(chat):
    text = "*a* _b_ <b>c</b> [d](tg://user?id=1) `e &amp; \\ 🐑"
    await chat(post(text))
    await chat.says(PRIVATE, text)

    assert chat.shown(PRIVATE) == [(text, [])]
    assert (await chat(Poll(0))).updates[0].text == text


async def test_a_key_posts_once(chat):
    posted = await chat(post("Hello"))

    assert await chat(post("Hello")) == posted
    assert await chat(post("Hello", "another")) != posted
    assert len(chat.shown(PRIVATE)) == 2


async def test_a_long_post_arrives_whole_with_its_buttons_last(chat):
    text = "\n".join(f"🐑 line {number}" for number in range(1000))
    await chat(post(text, buttons=(YES,)))

    texts, labels = zip(*chat.shown(PRIVATE), strict=True)
    assert "\n".join(texts) == text
    assert labels[-1] == ["Yes"]
    assert not any(labels[:-1])


async def test_a_lost_reply_is_unknown_and_the_next_try_posts_again(chat):
    await chat.loses_reply()

    assert isinstance(await chat(post("Hello")), Unknown)
    assert isinstance(await chat(post("Hello")), port.Posted)
    assert len(chat.shown(PRIVATE)) == 2


@pytest.mark.parametrize("bad", [post(" \n"), post("Hi", buttons=(Button("A", "é" * 33),))])
async def test_what_cannot_be_posted_fails_for_good(chat, bad):
    failed = await chat(bad)

    assert (type(failed), failed.transient) == (Failed, False)
    assert not chat.shown(PRIVATE)


async def test_a_rate_limit_may_pass(chat):
    await chat.limits_rate()

    failed = await chat(post("Hello"))
    assert (failed.code, failed.transient) == (port.RATE_LIMITED, True)
    assert not chat.shown(PRIVATE)


async def test_a_press_brings_its_data(chat):
    posted = await chat(post("Well?", buttons=(YES, NO)))
    await chat.presses(PRIVATE, posted.message, NO)

    (pressed,) = (await chat(Poll(0))).updates
    assert (pressed.place, pressed.message, pressed.data) == (PRIVATE, posted.message, NO.data)
    assert pressed.sender.id == PRIVATE.chat


async def test_an_edit_replaces_text_and_buttons_and_may_be_repeated(chat):
    posted = await chat(post("Well?", buttons=(YES, NO)))

    for _ in range(2):
        assert await chat(Edit(PRIVATE, posted.message, "Settled")) == Done()
    assert chat.shown(PRIVATE) == [("Settled", [])]


async def test_a_deleted_message_takes_no_edit_and_a_reply_to_it_still_goes_out(chat):
    message = (await chat(post("Hello"))).message
    await chat.deletes(PRIVATE, message)

    assert (await chat(Edit(PRIVATE, message, "Bye"))).code == port.MESSAGE_GONE
    await chat(post("Again", "another", reply_to=message))
    assert chat.shown(PRIVATE) == [("Again", [])]


async def test_a_thread_opens_once_and_holds_its_own_messages(chat):
    thread = await thread_in(chat)
    assert (await chat(OpenThread("thread", thread.chat, "Fix the parser"))).place == thread
    card = await chat(post("Card", place=thread))
    await chat.says(thread, "aside")
    await chat.says(thread, "answer", card.message)

    aside, answer = (await chat(Poll(0))).updates
    assert (aside.place, aside.reply_to, aside.is_addressed) == (thread, "", False)
    assert (answer.place, answer.reply_to, answer.is_addressed) == (thread, card.message, True)
    assert (aside.has_threads, aside.is_private) == (True, False)
    assert (chat.shown(thread), chat.shown(Place(thread.chat))) == ([("Card", [])], [])


async def test_a_reply_at_the_top_level_is_in_no_thread(chat):
    top = Place(await chat.group(FORUM, has_threads=True))
    await chat.says(top, "answer", (await chat(post("Well?", place=top))).message)

    assert (await chat(Poll(0))).updates[0].place == top


async def test_a_deleted_thread_takes_no_post(chat):
    thread = await thread_in(chat)
    await chat.deletes_thread(thread)

    failed = await chat(post("Hello", place=thread))
    assert (failed.code, failed.transient) == (port.THREAD_GONE, False)


async def test_a_thread_needs_a_chat_that_has_them_and_the_right(chat):
    plain = await chat.group(GROUP, has_threads=False)
    strict = await chat.group(FORUM, has_threads=True, may_open_threads=False)

    assert (await chat(OpenThread("a", plain, "Name"))).code == port.NO_THREADS
    assert (await chat(OpenThread("b", strict, "Name"))).code == port.FORBIDDEN


async def test_an_attachment_is_fetched_unless_it_is_too_large(chat):
    await chat.says(PRIVATE, "See this", file="log.txt")
    await chat.says(PRIVATE, "", file="huge.bin")
    small, huge = (await chat(Poll(0))).updates

    downloaded = await chat(Download(*small.attachments))
    assert (small.text, downloaded.path.rpartition("/")[2]) == ("See this", "log.txt")
    assert await chat(Download(*small.attachments)) == downloaded
    assert (await chat(Download(*huge.attachments))).code == port.TOO_LARGE
