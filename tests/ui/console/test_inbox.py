from textual import events

from actors.base.words import Say
from adapters.daemon import api
from tests.ui.console.desk import Scripted, desk_of, on_asyncio, ticket

HOSTILE = "[b]x[/] [@click=app.quit]y \x1b[2J\u202e"
AS_TEXT = r"[b]x[/] [@click=app.quit]y \x1b[2J\u202e"


def asking(*names):
    run = Scripted(ticket(1))
    for name in names:
        run.ask(name)
    return run


@on_asyncio
async def test_one_key_answers_with_the_plan_and_diff_beside_the_question():
    run = asking()
    run.ask("one", holds_up=(1, 4), ticket=1)
    run.ask("two", draft="drafts/two.md")
    run.plan, run.diff, run.draft = "First the reader.", "+a new line\n", "The draft of two."
    async with desk_of(run) as desk:
        for text in ("First the reader.", "+a new line", "Holds up #1, #4", "2 questions"):
            await desk.sees(text)
        assert "recommended" in desk.row(" b  Change it")
        assert not run.seen  # nobody has shown that they are looking

        await desk.press("o", "b")
        await desk.sees("The draft of two.")
        assert run.sent == [api.Focus(1), Say("one.1", "b")]
        assert "First the reader." not in desk.screen


@on_asyncio
async def test_a_key_that_bounces_or_is_held_answers_only_one_question():
    run = asking("one", "two")
    async with desk_of(run) as desk:
        await desk.press("a", "a")
        await desk.sees("two asks.")
        for _ in range(3):
            desk.clock.now += 0.5
            await desk.press("a")
        assert run.sent == [Say("one.1", "a")]
        await desk.sees("too soon")

        desk.linger()
        await desk.press(*"why a")  # words, typed without Enter
        assert len(run.sent) == 1
        desk.linger()
        await desk.press("b")
        assert run.sent[1:] == [Say("two.1", "b")]


@on_asyncio
async def test_a_key_never_reaches_a_question_that_came_or_changed_under_it():
    run = asking()
    async with desk_of(run) as desk:
        await desk.sees("No question waits for you.")
        run.ask("one")
        await desk.look()
        await desk.press("a")

        desk.linger()
        run.ask("one", label="Abort it")
        await desk.look()
        await desk.press("a")

        del run.questions["one.1"]
        run.ask("two")
        await desk.look()
        desk.linger()
        await desk.press("a")
        await desk.sees("no longer open, so nothing was sent")

        desk.linger()
        await desk.press("down", "a")
        desk.linger()
        await desk.press("tab", "a", "tab", "a")
        assert run.sent == []
        assert run.seen == ["two"]


@on_asyncio
async def test_an_arrival_leaves_the_selection_and_the_typing_alone():
    run = asking("one", "two")
    async with desk_of(run) as desk:
        await desk.press("down", "enter", *"a quiet ")
        run.ask("urgent")
        run.report("news")
        run.questions = dict(reversed(run.questions.items()))
        del run.questions["one.1"]
        await desk.look()
        await desk.press(*"top?", "down", "tab")

        assert "What of two?" in desk.row("▌")
        assert desk.screen.index("What of two?") < desk.screen.index("What of urgent?")
        await desk.press("enter")
        assert run.sent == [Say("two.1", "a quiet top?")]


@on_asyncio
async def test_words_outlast_a_refusal_a_detour_and_their_question():
    run = asking("one", "two")
    async with desk_of(run) as desk:
        await desk.press("enter")
        desk.app.post_message(events.Paste("both\nlines"))
        run.refusal = "the judge is down"
        await desk.press("enter")
        await desk.sees("The judge is down.")

        run.refusal = ""
        await desk.press("down", "enter")
        assert "both lines" not in desk.screen
        await desk.press("escape")
        await desk.press("up", "enter")
        del run.questions["one.1"]
        await desk.look()
        await desk.press("enter")
        await desk.sees("nothing was sent")
        assert "both lines" in desk.screen
        assert run.sent == []


@on_asyncio
async def test_a_report_stays_while_it_is_read():
    run = asking()
    for name in ("first", "second", "third"):
        run.report(name)
    async with desk_of(run) as desk:
        await desk.press("down")
        run.ask("one")
        await desk.look()
        assert run.seen == ["first"]
        assert "All of first." in desk.screen

        await desk.press("m")
        await desk.sees("one asks.")
        assert run.seen == ["first", "second", "third"]


@on_asyncio
async def test_other_peoples_text_stays_text():
    run = Scripted(ticket(1, title=HOSTILE, waits_on=HOSTILE))
    run.ask("one", HOSTILE, HOSTILE, summary=HOSTILE, ticket=1)
    run.plan = run.refusal = HOSTILE
    run.diff = f"+{HOSTILE}\n" * 5000
    async with desk_of(run, (200, 40)) as desk:
        await desk.press("a")
        await desk.sees(f"+{AS_TEXT}")
        assert desk.screen.count(AS_TEXT) - desk.screen.count(f"+{AS_TEXT}") == 8
        await desk.press("tab", "x")
        await desk.sees(f"Stop #1, {AS_TEXT}?")
        assert "\x1b" not in desk.screen
