"""A store as plain JSON, and the edits that migrations make to it."""

import re
import sqlite3
from collections.abc import Callable, Collection, Iterator, Mapping
from typing import Any

import attrs
from msgspec.json import decode, encode

Json = dict[str, Any]

_KERNEL = "(kernel)"


@attrs.frozen
class Reshaping:
    """How stored values differ from one format to the next, wherever they are nested."""

    edits: Mapping[str, Callable[[Json], None]]  # by tag; each changes its value in place
    retired: Collection[str]  # the tags of messages that exist no more

    def apply(self, value: Any) -> None:
        """A retired message becomes a `Failed` that quotes it, so that history keeps it."""
        for each in list(tagged(value)):
            if each["type"] in self.retired:
                quoted = f"a message of an earlier release: {encode(each).decode()}"
                each.clear()
                each.update(type="failed", error=quoted, code="retired")
            elif edit := self.edits.get(each["type"]):
                edit(each)

    def apply_to_history(self, db: sqlite3.Connection) -> None:
        """Most of a long journal needs no change, and is not even parsed."""
        tags = "|".join(map(re.escape, (*self.edits, *self.retired)))
        mention = re.compile(f'"type":"(?:{tags})"'.encode())
        for table in ("journal", "set_aside"):
            changed = []
            for number, blob in db.execute(f"SELECT id, value FROM {table}"):
                if mention.search(blob):
                    self.apply(value := decode(blob))
                    changed.append((encode(value), number))
            db.executemany(f"UPDATE {table} SET value = ? WHERE id = ?", changed)


def tagged(value: Any) -> Iterator[Json]:
    """Every object in the value that has a tag, outermost first."""
    if isinstance(value, dict):
        if isinstance(value.get("type"), str):
            yield value
        value = list(value.values())
    if isinstance(value, list):
        for each in value:
            yield from tagged(each)


@attrs.define
class Documents:
    """The state of a run. Each value has the shape of its class in `runtime`."""

    counters: Json
    actors: dict[str, Json]
    waits: dict[int, Json]
    mail: dict[int, Json]
    rows: dict[tuple[str, str], Json]

    @classmethod
    def read(cls, db: sqlite3.Connection) -> "Documents":
        def table(name: str) -> dict[Any, Json]:
            return {key: decode(blob) for key, blob in db.execute(f"SELECT id, value FROM {name}")}

        rows = db.execute("SELECT name, key, value FROM rows")
        return cls(
            table("counters").get(0, {"type": "counters", "now": 0, "last_id": 0, "steps": 0}),
            table("actors"),
            table("waits"),
            table("mail"),
            {(name, key): decode(blob) for name, key, blob in rows},
        )

    def write(self, db: sqlite3.Connection) -> None:
        for name, values in self._tables().items():
            db.execute(f"DELETE FROM {name}")
            pairs = ((key, encode(value)) for key, value in values.items())
            db.executemany(f"INSERT INTO {name} VALUES (?, ?)", pairs)
        db.execute("DELETE FROM rows")
        rows = ((*key, encode(row)) for key, row in self.rows.items())
        db.executemany("INSERT INTO rows VALUES (?, ?, ?)", rows)

    def reshape(self, reshaping: Reshaping) -> None:
        """Mail that is retired is dropped. Whoever waits for its reply must be seen to first."""
        self._drop_mail(lambda mail: mail["body"]["type"] in reshaping.retired)
        for values in (*self._tables().values(), self.rows):
            reshaping.apply(list(values.values()))

    def table(self, name: str) -> list[Json]:
        return [row for (table, _), row in self.rows.items() if table == name]

    def of_kind(self, tag: str) -> dict[str, Json]:
        """The fields of each actor that has the tag, by its name."""
        actors = {name: saved["actor"] for name, saved in self.actors.items()}
        return {name: fields for name, (kind, fields) in actors.items() if kind == tag}

    def waits_of(self, owner: str) -> list[Json]:
        return [wait for wait in self.waits.values() if wait["owner"] == owner]

    def add_root(self, name: str, tag: str) -> None:
        """For an actor whose fields all have defaults, and that does nothing at its start."""
        if name not in self.actors:
            # Actors load in the order of their birth, and a parent must come before its child.
            cell = {"name": name, "parent": "", "born": 0, "call": 0}
            self.actors[name] = {"type": "saved-actor", **cell, "actor": [tag, {}]}

    def hand_over(self, name: str, parent: str, then: Json) -> None:
        """Makes a called actor another's child, which gets its result at the step `then`."""
        saved = self.actors[name]
        saved["parent"] = parent
        self.waits[saved["call"]].update(owner=parent, then=then)

    def wake(self, name: str, at: Json) -> None:
        """Has a procedure give up what it waits for, and get `Done` at that step."""
        self._give_up_waits(name)
        wait = self._next_id()
        self.waits[wait] = {"type": "wait", "id": wait, "owner": name, "then": at}
        self._post(_KERNEL, name, {"type": "done"}, answers=wait)

    def _stop(self, name: str) -> None:
        """As the kernel would: its children stop too, and whatever was asked of it fails."""
        self._give_up_waits(name)
        del self.actors[name]
        for child in [each for each, saved in self.actors.items() if saved["parent"] == name]:
            self._stop(child)
        self._drop_mail(lambda mail: mail["to"] == name)
        stopped = {"type": "failed", "error": f"{name} has stopped", "code": "stopped"}
        for wait in self.waits.values():
            if wait.get("target") == name:
                self._post(name, wait["owner"], stopped, answers=wait["id"])

    def _give_up_waits(self, owner: str) -> None:
        given_up = {wait["id"]: self.waits.pop(wait["id"]) for wait in self.waits_of(owner)}
        self._drop_mail(lambda mail: mail["ask"] in given_up or mail["answers"] in given_up)
        for number, wait in given_up.items():
            target = self.actors.get(wait.get("target", ""))
            if target and target["call"] == number:
                self._stop(target["name"])
            elif target:  # a cue, which those that have no use for it pass over
                self._post(owner, target["name"], {"type": "abandoned", "ask": number})

    def _post(self, sender: str, to: str, body: Json, *, answers: int = 0) -> None:
        number = self._next_id()
        head = {"id": number, "sender": sender, "to": to, "ask": 0, "answers": answers}
        self.mail[number] = {"type": "envelope", **head, "body": body}

    def _drop_mail(self, is_unwanted: Callable[[Json], bool]) -> None:
        self.mail = {number: mail for number, mail in self.mail.items() if not is_unwanted(mail)}

    def _next_id(self) -> int:
        self.counters["last_id"] += 1
        return int(self.counters["last_id"])

    def _tables(self) -> dict[str, dict[Any, Json]]:
        return {
            "counters": {0: self.counters},
            "actors": self.actors,
            "waits": self.waits,
            "mail": self.mail,
        }
