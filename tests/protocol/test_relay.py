"""The inbox in chat."""

import pytest

from actors.base import names, words
from actors.base.items import Answered, Choice, ItemChanged, Question, Raise
from actors.chat.relay import outbox
from actors.chat.relay.letters import POSTBAG, RELAYED
from actors.ports.chat import Attachment, Edit, Person, Place, Post
from actors.ports.instructions import Asked, Implement, WritePlan
from actors.ports.issues import Issue
from adapters.sim.twins import chat as twin
from adapters.sim.twins.tracker import PutIssue
from adapters.sim.twins.twin import Outage
from runtime import HOUR, Unknown

ANN, BOB, EVE = Person("chat:ann"), Person("chat:bob"), Person("chat:eve")
PHONE, OTHER = Place("chat:ann"), Place("chat:other")

CHOICES = (Choice("tabs", "Tabs", "It is smaller."), Choice("spaces", "Spaces", "It is even."))
INDENT = Question("design", "Which indent?", CHOICES, "spaces")
NAME = Question("plan", "What is its name?")


def configure(t, inbox_chat=PHONE.key):
    t.configure(desk={"controllers": [ANN.id], "allowed": [BOB.id], "inbox_chat": inbox_chat})


def agent_asks(t, *questions, before=(), inbox_chat=PHONE.key):
    configure(t, inbox_chat)
    t.ticket(1, title="Read quoted fields")
    t.session("agent-m1-1", WritePlan, Asked(questions))
    for happening in before:
        t.happens(names.CHAT, happening)
    t.begin()
    t.tells("needs an answer")
    t.passes("5s")


def shown(t, text="", place=PHONE):
    lines = t.simulation.watch.read(twin.LINES).scan(twin.LINES_OF, place.chat)
    return [line for line in lines if not line.sender and text in line.text]


def the(t, text, place=PHONE):
    (line,) = shown(t, text, place)
    return line


def press(t, line, label, who=ANN):
    data = next(button.data for button in line.buttons if label in button.label)
    t.happens(names.CHAT, twin.Presses(who, line.place, line.message, data))
    t.passes("5s")


def write(t, text, to=None, who=ANN, **fields):
    t.happens(names.CHAT, twin.Writes(who, PHONE, text, to.message if to else "", **fields))
    t.passes("5s")
    return shown(t)[-1]


def report(t, text):
    t.simulation.simulator.admit("somebody", names.INBOX, Raise("somebody", "has news", text))
    t.passes("5s")


def answers(t):
    return [(each.answer.choice, each.answer.words) for each in t.seen(Answered)]


def test_a_question_comes_with_a_button_for_each_choice_and_a_press_answers_it(t):
    agent_asks(t, INDENT)
    question = the(t, "Which indent?")
    assert "agent-m1-1-1.1" in question.text
    assert "b) Spaces (recommended): It is even." in question.text
    assert [button.label for button in question.buttons] == ["a) Tabs", "★ b) Spaces"]

    press(t, question, "Tabs")
    assert answers(t) == [("tabs", ("option a",))]
    closed = the(t, "Which indent?")
    assert (closed.text, closed.buttons) == (f"Answered: Tabs\n\n{question.text}", ())
    assert not t.inbox().questions


def test_a_press_picks_its_own_choice_whatever_the_labels(t):
    agent_asks(t, Question("plan", "Which?", (Choice("one", "B", ""), Choice("two", "A", ""))))
    press(t, the(t, "Which?"), "a) B")

    assert answers(t)[0][0] == "one"


@pytest.mark.rule("word.relay")
def test_a_reply_goes_to_its_own_question_unchanged(t):
    agent_asks(t, INDENT, NAME)
    said = "Call it  *reader*,\n<not> `parser`"
    write(t, said, the(t, "What is its name?"))

    assert answers(t) == [("", (said,))]
    assert the(t, "Which indent?").buttons


@pytest.mark.rule("item.unsettled", "item.sender-decides")
def test_a_reply_to_what_is_asked_back_counts_for_the_question(t):
    agent_asks(t, INDENT)
    asked_back = write(t, "Whatever the rest uses", the(t, "Which indent?"))
    assert "stays open. Your words are kept" in asked_back.text

    write(t, "yes", asked_back)
    assert answers(t) == [("spaces", ("Whatever the rest uses", "yes"))]


@pytest.mark.rule("desk.authorize")
def test_only_a_controllers_own_words_answer(t):
    agent_asks(t, INDENT)
    question = the(t, "Which indent?")
    for who in (BOB, EVE):
        press(t, question, "Tabs", who)
        write(t, "a", question, who)
        write(t, "/answer agent-m1-1-1.1 a", who=who)
    write(t, "a", question, is_forwarded=True)
    with_file = write(t, "a", question, attachments=(Attachment("f", "a.png"),))

    assert "words alone" in with_file.text
    assert not answers(t)
    assert the(t, "Which indent?") == question


def test_an_answer_in_the_terminal_closes_it_in_chat_and_a_late_one_is_told_why(t):
    agent_asks(t, INDENT)
    question = the(t, "Which indent?")
    t.answer("Which indent?", "b")
    t.passes("5s")
    assert not the(t, "Which indent?").buttons

    press(t, question, "Tabs")
    assert "is closed. Answered: Spaces" in the(t, "does not count").text
    assert "has its answer already" in write(t, "a", question).text
    assert answers(t) == [("spaces", ("b",))]


@pytest.mark.rule("item.withdraw")
def test_a_withdrawal_closes_it_in_chat(t):
    agent_asks(t, INDENT)
    question = the(t, "Which indent?")
    t.user.abort(1)
    t.passes("30m")
    assert the(t, "Which indent?").text.startswith("Withdrawn")

    press(t, question, "Tabs")
    assert "Withdrawn" in the(t, "does not count").text
    assert not answers(t)


@pytest.mark.parametrize("data", ["r:", "r:1.1:a", "{}z", "{}draft"])
def test_a_button_that_was_never_offered_does_nothing(t, data):
    agent_asks(t, INDENT)
    question = the(t, "Which indent?")
    data = data.format(question.buttons[0].data.removesuffix("a"))
    t.happens(names.CHAT, twin.Presses(ANN, PHONE, question.message, data))
    t.passes("5s")

    assert shown(t, "no longer counts")
    assert not answers(t)


def test_a_report_goes_there_once_and_stays_in_the_terminal(t):
    configure(t)
    report(t, "All is <well>.")

    line = the(t, "All is <well>.")
    assert line.text == "Report: somebody has news.\nsomebody-1\n\nAll is <well>."
    assert write(t, "Thanks", line).text == "That message needs no answer."
    assert len(t.inbox().reports) == 1


@pytest.mark.rule("item.draft")
def test_a_draft_comes_on_request(t):
    configure(t)
    t.milestone("M1", draft=True)
    t.ticket(1, title="Read quoted fields")
    t.begin()
    while not (drafts := [item for item in t.inbox().items if item.draft]):
        t.answer("", "a")
        t.passes("10m")
    draft = t.user(words.ShowDraft(drafts[0].id)).text
    assert draft not in [line.text for line in shown(t)]

    press(t, shown(t, drafts[0].id)[0], "Show the draft")
    write(t, f"/draft {drafts[0].id}")
    assert [line.text for line in shown(t)[-2:]] == [draft, draft]


@pytest.mark.rule("item.list", "item.renumber")
def test_a_controller_lists_the_inbox_and_answers_by_number_or_id(t):
    agent_asks(t, INDENT, NAME)
    assert "had no question 1" in write(t, "/answer 1 a").text
    assert "2. What is its name? (agent-m1-1-1.2)" in write(t, "/inbox").text
    assert "Write /answer" in write(t, "/answer 1").text

    write(t, "/answer agent-m1-1-1.1 a")
    write(t, "/answer 2 The  reader")
    assert answers(t) == [("tabs", ("a",)), ("", ("The  reader",))]


def test_a_controller_sees_how_the_milestones_stand(t):
    configure(t)
    t.ticket(1, title="Read")
    t.ticket(2, title="Write", blocked_by=[1])
    t.ticket(3, blocked_by=[2])
    t.session("agent-m1-2", Implement, Asked((NAME,)))
    assert write(t, "/milestones").text == "No milestone is under way."
    t.begin()
    t.tells("needs an answer")

    assert write(t, "/milestones").text.splitlines() == [
        "m1: 1 landed, 1 in flight, 1 to start",
        "#2 Write: executing",
        "#2 waits on your answer to agent-m1-2-1.1.",
    ]


def test_loose_tickets_are_in_the_summary_until_the_last_has_finished(t):
    configure(t)
    t.happens(names.TRACKER, PutIssue(Issue(412, 0, "Mend the login")))
    t.session("agent-general-412", Implement, Asked((NAME,)))
    t.user.run(412)
    t.tells("needs an answer")

    assert write(t, "/milestones").text.splitlines() == [
        "Loose tickets: 1 in flight",
        "#412 Mend the login: executing",
        "#412 waits on your answer to agent-general-412-1.1.",
    ]
    write(t, "/answer agent-general-412-1.1 Ann")
    t.reaches(412, "finished")
    assert write(t, "/milestones").text == "No milestone is under way."


def test_a_chat_that_is_down_holds_up_nothing_and_then_gets_it_all_in_order(t):
    agent_asks(t, INDENT, before=[Outage(20 * HOUR)])
    t.answer("Which indent?", "a")
    t.reaches(1, "finished", within="10h")
    t.tells("the milestone is done")
    t.crash()
    assert not shown(t)

    t.passes("21h")
    question, done = the(t, "Which indent?"), the(t, "the milestone is done")
    assert (question.text.partition("\n")[0], question.buttons) == ("Answered: Tabs", ())
    assert int(question.message) < int(done.message)


def test_a_post_that_is_issued_again_stands_once_and_is_still_closed(t):
    t.fault(Post, Unknown("no reply"), times=5, has_effect=True)
    agent_asks(t, INDENT)
    assert the(t, "Which indent?").buttons
    t.crash()
    t.answer("Which indent?", "a")
    t.fault(Edit, Unknown("no reply"), times=5)
    t.passes("10m")

    assert not the(t, "Which indent?").buttons


def test_both_copies_of_a_post_whose_reply_was_lost_have_working_buttons(t):
    agent_asks(t, INDENT, before=[twin.LoseReply()])
    first, _ = shown(t, "Which indent?")
    press(t, first, "Tabs")

    assert answers(t)[0][0] == "tabs"


@pytest.mark.rule("failure.tell")
@pytest.mark.parametrize(("choice", "posts"), [("Try again", 1), ("Leave it out", 0)])
def test_a_chat_that_refuses_is_one_question_in_the_terminal(t, choice, posts):
    agent_asks(t, INDENT, before=[twin.MakeChat(PHONE.chat, may_post=False)])
    report(t, "Later news")
    t.passes("1h")
    assert len(t.told("could not post")) == 1

    t.happens(names.CHAT, twin.MakeChat(PHONE.chat))
    t.answer("could not post", choice)
    t.passes("5s")
    assert (len(shown(t, "Which indent?")), len(shown(t, "Later news"))) == (posts, 1)
    assert not shown(t, "could not post")


def test_that_question_is_withdrawn_once_a_post_gets_through(t):
    agent_asks(t, INDENT, before=[twin.MakeChat(PHONE.chat, may_post=False)])
    t.question("could not post")
    t.happens(names.CHAT, twin.MakeChat(PHONE.chat))
    report(t, "Later news")

    assert [question.event for question in t.inbox().questions] == ["Which indent?"]


def test_without_its_thread_the_inbox_goes_to_the_top_of_the_chat(t):
    agent_asks(t, INDENT, inbox_chat=f"{PHONE.chat}~404")

    assert the(t, "Which indent?").place == PHONE


@pytest.mark.parametrize("before", ["", OTHER.key])
def test_a_new_inbox_chat_gets_what_is_open(t, before):
    agent_asks(t, INDENT, inbox_chat=before)
    assert not shown(t)
    configure(t)
    write(t, "/inbox")

    press(t, the(t, "It is smaller."), "Tabs")
    assert answers(t)[0][0] == "tabs"


def test_what_the_relay_keeps_is_bounded(t, monkeypatch):
    monkeypatch.setattr(outbox, "LETTERS_WAITING", 3)
    monkeypatch.setattr(outbox, "LETTERS_KEPT", 2)
    configure(t)
    t.happens(names.CHAT, twin.RateLimit(HOUR))
    for number in range(5):
        report(t, f"News {number}")
    t.passes("2h")

    assert len(shown(t, "News")) == 3
    assert shown(t)[-1].text.endswith("are in the inbox: 2.")
    assert [len(t.simulation.watch.read(table)) for table in (POSTBAG, RELAYED)] == [2, 2]


@pytest.mark.parametrize(("inbox_chat", "copies"), [(PHONE, 0), (OTHER, 1)])
def test_an_assignments_decision_is_not_asked_twice_in_one_chat(t, inbox_chat, copies):
    configure(t, inbox_chat.key)
    write(t, "Update the changelog")
    question = t.question()
    t.passes("1m")

    assert any(line.buttons for line in shown(t))
    assert len(shown(t, question.id, inbox_chat)) == copies


def test_without_chat_no_step_is_spent_on_it(t):
    t.ticket(1)
    t.begin()
    t.tells("the milestone is done")

    assert not t.seen(ItemChanged)
