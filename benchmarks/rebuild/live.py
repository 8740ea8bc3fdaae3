"""Runs the tickets on a machine of their own: a daemon, a herdr, a clone and its remote."""

import time
from collections.abc import Sequence

import attrs
import tomlkit

from actors.board.stages import ON_BASE, Stage
from adapters.daemon import api, client
from adapters.project.home import Home
from adapters.project.plans.model import PlannedTicket
from adapters.views import shapes
from benchmarks.rebuild.agent import Script, Seconds
from benchmarks.rebuild.figures import Figures
from benchmarks.rebuild.git import RebuildError, git
from benchmarks.rebuild.history import History
from tests.live.machine import Checkout
from tests.soak.fleet import Fleet

LOOK_SECONDS = 0.25
STALLED_AFTER_SECONDS = 400  # beyond the work's own, with no ticket changing its stage


def rebuild(fleet: Fleet, history: History, count: int, agents: int, seconds: Seconds) -> Figures:
    """Of the first `count` tickets. The clock runs from `huntaway run` to the last landing."""
    checkout = fleet.checkout
    _start_from(history, checkout)
    verify = [f"sleep {seconds.verify}"]
    fleet.configure(agents, (0, 0), verify=verify, agent="benchmarks.rebuild.agent")
    for ticket, patch in zip(history.tickets, history.patches, strict=True):
        Script(patch, set(ticket.blocked_by), seconds).save(fleet.desk)
    (plan := fleet.root / "plan.toml").write_text(_plan_file(history.tickets[:count]), "utf-8")

    began = time.monotonic()
    checkout.huntaway("run", plan, "--yes")
    patience = STALLED_AFTER_SECONDS + max(seconds.build, seconds.review, seconds.resolve)
    figures = _Watch(fleet, began, patience + seconds.verify).until_landed(count)

    if differing := history.differences(checkout.remote, "trunk", count):
        raise RebuildError(f"the final tree differs from the range's in {', '.join(differing)}")
    diary = fleet.diary()
    figures.reviews.update(entry.ticket for entry in diary if entry.event == "review")
    figures.conflicts.update(entry.ticket for entry in diary if entry.event == "conflict")
    figures.too_early = sum(entry.event == "too-early" for entry in diary)
    return figures


def _start_from(history: History, checkout: Checkout) -> None:
    """The clone gets the range's first tree, and no other object of its repository."""
    tree = history.trees[0]
    pack = git(history.repo, "pack-objects", "--revs", "--stdout", stdin=f"{tree}\n".encode())
    git(checkout.folder, "index-pack", "--stdin", stdin=pack)
    start = checkout.git("commit-tree", "-m", "The start of the range", tree).strip()
    checkout.git("reset", "--quiet", "--hard", start)
    checkout.git("push", "--quiet", "--force", "origin", "trunk")


def _plan_file(tickets: Sequence[PlannedTicket]) -> str:
    fields = ("number", "title", "files", "blocked_by")
    tables = [{name: getattr(ticket, name) for name in fields} for ticket in tickets]
    return tomlkit.dumps({"milestone": [{"title": "rebuild", "ticket": tables}]})


@attrs.define
class _Watch:
    """The user, who approves at once what the guard holds, and has no other answer."""

    fleet: Fleet
    began: float
    patience: float
    _figures: Figures = attrs.Factory(Figures)
    _approved: set[str] = attrs.Factory(set)

    def until_landed(self, count: int) -> Figures:
        home = Home(self.fleet.checkout.folder, self.fleet.checkout.state)
        landed, moved_at = self._figures.landed_after, self.began
        stages: dict[int, Stage] = {}
        while len(landed) < count:
            time.sleep(LOOK_SECONDS)
            status = client.call(home, api.ReadStatus(everything=True), shapes.Status)
            now, before = time.monotonic(), stages
            stages = {ticket.number: Stage(ticket.stage) for ticket in status.tickets}
            for number in (number for number, stage in stages.items() if stage in ON_BASE):
                landed.setdefault(number, now - self.began)
            if status.open_questions:
                self._answer(home)
            if stuck := [entry.text for entry in self.fleet.diary() if entry.event == "stuck"]:
                raise RebuildError(stuck[0])
            if stages != before:
                moved_at = now
            elif now - moved_at > self.patience:
                raise RebuildError(f"the run has stalled:\n{self.fleet.checkout.account()}")
        return self._figures

    def _answer(self, home: Home) -> None:
        for question in client.call(home, api.PeekInbox(), shapes.Inbox).questions:
            if not question.is_review:
                raise RebuildError(f"huntaway asks what no script can answer:\n{question.text}")
            if question.id not in self._approved:
                client.say(home, api.Approve((question.id,)))
                self._approved.add(question.id)
                self._figures.questions += 1
