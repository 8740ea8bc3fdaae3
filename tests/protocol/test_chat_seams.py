"""Where the desk, the reception and the relay meet."""

import pytest

from actors.assignments import limits
from actors.assignments.verbs import Park
from actors.base import names, words
from actors.base.items import Choice, Question, Raise
from actors.ports.files import ReadConfig
from actors.ports.instructions import Outcome
from actors.ports.terminal import StartAgent
from runtime import Failed
from tests.protocol import desking
from tests.protocol.chatting import ANN, BOB, BOSS, BOSSES_OWN, DIRECT, GROUP, Chatting

PICK_ONE = Outcome("needs-input", "Two forms would do.", "Pick one.", ("Sonnet", "Haiku"))
SWAP = Question("user-only", "Swap them?", (Choice("yes", "Yes", ""), Choice("no", "No", "")))


@pytest.fixture
def chat(t):
    return Chatting(t)


@pytest.fixture
def phone(t):
    """One private chat is the inbox's, and also hands over work."""
    chat = Chatting(t)
    desk = {"allowed": [ANN.id], "controllers": [BOSS.id], "inbox_chat": BOSSES_OWN.key}
    t.configure(desk=desk)
    return chat


@pytest.mark.rule("word.pause")
def test_a_pause_holds_a_new_worker_and_its_requester_is_told(t, chat):
    t.ask(names.INBOX, words.Pause(True))
    assert "paused" in chat.say("Task: Write a poem")[-1].text
    t.crash()
    t.passes("1h")
    assert (t.seen(StartAgent), chat.tasks[0].worker) == ([], "")
    t.ask(names.INBOX, words.Pause(False))
    t.expect(StartAgent, name="worker-1-1", within="1m")


def test_a_pause_holds_the_next_instruction_of_a_worker_that_waits(t, chat):
    chat.assign(reports="Roses are red")
    t.ask(names.INBOX, words.Pause(True))
    chat.say("write-a-poem: no roses")
    t.passes("1h")
    assert len(t.seen("session.instruct")) == 1
    t.ask(names.INBOX, words.Pause(False))
    assert "Said by Ann: no roses" in chat.told_to_workers()


@pytest.mark.rule("desk.close")
@pytest.mark.parametrize("answer", ["yes", "Approved"])
def test_words_that_may_be_for_the_inbox_accept_no_result(t, phone, answer):
    phone.assign(by=BOSS, at=BOSSES_OWN, reports="Roses are red")
    t.simulation.simulator.admit("somebody", names.INBOX, Raise("somebody", "asks", "", (SWAP,)))
    t.passes("5s")
    assert phone.posts("Swap them?")
    (doubt,) = phone.say(answer, BOSS, BOSSES_OWN)
    assert phone.tasks[0].is_open
    phone.press(doubt, "write-a-poem", BOSS)
    assert phone.tasks[0].closure.reason == answer


def test_a_result_is_asked_about_once_in_the_inboxs_chat_and_a_yes_accepts_it(phone):
    phone.assign(by=BOSS, at=BOSSES_OWN, reports="Roses are red")
    assert len(phone.posts("Roses are red")) == 1
    phone.say("yes", BOSS, BOSSES_OWN)
    assert phone.tasks[0].closure.actor == BOSS.id


@pytest.mark.rule("desk.result")
def test_what_is_for_the_maintainer_alone_reaches_the_inboxs_chat(t, phone):
    trouble = Outcome("unreachable", "The database is down.", "Start it.")
    phone.assign(by=BOSS, at=BOSSES_OWN, reports=trouble)
    (letter,) = phone.posts("The database is down")
    phone.say("It runs again", BOSS, to=letter)
    t.passes("1m")
    assert phone.tasks[0].is_in_work


def test_a_result_that_was_sent_back_in_its_chat_cannot_be_confirmed_through_the_relay(t, phone):
    phone.assign(reports="Roses are red")
    (letter,) = (post for post in phone.posts("Roses are red") if post.place == BOSSES_OWN)
    phone.will_report("Violets are blue")
    phone.say("write-a-poem: no roses")
    t.passes("3m")
    phone.press(letter, "a) Confirm it", BOSS)
    phone.say("yes", BOSS, to=letter)
    assert (phone.tasks[0].is_open, phone.tasks[0].result) == (True, "Violets are blue")


@pytest.mark.rule("desk.authorize")
def test_a_group_is_not_shown_another_chats_result(chat):
    chat.assign(reports="Roses are red")
    assert "in private" in chat.say("T-1: looks good", BOSS, GROUP)[-1].text
    assert {post.place for post in chat.posts("Roses are red")} == {DIRECT}
    (_, shown) = chat.say("T-1: looks good", BOSS, BOSSES_OWN)
    chat.press(shown, "Accept", BOSS)
    assert not chat.tasks[0].is_open


@pytest.mark.rule("desk.authorize")
def test_a_word_in_a_group_does_not_pick_another_chats_task(chat):
    chat.assign("Task: Lunch")
    assert chat.say("Lunch, anybody", BOSS, GROUP, mentions=False) == []
    assert chat.tasks[0].steered == 0


@pytest.mark.rule("desk.decide")
def test_a_stall_can_still_be_answered_after_a_new_revision(chat):
    card = chat.assign(at=GROUP, reports=PICK_ONE)
    chat.say("Done: it rhymes", BOB, to=card)
    assert (chat.tasks[0].revision, chat.tasks[0].decision.purpose) == (1, "input")
    chat.press(chat.posts("Pick one")[0], "Haiku")
    assert chat.tasks[0].decision is None


def test_a_message_waits_while_the_config_cannot_be_read(t, chat):
    t.passes("1m")
    t.fault(ReadConfig, Failed("huntaway.toml: line 3 is not TOML"), times=3)
    assert chat.say("Task: Write a poem") == []
    t.passes("5m")
    assert [task.title for task in chat.tasks] == ["Write a poem"]
    assert len([each for each in t.seen(Raise, to=names.INBOX) if "line 3" in each.text]) == 1


def test_parking_does_not_lengthen_a_full_history(t, monkeypatch):
    monkeypatch.setattr(limits, "MAX_ENTRIES", 0)
    desk = desking.Front(t).hears_news()
    desk.assigns()
    assert desk.says(desking.ANN, Park, "T-1").code == "limit_exceeded"
