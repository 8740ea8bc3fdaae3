import pytest

from actors.base import words
from actors.base.items import Answered, Choice, Question
from actors.base.words import Declined, Heard, Say, SayToNumber
from actors.messages.session import Inform
from actors.ports.assistant import Deliver
from actors.ports.instructions import Answers, Asked, Notice, WritePlan
from actors.ports.judge import Judge
from actors.ports.terminal import Notify
from adapters.sim.twins.files import DeleteDraft
from adapters.testkit.world import HOME
from runtime import Failed

CHOICES = (Choice("tabs", "Tabs", "It is smaller."), Choice("spaces", "Spaces", "It is even."))
INDENT = Question("design", "Which indent?", CHOICES, "spaces")
NAME = Question("plan", "What is its name?")
FIRST, SECOND = "agent-m1-1-1.1", "agent-m1-1-1.2"


def agent_asks(t, *questions):
    t.ticket(1)
    t.session("agent-m1-1", WritePlan, Asked(questions))
    t.begin()
    t.tells("needs an answer")


def open_ids(t):
    return [question.id for question in t.inbox().questions]


def report_arrives(t):
    t.ticket(1)
    t.begin()
    return t.tells("the milestone is done")


@pytest.mark.rule("item.form")
def test_item_form_names_the_sender_and_counts_from_one(t):
    agent_asks(t, INDENT)
    (item,) = t.inbox().items
    assert (item.id, item.first_line) == ("agent-m1-1-1", "agent-m1-1 needs an answer to go on.")


@pytest.mark.rule("item.form")
def test_item_form_counts_on_after_the_operator_has_ended(t):
    t.milestone("M1")
    t.begin()
    t.answer("still right", "Not now")
    t.passes("1m")
    assert t.user.stop("operator-m1") == Heard("operator-m1 has ended.")
    t.begin()
    assert t.question("still right").id == "operator-m1-2.1"


@pytest.mark.rule("item.question")
def test_item_question_has_lettered_choices_effects_and_a_recommendation(t):
    agent_asks(t, INDENT)
    question = t.question("Which indent?")
    assert question.choices == (
        words.ListedChoice("a", "Tabs", "It is smaller."),
        words.ListedChoice("b", "Spaces", "It is even."),
    )
    assert question.recommended == "b"


@pytest.mark.rule("item.report", "item.list")
def test_item_report_closes_once_its_line_is_shown_and_takes_no_answer(t):
    report = report_arrives(t)
    lines = {each.item: each.line for each in t.inbox().reports}
    assert "from orchestrator-m1: Report: orchestrator-m1 says" in lines[report]
    assert isinstance(t.user(Say(f"{report}.1", "Thanks")), Declined)

    t.user(words.Seen((report,)))
    assert report not in [each.item for each in t.inbox().reports]
    assert not t.seen(Answered)


@pytest.mark.rule("item.report-text")
def test_item_report_text_comes_on_request_until_it_is_no_longer_kept(t, monkeypatch):
    report = report_arrives(t)
    t.inbox()
    t.user(words.Seen((report,)))
    assert "the milestone is done" in t.user(words.ReadItem(report)).text

    monkeypatch.setattr("actors.items.showing.CLOSED_ITEMS_KEPT", 0)
    t.user(words.Seen(()))
    assert f"{report} from orchestrator-m1" in t.user(words.ReadItem(report)).reason


@pytest.mark.rule("item.arrival")
def test_item_arrival_waits_until_the_user_looks_and_repeats_until_it_is_seen(t):
    agent_asks(t, INDENT)
    t.passes("1h")
    assert not t.seen(words.Arrivals)

    (arrival,) = t.user(words.AwaitArrivals()).arrivals
    assert arrival.line.startswith("New item agent-m1-1-1 from agent-m1-1: agent-m1-1 needs")
    t.crash()
    assert t.user(words.AwaitArrivals()).arrivals == (arrival,)

    t.user(words.Seen((arrival.item,)))
    t.answer("Which indent?", "a")
    assert arrival not in t.user(words.AwaitArrivals()).arrivals


@pytest.mark.rule("item.notify")
def test_item_notify_names_operator_and_item(t):
    agent_asks(t, INDENT)
    assert t.expect(Notify) == Notify("operator-m1: new item agent-m1-1-1")


@pytest.mark.rule("item.notify")
def test_item_notify_failure_is_told_once_and_changes_no_item(t):
    t.fault(Notify, Failed("no display"), times=9)
    agent_asks(t, INDENT)
    t.passes("1h")
    assert len(t.told("could not raise a notification.\nno display")) == 1
    assert open_ids(t) == [FIRST]


@pytest.mark.rule("item.list", "item.renumber")
def test_item_list_and_item_renumber_refer_to_the_list_that_the_user_saw(t):
    t.ticket(2)
    t.ticket(1)
    t.session("agent-m1-1", WritePlan, Asked((INDENT, NAME)))
    t.session("agent-m1-2", WritePlan, Asked((INDENT,)), takes="20m")
    t.begin()
    t.tells("agent-m1-2 needs an answer")
    old = t.inbox()
    assert [each.number for each in old.questions] == [1, 2, 3]

    t.user(SayToNumber(old.id, 1, "a"))
    assert open_ids(t) == [SECOND, "agent-m1-2-1.1"]
    t.user(SayToNumber(old.id, 3, "b"))
    assert t.expect(Answered, item="agent-m1-2-1").answer.number == 1
    assert open_ids(t) == [SECOND]


@pytest.mark.rule("item.renumber")
def test_item_renumber_refuses_what_no_list_showed(t):
    agent_asks(t, INDENT)
    listing = t.inbox().id
    for word in SayToNumber(listing, 0, "a"), SayToNumber(listing, 2, "a"), SayToNumber(99, 1, "a"):
        assert isinstance(t.user(word), Declined)
    assert open_ids(t) == [FIRST]


@pytest.mark.rule("item.links")
def test_item_links_show_in_the_list_but_not_in_code(t):
    agent_asks(t, Question("plan", "Is `#2` like #3?"))
    assert t.question().event == f"Is `#2` like [#3]({HOME}/issues/3)?"


@pytest.mark.rule("item.draft")
def test_item_draft_is_shown_on_request_or_said_to_be_missing(t):
    t.milestone("M1 — Parser", "It reads.\nAt length.", draft=True)
    t.begin()
    assert "At length" not in t.question("approve").event
    (item,) = t.inbox().items
    assert t.user(words.ShowDraft(item.id)) == Heard("It reads.\nAt length.")

    t.happens("files", DeleteDraft(item.draft))
    assert t.user(words.ShowDraft(item.id)) == Declined(f"The draft {item.draft} does not exist.")


@pytest.mark.rule("item.answer", "item.open", "item.no-wait", "word.relay")
def test_item_answer_goes_out_at_once_and_keeps_the_item_open_for_the_rest(t):
    agent_asks(t, INDENT, NAME)
    t.user(Say(SECOND, "  Call it `x`, like #3 "))
    sent = t.expect(Answered, within="1s", item="agent-m1-1-1")
    assert (sent.answer.number, sent.still_open) == (2, (1,))
    t.passes("1h")
    assert open_ids(t) == [FIRST]
    assert not t.seen(Deliver, instruction=Answers)

    t.user(Say(FIRST, "a"))
    notes = t.expect(Deliver, instruction=Answers).instruction.notes
    assert "From the user:   Call it `x`, like #3 " in notes
    assert not t.inbox().items


@pytest.mark.rule("item.answer")
def test_item_answer_needs_words_and_is_taken_once_across_a_crash(t):
    agent_asks(t, INDENT)
    assert t.user(Say(FIRST, " ")) == Declined("An answer needs words.")
    t.user(Say(FIRST, "a"))
    t.crash()
    assert t.user(Say(FIRST, "b")) == Declined(f"{FIRST} has its answer already.")
    t.reaches(1, "finished")
    assert [each.answer.choice for each in t.seen(Answered)] == ["tabs"]


@pytest.mark.rule("item.no-wait")
def test_item_no_wait_lets_other_work_go_on(t):
    t.ticket(2)
    agent_asks(t, INDENT)
    t.reaches(2, "finished")
    assert open_ids(t) == [FIRST]


@pytest.mark.rule("item.send-fails")
def test_item_send_fails_keeps_the_answer_and_offers_a_retry(t):
    agent_asks(t, INDENT)
    t.fault(Answered, item="agent-m1-1-1")
    t.user(Say(FIRST, "Tabs"))
    t.tells(f"could not send your answer to {FIRST}")
    assert t.inbox().unsent == (words.Unsent(FIRST, ("Tabs",)),)
    assert FIRST not in open_ids(t)

    t.answer("could not send", "Try again")
    t.reaches(1, "finished")
    assert not t.inbox().unsent


@pytest.mark.rule("item.unsettled")
def test_item_unsettled_words_stay_back_while_other_answers_go_out(t):
    agent_asks(t, INDENT, NAME)
    reply = t.user(Say(FIRST, "It depends"))
    assert reply.text.endswith(
        f"{FIRST} stays open. Your words are kept for your answer. "
        "Now answer with a letter, or with “you decide”, to leave it to agent-m1-1."
    )
    t.user(Say(SECOND, "Parser"))
    t.passes("1m")
    assert [each.answer.number for each in t.seen(Answered)] == [2]
    assert not t.seen(Inform)


@pytest.mark.rule("item.unsettled")
def test_item_unsettled_is_not_what_a_failed_judge_means(t):
    agent_asks(t, INDENT)
    t.fault(Judge)
    assert "Say them again" in t.user(Say(FIRST, "a")).reason
    assert "Your words are kept" in t.user(Say(FIRST, "yes")).text


@pytest.mark.rule("item.sender-decides")
@pytest.mark.parametrize(
    ("said", "choice", "by"),
    [("yes", "spaces", "sender"), ("you decide", "spaces", "sender"), ("a", "tabs", "user")],
)
def test_item_sender_decides_carries_the_earlier_words(t, said, choice, by):
    agent_asks(t, INDENT)
    t.user(Say(FIRST, "It depends"))
    t.user(Say(FIRST, said))
    answer = t.expect(Answered).answer
    assert (answer.choice, answer.by, answer.words) == (choice, by, ("It depends", said))


@pytest.mark.rule("item.information")
def test_item_information_goes_out_and_the_question_stays_open(t):
    agent_asks(t, INDENT)
    t.user(Say(FIRST, "It depends"))
    t.user(Say(FIRST, "no"))
    lead, *said = t.expect(Deliver, session="agent-m1-1", instruction=Notice).instruction.lines
    assert "stays open" in lead
    assert lead.endswith(INDENT.event)
    assert said == ["From the user: It depends", "From the user: no"]

    t.user(Say(FIRST, "ok"))  # nobody has asked again who decides
    t.passes("1h")
    assert open_ids(t) == [FIRST]
    assert not t.seen(Answered)


@pytest.mark.rule("item.information")
def test_item_information_for_a_sender_with_no_session_goes_with_the_answer(t):
    t.ticket(1)
    t.begin()
    t.answer("Close the milestone?", "It depends")
    assert t.answer("Close the milestone?", "On the release").text.endswith("with your answer.")
    t.answer("Close the milestone?", "b")
    assert t.expect(Answered).answer.words == ("It depends", "On the release", "b")
    assert not t.seen(Inform)


@pytest.mark.rule("item.unsettled", "item.sender-decides")
@pytest.mark.parametrize("said", ["ok", "you decide"])
def test_item_for_the_user_only_takes_no_advice_against_their_words(t, said):
    agent_asks(t, Question("user-only", "Which indent?", CHOICES, "spaces"))
    assert t.user(Say(FIRST, "Anything but blanks")).text.endswith("Pick one yourself.")
    assert "stays open" in t.user(Say(FIRST, said)).text
    t.passes("1m")
    assert open_ids(t) == [FIRST]

    t.user(Say(FIRST, "a"))
    assert t.expect(Answered).answer.choice == "tabs"


@pytest.mark.rule("item.information", "item.send-fails")
def test_item_information_that_fails_is_told(t):
    agent_asks(t, INDENT)
    t.fault(Inform)
    t.user(Say(FIRST, "It depends"))
    t.user(Say(FIRST, "On the editor"))
    t.tells(f"could not pass on your words to {FIRST}")
    assert open_ids(t) == [FIRST]


@pytest.mark.rule("item.recommend")
@pytest.mark.parametrize(
    "kind", ["security", "scope", "landing-order", "review-loops", "user-only"]
)
def test_item_recommend_takes_and_reports_all_but_the_excluded_kinds(t, kind):
    t.ticket(1)
    t.session("agent-m1-1", WritePlan, Asked((INDENT, Question(kind, "Risky?", CHOICES, "tabs"))))
    t.begin()
    t.user.recommend("m1")
    t.tells("took its own recommendation.\nWhich indent?\nSpaces")
    t.passes("1h")
    assert open_ids(t) == [SECOND]


@pytest.mark.rule("item.question")
def test_item_recommend_ends_on_the_users_word(t):
    t.ticket(1)
    t.session("agent-m1-1", WritePlan, Asked((INDENT,)))
    t.begin()
    t.user.recommend("m1")
    t.user.recommend("m1", on=False)
    assert t.question("Which indent?").id == FIRST


@pytest.mark.rule("item.withdraw")
def test_item_withdraw_refuses_a_late_answer_with_the_reason(t):
    agent_asks(t, INDENT)
    t.user.abort(1)
    t.passes("1h")
    assert FIRST not in open_ids(t)
    assert "no longer waits for the answer" in t.user(Say(FIRST, "a")).reason


@pytest.mark.rule("item.withdraw")
def test_item_withdraw_also_takes_an_unsent_answer_and_says_so(t):
    agent_asks(t, INDENT)
    t.fault(Answered, item="agent-m1-1-1")
    t.user(Say(FIRST, "a"))
    t.tells("could not send")
    t.user.abort(1)
    t.tells("which no longer mattered")
    assert not t.inbox().unsent


@pytest.mark.rule("item.notify")
def test_item_notify_that_worked_does_not_count_as_seen(t):
    """herdr says that a notification was shown even when nobody is attached to see it."""
    t.ticket(1)
    t.begin()
    report = t.tells("the close has begun")
    t.expect("done", sender="terminal", to="operator-m1/items")
    t.passes("1h")

    assert report in [each.item for each in t.user(words.AwaitArrivals()).arrivals]
