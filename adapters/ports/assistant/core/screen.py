"""Reads an assistant's screen as text, with no knowledge of which assistant drew it."""

import re
from itertools import pairwise
from typing import Self

import msgspec

from actors.base.output import as_output
from adapters.support import text

LINES_KEPT, COLUMNS_KEPT = 100, 400
LINES_QUOTED, COLUMNS_QUOTED = 15, 160
FOOT_LINES = 10  # in which an input box or a dialog is looked for
HINT_LINES = 3  # likewise, a dialog's keys
ENOUGH_TO_COMPARE = 200  # characters

OWN_LINE = "[huntaway "  # how each line begins that huntaway types

_FRAME = " \t\u00a0│┃║|"
_RULE = re.compile(r"─{20}")
_SCROLLED_INPUT = re.compile(r"─+ ↑ \d+ more ─")  # Claude Code's, whose marker is then out of sight
_INPUT = re.compile(r"([>\u203a\u276f»])(?:\s+(.*))?")
_KEYS = re.compile(
    r"esc to (cancel|decline|go back|close|exit)|enter to (select|confirm|continue|accept)"
    r"|press (enter|return|any key)|↑/?↓ to",
    re.IGNORECASE,
)
_YES_OR_NO = re.compile(r"\b(y(es)? ?/ ?no?|no? ?/ ?y(es)?)\b|\(y\)es", re.IGNORECASE)
_MARKER = r"[>\u203a\u276f»▶▸→●◉]"
_OPTION = re.compile(
    rf"({_MARKER}\s*)?([\[(]?(\d{{1,2}}|[a-z])[.)\]]\s|(yes|no)\b|[○◯]\s|[\[(][ x*•]?[\])]\s)",
    re.IGNORECASE,
)
_QUESTION = re.compile(r"\S\?(\s|$)")
_CALL_TO_CHOOSE = re.compile(r"\b(choose|choice|select|pick)\b.*:$", re.IGNORECASE)
_TYPED = re.compile(r"huntaway0Run.*?anddowhatitsays\.")  # as it is in `_words`
_NO_WORD = re.compile(r"[^\w.,?!:;/@]|_")


class Screen(msgspec.Struct, frozen=True):
    """The lines that are not blank, without the frames around them."""

    lines: tuple[str, ...] = ()

    @classmethod
    def of(cls, shown: str) -> Self:
        lines = (line.strip(_FRAME)[:COLUMNS_KEPT] for line in shown.splitlines())
        return cls(tuple(filter(None, lines))[-LINES_KEPT:])

    @property
    def quoted(self) -> str:
        """Fit for a terminal, and marked so that it goes to neither chat nor the tracker."""
        lines = (line[:COLUMNS_QUOTED] for line in self.lines[-LINES_QUOTED:])
        return as_output(text.lines("\n".join(lines)))

    @property
    def holds_own_line(self) -> bool:
        """Whether the program has yet to ask for more input since huntaway typed."""
        return self._input[1].startswith(OWN_LINE)

    def is_like(self, other: "Screen") -> bool:
        """But for huntaway's own lines, a clock, and a window of another size."""
        shorter, longer = sorted((self._words, other._words), key=len)
        return shorter == longer or (len(shorter) >= ENOUGH_TO_COMPARE and longer.endswith(shorter))

    def asks(self, *, has_prose: bool) -> bool:
        """Whether it shows a question or choices.

        A model's prose has questions and lists too, so after a turn one of them is not enough.
        """
        foot = self.lines[-FOOT_LINES:] if has_prose else self.lines[-LINES_QUOTED:]
        last = foot[-HINT_LINES:]
        options = [found for line in foot if (found := _OPTION.match(line))]
        has_question = any(_QUESTION.search(line) or _CALL_TO_CHOOSE.search(line) for line in foot)
        if any(map(_KEYS.search, last)) or any(map(_YES_OR_NO.search, last[-2:])):
            return True
        if len(options) > 1 and (has_question or any(option[1] for option in options)):
            return True
        return any(line.endswith("?") for line in last[-1:]) if has_prose else has_question

    def holds_draft(self, ready: "Screen | None") -> bool:
        """`ready` showed its input empty, though perhaps with a hint in it."""
        if any(map(_SCROLLED_INPUT.match, self.lines)):
            return True
        marker, words = _last_input(self.lines)  # a long draft pushes its marker above the foot
        if not words or words.startswith(OWN_LINE):
            return False
        if ready and ready._input[0] == marker:
            return words != ready._input[1]
        # Claude Code draws a rule above its input, and fills that with something to try.
        is_boxed = any(
            _RULE.match(above) and line.startswith(marker) and line.endswith(words)
            for above, line in pairwise(self.lines)
        )
        return is_boxed and not words.startswith('Try "')

    def after(self, dialog: "Screen | None") -> "Screen":
        """Without a dialog that has been answered. A program that only prints leaves it on show."""
        if not (dialog and dialog.lines):
            return self
        *above, last = dialog.lines[-2:]
        for end in range(len(self.lines), len(above), -1):
            *before, line = self.lines[end - len(above) - 1 : end]
            if before == above and line.startswith(last):
                rest = Screen(self.lines[end:])
                # One more line may be an answer that is not sent yet, or a part of the dialog.
                has_gone_on = len(rest.lines) + (line != last) > 1 or rest._input[0]
                return rest if has_gone_on else self
        return self

    @property
    def _input(self) -> tuple[str, str]:
        return _last_input(self.lines[-FOOT_LINES:])

    @property
    def _words(self) -> str:
        return _TYPED.sub("", re.sub(r"\d+", "0", _NO_WORD.sub("", "".join(self.lines))))


def _last_input(lines: tuple[str, ...]) -> tuple[str, str]:
    """The marker of the last line that looks like one for input, and what follows it."""
    found = (_INPUT.fullmatch(line) for line in reversed(lines))
    return next(((each[1], each[2] or "") for each in found if each), ("", ""))
