"""The rules that read a message in chat."""

from datetime import UTC, datetime, timedelta, timezone

import pytest
from hypothesis import given
from hypothesis import strategies as st

from actors.ports.judge import Interpret, OpenTask, Terms, Wish
from adapters.ports.judge.chat import interpret
from adapters.ports.judge.terms import read_due


def at(text):
    return round(datetime.fromisoformat(text).replace(tzinfo=UTC).timestamp() * 1000)


NOW = at("2031-05-14 10:00")  # a Wednesday


def read(words, **context):
    return interpret(Interpret(words, NOW, (OpenTask("fix-login", "Fix login"),), **context), UTC)


@pytest.mark.parametrize(
    ("words", "intent", "wishes"),
    [
        ("Write a poem", "words", ["Write a poem"]),
        ("Write a poem\nDone: it rhymes", "assign", ["Write a poem"]),
        ("Task: one\nTask: two", "assign", ["one", "two"]),
        ("Separate tasks:\n- one\n2) two", "assign", ["one", "two"]),
        ("Do these:\n- one\n- two", "words", ["Do these:\n- one\n- two"]),
        ("Can you write a poem?", "question", ["Can you write a poem?"]),
        ("What’s the status?", "status", []),
        ("Also add a title", "steer", ["Also add a title"]),
        ("After this, write a poem", "queue", ["write a poem"]),
        ("After this release we rest", "words", ["After this release we rest"]),
        ("Instead, write a poem", "replace", ["write a poem"]),
        ("Instead of tabs use spaces", "words", ["Instead of tabs use spaces"]),
        ("LGTM", "accept", []),
        ("Great, looks good to me, thanks!", "accept", []),
        ("Looks good. Now print it", "accept", ["print it"]),
        ("Looks good, but add a title", "steer", ["Looks good, but add a title"]),
        ("Approved, if it rhymes", "steer", ["Approved, if it rhymes"]),
        ("Looks good. Add a title", "accept-or-steer", ["Add a title"]),
        ("Looks good?", "question", ["Looks good?"]),
        ("Not approved", "words", ["Not approved"]),
        ("This is done.", "finished", []),
        ("ok thanks", "acknowledge", []),
        ("done", "acknowledge", []),
        ("No.", "reject", []),
        ("Park this", "park", [""]),
        ("Pause the video on a click", "words", ["Pause the video on a click"]),
        ("Cancel: no longer needed", "cancel", ["no longer needed"]),
        ("Cancel the subscription", "words", ["Cancel the subscription"]),
    ],
)
def test_what_words_mean(words, intent, wishes):
    reading = read(words)
    assert (reading.intent, [wish.words for wish in reading.wishes]) == (intent, wishes)


@pytest.mark.parametrize(
    ("words", "intent"), [("Fix-Login: lgtm", "accept"), ("after fix-login, rest", "queue")]
)
def test_a_handle_names_its_task(words, intent):
    assert (read(words).intent, read(words).handle) == (intent, "fix-login")


def test_terms_are_taken_out_of_the_words():
    lines = "Sum up\ndone: a page\nDue: in 2 hours\nApprover: me\nEffort: Max\nCheck: test -f A"
    terms = Terms("a page", at("2031-05-14 12:00"), "me", "max", "test -f A", session=True)
    assert read(f"{lines}\nSession: yes").wishes == (Wish("Sum up", terms),)


@pytest.mark.parametrize(
    "block", ["\n```\n{}\n```", ": ```\n{}\n```", ": ```one\n{}```", "\n~~~\n{}\n~~~"]
)
def test_a_code_block_sets_no_term(block):
    words = "Explain this log" + block.format("check: failed")
    assert read(words).wishes == (Wish(words),)
    assert read(f"{words}\nDone: a page").wishes == (Wish(words, Terms("a page")),)


@pytest.mark.parametrize("words", ["Fix\n~~~~~~~~", "Fix\n````\nx\n```"])
def test_a_fence_that_markdown_leaves_open_hides_no_term(words):
    assert read(f"{words}\nCheck: make test").wishes == (Wish(words, Terms(check="make test")),)


@pytest.mark.parametrize("words", ["~~~\n```\n~~~\nCheck: rm x\n```", "```\nCheck: rm x"])
def test_only_backticks_end_what_backticks_quote(words):
    assert read(f"Fix this\n{words}").wishes == (Wish(f"Fix this\n{words}"),)


@pytest.mark.parametrize(
    ("lines", "problem"),
    [
        ("Due: soon", "“soon” is no due date"),
        ("Due: 2031-02-30", "is no due date"),
        ("Due: today 9:00", "has passed"),
        ("Effort: huge", "one of low, medium"),
        ("Done: a\nDone: b", "must come once"),
        ("Task: more\n" * 10, "at most 10"),
    ],
)
def test_a_bad_term_is_named(lines, problem):
    assert problem in read(f"Task: sum up\n{lines}").problem


@pytest.mark.parametrize(
    ("text", "due"),
    [
        ("Friday", "2031-05-16 21:59"),
        ("tomorrow at 14:00", "2031-05-15 12:00"),
        ("2031-06-01", "2031-06-01 21:59"),
        ("3d", "2031-05-17 10:00"),
    ],
)
def test_a_due_date_is_local(text, due):
    assert read_due(text, NOW, timezone(timedelta(hours=2))) == at(due)


@given(st.text(), st.sampled_from(["but ", "if ", "unless "]))
def test_an_acceptance_with_a_reservation_never_accepts(rest, reservation):
    assert read(f"Looks good, {reservation}{rest}").intent == "steer"
