"""What a simulated run came to. `huntaway simulate --json` prints this as it is."""

from msgspec import Struct

from actors.base.names import GENERAL, ticket_id
from actors.board.task import TASKS, Task
from adapters.sim.report.bottlenecks import Bottlenecks, LanderQueue
from adapters.sim.report.critical_path import CriticalPath
from adapters.sim.report.limits import Limit
from adapters.sim.report.lower_bound import LowerBound, Workload
from adapters.sim.simulation import Simulation
from adapters.sim.twins.tracker import ISSUES
from adapters.views.timesheet import Times, Timesheet

FILES_NAMED = 5


class TicketOutcome(Struct, frozen=True):
    number: int
    milestone: str
    title: str
    files: tuple[str, ...]
    changed_files: tuple[str, ...]
    blocked_by: tuple[int, ...]
    stage: str
    started: float | None
    landed: float | None
    planned: bool


class MilestoneOutcome(Struct, frozen=True):
    slug: str
    title: str
    tickets: int
    finished: int
    seconds: float
    questions: int


class TimeSpent(Struct, frozen=True):
    """Seconds, summed over all tickets."""

    working: float
    waiting_for_landing: float
    waiting_for_user: float
    waiting_to_start: float


class HotFile(Struct, frozen=True):
    path: str
    seconds: float
    tickets: int


class Queue(Struct, frozen=True):
    seconds: float  # summed over all tickets
    longest: int


class BrokenPromise(Struct, frozen=True):
    promise: str
    detail: str
    step: int
    at: float


class Outcome(Struct, frozen=True):
    seed: int
    digest: str
    steps: int
    simulated_seconds: float
    crashes: int
    questions: int
    reports: int
    violations: list[BrokenPromise]
    time: TimeSpent
    hot_files: list[HotFile]
    lander_queue: Queue
    limits: tuple[Limit, ...]
    lower_bound: LowerBound
    milestones: list[MilestoneOutcome]
    tickets: list[TicketOutcome]


def run(simulation: Simulation, seed: int) -> Outcome:
    timesheet = Timesheet(simulation.watch)
    bottlenecks = Bottlenecks(simulation.watch, timesheet.delays, simulation.plan.config)
    queue = LanderQueue(simulation.watch, timesheet.delays)
    path = CriticalPath(simulation.watch, timesheet.delays, simulation.plan.config)
    workload = Workload(simulation.watch, timesheet.delays, simulation.plan.config)
    simulation.run()
    state, spent = simulation.simulator.state, timesheet.total()
    tickets = _tickets(simulation, timesheet)
    hot = sorted(bottlenecks.time.items(), key=lambda entry: (-entry[1], entry[0]))[:FILES_NAMED]
    return Outcome(
        seed=seed,
        digest=simulation.simulator.digest,
        steps=state.steps,
        simulated_seconds=state.now / 1000,
        crashes=simulation.crashes,
        questions=timesheet.questions.total(),
        reports=timesheet.reports,
        violations=[
            BrokenPromise(broken.promise, broken.detail, broken.step, broken.at / 1000)
            for broken in simulation.violations
        ],
        time=TimeSpent(
            working=spent["working"] / 1000,
            waiting_for_landing=spent["landing"] / 1000,
            waiting_for_user=spent["user"] / 1000,
            waiting_to_start=spent["queued"] / 1000,
        ),
        hot_files=[
            HotFile(path, time / 1000, len(bottlenecks.tickets[path])) for path, time in hot
        ],
        lander_queue=Queue(queue.time / 1000, queue.longest),
        limits=path.limits(),
        lower_bound=workload.lower_bound(),
        milestones=[
            _milestone(milestone.slug, milestone.title, tickets, timesheet)
            for milestone in simulation.plan.milestones
        ],
        tickets=tickets,
    )


def _tickets(simulation: Simulation, timesheet: Timesheet) -> list[TicketOutcome]:
    """The plan's tickets as the plan names them, and those that the run added."""
    board, issues = simulation.watch.read(TASKS), simulation.watch.read(ISSUES)
    milestones = simulation.plan.milestones
    planned = {
        ticket.number: (milestone.slug, ticket.label, ticket.files, ticket.blocked_by)
        for milestone in milestones
        for ticket in milestone.tickets
    }
    slugs = (GENERAL, *(milestone.slug for milestone in milestones))  # by number
    added = {
        issue.number: (slugs[issue.milestone], issue.title, issue.files, ())
        for _, issue in issues.items()
    }
    tickets = []
    for number, (slug, title, files, blocked_by) in sorted((added | planned).items()):
        key = ticket_id(number)
        task, times = board.get(key) or Task(key, title), timesheet.tickets.get(key) or Times(0)
        tickets.append(
            TicketOutcome(
                number=number,
                milestone=slug,
                title=title,
                files=files,
                changed_files=task.work.changed_files,
                blocked_by=blocked_by,
                stage=task.stage,
                started=None if times.started is None else times.started / 1000,
                landed=None if times.landed is None else times.landed / 1000,
                planned=number in planned,
            )
        )
    return tickets


def _milestone(
    slug: str, title: str, tickets: list[TicketOutcome], timesheet: Timesheet
) -> MilestoneOutcome:
    own = [ticket for ticket in tickets if ticket.milestone == slug]
    times = filter(None, (timesheet.tickets.get(ticket_id(ticket.number)) for ticket in own))
    ended = max((each.ended or 0 for each in times), default=0)
    finished = sum(ticket.stage == "finished" for ticket in own)
    return MilestoneOutcome(
        slug, title, len(own), finished, ended / 1000, timesheet.questions[slug]
    )
