"""The review screen: what it shows, and what a key may approve."""

import asyncio
import itertools

import pytest
from msgspec.structs import replace

from actors.base.words import Say
from adapters.daemon import api
from adapters.ui.console.review import Review
from adapters.ui.console.review_page import Page
from adapters.views import shapes
from adapters.views.diffs import files_of
from tests.ui.console.desk import Scripted, change, desk_of, on_asyncio

CONTESTED = shapes.Finding("Two tests are off.", "contested", "Intended.", "They still apply.")


def diff_of(**files):
    return "".join(
        f"diff --git a/{name}.py b/{name}.py\n@@ -0,0 +1,{len(added)} @@\n"
        + "".join(f"+{line}\n" for line in added)
        for name, added in files.items()
    )


def disputed(number, finding=CONTESTED):
    return change(number, kind="dispute", holds=(), waives=(finding,), findings=(finding,))


def run_with(*changes):
    run = Scripted()
    run.changes, run.diff = list(changes), diff_of(a=["x = 1"])
    return run


def approvals(*numbers):
    return api.Approve(tuple(f"agent-m1-{number}-1.1" for number in numbers))


@on_asyncio
async def test_a_change_shows_why_it_waits_its_account_and_its_guarded_files_first():
    run = run_with(
        change(
            1,
            holds=(shapes.Hold("conftest.py", "skips 2 tests"),),
            decisions=("Kept [b]the[/b] flag \x1b[2J.",),
            untested=("Windows.",),
            findings=(replace(CONTESTED, state="withdrawn", reply=""),),
        )
    )
    run.diff = diff_of(a=[f"line {n}" for n in range(5000)], conftest=["skip"])
    async with desk_of(run, (80, 30), Review) as desk:
        for text in (
            *("• conftest.py skips 2 tests", "Builds 1.", r"Kept [b]the[/b] flag \x1b[2J."),
            *("• Windows.", "Withdrawn by the reviewer: Two tests are off.", "Intended."),
        ):
            assert text in desk.screen
        assert desk.screen.index("conftest.py (guarded)  +1") < desk.screen.index("a.py  +5,000")

        await desk.press("d", "d")
        assert "1 +line 0" in desk.screen
        assert "+skip" not in desk.screen
        await desk.press("G")
        assert "5000 +line 4999" in desk.screen
        assert "a.py 100%" in desk.row("#1 Ticket 1")


def test_a_long_line_is_folded_with_its_sign_and_loses_nothing():
    line = f"{'some words ' * 20}{'x' * 90}{'漢字' * 50}\x1b[2J end"
    page = Page(change(1), files_of(diff_of(a=[line])), 60)

    rows = [row(60) for row in page.rows[page.file_starts[0] + 2 :]]
    assert max(row.cell_length for row in rows) == 60
    assert {row.plain[:5] for row in rows} == {"  1 +", "  ↪ +"}
    assert "".join(row.plain[5:] for row in rows) == line.replace("\x1b", r"\x1b")


@on_asyncio
async def test_one_key_approves_or_skips_and_one_that_bounces_approves_once():
    run = run_with(change(1), change(2), change(3))
    async with desk_of(run, screen=Review) as desk:
        await desk.press("n")
        desk.linger()
        await desk.press("a", "a")
        await desk.press("a")
        assert run.sent == [approvals(2)]
        assert "too soon" in desk.screen

        for _ in range(2):  # the one that was skipped comes round again
            desk.linger()
            await desk.press("a")
        assert run.sent == [approvals(2), approvals(3), approvals(1)]
        assert "No change waits for you." in desk.screen


@on_asyncio
async def test_words_go_back_whole_and_outlast_a_refusal_as_the_diff_does():
    run = run_with(change(1))
    run.refusal = "the daemon is busy"
    async with desk_of(run, screen=Review) as desk:
        assert "The diff cannot be shown: the daemon is busy" in desk.screen
        await desk.press("s", *"a quick fix", "enter")
        assert "The daemon is busy." in desk.screen

        run.refusal = ""
        await desk.look()
        assert "+x = 1" in desk.screen
        await desk.press("s", "enter")
        assert run.sent == [api.SendBack("agent-m1-1-1.1", "a quick fix")]


@on_asyncio
async def test_a_change_that_is_replaced_is_neither_approved_nor_marked_unseen():
    run = run_with(change(1), change(2))
    async with desk_of(run, screen=Review) as desk:
        await desk.press("X")
        run.changes[0] = change(1, "agent-m1-1-2.1", summary="Something else.")
        await desk.look()
        assert "no longer marked: #1" in desk.screen

        desk.linger()
        await desk.press("a")
        assert "This change no longer waits" in desk.screen
        assert "Something else." not in desk.screen
        await desk.press("A", "y")
        assert run.sent == [approvals(2)]


@on_asyncio
async def test_approving_all_leaves_out_a_dispute_until_both_sides_have_been_in_sight():
    long = replace(CONTESTED, reason="Intended.\n" * 20)
    run = run_with(disputed(1, long), *map(change, range(2, 31)))
    async with desk_of(run, screen=Review) as desk:
        for key in "xa":
            desk.linger()
            await desk.press(key)
            assert "First read the findings" in desk.screen
        await desk.press("X")
        assert "findings to read: #1." in desk.screen
        await desk.press("A", "y")
        assert run.sent == [approvals(*range(2, 31))]

        await desk.press(" ")
        assert "Reviewer: They still apply." in desk.screen
        desk.linger()
        await desk.press("a")
        assert run.sent[1:] == [approvals(1)]


@on_asyncio
async def test_the_console_opens_it_at_the_selected_question_and_gets_the_keys_back():
    run = run_with(change(1), change(2, "second.1"))
    run.ask("second")
    run.questions["second.1"] = replace(run.questions["second.1"], is_review=True)
    async with desk_of(run) as desk:
        assert "R review" in desk.screen
        await desk.press("R")
        await desk.sees("Builds 2.")

        await desk.press("q")
        assert "What of second?" in desk.screen
        assert desk.app.is_running


class Restless(Scripted):
    """Has news at every turn of the loop."""

    look_seconds = 0
    _looks = itertools.count(1)

    async def call(self, request, kind):
        if isinstance(request, api.ReadChanges):
            self.changes = [change(1, f"agent-m1-1-{next(self._looks)}.1")]
        return await super().call(request, kind)


@on_asyncio
async def test_news_that_comes_while_a_screen_closes_does_no_harm():
    async with desk_of(Restless()) as desk:
        await desk.press("R")
        await desk.sees("#1 Ticket 1")
        await desk.press("q")
        await desk.sees("No question waits for you.")


class Distant(Scripted):
    """Takes a moment over each word, as a socket does."""

    async def call(self, request, kind):
        if isinstance(request, api.Approve | api.Word):
            await asyncio.sleep(0.05)
        return await super().call(request, kind)


@pytest.mark.parametrize("key", ["q", "escape"])
@on_asyncio
async def test_an_approval_counts_though_the_key_to_leave_comes_with_it(key):
    run = Distant()
    run.changes = [change(1)]
    async with desk_of(run) as desk:
        await desk.press("R")
        await desk.sees("Builds 1.")
        desk.linger()
        await desk.press("a", key)
        await desk.sees("No question waits for you.")
    assert run.sent == [approvals(1)]


@on_asyncio
async def test_an_answer_counts_though_the_key_to_quit_comes_with_it():
    run = Distant()
    run.ask("agent-m1-1-1")
    async with desk_of(run) as desk:
        await desk.press("b", "q")
    assert run.sent == [Say("agent-m1-1-1.1", "b")]
