"""The story has every word of the user's."""

import pytest

from actors.base import words
from actors.ports.instructions import Dismissal, Dismissals, Findings, Review, Upheld, WeighFindings
from actors.ports.repo import Broke
from adapters.views.story import Story, _failure
from adapters.views.user_words import retold


def yours(story):
    return [(event.slug, event.text) for event in story.events if event.subject == "you"]


@pytest.fixture
def story(t):
    t.ticket(1)
    t.session("agent-m1-1", "instruction.implement", takes="2h")
    story = Story(t.simulation.watch)
    t.begin()
    t.reaches(1, "executing")
    t.passes("1m")
    story.events.clear()
    return story


def test_it_has_what_the_user_tells_corrects_and_types_in_a_tab(t, story):
    t.user.tell("agent-m1-1", "Keep the old name.")
    t.user.correct(1, "Tabs too.")
    t.outside.type("agent-m1-1", "Why this way?")
    t.passes("1m")

    assert yours(story) == [
        ("m1", "tell agent-m1-1: Keep the old name."),
        ("m1", "correct #1: Tabs too."),
        ("m1", "say in the tab of #1: Why this way?"),
    ]


def test_a_word_stands_before_its_effect_or_its_refusal(t, story):
    t.user.park(1)
    t.user.retry(9)

    assert [f"{event.subject} {event.text}" for event in story.events] == [
        "you park #1",
        "#1 is parked",
        "you retry #9",
        "you are refused: The board has no task #9.",
    ]


def test_words_that_settle_nothing_are_told_and_come_again_with_the_answer(t):
    t.configure(approval={"every_plan": True})
    t.ticket(1)
    story = Story(t.simulation.watch)
    t.begin()
    question = t.question()
    t.user(words.Say(question.id, "what of the cache"))
    t.user(words.Say(question.id, "a"))

    assert [text for _, text in yours(story)[-2:]] == [
        f"say to {question.id}, which stays open: what of the cache",
        f"answer #1: {question.choices[0].label} (“what of the cache”)",
    ]


@pytest.mark.parametrize("kind", words.UserWord.__args__, ids=lambda kind: kind.__name__)
def test_no_verb_is_left_out(kind):
    is_told_elsewhere = kind in (words.Say, words.SayToNumber, words.Pause)
    word = kind(*("x" for _ in kind.__struct_fields__))

    assert (retold(word) is None) == is_told_elsewhere


def test_it_follows_each_finding_to_the_review_that_passes(t):
    t.ticket(1)
    t.session("reviewer", Review, Findings(("Slow.", "Odd.")))
    t.session("reviewer", Review, Findings((), (Upheld(1, "It matters."),)))
    t.session("agent", WeighFindings, Dismissals((Dismissal(1, "Rare."), Dismissal(2, "Meant."))))
    story = Story(t.simulation.watch)
    t.begin()
    t.reaches(1, "finished")

    assert [event.text for event in story.events if event.subject == "#1"][1:7] == [
        "has 2 findings in review",
        "disputes the finding “Slow.”: Rare.",
        "disputes the finding “Odd.”: Meant.",
        "has the finding “Slow.” upheld: It matters.",
        "has the finding “Odd.” withdrawn by its reviewer",
        "passes its review",
    ]


def test_a_failed_verify_has_its_command_and_its_last_lines():
    broke = Broke("c0ffee", "pytest", "collected\n" * 50 + "E  boom\n\nFAILED a\n1 failed\n")
    assert _failure(broke) == "`pytest`: E  boom | FAILED a | 1 failed"
