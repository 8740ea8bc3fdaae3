"""The real command, with twins in the place of the live ports and of the doctor.

The twins run in a store of their own, so that the world outlasts a daemon as the real one does.
"""

import os
import time
from contextlib import asynccontextmanager
from functools import partial
from pathlib import Path
from types import SimpleNamespace

from actors.base import names
from adapters.daemon.server import ports
from adapters.ports.plan_tracker import PlanTracker
from adapters.ports.trackers import router
from adapters.ports.trackers.registry import PLANS
from adapters.project.plans.read import read_plan
from adapters.project.settings import read_settings
from adapters.sim import setup
from adapters.sim.twins import terminal, tracker
from adapters.sim.twins.assistant import model, turns
from adapters.sim.twins.faults import Faults
from adapters.sim.twins.twin import World
from adapters.ui.cli.main import main
from adapters.ui.setup.doctor import checks
from runtime.chooser import Chooser
from runtime.live import run_live
from runtime.store import Format, Store

DIFF = "--- a/one.py\n+++ b/one.py\n@@ -1 +1 @@\n-old\n+new \x1b[2J\n"


@asynccontextmanager
async def the_world(name):
    path = Path(os.environ["TWINS_PLAN"])
    plan = read_plan(path)
    twins = setup.twins(plan, World(plan.simulation, Faults(), exact=True))
    with Store(path.with_suffix(f".{name}.db"), Format(1, "twins")) as store:
        async with run_live(store, twins, {}, supervisor="nobody", chooser=Chooser(0)) as world:
            yield {port: partial(world.ask, port) for port in twins}


@asynccontextmanager
async def open_ports(home, chosen):
    async def diff(ticket, base, head):
        return f"{DIFF}+up to {head}\n" if head else DIFF

    async def add_plan(path):
        return read_plan(path)

    def usage(session):
        is_author = session.startswith("agent-")
        return SimpleNamespace(context_percent=37.0, cost_usd=0.5) if is_author else None

    async with the_world(chosen and chosen.name) as twins:
        yield ports.Ports(
            twins | {names.JUDGE: ports.judge_port},
            partial(read_settings, home),
            add_plan if chosen is PLANS else None,
            diff,
            usage,
        )


def open_reader(home, chosen):
    async def ask(request):
        async with the_world(f"preview-{os.getpid()}") as twins:
            return await twins[names.TRACKER](request)

    return router.Router(PlanTracker(home).peek if chosen is PLANS else ask, ask)


async def examine(*arguments):
    return []


def slow_down_the_disk(seconds):
    commit = Store.commit

    def commit_late(store, batch):
        time.sleep(seconds if store.path.name == "state.db" else 0)  # not the twins' own store
        commit(store, batch)

    Store.commit = commit_late


def run():
    if seconds := os.environ.get("TWINS_COMMIT_SECONDS"):
        slow_down_the_disk(float(seconds))
    # No plan can shorten these times, and here they would pass in real seconds.
    turns.READS_AFTER = turns.TURN_ENDS_AFTER = terminal.READY_AFTER = 1
    model.SECOND = tracker.SECOND = 1
    ports.open_ports, router.open_reader, checks.examine = open_ports, open_reader, examine
    main()
