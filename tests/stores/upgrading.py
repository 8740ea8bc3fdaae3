"""Opens a store that the release saved, and runs on from it in the world that it was saved in."""

import os
import tarfile
from functools import cache
from pathlib import Path

import msgspec

from actors.system import roots
from adapters.daemon import storage
from adapters.daemon.layout import Layout
from adapters.sim.simulation import CLIENT
from adapters.sim.twins.history import digest
from runtime import snapshot
from runtime.chooser import Chooser
from runtime.codec import decode, encode
from runtime.kernel import Record
from runtime.simulator import Simulator

_SAVED = Path(__file__).with_name("format-1-moments.tar.xz")
ARCHIVE = Path(os.environ.get("HUNTAWAY_MOMENTS", _SAVED))
IS_SWEEP = ARCHIVE != _SAVED


@cache
def _files():
    with tarfile.open(ARCHIVE) as tar:
        return {member.name: tar.extractfile(member).read() for member in tar}


def moments():
    return [name.removesuffix(".db") for name in _files() if name.endswith(".db")]


def put_store(moment, home):
    """Gives the path of the database."""
    home.folder(Layout(home).store.name)
    Layout(home).database.write_bytes(_files()[f"{moment}.db"])
    return Layout(home).database


class Upgraded(Simulator):
    """It begins as the daemon does, with a store that it has just migrated."""

    def __init__(self, moment, home):
        super().__init__(Chooser(0), clients=(CLIENT,), digest=False)
        with storage.open_to_write(home) as store:
            inside = msgspec.json.decode(snapshot.save(store.load()))
        world = _world(moment)
        twins = {each["name"] for each in world["actors"]}
        inside["mail"] = [
            each for each in inside["mail"] if not (each["ask"] and each["to"] in twins)
        ]
        for part in ("actors", "waits", "mail", "rows"):
            inside[part] += world[part]
        self._adopt(snapshot.restore(decode(encode(inside), snapshot.Snapshot)))
        self._schedule(Record(0, self.state.now, None, list(self.state.mail.values())))
        self.crash()
        for name, actor in roots().items():
            if name not in self.state.cells:
                self.boot(name, actor)


def _world(moment):
    """The release's twin of git knew less of a commit than today's does."""
    world = msgspec.json.decode(_files()[f"{moment}.json"])

    for _, fields in (each["actor"] for each in world["actors"] if each["name"] == "assistant"):
        fields["limits"] = {"": fields.pop("limit")}  # it had one account

    def rows(table):
        return [each["row"] for each in world["rows"] if each["table"] == table]

    branches = rows("sim-worktrees") + [each["published"] for each in rows("sim-remote")]
    parent = {"id": "", "tree": 0}
    for commit in sorted(rows("sim-trunk"), key=lambda commit: commit["depth"]):
        own = [each for each in branches if each["ticket"] == commit["ticket"]]
        own.sort(key=lambda each: each["head"] != commit["head"])
        patch = own[0]["patch"] if own else commit["id"]
        tree = parent["tree"] + int(digest(patch), 16)
        commit.update(patch=patch, parent=parent["id"], tree=tree)
        commit["by_forge"] = commit["head"] not in ("", commit["id"])
        parent = commit
    heads = {each["head"]: each for each in branches if each["patch"]}
    world["rows"] += (
        {"table": "sim-other-heads", "key": head, "row": row} for head, row in heads.items()
    )
    world["rows"].sort(key=lambda each: each["table"])
    return world
