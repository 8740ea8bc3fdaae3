"""The timeline of a simulated run."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from actors.base.wording import some_of
from adapters.sim.bill import Bill
from adapters.sim.simulation import Simulation
from adapters.views.timeline.content import Content, content_of
from adapters.views.timeline.history import Past
from adapters.views.timeline.page import render, write
from adapters.views.timeline.recorder import Recorder
from adapters.views.timeline.scrub import Scrubber

MILESTONES_NAMED = 3


@contextmanager
def reporting(simulation: Simulation, path: Path, terms: str) -> Iterator[None]:
    """Writes the page of what runs inside. A path that cannot be written fails before the run."""
    write(path, b"")
    past = record(simulation)
    yield
    write(path, render(content_after(simulation, past, terms)))


def record(simulation: Simulation) -> Past:
    past = Past()
    Recorder(simulation.watch, past.add, Bill(simulation.watch).usage_of, {}, Scrubber(os.environ))
    return past


def content_after(simulation: Simulation, past: Past, terms: str) -> Content:
    titles = [milestone.title for milestone in simulation.plan.milestones]
    title = Scrubber(os.environ)(some_of(titles, MILESTONES_NAMED, " · "), 300)
    now = simulation.simulator.state.now
    return content_of(past, title, f"Simulated: {terms}", now, is_live=False)
