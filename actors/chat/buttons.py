"""The data of the reception's buttons. It may come back forged, so it grants nothing."""

import re

from actors.assignments.verbs import Decide
from actors.chat.acts import LATER
from actors.chat.rows import About, Doubt
from actors.ports.chat import Button

_DECISION = re.compile(r"t:([\w-]+):([0-9]{1,9}):([0-9]{1,9}):(yes|no|[0-9]{1,2})")
_DOUBT = re.compile(r"d:([\w-]+):([0-9]{1,2})")
_YES_AND_NO = {"result": ("Accept", "Reject"), "consent": ("Go ahead", "Turn down")}


def for_decision(about: About) -> tuple[Button, ...]:
    """Each names its revision, so it is bound even on a post whose id was lost."""
    if about.options:
        replies = [(label, str(number)) for number, label in enumerate(about.options, 1)]
    else:
        replies = list(zip(_YES_AND_NO.get(about.asks, ()), ("yes", "no"), strict=False))
    start = f"t:{about.task}:{about.generation}:{about.revision}"
    return tuple(Button(label, f"{start}:{reply}") for label, reply in replies)


def decision_of(data: str) -> Decide | None:
    if found := _DECISION.fullmatch(data):
        return Decide(*LATER, found[1], found[4], int(found[2]), int(found[3]))
    return None


def for_doubt(doubt: Doubt) -> tuple[Button, ...]:
    return tuple(
        Button(option.label, f"d:{doubt.key}:{place}") for place, option in enumerate(doubt.options)
    )


def doubt_of(data: str) -> tuple[str, int]:
    """Its key, and the place of the option."""
    found = _DOUBT.fullmatch(data)
    return (found[1], int(found[2])) if found else ("", 0)
