"""What people type: answers, amounts, chat, and the names that are made of it."""

import re
import shlex
from contextlib import suppress
from datetime import UTC

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from actors.base import names
from actors.base.items import Choice, Question
from actors.board.paths import covers, shared
from actors.board.runs import amounts
from actors.chat import buttons
from actors.chat.rows import About
from actors.inbox.passing import whole_parts
from actors.ports.judge import Interpret, Judge
from adapters.ports.judge.answers import judge
from adapters.ports.judge.chat import MAX_TASKS, interpret
from adapters.ports.judge.terms import TermError, read_due, read_wish
from adapters.ports.telegram import ids
from adapters.ports.telegram.attachments import safe_name
from adapters.support.text import lines, one_line
from adapters.testkit import Transcript
from runtime import DAY, HOUR, MINUTE
from tests.awkward import obeyed_in
from tests.parsers.inputs import few, made_of, quickly, some, texts
from tests.protocol.chatting import BOSS, BOSSES_OWN, Chatting

NOW = 1_900_000_000_000
chat = made_of(
    *("Task: ", "new task:", "lgtm", "thanks", ", ", "park", "cancel", " this", "After this, "),
    *("\n", "\nDone: ", "\nDue: ", "\nCheck: ", "\nEffort: ", "friday", "```", "?", "\n- "),
    "separate tasks:\n",
)
COMMANDS = (
    "help",
    "status",
    "park",
    "cancel",
    "restart",
    "lesson",
    "mute",
    "inbox",
    "x",
)
commands = st.builds("{}{} {}".format, st.sampled_from("!/"), st.sampled_from(COMMANDS), texts)
paths = st.lists(made_of("a", "b", "/", "*", "**/", "?", "[", "]", "!", "-", ".py"), max_size=3)


def reading_of(text):
    return interpret(Interpret(text, NOW), UTC)


@some
@given(chat)
def test_a_message_is_read_with_no_word_that_it_did_not_have(text):
    reading = reading_of(text)
    assert len(reading.wishes) <= MAX_TASKS
    assert not (reading.problem and reading.wishes)
    for wish in reading.wishes:
        said = (wish.words, wish.terms.done, wish.terms.check, wish.terms.approver)
        assert all(word in text for word in " ".join(said).split())


@some
@given(chat.filter(lambda text: "`" not in text))
def test_a_code_block_sets_no_check(text):
    assert not read_wish(f"Do it\n```\n{text}\nCheck: true\n```", NOW, UTC).terms.check


@some
@given(made_of("in ", "9", "0", "12", "9999", "-", "-12-31", ":59", " at ", " ", "d", "friday"))
@example("9999-12-31 23:59")
def test_a_due_date_lies_ahead_or_is_refused(text):
    with suppress(TermError):
        assert read_due(text, NOW, UTC) >= NOW


@some
@given(st.integers(0, 9999), st.sampled_from([("min", MINUTE), (" hours", HOUR), ("D", DAY)]))
def test_a_span_counts_from_now(number, unit):
    assert read_due(f"in {number}{unit[0]}", NOW, UTC) == NOW + number * unit[1]


@few
@given(st.lists(commands, min_size=1, max_size=4))
def test_a_chat_command_is_answered_and_opens_no_task(commands):
    transcript = Transcript()
    people = Chatting(transcript)
    for command in commands:
        assert people.say(command, by=BOSS, at=BOSSES_OWN)
    assert people.tasks == []
    transcript.check()


@some
@given(st.integers(1, 10**9), st.sampled_from(["tokens", "dollars"]))
def test_an_amount_reads_back_as_it_is_shown(number, measure):
    amount = number if measure == "tokens" else number * 10_000
    assert amounts.read(f"a: {amounts.show(amount, measure)}", measure, 7) == amount


@some
@given(made_of("a) ", "extend", "$", "9", "000", ",", ".", "k", "m", " tokens", " more", "٣"))
def test_no_words_give_an_amount_beyond_the_limit_or_one_without_digits(words):
    amount = amounts.read(words, "dollars", 7)
    assert 0 <= amount <= amounts.MAX_AMOUNT
    assert amount in (0, 7) or any(map(str.isdigit, words))


@some
@given(st.integers(1, 10**6), st.integers(0, 10**8), st.lists(texts, min_size=1, max_size=8))
def test_a_button_reads_back_whatever_its_label(number, revision, options):
    about = About(f"T-{number}", "result", revision, 2, tuple(options))
    for place, button in enumerate(buttons.for_decision(about), 1):
        expected = buttons.Decide(*buttons.LATER, about.task, str(place), 2, revision)
        assert buttons.decision_of(button.data) == expected


@some
@given(st.integers(-(10**18), 10**18).filter(bool), st.integers(0, 10**9))
def test_telegrams_ids_read_back(chat, message):
    assert ids.number_of(ids.name_of(chat)) == chat
    assert ids.number_in(chat, ids.message_id(chat, message)) == message
    assert ids.number_in(-chat, ids.message_id(chat, message)) is None


@some
@given(texts | made_of("..", "/", "\\", "-", ".", "é" * 200, ".txt"))
def test_an_attachments_name_is_one_plain_file_name(name):
    safe = safe_name(name)
    assert re.fullmatch(r"[^\W][\w.-]*", safe)
    assert len(safe.encode()) <= 255


@some
@given(made_of("Merge it", ". ", "? ", "\n", "not ", "but ", ":"), st.data())
def test_a_quotation_is_the_very_words_and_the_whole_always_counts(message, data):
    words = message[data.draw(st.slices(len(message)))]
    assert all(message[start:end] == words for start, end in whole_parts(message, words))
    assert list(whole_parts(message, message.strip()))


@some
@given(texts | made_of("M1", "+", "2", ".", "-", ":", "/", "🐑" * 70))
@example("v1+2")
def test_a_slug_is_fit_for_a_name_a_path_and_a_command(title):
    slug = names.slug_of(title)
    assert names.slug_of(slug) == slug
    assert names.role_of(names.operator(slug)) == names.operator(slug)
    assert len(names.reviewer(slug, 2**53, 99).encode()) < 255
    assert slug.isprintable()
    assert not slug.startswith(("-", "."))
    in_ascii = slug.encode("ascii", "ignore").decode()
    assert "/" not in slug
    assert not in_ascii or shlex.quote(in_ascii) == in_ascii


@some
@given(paths.map(tuple), paths.map(tuple))
def test_an_overlap_is_the_same_from_either_side_and_an_entry_covers_itself(ours, theirs):
    assert bool(shared(ours, theirs, ())) == bool(shared(theirs, ours, ()))
    assert all(covers(ours, path) for path in ours)


@some
@given(texts | st.text(st.characters()))
def test_text_for_a_terminal_holds_nothing_that_it_obeys(text):
    assert not obeyed_in(lines(text) + one_line(text))
    assert "\n" not in one_line(text)
    assert lines(text).encode().decode() == lines(text)
    assert lines(text) == text or not text.isprintable()


@pytest.mark.parametrize("piece", [" ", "ok ", "a-", ".\n", "task:\n", "(a", "no ", "1", "!"])
def test_long_words_take_no_long_time(piece):
    question = Question("plan", "Which?", (Choice("yes", "Yes", ""), Choice("no", "No", "")))
    with quickly():
        for start in ("a) ", "lgtm", "park", "Due:"):
            text = f"{start}{piece * (30_000 // len(piece))}x"
            reading_of(text)
            judge(Judge(question, text, False))
            amounts.read(text, "tokens", 1)
        list(whole_parts(text, "x"))
