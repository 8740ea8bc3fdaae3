import asyncio

from adapters.ui.console import forecasts
from adapters.ui.console.remote import Remote
from tests.daemon.bench import bench_of, plan_of
from tests.ui.console.desk import desk_of, on_asyncio

ASKING = plan_of('title = "Read quoted fields"').replace("question = 0.0", "question = 1.0")


class InProcess(Remote):
    """A process at low priority may wait long for a core."""

    async def forecast(self):
        return forecasts.of_home(self.home, self.hours)


@on_asyncio
async def test_words_begun_before_a_crash_reach_the_next_daemon(monkeypatch):
    monkeypatch.setattr(forecasts, "RUNS", 3)
    with bench_of(ASKING) as bench:
        bench.home.config.write_text('[repo]\nbase = "main"\n')  # no GitHub to ask for CI times
        async with desk_of(InProcess(bench.home, look_seconds=0.3)) as desk:
            await desk.sees("The daemon is away")
            assert "No question waits" not in desk.screen

            await asyncio.to_thread(bench.start)
            await desk.sees("Holds up #1", 60)
            await desk.sees("done ~")
            await desk.press("enter", *"change")
            await asyncio.to_thread(bench.end)
            await desk.sees("This is its last state.")
            await desk.press(*" it")

            await asyncio.to_thread(bench, "run")
            await desk.sees("The daemon answers again.")
            assert "is away" not in desk.screen
            await desk.press("enter")
            await desk.sees("“Change it”, goes to agent-m1-1")
            await desk.sees("every ticket has ended", 60)
