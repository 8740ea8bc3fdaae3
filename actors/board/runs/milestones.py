"""A milestone as a run: its orchestrator coordinates it, and its sessions spend its budget."""

from msgspec.structs import replace

from actors.base import names
from actors.board.ledger import Ledger
from actors.board.runs import lifecycle, pauses
from actors.board.runs.lookup import milestone_run
from actors.board.runs.messages import BeginRun, EndRun, RunRequest, SetBudget, Spent
from actors.board.runs.rows import METERS, RUNS, SEATS, SEATS_OF_TASK, Meter, Run, Spend
from runtime import UnhandledError


def serve(request: RunRequest, ledger: Ledger) -> None:
    match request:
        case BeginRun():
            _begin(request, ledger)
        case SetBudget():
            _set_budget(request, ledger)
        case EndRun():
            _end(request, ledger)
        case Spent():
            _count(request, ledger)
        case _:
            raise UnhandledError(f"the board takes no {type(request).__name__}")


def _begin(request: BeginRun, ledger: Ledger) -> None:
    run = _turn_to(ledger, request.slug, request.milestone)
    lifecycle.save(ledger, replace(run, title=request.title))


def _set_budget(request: SetBudget, ledger: Ledger) -> None:
    run = _turn_to(ledger, request.slug, request.milestone)
    run = replace(run, budget=request.budget, close_reason=None, closed_at=0)
    pauses.save_and_check(ledger, run if run.exceeded else lifecycle.unpause(ledger, run))


def _end(request: EndRun, ledger: Ledger) -> None:
    if run := milestone_run(ledger, request.slug):
        lifecycle.close(ledger, run, "completed")


def _count(spent: Spent, ledger: Ledger) -> None:
    meter = ledger.read(METERS).get(str(spent.launch)) or Meter(Spend())
    added, run = spent.total.beyond(meter.used), milestone_run(ledger, spent.slug)
    if run is None or added == Spend():
        return
    ledger.store(METERS, str(spent.launch), Meter(meter.used + added))
    seats = ledger.read(SEATS).scan(SEATS_OF_TASK, spent.task)
    if seat := next((each for each in seats if each.holder == spent.session), None):
        ledger.store(SEATS, seat.id, replace(seat, used=seat.used + added, heard_at=ledger.now))
    pauses.charge(ledger, run, added)


def _turn_to(ledger: Ledger, slug: str, milestone: int) -> Run:
    """Milestones may share a slug, which is at one of them at a time."""
    current = milestone_run(ledger, slug)
    if current and current.milestone == milestone:
        return current
    if current and not current.close_reason:
        lifecycle.close(ledger, current, "cancelled")
    key, order = f"{slug}-{milestone}", ledger.ctx.next_id()
    if earlier := ledger.read(RUNS).get(key):
        return replace(earlier, order=order)
    return Run(key, order, ledger.now, names.orchestrator(slug), slug=slug, milestone=milestone)
