"""Draws docs/timeline.png from the bundled example: `python -m docs.pictures.timeline`."""

import shutil
from pathlib import Path

from playwright.sync_api import sync_playwright

from adapters.project.plans.examples import EXAMPLE
from adapters.project.plans.read import read_plan
from adapters.sim.report.timeline import content_after, record
from adapters.sim.simulation import Simulation
from adapters.sim.twins.faults import PROFILES
from adapters.views.timeline.page import render

PICTURE = Path(__file__).parents[1] / "timeline.png"
SEED = 0
OFFLINE = ("--disable-background-networking", "--disable-component-update", "--disable-quic")


def main() -> None:
    simulation = Simulation.of(read_plan(EXAMPLE), PROFILES["default"], SEED)
    past = record(simulation)
    simulation.run()
    content = content_after(simulation, past, f"seed {SEED}, default faults")
    with sync_playwright() as playwright:
        flags = (*OFFLINE, "--disable-lcd-text")  # coloured fringes would double the file
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=flags)
        page = browser.new_page(viewport={"width": 1400, "height": 712})
        page.set_content(render(content).decode())
        page.click("#lanes .bar.user >> nth=0")
        page.mouse.move(0, 0)
        page.screenshot(path=PICTURE)
        browser.close()


if __name__ == "__main__":
    main()
