"""The live driver on a machine that sleeps: the wall clock runs, and the monotonic one does not."""

import anyio

from runtime import HOUR, MINUTE
from runtime.live import run_live
from tests.runtime.running import act, on_disk, replayed
from tests.runtime.toys import Note, Then, Toy

SLEEP = 8 * HOUR


class WallClock:
    lead = 0.0

    def __call__(self):
        return anyio.current_time() + self.lead


async def never(_):
    await anyio.sleep_forever()


def running(store, wall):
    return run_live(store, {"a": Toy()}, {"port": never}, supervisor="a", wall_clock=wall)


async def test_a_sleep_puts_off_timeouts_but_no_time_of_the_outside_world(clock, store):
    wall, waits = WallClock(), {}

    def set_timers(_, ctx):
        waits["timeout"] = ctx.ask("port", Note(), then=Then(), within=10 * MINUTE)
        waits["timer"] = ctx.after(10 * MINUTE, then=Then())
        waits["passed"] = ctx.at(ctx.now + HOUR, then=Then())
        waits["to come"] = ctx.at(ctx.now + SLEEP + 5 * MINUTE, then=Then())
        waits["poll"] = ctx.poll(2 * SLEEP, then=Then())

    async with running(store, wall) as live:

        async def open_after(seconds):
            await anyio.sleep(seconds)
            return {name for name, wait in waits.items() if wait in live.state.waits}

        await act(live, "a", set_timers)
        wall.lead += SLEEP / 1000
        assert await open_after(5) == {"timeout", "timer", "to come"}
        assert await open_after(9 * 60) == {"timeout", "timer"}
        assert await open_after(60) == set()

    assert on_disk(store).asleep == SLEEP
    assert replayed(store).parted is None


async def test_a_corrected_clock_is_no_sleep_and_hides_none(clock, store):
    wall = WallClock()
    async with running(store, wall) as live:
        for change in (3, -3600, 60):
            wall.lead += change
            await anyio.sleep(5)
        assert live.state.asleep == MINUTE
