"""Small simulated runs whose timelines are known in advance."""

from msgspec.structs import replace

from actors.base.config import Config
from adapters.project.plans.model import Plan, PlannedMilestone, PlannedTicket
from adapters.project.plans.simulation import Chances, SimulationSettings
from adapters.sim.report.timeline import content_after, record
from adapters.sim.simulation import Simulation
from adapters.sim.twins.faults import Faults
from adapters.sim.twins.twin import World
from runtime.chooser import Chooser

CALM = SimulationSettings(chances=Chances(**dict.fromkeys(Chances.__struct_fields__, 0.0)))


def ticket(number, *files, title="", blocked_by=()):
    files = files or (f"f{number}.py",)
    return PlannedTicket(number, title or f"Ticket {number}", files=files, blocked_by=blocked_by)


def calm(*milestones, agents=3, asks=False, by="lines"):
    """Each milestone is a list of tickets. With `asks`, the user approves each plan."""
    config = Config()
    config = replace(
        config,
        limits=replace(config.limits, agents=agents),
        overlap=replace(config.overlap, by=by, exclusive=("hot.py",)),
        approval=replace(config.approval, every_plan=asks),
    )
    planned = (PlannedMilestone(f"M{n}", tuple(each)) for n, each in enumerate(milestones, 1))
    plan = Plan(tuple(planned), config, CALM)
    return Simulation(plan, World(CALM, Faults(), exact=True), Chooser(0))


def timeline_of(simulation):
    past = record(simulation)
    simulation.run()
    assert not simulation.violations
    return content_after(simulation, past, "a test")
