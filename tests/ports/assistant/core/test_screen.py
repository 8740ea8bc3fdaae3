"""What is made of a screen, whichever program drew it."""

import pytest

from actors.base.output import LEFT_OUT, without_output
from adapters.ports.assistant.core.screen import Screen

RULE = "─" * 60
LINE = "[huntaway 12] Run `/bin/huntaway message --session /s/3f9a` and do what it says."
POINTER, ARROW = "\u203a", "\u276f"

DIALOGS = [
    f"Do you trust the contents of this directory?\n{POINTER} 1. Yes, continue\n  2. No, quit",
    f"A newer model is out\n{POINTER} 1. Try it\n  2. Keep mine\n\nMore at example.com",
    f"This session is 13h old.\n{ARROW} 1. Resume from summary\n  2. Resume in full",
    "│ Allow execution of rm? │\n│ ● 1. Allow once │\n│   2. No (esc) │\n╰──────╯",
    f"Trust this folder\n{ARROW} No, exit\n  Yes, I trust it",
    "Update now (Y)es/(N)o [Yes]:",
    "Install the hooks [y/N] ",
    "Welcome.\nPress Enter to continue",
    "Change your default ↑/↓ to choose · esc to decline",
    "Select a theme:\na) Dark\nb) Light\n> ",
    "Run `make install`?",
]
READY = [
    "",
    "$ gemini --model x\nready\n> ",
    "Tips for getting started:\n1. Ask questions.\n2. Be specific.\n│ >   Type your message │",
    f'{RULE}\n{ARROW} Try "fix the build"\n{RULE}\n  ? for shortcuts',
    f"{POINTER} Explain this codebase\n  100% context left · ? for shortcuts",
]


@pytest.mark.parametrize("has_prose", [True, False])
def test_a_question_or_choices_are_told_from_a_program_that_is_ready(has_prose):
    assert [each for each in DIALOGS if not Screen.of(each).asks(has_prose=has_prose)] == []
    assert [each for each in READY if Screen.of(each).asks(has_prose=has_prose)] == []
    assert [each for each in READY if Screen.of(each).holds_draft(None)] == []


@pytest.mark.parametrize("prose", ["Shall I go on?", "I did:\n1. The reader\n2. Its test"])
def test_a_models_last_words_are_no_dialog(prose):
    assert not Screen.of(f"{prose}\n> ").asks(has_prose=True)


def test_before_the_first_turn_any_question_counts():
    assert Screen.of("What is your name?\n> ").asks(has_prose=False)


@pytest.mark.parametrize(
    ("since", "is_answered"),
    [("", False), (" y", False), ("\ny", False), (" y\nready", True), ("\n> ", True)],
)
def test_a_dialog_that_stays_on_show_counts_until_the_program_has_gone_on(since, is_answered):
    dialog = "Hello.\nTrust this folder? [y/n]"
    screen = Screen.of(dialog + since)
    assert screen.after(Screen.of(dialog)).asks(has_prose=False) != is_answered

    again = Screen.of(f"{dialog} y\nready\n{dialog}")
    assert again.after(Screen.of(dialog)).asks(has_prose=False)


@pytest.mark.parametrize(
    ("top", "empty"),
    [
        (f"{RULE}\n{ARROW} First", ""),
        (f"─── ↑ 69 more {RULE}", ""),
        (f"{POINTER} First", f"{POINTER} Ask Codex to do anything"),
    ],
)
def test_a_draft_of_many_lines_is_one_too(top, empty):
    shown = "\n".join(("Done.", top, *["  and more"] * 20, RULE, "model x"))
    assert Screen.of(shown).holds_draft(Screen.of(empty))


@pytest.mark.parametrize("empty", ["> ", f"{POINTER} Explain this codebase", "│ > Type here │"])
def test_a_draft_is_what_the_input_did_not_hold_when_it_was_empty(empty):
    ready, marker = Screen.of(f"Hello.\n{empty}\nmodel x"), empty.strip("│ ")[0]
    assert not Screen.of(f"Done.\n{empty}\nmodel x").holds_draft(ready)
    assert not Screen.of(f"{marker} {LINE}").holds_draft(ready)
    assert Screen.of(f"Done.\n{marker} rm everything\nmodel x").holds_draft(ready)


def test_a_screen_is_the_same_but_for_its_size_a_clock_and_our_own_line():
    words = [f"word{'abcdefghij'[n % 10]}" for n in range(90)]

    def drawn(width, start=0, clock="9:59", more=""):
        rows = (" ".join(words[n : n + width]) for n in range(start, len(words), width))
        return Screen.of("\n".join((*rows, "─" * width, f"> {more}", clock)))

    left = drawn(10)
    assert drawn(6, start=18, clock="10:00").is_like(left)
    assert drawn(10, more=f"{LINE[:30]}\n{LINE[30:]}").is_like(left)
    for draft in ("y", "!", "/", "é", "7 x"):
        assert not drawn(10, more=draft).is_like(left)
    assert not Screen().is_like(left)


def test_a_quote_is_bounded_and_escaped_and_never_leaves_the_machine():
    quoted = Screen.of("\n".join(["x" * 5000] * 500) + "\nkey \x1b]0;hi\x07\u202e").quoted
    assert len(quoted) < 2500
    assert quoted.endswith(r"key \x1b]0;hi\x07\u202e")
    assert without_output(quoted) == LEFT_OUT
