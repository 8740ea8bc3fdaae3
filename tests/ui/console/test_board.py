import asyncio

from actors.base import words
from adapters.daemon import api
from adapters.ui.console.backend import Finish
from adapters.views import shapes
from runtime import DAY, HOUR
from tests.ui.console.desk import Scripted, desk_of, on_asyncio, ticket


@on_asyncio
async def test_a_row_says_it_all_in_80_columns():
    facts = {"stage_seconds": 4000, "cost_usd": 12.5, "context_percent": 41.0}
    waits = {
        "waits_on": "the landing order: #3 goes first",
        "lands_after": (3,),
        "blocked_by": (1,),
    }
    run = Scripted(ticket(1, "finished"), ticket(2, **facts, **waits), ticket(3, parked=True))
    run.finish = Finish(HOUR, 2 * HOUR, DAY)
    async with desk_of(run) as desk:
        await desk.press("tab")
        cells = " ".join(desk.row("▌").strip("│▌ ").split())
        assert cells == "#2 Ticket 2 executing 1h06 $12.50 41% #1 ↑3 #3 goes first"
        await desk.press("down")
        assert "parked" in desk.row("▌")
        await desk.sees("lands before #2")

        await desk.press("?")
        await desk.sees("Open the ticket's tab in herdr")
        await desk.press("escape", "t")
        assert not desk.app.current_theme.dark


@on_asyncio
async def test_only_a_ticket_that_has_landed_is_undone_and_it_asks_first():
    run = Scripted(ticket(1), ticket(2, "finished"))
    async with desk_of(run) as desk:
        await desk.press("tab", "u")
        await desk.sees("#1 has not landed")
        await desk.press("down", "u")
        await desk.sees("Undo #2, Ticket 2?")
        assert run.sent == []
        await desk.press("y")
        assert run.sent == [words.Undo("#2")]


@on_asyncio
async def test_the_lander_has_a_line_and_a_ticket_names_its_train():
    run = Scripted(ticket(1, "accepted", train=4), ticket(2, "accepted"))
    ended = shapes.EndedTrain(3, 0, "#9 landed", (shapes.TrainEnd(9, "landed", ""),))
    run.lander = shapes.Lander(shapes.Train(4, (1,), "verifying"), (2,), "train 4", (ended,))
    async with desk_of(run) as desk:
        await desk.press("tab")
        await desk.sees("Lander train 4: verifying #1 · queue: #2 · train 3: #9 landed")
        assert "train 4" in desk.row("▌")


@on_asyncio
async def test_steering_asks_first_and_keeps_to_the_ticket_that_it_named():
    run = Scripted(ticket(1, lands_after=(2, 3)), ticket(2), ticket(3))
    async with desk_of(run) as desk:
        await desk.press("tab", "x", "x", "enter")
        await desk.sees("Stop #1, Ticket 1?")
        await desk.press("n")
        assert run.sent == []

        for keys in ("s2", "xy", "X1", "r", "o"):
            await desk.press(*keys)
        await desk.press("p")
        del run.tickets[0]
        await desk.look()
        await desk.press("y")
        await desk.press("P")
        await desk.sees("Paused")
        await desk.press("P", "p")
        assert run.sent == [
            words.SwapTickets("#1", "#3"),
            words.AbortTicket("#1"),
            words.Dismiss("m1", "orchestrator-m1"),
            words.RetryTicket("#1"),
            api.Focus(1),
            words.ParkTicket("#1"),
            words.Pause(on=True),
            words.Pause(on=False),
        ]


@on_asyncio
async def test_the_cursor_keeps_its_ticket_among_200():
    run = Scripted(*(ticket(number, "queued") for number in range(1, 201)))
    async with desk_of(run) as desk:
        await desk.press("tab", "end", "up")
        assert "#199" in desk.row("▌")
        run.tickets[198] = ticket(199)
        await desk.look()
        assert "#199" in desk.row("▌")

        run.tickets[0], run.tickets[198] = ticket(1), ticket(199, "finished")
        await desk.look()
        assert "#199" in desk.row("▌")
        await desk.press("down")
        assert "#2 " in desk.row("▌")


@on_asyncio
async def test_a_selected_ticket_that_ends_leaves_those_in_flight_once_the_board_is_left():
    run = Scripted(ticket(1), ticket(2))
    async with desk_of(run, size=(140, 40)) as desk:
        await desk.press("tab")
        run.tickets[0] = ticket(1, "finished")
        await desk.look()
        assert "Ended" not in desk.screen
        await desk.press("tab")
        await desk.look()
        assert "In flight 1" in desk.screen
        assert "Ended 1" in desk.screen


@on_asyncio
async def test_the_finish_is_forecast_anew_only_when_the_board_has_changed(monkeypatch):
    monkeypatch.setattr("adapters.ui.console.run_client.STALE_AFTER_RESTS", 10**6)
    run = Scripted(ticket(1))
    run.look_seconds = run.forecast_seconds = 0.02
    run.finish = Finish(HOUR, 2 * HOUR, DAY, is_assumed=True)
    async with desk_of(run) as desk:
        await desk.sees("done ~11:00 (10:00–Tue 09:00, assumed)")
        await asyncio.sleep(0.1)
        assert run.forecasts == 1
        run.time = 3 * HOUR
        await desk.sees("later than forecast")

        run.tickets, run.finish = [ticket(1, "failed")], None
        await desk.sees("no end in sight")
        run.tickets = [ticket(1, "finished")]
        await desk.sees("every ticket has ended")
        assert run.forecasts == 2


@on_asyncio
async def test_the_long_number_of_a_drafted_ticket_is_shown_whole():
    async with desk_of(Scripted(ticket(7), ticket(900_012, blocked_by=(900_011,)))) as desk:
        await desk.press("tab")
        assert "#900011" in desk.row("#900012 Ticket")


@on_asyncio
async def test_a_ticket_is_asked_and_given_a_priority():
    run = Scripted(ticket(1, "awaiting_work_review", review="awaiting your word"))
    async with desk_of(run) as desk:
        await desk.press("tab", "A")
        await desk.sees("Ask the agent of #1")
        await desk.press("x", "escape")
        assert "your word" in desk.row("▌")
        await desk.press("A")
        await desk.press(*"Prq?", "enter")
        await desk.press("exclamation_mark")
        await desk.press("2")
        assert run.sent == [words.Ask("#1", "Prq?"), words.Prioritize(1, "high")]


@on_asyncio
async def test_an_empty_inbox_does_not_hide_a_prompt():
    run = Scripted(ticket(1))
    run.blocked = ("agent-m1-1 shows a prompt",)
    async with desk_of(run) as desk:
        await desk.sees("A session waits for you at a prompt")
        assert "No question waits" not in desk.screen
