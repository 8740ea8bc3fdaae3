"""Times and other people's words, fit for a terminal."""

import unicodedata
from collections.abc import Sequence

# The runtime's own. Its import would take a quick command a fifth longer.
SECOND = 1000
MINUTE = 60 * SECOND
HOUR = 60 * MINUTE

TICKETS_NAMED = 8

# The marks that turn the direction of the text after them.
_TURNS_DIRECTION = frozenset(("LRE", "RLE", "LRO", "RLO", "PDF", "LRI", "RLI", "FSI", "PDI"))


def one_line(text: str) -> str:
    """What a terminal would obey is shown as its escape."""
    return _escaped(" ".join(text.split()))


def lines(text: str) -> str:
    return "\n".join(_escaped(line.expandtabs()) for line in text.split("\n"))


def uncoloured(output: str) -> str:
    """A program's output without its colours and cursor moves. Any other code is disarmed."""
    import click  # quick commands start without it

    return click.unstyle(output).replace("\x1b", r"\x1b")


def unlinked(text: str) -> str:
    """A link to an issue shows as the issue's key."""
    if "](" not in text:
        return text
    from actors.items.links import unlink_issues  # quick commands start without the protocol

    return unlink_issues(text)


def clock(time: int) -> str:
    return f"{time // HOUR}:{time % HOUR // MINUTE:02}"


def span(time: int) -> str:
    if time < MINUTE:
        return f"{time // SECOND} s"
    hours, minutes = divmod(round(time / MINUTE), 60)
    return f"{hours} h {minutes:02} min" if hours else f"{minutes} min"


def labelled(own_id: str, title: str) -> str:
    """A ticket's title as the user is shown it, after the id that it has in a task list."""
    return f"[{own_id}] {title}" if own_id else title


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def ticket_list(numbers: Sequence[int]) -> str:
    from actors.base.wording import some_of  # quick commands load no part of `actors`

    return some_of([f"#{number}" for number in numbers], TICKETS_NAMED)


def _escaped(line: str) -> str:
    return line if line.isprintable() else "".join(map(_visible, line))


def _visible(character: str) -> str:
    obeyed = unicodedata.category(character) in ("Cc", "Cs")
    if obeyed or unicodedata.bidirectional(character) in _TURNS_DIRECTION:
        return character.encode("unicode_escape").decode()
    return character
