"""What the user, their colleagues and their machine can do outside huntaway at any moment."""

from collections.abc import Callable, Sequence
from itertools import pairwise
from typing import Literal, TypeAlias

from msgspec.structs import replace

from actors.base import names
from actors.board.stages import Stage
from actors.board.task import ALL, IN_FLIGHT, TASKS
from actors.lander.queue import QUEUE
from actors.ports.issues import BlockingIssue
from actors.session.tabs import TABS
from adapters.sim.simulation import Simulation
from adapters.sim.twins import assistant, repo, terminal
from adapters.sim.twins.account import FillsWindow
from adapters.sim.twins.history import WORKTREES
from adapters.sim.twins.pulls import PULLS, TITLE_REMARK, Somebody
from adapters.sim.twins.tracker import ISSUES, MarkIssue, PutIssue
from adapters.sim.twins.twin import Happening, Outage
from runtime import HOUR, MINUTE

Mishap = Literal[
    "herdr-restart",
    "outage",
    "rearrange",
    "late-blocker",
    "step-in",
    "by-hand",
    "push",
    "full-window",
    "dequeue",
    "mark-issue",
    "breaking-push",
    "force-push",
    "spoil-change",
    "meddle-in-worktree",
    "flake",
    "merge-by-hand",
    "reword",
]

# What could happen at this moment, each with the port at which it would.
_Possible: TypeAlias = Sequence[tuple[str, Happening]]

LABEL = "ready"
_A_COLLEAGUES_PULL = 1000
_PORTS = (names.ASSISTANT, names.FILES, names.REPO, names.TERMINAL, names.TRACKER)


def _rearrangements(simulation: Simulation) -> _Possible:
    sessions = [pane.session for _, pane in simulation.watch.read(terminal.PANES).items()]
    return [
        (names.TERMINAL, deed)
        for session in filter(None, sessions)
        for deed in (
            terminal.UserMovesPane(session),
            terminal.UserOpensPane(beside=session),
            terminal.UserOpensPane(session),
            terminal.UserClosesTab(session),
        )
    ]


def _late_blockers(simulation: Simulation) -> _Possible:
    tasks, issues = simulation.watch.read(TASKS), simulation.watch.read(ISSUES)
    running = [issues[str(task.number)] for task in tasks.scan(IN_FLIGHT, ALL)]
    unstarted = [task.number for _, task in tasks.items() if task.wants_agent]
    return [
        (names.TRACKER, PutIssue(replace(issue, blocked_by=(*issue.blocked_by, blocker))))
        for issue in running
        for blocker in (BlockingIssue(number, "open") for number in unstarted)
        if blocker not in issue.blocked_by
    ]


def _steps_in(simulation: Simulation) -> _Possible:
    said = f"Try the other way, as of step {simulation.simulator.state.steps}."
    return [
        (names.ASSISTANT, deed)
        for session, listed in simulation.watch.read(TABS).items()
        if listed.seat.role in ("agent", "reviewer", "worker")
        for deed in (
            assistant.PressesEsc(session),
            assistant.Types(session, said),
            assistant.Types(session, said, goes_on=True),
            assistant.ShowsPrompt(session, "Allow `make clean`?"),
        )
    ]


def _commits_by_hand(simulation: Simulation) -> _Possible:
    tasks = (task for _, task in simulation.watch.read(TASKS).items())
    taken = (task for task in tasks if task.taken and task.taken_at)
    return [
        (names.REPO, repo.CommitsByHand(task.number, ("a.py",), pushes=pushes))
        for task in taken
        for pushes in ((False, True) if task.work.pull else (False,))
    ]


def _with_worktrees(simulation: Simulation) -> list[int]:
    return [work.ticket for _, work in simulation.watch.read(WORKTREES).items()]


def _spoilt_changes(simulation: Simulation) -> _Possible:
    """Only what may come to light at any time. Other defects come with a commit, as faults."""
    tickets = _with_worktrees(simulation)
    return [
        *((names.REPO, deed(n)) for n in tickets for deed in (repo.AlreadyDone, repo.HookRefuses)),
        *((names.REPO, repo.FailTogether(*pair)) for pair in pairwise(tickets)),
    ]


def _meddlings(simulation: Simulation) -> _Possible:
    deeds = (repo.DeleteWorktree, repo.LeaveFiles)
    return [(names.REPO, deed(ticket)) for ticket in _with_worktrees(simulation) for deed in deeds]


def _merges_by_hand(simulation: Simulation) -> _Possible:
    """Of the pull requests that huntaway is about to merge itself."""
    offered = (
        simulation.watch.read(TASKS)[task] for task, _ in simulation.watch.read(QUEUE).items()
    )
    return [
        (names.TRACKER, Somebody("merges", task.work.pull))
        for task in offered
        if task.work.pull and task.stage == Stage.MERGING
    ]


def _dequeuings(simulation: Simulation) -> _Possible:
    queued = (kept.pull for _, kept in simulation.watch.read(PULLS).items() if kept.entry)
    return [(names.TRACKER, Somebody("dequeues", pull.number)) for pull in queued]


def _rewordings(simulation: Simulation) -> _Possible:
    pulls = (kept.pull for _, kept in simulation.watch.read(PULLS).items())
    return [
        (names.TRACKER, Somebody(deed, pull.number, TITLE_REMARK))
        for pull in pulls
        if pull.state == "open"
        for deed in ("remarks", "retitles")
    ]


def _marks(simulation: Simulation) -> _Possible:
    return [
        (names.TRACKER, mark)
        for _, issue in simulation.watch.read(ISSUES).items()
        for mark in (
            MarkIssue(issue.number, (LABEL,)),
            MarkIssue(issue.number, (LABEL,), assigned_to=("colleague",)),
            MarkIssue(issue.number, (LABEL,), pulls=(_A_COLLEAGUES_PULL,)),
        )
    ]


def _full_windows(simulation: Simulation) -> _Possible:
    resets_at = simulation.simulator.state.now + 2 * HOUR
    return [
        (names.ASSISTANT, FillsWindow("five-hour", percent, resets_at, kind))
        for kind in simulation.plan.config.sessions.roles_by_kind()
        for percent in (50, 90)
    ]


MISHAPS: dict[Mishap, Callable[[Simulation], _Possible]] = {
    "herdr-restart": lambda _: [
        (names.TERMINAL, terminal.HerdrRestarts(each)) for each in (False, True)
    ],
    "outage": lambda _: [(port, Outage(5 * MINUTE)) for port in _PORTS],
    "rearrange": _rearrangements,
    "late-blocker": _late_blockers,
    "step-in": _steps_in,
    "by-hand": _commits_by_hand,
    "push": lambda _: [
        (names.REPO, repo.Push(files=(path,))) for path in ("a.py", "z.py", "deps.lock")
    ],
    "full-window": _full_windows,
    "dequeue": _dequeuings,
    "mark-issue": _marks,
    "breaking-push": lambda _: [(names.REPO, repo.Push(breaks=True))],
    "force-push": lambda _: [
        (names.REPO, repo.ForcePush(drops, keeps)) for drops in (1, 3) for keeps in (False, True)
    ],
    "spoil-change": _spoilt_changes,
    "meddle-in-worktree": _meddlings,
    "flake": lambda _: [
        (names.REPO, repo.CleanVerifiesFail(times, outside))
        for times in (1, 2, 4)
        for outside in (False, True)
    ],
    "merge-by-hand": _merges_by_hand,
    "reword": _rewordings,
}
