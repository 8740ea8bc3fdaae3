"""`huntaway task` and `huntaway assign`, against a real daemon."""

import json
import os
import shlex
import subprocess
from contextlib import chdir

import pytest
from click.testing import CliRunner

from adapters.ui.cli.main import main
from tests.daemon.bench import bench_of, plan_of, until
from tests.daemon.board_tools.board import CONFIG, Caller

BASE = 'base = "main"'
ORDERS = '\n[board.traits.orders]\nresources = [{ key = "orders-db" }]\n'


@pytest.fixture(scope="module")
def bench():
    with bench_of(plan_of('title = "One"')) as bench:
        bench.home.config.write_text(CONFIG + ORDERS)
        bench.plan.write_text(f"{CONFIG.partition(BASE)[2]}{ORDERS}\n{bench.plan.read_text()}")
        with bench.popen("daemon", stderr=subprocess.PIPE) as daemon:
            assert "The daemon runs" in daemon.stderr.readline()
            try:
                yield bench
            finally:
                daemon.terminate()


@pytest.fixture
def huntaway(bench):
    def run(line, code=0, typed=None, **env):
        with chdir(bench.repository):
            result = CliRunner().invoke(main, shlex.split(line), typed, bench.env | env)
        assert result.exit_code == code, result.output
        return json.loads(result.output) if "--json" in line else result.output

    return run


def test_a_gated_task_from_its_card_to_its_result_lines(huntaway):
    parent = huntaway("task add Feature: Auth System --json")["id"][:8]
    item = huntaway(f"task add Log in --type feature --parent {parent} --json")["id"]
    tests = huntaway("task add Write tests --json")["id"][:8]
    huntaway(f"task depend {tests} {item} --until work")
    assert "feature-summary is missing" in huntaway(f"task advance {item}", 1)
    huntaway(f"task note {item} feature-summary -", typed="To log in.")

    assert huntaway(f"task advance {item[:8]}") == (
        "OK queue -> work\n"
        '  Cascade: "Feature: Auth System" also moved queue -> work\n'
        '  Unblocked: "Write tests"\n'
        "  Next phase notes: implementation-notes (work), session-tracking (work)\n"
    )
    assert huntaway(f"task show {item}") == (
        '* "Log in"\n'
        f"  Id:       {item}\n"
        "  Role:     work\n"
        "  Gate:     BLOCKED - 2 required notes missing\n"
        "  Missing:  implementation-notes (work), session-tracking (work)\n"
        '  Guidance: "Say what changed."\n'
        "  Next:     start -> review\n"
    )
    assert huntaway(f"task show {item} --notes --json")["notes"][0]["body"] == "To log in."
    assert tests in huntaway("task next")
    assert "Fix: give one of" in huntaway(f"task advance {tests} reopen", 1)
    assert huntaway(f"task cancel {tests} Not needed") == "OK queue -> terminal\n"
    assert tests not in huntaway("task list")
    assert tests in huntaway("task list --all")


def test_a_misspelt_type_is_said_to_bring_no_gates(huntaway):
    assert "no type featur, so the task has no gates" in huntaway("task add A --type featur")
    assert "no gates" not in huntaway("task add A --type feature --priority low")


def test_only_the_user_clears_a_lease(huntaway):
    one, two = (huntaway(f"task add {name} --trait migration --json")["id"] for name in "AB")
    huntaway(f"task advance {one}")
    assert "task lease" in huntaway(f"task advance {two}", 1)
    assert f"staging-db, held by {one[:8]}" in huntaway("task lease")
    assert "only the user" in huntaway("task lease --clear staging-db", 1, HUNTAWAY_SESSION="s")
    huntaway("task lease --clear staging-db")
    huntaway(f"task advance {two}")


def test_the_user_frees_a_task_from_an_agent_that_has_gone(bench, huntaway):
    ann = Caller(bench)
    item = ann.create("Left behind", type="seated")
    run = ann.write("runs_write", "open", items=[item], title="Its run")["runId"][:8]
    ann.write("advance", "claim", itemId=item)

    assert "task release" in huntaway(f"task advance {item}", 1)
    huntaway(f"task release {item}", 1, HUNTAWAY_SESSION="s")
    huntaway(f"task release {item}")
    assert f"{run} open ann Its run" in " ".join(huntaway("task runs").split())
    assert "task runs" in huntaway("task runs --close 00000000", 1)
    assert huntaway(f"task runs --close {run}") == f"Closed the run {run}.\n"
    assert huntaway("task runs --json") == {"items": []}
    Caller(bench, "bob").write("advance", "transition", itemId=item, trigger="complete")


def test_other_peoples_text_is_escaped(huntaway):
    text = "'A\x1b[2J\u202eB'"
    item = huntaway(f"task add {text} --description {text} --json")["id"]
    huntaway(f"task note {item} why {text}")
    work = huntaway(f"assign {text} --done {text} --proposal --json")["id"]
    commands = (f"task show {item} --notes", f"task show {work}", "task list", "task standup")
    for line in (*commands, "status", "log"):
        assert "A\\x1b[2J\\u202eB" in huntaway(line)
        assert "\x1b" not in huntaway(line)


def test_an_assignment_from_its_order_to_its_confirmation(bench, huntaway):
    work = huntaway("assign Count the bugs --done 'A number.' --due 'in 3 days' --json")["id"]
    later = huntaway(f"assign Fix them --done None. --after {work} --json")
    assert later["labels"] == ["queued"]
    shown = until(lambda: (now := huntaway(f"task show {work} --json")).get("waiting") and now)
    assert "Count the bugs (unconfirmed" in huntaway("status")
    assert f"--revision {shown['revision']}" in huntaway("task show count-the-bugs")
    assert "--revision" in huntaway(f"task confirm {work} --no-result", 1)
    confirm = f"task confirm {work} --revision {shown['revision']} Looks right"
    huntaway(confirm, 1, HUNTAWAY_SESSION="worker-1-1")
    huntaway(f"task lesson {work} Count twice")
    huntaway(f"task revise {later['id']} --done 'None left.' --due tomorrow")
    huntaway(confirm)

    closed = huntaway(f"task show {work} --json")
    assert (closed["closure"]["by"], closed["closure"]["reason"]) == ("confirmed", "Looks right")
    assert ("lesson", "Count twice") in [(each["kind"], each["text"]) for each in closed["entries"]]
    standup = huntaway("task standup --json")
    assert [each["id"] for each in standup["closed"]["confirmed"]] == [work]
    assert huntaway(f"task show {later['id']} --json")["done"] == "None left."
    assert f"{work} is confirmed" in huntaway("log")
    first = huntaway("task add First --json")["id"]
    last = huntaway(f"assign Last --done Done. --after {first[:8]} --json")["id"]
    assert huntaway(f"task show {last} --json")["after"] == first
    assert "no due date" in huntaway("assign X --done Y --due never", 2)


def test_clean_removes_an_attached_copy_once_its_assignment_has_ended(bench, huntaway):
    work = huntaway(f"assign Read it --done Read. --proposal --attach {bench.plan} --json")["id"]
    [copy] = bench.home.state.glob("attachments/*/plan.toml")
    for path in (copy, copy.parent):
        os.utime(path, (0, 0))
    huntaway("clean")
    assert copy.read_bytes() == bench.plan.read_bytes()

    [question] = until(
        lambda: [q["id"] for q in huntaway("inbox --json")["questions"] if "Read it" in q["text"]]
    )
    huntaway(f"answer {question} no")
    until(lambda: "closure" in huntaway(f"task show {work} --json"))
    until(lambda: huntaway("clean") and not copy.parent.exists(), seconds=10)


def test_a_cascade_that_a_lease_stops_names_its_key(huntaway):
    holder = huntaway("task add Move the users --trait orders --json")["id"]
    parent = huntaway("task add Move the orders --trait orders --json")["id"]
    child = huntaway(f"task add Copy them --parent {parent} --json")["id"]
    huntaway(f"task advance {holder}")

    assert "stays (resource_unavailable: orders-db)" in huntaway(f"task advance {child}")
    huntaway(f"task advance {holder} cancel")
