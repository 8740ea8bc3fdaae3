"""Draws docs/console.svg from a moment of the demo: `python -m docs.pictures.console`."""

import asyncio
import re
from contextlib import suppress
from pathlib import Path

from actors.base.words import Say
from adapters.daemon import api
from adapters.project.plans.examples import DEMO
from adapters.project.plans.read import read_plan
from adapters.support.errors import SetupError
from adapters.ui.console import styled
from adapters.ui.console.app import Console
from adapters.ui.console.backend import Finish
from adapters.ui.console.demo import DemoOverview
from adapters.ui.console.run_client import FORECASTING
from adapters.ui.console.simulated import Simulated
from adapters.views import shapes
from runtime import HOUR, MINUTE

PICTURE = Path(__file__).parents[1] / "console.svg"
SIZE = (132, 38)
SEEDS = 50

_WEB_FONT = re.compile(r"@font-face \{.*?\}\s*", re.DOTALL)


async def busy_moment() -> Simulated:
    """The first at which questions wait, tickets have landed, and a train is under way."""
    for seed in range(SEEDS):
        world = Simulated(read_plan(DEMO), seed, 120, clock=lambda: 0)
        while world.now() < 2 * HOUR:
            world.run.simulator.run(until=world.now() + MINUTE)
            status = await world.call(api.ReadStatus(), shapes.Status)
            questions = (await world.call(api.PeekInbox(), shapes.Inbox)).questions
            if sum(each.stage == "finished" for each in status.tickets) < 2:
                for question in questions:
                    answer = Say(question.id, question.recommended or "a")
                    with suppress(SetupError):  # a simulated fault; it is said again in a minute
                        await world.call(api.Word(answer), api.Said)
            elif questions[1:] and questions[0].holds_up[1:] and status.lander.train:
                return world
    raise SystemExit(f"none of {SEEDS} seeds has a moment that is busy enough")


async def draw() -> str:
    screen = DemoOverview(await busy_moment())
    app = Console(screen)
    async with app.run_test(size=SIZE) as pilot:
        while screen.client.finish == FORECASTING:
            await pilot.pause(0.2)
        if not isinstance(screen.client.finish, Finish):
            raise SystemExit(screen.client.finish)
        screen.client.say(styled.NOTHING)
        await pilot.pause(0.5)
        picture = app.export_screenshot(title="huntaway demo")
    return _WEB_FONT.sub("", picture).replace("Fira Code,", "Menlo, Consolas, DejaVu Sans Mono,")


if __name__ == "__main__":
    PICTURE.write_text(asyncio.run(draw()), encoding="utf-8")
