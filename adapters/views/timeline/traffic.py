"""Picks the messages that tell a ticket's story, and puts each in a few lines."""

import re
from collections import Counter
from collections.abc import Callable, Iterator
from itertools import islice

from msgspec import Struct

from actors.base import names
from actors.board.messages import Changed, Move, Settle, Subscribe
from actors.ports.assistant import AwaitTabState, ReadUsage, TabState, Usage
from actors.ports.files import Configured, ReadConfig
from adapters.views.timeline.facts import Sent
from adapters.views.timeline.scrub import Scrubber
from runtime import Done, Failed, Message
from runtime.data import tag_of
from runtime.state import CLOCK, KERNEL, Envelope

IN_A_STAGE = 200
REPEATS = 3  # of one message in a stage: a poll would go on for days
FIELDS = 24
FIELD_CHARACTERS = 600
CHARACTERS = 1500

_ROUTINE = (
    Move,
    Changed,
    Subscribe,
    ReadConfig,
    Configured,
    AwaitTabState,
    TabState,
    ReadUsage,
    Usage,
)
# A session's arguments name its token. The others are secret, or the same in each message.
_LEFT_OUT = frozenset(("args", "token_hash", "seat_token", "config", "prompts", "work", "brief"))
_OF_A_TICKET = re.compile(r"agent-.*-(\d+)|reviewer-.*-(\d+)-\d+")


def role_of(actor: str) -> str:
    return actor.partition("/")[0]


def ticket_of(envelope: Envelope) -> str:
    """Empty for a message that is about no ticket."""
    for actor in (envelope.to, envelope.sender):
        if found := _OF_A_TICKET.fullmatch(role_of(actor)):
            return names.ticket_id(int(found[1] or found[2]))
    task = getattr(envelope.body, "task", "")
    return task if isinstance(task, str) and task.startswith("#") else ""


def _tickets_of(envelope: Envelope) -> tuple[str, ...]:
    if isinstance(envelope.body, Settle):
        return tuple(verdict.task for verdict in envelope.body.verdicts)
    return (ticket,) if (ticket := ticket_of(envelope)) else ()


def _is_routine(sender: str, body: Message) -> bool:
    gives_back = isinstance(body, Failed) and body.code == "stopped"  # a place, by ending
    return gives_back or isinstance(body, _ROUTINE) or (sender, body) == (names.BOARD, Done())


class Traffic:
    def __init__(self, keep: Callable[[Sent], None], scrub: Scrubber) -> None:
        self._keep = keep
        self._scrub = scrub
        self._seen: dict[str, Counter[int]] = {}  # by ticket, in its present stage

    def begin_stage(self, ticket: str) -> None:
        self._seen.pop(ticket, None)

    def hear(self, at: int, envelope: Envelope) -> None:
        sender, to, body = role_of(envelope.sender), role_of(envelope.to), envelope.body
        if sender in (to, CLOCK, KERNEL) or _is_routine(sender, body):
            return
        for ticket in _tickets_of(envelope):
            self._note(at, ticket, sender, to, body)

    def _note(self, at: int, ticket: str, sender: str, to: str, body: Message) -> None:
        if isinstance(body, Settle):
            body = Settle(tuple(each for each in body.verdicts if each.task == ticket))
        seen = self._seen.setdefault(ticket, Counter())
        if (count := seen.total()) > IN_A_STAGE:
            return
        kind, text = tag_of(body), "\n".join(islice(self._lines(body), FIELDS))
        if seen[key := hash((sender, to, kind, text))] >= REPEATS:
            return
        seen[key] += 1
        if count == IN_A_STAGE:
            sender, to, kind, text = "", "", "…", "The further messages of this stage are left out."
        text = text if len(text) <= CHARACTERS else f"{text[:CHARACTERS]}…"
        self._keep(Sent(at, ticket, sender, to, kind, text))

    def _lines(self, value: object, name: str = "") -> Iterator[str]:
        if isinstance(value, Struct):
            if name == "instruction":
                yield str(value.__struct_config__.tag).replace(".", ": ", 1)
            for field in value.__struct_fields__:
                if field not in _LEFT_OUT:
                    yield from self._lines(getattr(value, field), field)
        elif isinstance(value, tuple | list):
            for each in value:
                yield from self._lines(each, name)
        elif value and isinstance(value, str | int | float):
            yield f"{name}: {self._scrub(str(value), FIELD_CHARACTERS)}"
