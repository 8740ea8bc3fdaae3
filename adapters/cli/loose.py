"""Loose tickets on the command line: where they are tracked, and what a word would start."""

import anyio

from actors import names
from actors.board.task import TASKS
from actors.loose import Selection, select
from actors.ports.tracker import Candidates, FindIssues, Issue
from adapters.daemon import ports, tracking
from adapters.daemon.storage import read_state
from adapters.plans.conversions import ticket_of
from adapters.plans.model import PlannedMilestone
from adapters.plans.tracker import look_up
from adapters.project.errors import SetupError
from adapters.project.home import Home
from adapters.project.settings import read_settings
from runtime import Trouble
from runtime.state import State


def tracker_for(home: Home, numbers: tuple[int, ...]) -> tracking.Tracker:
    """GitHub if there is one, unless these are all tickets of the plans that run here."""
    if numbers and tracking.current(home) == "plans":
        tasks = read_state(home).rows(TASKS)
        if all(names.ticket_id(number) in tasks for number in numbers):
            return "plans"
    return "github" if read_settings(home).setup.repo.github else "plans"


def read_selection(home: Home, tracker: tracking.Tracker, find: FindIssues) -> Selection:
    if tracker == "github":
        reply = anyio.run(ports.github_port(home), find, backend="trio")
    else:
        reply = look_up(home, find)
    if not isinstance(reply, Candidates):
        raise SetupError(reply.error if isinstance(reply, Trouble) else repr(reply))
    if not reply.candidates:
        raise SetupError(f"no open issue has the label “{find.label}”", "`gh label list` has all")
    # Another tracker's tickets are about to be set aside.
    state = read_state(home) if tracking.current(home) == tracker else State()
    return select(reply.candidates, state.rows(TASKS), state.cells.__contains__)


def as_milestone(issues: tuple[Issue, ...]) -> PlannedMilestone:
    return PlannedMilestone(names.GENERAL, tuple(map(ticket_of, issues)))
