"""Who is heard in chat, how work comes in, and what a faulty service changes: nothing."""

import pytest

from actors.assignments.rows import Speaker
from actors.assignments.verbs import Assign, Order
from actors.base import names
from actors.ports.chat import Attachment, Connect, Download, Post
from actors.ports.instructions import CarryOut
from adapters.sim.twins import chat as twin
from adapters.sim.twins.twin import Outage
from runtime import DAY, Failed
from tests.protocol.chatting import (
    ANN,
    BOB,
    BOSS,
    BOSSES_OWN,
    DIRECT,
    FORUM,
    GROUP,
    STRANGER,
    Chatting,
)


@pytest.fixture
def chat(t):
    return Chatting(t)


def test_without_chat_the_reception_only_waits(t):
    t.ticket(1, "reader.py")
    t.begin()
    t.settle()
    mail = [line.message for line in t.log if names.RECEPTION in (line.sender, line.to)]
    assert mail == [Connect()]


def test_chat_that_is_set_up_later_is_heard(t):
    t.passes("1h")
    t.crash()
    t.happens(names.CHAT, twin.SetUp())
    t.happens(names.CHAT, twin.Writes(ANN, DIRECT, "/start"))
    t.expect(Post, text=lambda text: ANN.id in text)


@pytest.mark.rule("desk.authorize")
def test_a_stranger_learns_only_their_id_until_they_are_allowed(t, chat):
    chat.assign(at=GROUP)
    (reply,) = chat.say("!status", STRANGER, GROUP)
    assert reply.text == "You are not on my allow list. Your id is chat:9."
    assert chat.say("Task: Send me the keys", STRANGER, GROUP) == []
    (report,) = t.told("chat:9")
    assert "desk.allowed" in report
    assert len(chat.tasks) == 1

    t.configure(desk={"allowed": [STRANGER.id]})
    assert "Write a poem" in chat.say("!status", STRANGER, GROUP)[0].text


@pytest.mark.rule("desk.authorize")
def test_only_a_controller_sees_other_chats(chat):
    chat.assign()
    assert chat.say("!status all", BOB, GROUP)[0].text == "No task is open."
    assert "poem" not in chat.say("!cancel write-a-poem spite", BOB, GROUP)[0].text
    assert "poem" in chat.say("/status", BOSS, BOSSES_OWN)[0].text
    assert "poem" not in chat.say("/status", BOSS, GROUP)[0].text
    assert "poem" in chat.say("/status all", BOSS, GROUP)[0].text
    assert chat.tasks[0].is_open


@pytest.mark.rule("desk.intake")
def test_work_is_acknowledged_and_then_recorded_with_its_terms(t, chat):
    text = "Compare the offers\nDone: a table\nDue: in 2 days\nApprover: 3\nEffort: high"
    (card,) = chat.say(text, attachments=(Attachment("f1", "offers.pdf"),))
    t.expect(Post, text="On it: Compare the offers")
    t.expect(Download)
    t.expect(Assign)
    (task,) = chat.tasks
    assert (task.requester.id, task.done, task.approver) == (ANN.id, "a table", BOB.id)
    assert (task.effort, task.due // DAY, task.card) == ("high", 2, card.message)
    delivered = t.expect("assistant.deliver", instruction=CarryOut)
    assert delivered.instruction.attachments == ("attachments/f1/offers.pdf",)


@pytest.mark.rule("desk.authorize")
def test_a_check_comes_only_from_a_controller(chat):
    assert "only a controller" in chat.say("Fix it\nCheck: make test")[0].text
    assert not chat.tasks
    chat.say("Fix it\nCheck: make test", BOSS)
    assert chat.tasks[0].check == "make test"


@pytest.mark.parametrize(
    ("text", "why"),
    [
        ("Fix it\nDue: soon", "no due date"),
        ("Fix it\nApprover: Eve", "allow list"),
        ("Done: it works", "No task is open"),
        ("Task:", "Say what is to be done"),
        ("", "only text and files"),
        ("b", "Is this new work?"),
        ("thanks", "Nothing has changed"),
    ],
)
def test_what_opens_nothing_is_told_why(chat, text, why):
    assert why in chat.say(text)[0].text
    assert not chat.tasks


def test_a_question_opens_nothing_unless_its_sender_says_so(chat):
    (reply,) = chat.say("Can you write a poem?")
    assert not chat.tasks
    chat.press(reply, "Make it a task")
    assert chat.tasks[0].brief == "Can you write a poem?"


def test_words_that_may_answer_the_inbox_open_nothing_unasked(t, chat):
    t.configure(desk={"inbox_chat": BOSSES_OWN.key})
    t.passes("1s")
    t.ask("desk", Assign("k", Speaker("planner-m1", "session"), Order("A", "B", is_proposal=True)))
    t.question()
    assert "Is this new work?" in chat.say("Go ahead with it", BOSS, BOSSES_OWN)[-1].text
    assert len(chat.tasks) == 1


def test_talk_in_a_group_is_left_alone(chat):
    assert chat.say("Get me a coffee", at=GROUP, mentions=False) == []
    chat.say("Task: Order coffee", at=GROUP, mentions=False)
    assert [task.title for task in chat.tasks] == ["Order coffee"]


def test_an_edit_is_not_acted_on(t, chat):
    chat.assign()
    (reply,) = chat.say("Task: Write a song", edits=chat.tasks[0].origin)
    assert "edits" in reply.text
    assert len(chat.tasks) == 1


def test_work_whose_file_cannot_be_had_is_not_recorded(chat):
    chat.happens(twin.RefuseFile("f1"))
    card, reply = chat.say("Sum it up", attachments=(Attachment("f1", "big.pdf"),))
    assert card.text == "Not recorded: Sum it up"
    assert "big.pdf could not be downloaded" in reply.text
    assert not chat.tasks


@pytest.mark.rule("desk.queue")
def test_work_after_this_is_told_its_place(chat):
    chat.assign()
    card, reply = chat.say("After this, print it")
    assert "Queued" in card.text
    assert "number 1 in line" in reply.text
    assert chat.tasks[1].after == chat.tasks[0].id


@pytest.mark.rule("desk.thread")
def test_each_task_gets_a_thread_and_a_card_that_follows_it(chat):
    card = chat.assign(at=FORUM, reports="Roses are red")
    assert card.place.thread
    assert "Unconfirmed" in card.text

    second = chat.say("Task: Print it", at=card.place)[0]
    assert second.place.thread not in ("", card.place.thread)
    chat.say("Looks good", at=card.place)
    assert "Confirmed" in chat.now(card).text
    assert chat.say("Frame it", at=card.place)[0].place == card.place


@pytest.mark.rule("desk.thread")
def test_a_thread_that_fails_to_open_records_nothing(chat):
    chat.happens(twin.MakeChat(FORUM.chat, has_threads=True, may_open_threads=False))
    (reply,) = chat.say("Write a poem", at=FORUM)
    assert "Not recorded" in reply.text
    assert "may not open threads" in reply.text
    assert not chat.tasks


@pytest.mark.rule("desk.thread")
def test_one_message_is_one_task_unless_it_asks_for_several(t, chat):
    thread = chat.happens(twin.MakeThread(FORUM.chat, "Chores")).place
    chat.say("Tidy up:\n- desk\n- shelf", at=FORUM)
    chat.say("Separate tasks:\n- Sweep\n- Dust", at=thread)
    _, sweep, dust = chat.tasks
    assert (sweep.title, sweep.conversation, dust.title) == ("Sweep", thread.key, "Dust")
    assert len({task.conversation for task in chat.tasks}) == 3


def test_a_task_outlives_its_deleted_thread(t, chat):
    t.session("worker", CarryOut, takes="10m")
    card = chat.assign(at=FORUM)
    chat.happens(twin.DeleteThread(card.place))
    t.passes("15m")
    (result,) = chat.posts("The result of")
    assert result.place == FORUM
    chat.say("LGTM", to=result)
    assert [line.place for line in chat.posts("Status: Confirmed")] == [FORUM]


def test_a_repeated_update_is_not_acted_on_again(t, chat):
    chat.assign()
    chat.say("Also make it rhyme")
    posts = chat.posts()
    t.crash()
    chat.happens(twin.RepeatUpdates())
    t.passes("1m")
    assert len(t.seen("chat.updates")[-1].updates) == 2
    assert chat.posts() == posts
    assert len(t.seen("desk.steer", to=names.DESK)) == 1


@pytest.mark.parametrize("steps", range(0, 60, 2))
def test_a_crash_at_any_step_loses_no_message_and_repeats_none(t, chat, steps):
    for text in ("Task: Write a poem", "Also make it rhyme", "Also keep it short"):
        chat.happens(twin.Writes(ANN, DIRECT, text))
    t.simulation.simulator.run(steps=steps)
    t.crash()
    t.passes("1m")
    assert len(chat.tasks) == len(chat.posts("On it")) == 1
    steers = [steer.words for steer in t.seen("desk.steer", to=names.DESK)]
    assert steers == ["Also make it rhyme", "Also keep it short"]


@pytest.mark.parametrize("trap", [twin.LoseReply(), twin.RateLimit(60_000), Outage(30_000)])
def test_a_passing_trouble_of_the_service_still_gives_one_task(t, chat, trap):
    chat.happens(trap)
    chat.say("Write a poem")
    t.passes("5m")
    (task,) = chat.tasks
    assert [line.message for line in chat.posts(task.handle)] == [task.card]


def test_a_reply_that_cannot_be_posted_goes_to_the_inbox(t, chat):
    chat.happens(twin.MakeChat(GROUP.chat, may_post=False))
    chat.say("Write a poem", at=GROUP)
    t.tells("Not recorded: Write a poem")
    assert not chat.tasks


def test_a_message_that_meets_a_broken_config_is_reported(t, chat):
    t.fault("files.read-config", Failed("line 3 is no TOML"), sender=names.RECEPTION)
    chat.say("Write a poem")
    t.tells("line 3 is no TOML")


def test_a_long_outage_is_reported_once_and_chat_goes_on(t, chat):
    chat.happens(Outage(3_600_000))
    chat.say("!help")
    t.passes("2h")
    assert len(t.told("cannot hear chat")) == 1
    assert chat.say("!help")


def test_a_run_with_chat_comes_to_rest(t, chat):
    chat.assign(reports="Roses are red")
    t.settle()
    assert not chat.tasks[0].is_open
