"""All that has happened in a test, and the patterns that pick from it."""

from collections.abc import Mapping

import attrs

from actors.base.items import ITEMS
from actors.board.stages import Stage
from actors.board.task import TASKS
from adapters.testkit.spelling import require_fields, require_known, type_tagged
from runtime import Data, Message
from runtime.data import Started, tag_of
from runtime.kernel import Record
from runtime.state import CLOCK

Kind = type[Message] | str  # a message's class, or its tag


class Reached(Message, tag="testkit.reached"):
    """No real message: a task has come to a stage."""

    task: str
    stage: str


class Shown(Message, tag="testkit.shown"):
    """No real message: an item has arrived in the inbox."""

    item: str
    text: str


@attrs.frozen
class Line:
    at: int
    sender: str
    to: str
    message: Message

    def __str__(self) -> str:
        minutes, seconds = divmod(self.at / 1000, 60)
        route = f"{self.sender} → {self.to}: " if self.sender else ""
        return f"{minutes:4.0f}:{seconds:06.3f}  {route}{self.message!r}"[:240]


@attrs.frozen
class Pattern:
    """A field matches a value, a class, or a test. `sender`, `to` and `text` match in part."""

    kind: Kind
    fields: Mapping[str, object]

    def __attrs_post_init__(self) -> None:
        kind = type_tagged(self.kind) if isinstance(self.kind, str) else self.kind
        require_fields(kind, self.fields)
        if kind is Reached and isinstance(stage := self.fields.get("stage"), str):
            require_known(stage, [str(each) for each in Stage], "stage")

    def __str__(self) -> str:
        name = self.kind if isinstance(self.kind, str) else self.kind.__name__
        return f"{name}({', '.join(f'{key}={value!r}' for key, value in self.fields.items())})"

    def matches(self, line: Line) -> bool:
        message = line.message
        if not (tag_of(message) == self.kind or _is_a(message, self.kind)):
            return False
        return all(_fits(line, key, wanted) for key, wanted in self.fields.items())


def lines_of(record: Record) -> list[Line]:
    envelope, at = record.envelope, record.at
    lines = []
    if envelope.sender != CLOCK and not isinstance(envelope.body, Started):
        lines.append(Line(at, envelope.sender, envelope.to, envelope.body))
    for write in record.writes:
        table, old, new = write.table, write.old, write.new
        if table is TASKS and old and new and old.stage != new.stage:
            lines.append(Line(at, "", "", Reached(new.id, str(new.stage))))
        elif table is ITEMS and old and new and (old.arrival, new.arrival) == ("held", "due"):
            events = (posed.question.event for posed in new.posed)
            text = "\n".join(filter(None, (new.first_line, new.text, *events)))
            lines.append(Line(at, "", "", Shown(new.id, text)))
    return lines


def _is_a(value: object, kind: object) -> bool:
    return isinstance(kind, type) and isinstance(value, kind)


def _fits(line: Line, key: str, wanted: object) -> bool:
    if key in ("sender", "to"):
        return str(getattr(line, key)).startswith(str(wanted))
    value = getattr(line.message, key)
    if isinstance(wanted, type):
        return isinstance(value, wanted)
    if callable(wanted):
        return bool(wanted(value))
    if isinstance(value, Data) and isinstance(wanted, str):
        return tag_of(value) == wanted
    return str(wanted) in value if key == "text" else bool(value == wanted)
