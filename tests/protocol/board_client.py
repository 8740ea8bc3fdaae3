"""Speaks to the board as the wire does. A test calls its tasks by short names."""

import tomllib
import uuid

from actors.base.config import Config
from actors.board.refusals import Refused
from actors.board.tasks.ops import AddEdge, Advance, Caller, CreateTask, UpsertNote, Write
from adapters.support.reading.place import Place
from adapters.support.reading.tables import read_table

ANN, BOB, USER = Caller("ann"), Caller("bob"), Caller("user", "human")


def id_of(name):
    return name if name.startswith(("#", "T-")) else str(uuid.uuid5(uuid.NAMESPACE_OID, name))


def ids(*names):
    return tuple(map(id_of, names))


def new(name, parent="", **fields):
    return CreateTask(
        id_of(name), fields.pop("title", name), parent=parent and id_of(parent), **fields
    )


def config_of(toml):
    return read_table(tomllib.loads(toml), Config, Place("huntaway.toml"))


class Client:
    """It is also the `Reader` that the reads take."""

    def __init__(self, t, toml=""):
        self.t = t
        self.configure(toml)

    @property
    def now(self):
        return self.t.now

    def read(self, table):
        return self.t.simulation.watch.read(table)

    def configure(self, toml):
        self.config = config_of(toml)

    def write(self, *ops, by=ANN, atomic=False):
        return self.t.ask("board", Write(by, ops, atomic, self.config))

    def do(self, op, by=ANN):
        return self.write(op, by=by).elements[0].result

    def must(self, op, by=ANN):
        result = self.do(op, by)
        assert not isinstance(result, Refused), result.reason
        return result

    def create(self, *names, **fields):
        for name in names:
            self.must(new(name, **fields))

    def link(self, blocker, blocked, **fields):
        return self.do(AddEdge(id_of(blocker), id_of(blocked), **fields))

    def note(self, name, key, body="Done.", by=ANN, role=None, **fields):
        return self.do(UpsertNote(id_of(name), key, role, body, **fields), by)

    def send(self, name, *triggers, by=ANN, **fields):
        """Gives the result of the last trigger. The others must pass."""
        for trigger in triggers[:-1]:
            self.must(Advance(id_of(name), trigger), by)
        return self.do(Advance(id_of(name), triggers[-1], **fields), by)

    def task(self, name):
        return self.t.task(id_of(name))

    def tables(self):
        """All that the board keeps."""
        tables = self.t.simulation.simulator.state.tables.items()
        return {
            each.name: rows.items() for each, rows in tables if rows and "board" in each.writers
        }


def fault(refused):
    """Its code, and the fields that it blames."""
    return (refused.code, *(each.field for each in refused.facts.fields))
