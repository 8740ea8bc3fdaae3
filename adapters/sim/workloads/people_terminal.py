"""What the user, a duty or a session asks of the desk at the terminal."""

from collections.abc import Callable

import attrs
from msgspec.structs import replace

from actors.assignments import verbs
from actors.assignments.messages import ListAssignments, ReadStandup
from actors.assignments.rows import ASSIGNMENTS, USER, Assignment, Speaker
from actors.base import names
from actors.board.task import TASKS
from adapters.sim.twins.repo import LeaveWork, SetCheckOutcome
from adapters.sim.workloads.people_chat import ALLOWED, CHECKS
from adapters.sim.workloads.script import Deed, Luck
from runtime import HOUR, Context

_DUTY, _DUTY_KEY = Speaker("duty:backup", "duty"), "backup:disk"


@attrs.frozen
class TerminalView:
    ctx: Context
    luck: Luck

    def marked(self, words: str) -> str:
        return f"{words} {self.luck.below(100_000)}"

    def any_task(self) -> str:
        tasks = self.ctx.read(TASKS).items()
        return self.luck.pick(tasks)[0] if tasks else ""

    def order(self) -> verbs.Order:
        luck = self.luck
        return verbs.Order(
            self.marked("Look into"),
            self.marked("A page on"),
            check=luck.mostly("", *CHECKS),
            approver=luck.mostly("", USER.id, ALLOWED[0].id),
            due=luck.mostly(0, self.ctx.now + HOUR),
            after=luck.mostly("", self.any_task()),
            own_session=luck.chance(0.2),
            is_proposal=luck.chance(0.25),
            claims=(claim,) if (claim := luck.mostly("", self.any_task())) else (),
        )


def _assign(terminal: TerminalView) -> Deed:
    key, order = terminal.marked("key"), terminal.order()
    by_duty = verbs.Assign(key, _DUTY, replace(order, check="", dedupe_key=_DUTY_KEY))
    by_session = verbs.Assign(key, Speaker("planner-m1", "session"), order)
    return names.DESK, terminal.luck.mostly(verbs.Assign(key, USER, order), by_duty, by_session)


_Verbs = Callable[[TerminalView, Assignment, tuple[str, Speaker, str]], tuple[verbs.Verb, ...]]


def _on_a_task(possible: _Verbs) -> Callable[[TerminalView], Deed]:
    def make(terminal: TerminalView) -> Deed:
        tasks = [task for _, task in terminal.ctx.read(ASSIGNMENTS).items()]
        if not tasks:
            return _assign(terminal)
        luck = terminal.luck
        task = luck.recent(sorted(tasks, key=lambda task: (task.is_open, task.number)))
        by = luck.mostly(USER, USER, Speaker(task.worker or "worker-0-1", "session"), _DUTY)
        head = terminal.marked("key"), by, luck.pick((task.id, task.handle))
        return names.DESK, luck.pick(possible(terminal, task, head))

    return make


@_on_a_task
def _change(
    terminal: TerminalView, _: Assignment, head: tuple[str, Speaker, str]
) -> tuple[verbs.Verb, ...]:
    luck = terminal.luck
    return (
        verbs.Steer(*head, terminal.marked("Mind case")),
        verbs.Redefine(*head, terminal.marked("A list of"), luck.mostly("", *CHECKS)),
        verbs.SetCheck(*head, luck.pick(("", *CHECKS))),
        verbs.Amend(*head, approver=luck.pick(("", USER.id, ALLOWED[1].id))),
        verbs.AddEntry(*head, "lesson", terminal.marked("Ask about")),
        verbs.Park(*head),
        verbs.Restart(*head),
    )


@_on_a_task
def _close(
    terminal: TerminalView, task: Assignment, head: tuple[str, Speaker, str]
) -> tuple[verbs.Verb, ...]:
    luck, words = terminal.luck, terminal.marked("As in memo")
    revision = luck.pick((task.revision, task.revision, max(task.revision - 1, 0)))
    return (
        verbs.Confirm(*head, revision, words),
        verbs.Confirm(*head, revision, words, then=terminal.order()),
        verbs.Confirm(*head, None, words, says_done=True),
        verbs.Decide(*head, luck.pick(("yes", "yes", "no", "1")), revision=revision),
        verbs.Cancel(*head, luck.mostly(words, "")),
        verbs.Replace(*head, luck.pick(("cancel", "park")), words, terminal.order()),
        verbs.Prove(*head, next(iter(task.claims), ""), _DUTY_KEY),
    )


def _read(terminal: TerminalView) -> Deed:
    return names.DESK, terminal.luck.pick((ReadStandup(USER), ListAssignments(USER)))


def _meddle(terminal: TerminalView) -> Deed:
    """The world changes under a check, or a workspace is left with work in it."""
    luck = terminal.luck
    turned = SetCheckOutcome(luck.pick(CHECKS), passes=luck.chance(0.5))
    return names.REPO, luck.mostly(turned, LeaveWork(terminal.any_task()))


# By kind of move: how often it comes, and what makes it.
DEEDS: dict[str, tuple[int, Callable[[TerminalView], Deed]]] = {
    "assign": (3, _assign),
    "change": (4, _change),
    "close": (4, _close),
    "read": (1, _read),
    "meddle": (1, _meddle),
}
