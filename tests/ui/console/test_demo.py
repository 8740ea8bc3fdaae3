import pickle

import pytest
from click.testing import CliRunner

from actors.base.words import Say
from adapters.daemon import api
from adapters.project.plans.examples import DEMO
from adapters.project.plans.read import read_plan
from adapters.sim.forecast.compare import with_setting
from adapters.sim.twins.faults import Faults
from adapters.support.errors import SetupError
from adapters.ui.cli.main import main
from adapters.ui.console import forecasts, simulated_run
from adapters.ui.console.demo import DemoOverview
from adapters.ui.console.simulated import SPEED_WHILE_ASKING, Simulated
from adapters.views import shapes
from runtime import MINUTE, SECOND
from tests.daemon.bench import plan_of
from tests.ui.console.desk import Clock, desk_of, on_asyncio


@pytest.fixture
def no_faults(monkeypatch):
    """Each could bring a question that the test does not expect."""
    monkeypatch.setattr(simulated_run, "FAULTS", Faults())


class Unforecast(Simulated):
    look_seconds = 1000

    async def forecast(self):
        return None


@on_asyncio
@pytest.mark.usefixtures("no_faults")
async def test_time_slows_for_a_question_and_stops_on_a_key():
    clock = Clock()
    world = Unforecast(read_plan(DEMO), 0, 60, clock)

    async def passes():
        before, clock.now = world.now(), clock.now + 1
        await desk.look()
        return world.now() - before

    async with desk_of(world, screen=DemoOverview) as desk:
        await desk.sees("asks you to approve")
        assert await passes() == SPEED_WHILE_ASKING * SECOND
        await desk.press("a")
        await desk.sees("“Approve it”, goes to operator-web")
        assert await passes() == MINUTE
        await desk.press("+")
        assert await passes() == 2 * MINUTE
        await desk.press(" ")
        assert await passes() == 0

        await desk.press("tab", "p", "y")
        await desk.sees("#1 is parked.")
        await desk.press("o")
        await desk.sees("The demo has no herdr.")


@on_asyncio
@pytest.mark.usefixtures("no_faults")
async def test_changes_that_are_approved_together_in_the_console_share_a_train():
    # A conflict would give two of them an order, and so a train each.
    plan = with_setting(read_plan(DEMO), "simulation.chances.conflict", 0)
    world = Unforecast(plan, 0, 60, Clock())
    while len((await world.call(api.ReadChanges(), shapes.Changes)).changes) < 2:
        for question in (await world.call(api.PeekInbox(), shapes.Inbox)).questions:
            if not question.is_review:
                await world.call(api.Word(Say(question.id, "a")), api.Said)
        assert world.run.simulator.run(until=world.now() + 10 * MINUTE)
    waiting = (await world.call(api.ReadChanges(), shapes.Changes)).changes
    approved = {change.ticket for change in waiting}

    async with desk_of(world, screen=DemoOverview) as desk:
        await desk.press("R")
        await desk.sees(".py (guarded)")
        await desk.press("X", "A", "y")
        await desk.sees("Approved #")
        world.run.simulator.run(until=world.now() + MINUTE)
        lander = (await world.call(api.ReadStatus(), shapes.Status)).lander
        # A train that is under way has no room for them, so then they queue for the next.
        assert approved <= {*lander.train.tickets} or approved <= {*lander.queue}


@on_asyncio
async def test_answers_alone_bring_the_demo_to_its_end():
    clock = Clock()
    world = Simulated(read_plan(DEMO), 0, 600, clock)
    for clock.now in range(1000):
        status = await world.call(api.ReadStatus(), shapes.Status)
        if all(milestone.life == "closed" for milestone in status.milestones):
            break
        for question in (await world.call(api.PeekInbox(), shapes.Inbox)).questions:
            try:
                await world.call(api.Word(Say(question.id, question.recommended or "a")), api.Said)
            except SetupError as error:  # the demo's ports fail now and then
                if "Say them again" not in str(error):
                    raise
    assert len(status.tickets) >= 13  # with those that are filed on the way
    assert {ticket.stage for ticket in status.tickets} == {"finished"}
    assert all(ticket.cost_usd for ticket in status.tickets)


@on_asyncio
async def test_the_demo_has_an_expected_finish(monkeypatch, tmp_path):
    async def here(job, *arguments):
        return job(*pickle.loads(pickle.dumps(arguments)))

    monkeypatch.setattr(forecasts, "apart", here)
    monkeypatch.setattr(forecasts, "RUNS", 2)
    plan = tmp_path / "plan.toml"
    plan.write_text(plan_of('title = "One"', execute="2h").replace("20ms", "1m"))
    world = Simulated(read_plan(plan), 0, 1)
    world.run.simulator.run(until=5 * SECOND)
    finish = await world.forecast()
    assert 30 * MINUTE < finish.early <= finish.likely <= finish.late
    assert finish.is_assumed


@on_asyncio
async def test_a_forecast_that_fails_says_why():
    with pytest.raises(SetupError, match="ZeroDivisionError"):
        await forecasts.apart(divmod, 1, 0)


@pytest.mark.parametrize(
    ("arguments", "cause"), [((), "needs a terminal"), (("missing.toml",), "missing.toml")]
)
def test_bad_input_is_named(arguments, cause):
    result = CliRunner().invoke(main, ["demo", *arguments])
    assert result.exit_code == 2
    assert cause in result.output
