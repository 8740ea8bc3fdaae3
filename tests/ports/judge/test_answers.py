import pytest
from hypothesis import given
from hypothesis import strategies as st

from actors.base.items import LETTERS, Choice, Question
from actors.ports.judge import Judge, Verdict
from adapters.ports.judge.answers import judge

CHOICES = (
    Choice("accept", "Accept it", ""),
    Choice("change", "Change it", ""),
    Choice("reject", "Reject it", ""),
)
DRAFT = Question("design", "A draft.", CHOICES, "accept")


def verdict(words, question=DRAFT, *, asked=False):
    return judge(Judge(question, words, asked))


def labelled(*labels):
    choices = tuple(Choice(f"key-{place}", label, "") for place, label in enumerate(labels))
    return Question("plan", "Which?", choices)


@pytest.mark.parametrize(
    ("key", "ways"),
    [
        ("accept", ["a", " A. ", "(a)", "1", "Yes!", "ok", "accept", "as recommended"]),
        ("change", ["option b", "b) shorter", "b: add a test", "b - shorter", "Change it: less"]),
        ("reject", ["c", "no", "REJECT  IT."]),
    ],
)
def test_letters_numbers_labels_yes_and_no_pick_a_choice(key, ways):
    assert {words: verdict(words) for words in ways} == dict.fromkeys(ways, Verdict("settled", key))


@pytest.mark.parametrize(
    "words",
    [
        "a better idea",
        "a?",
        "a or b",
        "a) or b)",
        "a. Or maybe not",
        "a) is wrong, b) is right",
        "a: only if it is cheap",
        "a - no, wait",
        "a) what does that mean?",
        "Accept it: not yet",
        "do not accept it",
        "yes, but later",
        "the benchmark decides",
        "you decide?",
        "d",
        "0",
        "1.5",
        "...",
    ],
)
def test_doubt_settles_nothing(words):
    assert verdict(words) == Verdict("unsettled")


@pytest.mark.parametrize(
    "words", ["You decide.", "let the planner decide", "agent-m1-3 decides", "up to you"]
)
def test_the_user_can_leave_it_to_the_sender(words):
    assert verdict(words) == Verdict("sender-decides")


def test_yes_and_no_answer_the_question_who_decides():
    assert verdict("yes", asked=True) == Verdict("sender-decides")
    assert verdict("no", asked=True) == Verdict("unsettled")
    assert verdict("as recommended", asked=True) == Verdict("settled", "accept")


def test_yes_picks_nothing_where_no_choice_means_yes():
    assert verdict("yes", labelled("Tabs", "Spaces")) == Verdict("unsettled")


def test_a_label_that_is_also_the_place_of_another_choice_is_doubt():
    assert verdict("2", labelled("2", "4")) == Verdict("unsettled")
    assert verdict("4", labelled("2", "4")) == Verdict("settled", "key-1")


def test_a_label_wins_over_leaving_it_to_the_sender():
    assert verdict("you decide", labelled("I decide", "You decide")) == Verdict("settled", "key-1")


def test_any_words_settle_a_question_without_choices():
    assert verdict("Call it Parser.", labelled()) == Verdict("settled")


@given(st.text(), st.lists(st.text(), min_size=1, max_size=4), st.booleans())
def test_a_verdict_names_a_real_choice_just_when_it_is_settled(words, labels, asked):
    question = labelled(*labels)
    found = verdict(words, question, asked=asked)
    assert (found.meaning == "settled") == (question.choice(found.choice) is not None)


@given(st.integers(0, 25), st.sampled_from(["{}", " {} ", "{})", "({})", "{}."]), st.booleans())
def test_each_letter_picks_its_own_choice(place, form, upper):
    letter = LETTERS[place].upper() if upper else LETTERS[place]
    question = labelled(*(f"Way {number}" for number in range(26)))
    assert verdict(form.format(letter), question) == Verdict("settled", f"key-{place}")
