"""Tells a command's output from prose, in whatever text it travels.

The port that ran the command marks each line. People and sessions on this machine read it as it
is, and the way out removes it. A mark holds to the end of its line, so a text that is quoted, cut
short or folded into one line loses more, and never less.
"""

import re

MARK = "╎"
LEFT_OUT = "[output not posted]"

_OUTPUT = re.compile(rf"{MARK}.*(?:\n[ >]*{MARK}.*)*")


def as_output(text: str) -> str:
    """Whatever follows it on its last line counts as output too."""
    return "\n".join(f"{MARK} {line}".rstrip() for line in text.splitlines())


def end_of(output: str, characters: int) -> str:
    """The end of marked output, with a mark also where the cut took it."""
    return as_output(unmarked(output).strip()[-characters:])


def unmarked(text: str) -> str:
    return re.sub(rf"{MARK} ?", "", text)


def without_output(text: str) -> str:
    return _OUTPUT.sub(LEFT_OUT, text)
