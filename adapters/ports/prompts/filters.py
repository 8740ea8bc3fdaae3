"""Sets other people's text apart, so that no line of it can pass for huntaway's or the user's."""

from actors.base.items import USERS_MARKS
from adapters.project.plans.hidden_text import visible
from adapters.support.text import one_line


def quote(text: str) -> str:
    return "\n".join(map(_quoted, text.strip().splitlines()))


def note(text: str) -> str:
    """One entry of a list of feedback: the user's own words, or anything else as a bullet."""
    if mark := next(filter(text.startswith, USERS_MARKS), ""):
        return "\n".join(mark + line for line in text.removeprefix(mark).splitlines())
    first, *rest = text.splitlines() or [""]
    return "\n".join((f"- {first}", *(f"  {_quoted(line)}" for line in rest)))


def quote_but_the_user(text: str) -> str:
    """For a model's text to which huntaway has added the user's words.

    Reports are cleared of that mark, so here it can be trusted. In an issue it cannot.
    """
    lines = text.strip().splitlines()
    return "\n".join(line if line.startswith(USERS_MARKS) else _quoted(line) for line in lines)


def _quoted(line: str) -> str:
    return f"> {line}".rstrip()


FILTERS = {each.__name__: each for each in (quote, note, quote_but_the_user, one_line, visible)}
