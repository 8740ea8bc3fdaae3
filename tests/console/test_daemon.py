import asyncio

from adapters.console.remote import Remote
from tests.console.desk import desk_of, on_asyncio
from tests.daemon.bench import bench_of, plan_of

ASKING = plan_of('title = "Read quoted fields"').replace("question = 0.0", "question = 1.0")


class Unforecast(Remote):
    async def forecast(self):
        return None


@on_asyncio
async def test_words_begun_before_a_crash_reach_the_next_daemon():
    with bench_of(ASKING) as bench:
        async with desk_of(Unforecast(bench.home, look_seconds=0.3)) as desk:
            await desk.sees("The daemon is away")
            assert "No question waits" not in desk.screen

            await asyncio.to_thread(bench.start)
            await desk.sees("Holds up #1", 60)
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
