"""The commands for the user's words, against a daemon whose ports are twins."""

import json
import os
from contextlib import chdir
from unittest import mock

import pytest
from click.testing import CliRunner

from adapters.daemon import api, client
from adapters.ui.cli.main import main
from tests.daemon.bench import bench_of, plan_of, until

M2 = """
[[milestone]]
title = "M2"
[[milestone.ticket]]
number = 4
title = "Four"
files = ["a.py"]
"""


def say(bench, command, code=0):
    """Runs a command in this process, which saves a start of Python for each."""
    with chdir(bench.repository), mock.patch.dict(os.environ, bench.env, clear=True):
        result = CliRunner().invoke(main, command.split(), catch_exceptions=False)
    assert code in (None, result.exit_code), result.output
    return " ".join(result.output.split())


def life(bench, slug):
    return next(each.life for each in bench.status().milestones if each.slug == slug)


def answer(bench, about, said):
    def asked():
        questions = json.loads(say(bench, "inbox --json"))["questions"]
        return [question["id"] for question in questions if about in question["text"]]

    say(bench, f"answer {until(asked)[0]} {said}")


@pytest.fixture(scope="module")
def bench():
    """Three plans wait for approval. Only m1 is shared: each other milestone has one test."""
    plan = plan_of(
        'title = "One"\nfiles = ["a.py"]',
        'title = "Two"',
        'title = "Three"\nblocked_by = [1]',
        settings="[approval]\nevery_plan = true\n[overlap]\nexclusive = ['a.py']",
        draft="1h",
        refine="1h",
    )
    with bench_of(plan + M2) as bench:
        bench.start()
        until(lambda: bench.status().open_questions == 3)
        yield bench


@pytest.mark.parametrize(
    ("command", "code", "words"),
    [
        ("stop nobody", 1, "no role or open session is called nobody"),
        ("stop planner-m9", 1, "m9 has not begun"),
        ("stop agent-m1-1", 1, "works on #1: park or abort that"),
        ("stop operator-m1", 1, "The operator ends last"),
        ("stop planner-m1 --state", 1, "planner-m1 is not stopping"),
        ("stop planner-m1 --close --end", 2, "only one of"),
        ("swap 2 1", 1, "#2 does not wait for #1"),
        ("swap 1 99", 1, "no task #99"),
        ("swap 1 #1", 2, "two different tickets"),
        ("swap 1 two", 2, "not a ticket's number"),
        ("end-planning m1", 1, "m1 is not in its initial planning"),
        ("close m9", 1, "m9 has not begun"),
        ("close m1 --begin", 1, "orchestrator-m1 runs"),
        ("tell 3 Mind the gap", 1, "#3 is not in flight"),
        ("priority 3 URGENT", 0, "The priority of #3 is urgent."),
        ("priority 3 soon", 2, "'soon' is not one of 'urgent', 'high'"),
        ("priority 99 low", 1, "no such issue"),
        ("ask 3 Why so late?", 1, "#3 has not started"),
        ("ask 1", 2, "Missing argument"),
        ("tell 1", 2, "Missing argument"),
        ("tell nobody Hello", 1, "nobody"),
        ("correct 99 Use tabs", 1, "there is no ticket #99"),
        ("correct 1 Use tabs --new", 2, "--new goes before the ticket"),
        ("undo 1", 1, "#1 has not landed; `huntaway abort 1` cancels it"),
        ("undo 99", 1, "no ticket #99"),
        ("hold 99", 1, "#99"),
        ("hand-off nobody", 1, "no role or open session is called nobody"),
        ("recommend m1 maybe", 2, "'on', 'off'"),
    ],
)
def test_a_refusal_says_why(bench, command, code, words):
    assert words in say(bench, command, code)


def test_a_landing_is_shown_and_undone():
    with bench_of(plan_of('title = "One"\nfiles = ["a.py"]')) as bench:
        bench.start()
        until(lambda: bench.stages() == ["finished"])
        shown = json.loads(say(bench, "show 1 --json"))
        assert shown["diff"].endswith(f"+up to {shown['landed_as']}\n")
        assert "Lander train 1 #1 landed" in say(bench, "status")

        assert "#2 reverts #1" in say(bench, "undo 1")
        until(lambda: "#2 lands, and so undoes #1" in say(bench, "log"))
        assert "#2 has undone #1 already" in say(bench, "undo 1", 1)


def test_recommendation_mode_goes_on_and_off(bench):
    assert bench("recommend", "M1", "on") == "Recommendation mode is on.\n"
    assert say(bench, "recommend m1 off") == "Recommendation mode is off."


@pytest.mark.parametrize(
    ("slug", "last", "reply"),
    [
        ("m3", "--end", "planner-m3 stays open."),
        ("m4", "--close", "Closing planner-m4 without its report."),
    ],
)
def test_the_user_ends_a_planning_and_steers_the_stop_of_its_session(bench, slug, last, reply):
    stop = f"stop planner-{slug}"
    client.say(bench.home, api.BeginSlug(slug, "Writer", "Write it.", plan_first=True))
    answer(bench, f"would be posted as “{slug.upper()}", "yes")
    until(lambda: life(bench, slug) == "planning")
    assert say(bench, stop, 1).endswith("End the planning first.")

    assert say(bench, f"end-planning {slug} That is all") == "Your word is passed on."
    until(lambda: "and has not reported" in say(bench, f"{stop} --state", code=None))
    assert say(bench, f"{stop} --wait").endswith("waits on.")
    assert say(bench, f"{stop} {last}") == reply
    until(lambda: life(bench, slug) != "planning")


def test_the_user_swaps_stops_an_orchestrator_and_closes_its_milestone(bench):
    assert say(bench, "swap #4 1") == "#4 lands before #1."
    assert "#4 does not wait for #1" in say(bench, "swap 4 1", 1)

    assert say(bench, "stop orchestrator-m2") == "Stopping orchestrator-m2."
    say(bench, "abort 4")
    until(lambda: life(bench, "m2") == "idle")
    assert "waits for the end of the close" in say(bench, "close m2")
    assert say(bench, "close m2 --begin") == "The close of m2 begins."
    until(lambda: life(bench, "m2") == "closed")


@pytest.mark.parametrize(
    "command", ["stop planner-m1", "swap 2 1", "end-planning m1", "close m1", "recommend m1 on"]
)
def test_a_session_cannot_say_them(command):
    result = CliRunner().invoke(main, command.split(), env={"HUNTAWAY_SESSION": "agent-m1-1"})

    assert result.exit_code == 1
    assert "is for the user, and this is the session agent-m1-1" in result.stderr
