"""The soak's scripted session, with a commit's patch for its work."""

import os
import re
import time
from pathlib import Path

import msgspec

from benchmarks.rebuild.git import RebuildError, git
from benchmarks.rebuild.patch import Patch, tickets_in
from tests.soak import agent, diary, rote

_TICKET = re.compile(r"^## Ticket #(\d+):", re.MULTILINE)
_BASE = "origin/trunk"
_LOOK_SECONDS = 0.5
_ONTO = re.compile(r"git rebase --onto (\w+)")


class Seconds(msgspec.Struct, frozen=True):
    build: float
    review: float
    verify: float
    resolve: float


class Script(msgspec.Struct):
    """What the sessions of one ticket know."""

    patch: Patch
    blockers: set[int]
    seconds: Seconds

    def save(self, desk: Path) -> None:
        _file(desk, self.patch.ticket).write_bytes(msgspec.msgpack.encode(self))


class Rebuilder(agent.Agent):  # type: ignore[misc]
    def do(self, step: str, said: str) -> tuple[dict[str, object], list[str]]:
        kind = rote.report_kind(step)
        report: dict[str, object] = {kind: []}
        if ticket := _TICKET.search(step):
            text = _file(self.desk, int(ticket[1])).read_bytes()
            try:
                report = self._follow(msgspec.msgpack.decode(text, type=Script), kind, step)
            except RebuildError as error:
                diary.note(self.desk, "stuck", text=f"ticket {ticket[1]}: {error}")
                raise
        return {"kind": kind, **report}, []

    def _follow(self, script: Script, kind: str, step: str) -> dict[str, object]:
        """The time that git takes is part of a step's seconds."""
        patch, began = script.patch, time.monotonic()
        report: dict[str, object] = {kind: []}
        seconds = 0.0
        if kind == "plan":
            files = [os.fsdecode(edit.path) for edit in patch.edits]
            report = {"text": "Apply the patch.", "files": files}
        elif kind == "implemented":
            self._get_blockers(script)
            began = time.monotonic()
            patch.commit(Path.cwd())
            report, seconds = {"decisions": "Applied the patch."}, script.seconds.build
        elif kind == "resolution" and (onto := _ONTO.search(step)):
            diary.note(self.desk, "conflict", ticket=patch.ticket)
            git(Path.cwd(), "reset", "--quiet", "--hard", onto[1])
            patch.commit(Path.cwd())
            report, seconds = {"resolved": True, "note": "Applied anew."}, script.seconds.resolve
        elif self.name.startswith("reviewer"):
            diary.note(self.desk, "review", ticket=patch.ticket)
            seconds = script.seconds.review
        time.sleep(max(0, began + seconds - time.monotonic()))
        return report

    def _get_blockers(self, script: Script) -> None:
        """A stack on one blocker may lack another, which landed after that one had begun."""
        if script.blockers <= tickets_in(Path.cwd(), "HEAD"):
            return
        diary.note(self.desk, "too-early", ticket=script.patch.ticket)
        while not script.blockers <= tickets_in(Path.cwd(), _BASE):
            time.sleep(_LOOK_SECONDS)
        git(Path.cwd(), "reset", "--quiet", "--hard", _BASE)


def _file(desk: Path, ticket: int) -> Path:
    return desk / f"script-{ticket}.msgpack"


def main() -> None:
    agent.main(Rebuilder)
