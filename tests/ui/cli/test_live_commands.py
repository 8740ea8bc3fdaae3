"""The user's commands, as processes, against a daemon whose ports are twins."""

import json
import signal
import sqlite3
import subprocess
import sys
from contextlib import closing

import click
import pytest
from click.testing import CliRunner

from adapters.daemon import api, client
from adapters.daemon.lock import is_locked
from adapters.support.errors import SetupError
from adapters.ui.cli import verbs
from adapters.ui.cli.main import main
from tests.daemon.bench import bench_of, plan_of, until

ASKS = "[approval]\nevery_plan = true\n[limits]\nagents = 2\n[overlap]\nexclusive = ['a.py']"
FIVE = plan_of(
    'title = "One \\u001b[31m\\u009b red"\nfiles = ["a.py"]',
    'title = "Two"\nfiles = ["a.py"]',
    'title = "Three"\nblocked_by = [1]',
    'title = "Four"\nfiles = ["d.py"]',
    'title = "Five"\nfiles = ["e.py"]',
    settings=ASKS,
)


@pytest.fixture(scope="module")
def waiting():
    """Three plans wait for approval. The tests that share it change nothing."""
    with bench_of(FIVE) as bench:
        bench.start()
        until(lambda: bench.status().open_questions == 3)
        yield bench


def test_status_says_what_each_ticket_waits_on(waiting):
    status = waiting.json("status")

    assert status["running"]
    counts = {"ticket_count": 5, "finished_count": 0}
    assert status["milestones"] == [
        {"slug": "m1", "title": "M1 — Parser", "life": "running", **counts}
    ]
    assert {ticket["number"]: ticket["waits_on"] for ticket in status["tickets"]} == {
        1: "your answer to question agent-m1-1-1.1",
        2: "a.py, held by #1",
        3: "its blocker #1",
        4: "your answer to question agent-m1-4-1.1",
        5: "your answer to question agent-m1-5-1.1",
    }
    first, second, *_ = status["tickets"]
    assert (first["cost_usd"], first["context_percent"]) == (0.5, 37)
    assert first["seconds"] >= first["stage_seconds"] >= 0
    assert status["tickets"][2]["blocked_by"] == [1]
    assert (second["stage"], second["seconds"], second["cost_usd"]) == ("queued", None, None)


def test_the_digest_is_read_beside_the_daemon(waiting):
    digest = waiting.json("digest")

    assert digest["running"]
    assert {need["ticket"]: need["holds_up"] for need in digest["needs_you"]} == {
        1: [3],
        4: [],
        5: [],
    }
    assert (
        digest["cost"] == waiting.json("status")["cost"] == {"usd": 1.5, "by_role": {"agent": 1.5}}
    )
    assert "Cost so far: $1.50 (agents $1.50)" in waiting("status")


def test_a_jump_needs_an_open_tab(waiting):
    assert client.say(waiting.home, api.Focus(1)) == "herdr shows agent-m1-1."
    with pytest.raises(SetupError, match="#2 has no open tab"):
        client.say(waiting.home, api.Focus(2))


@pytest.mark.parametrize("command", ["status", "log", "show 1", "status --json"])
def test_foreign_text_cannot_steer_the_terminal(waiting, command):
    output = waiting(*command.split())

    assert "[31m" in output
    assert not {"\x1b", "\x9b"} & set(output)
    assert max(map(len, output.splitlines())) <= 80


def test_show_gives_a_tickets_plan_and_diff_or_a_questions_item(waiting):
    ticket = waiting.json("show", "#1")
    assert ticket["plan"]
    assert "+new" in ticket["diff"]
    assert waiting.json("show", "agent-m1-1-1.1")["id"] == "agent-m1-1-1"


@pytest.mark.parametrize(
    ("command", "code", "words"),
    [
        ("show 99", 1, "there is no ticket #99"),
        ("answer nobody-1.1 a", 1, "There is no question nobody-1.1"),
        ("answer 1 a", 1, "Fix: `huntaway inbox`"),
        ("park one", 2, "not a ticket's number"),
        ("run missing.toml", 2, "missing.toml"),
        ("run m1", 1, "cannot switch to GitHub while tickets are unfinished: #1, #2"),
    ],
)
def test_a_refusal_says_why(waiting, command, code, words):
    assert words in waiting(*command.split(), code=code)


def test_the_user_answers_and_steers():
    with bench_of(plan_of('title = "One"', 'title = "Two"', settings=ASKS)) as bench:
        assert "#2 Two" in bench("run", bench.plan, typed="n\n", code=1)
        assert not is_locked(bench.home)
        assert not bench.layout.store.exists()
        preview = " ".join(bench("run", bench.plan, typed="y\n").split())
        assert "directly on main of the remote origin, as one commit for each ticket" in preview
        until(lambda: bench.status().open_questions == 2)

        listed = bench("inbox")
        assert "  2. " in listed
        assert "(recommended)" in listed
        assert "Holds up #2" in listed
        first, second = bench.json("inbox")["questions"]
        assert sorted((first["holds_up"], second["holds_up"])) == [[1], [2]]
        assert first["recommended"] in [choice["letter"] for choice in first["choices"]]
        # Each number keeps its meaning, though the list has changed since it was shown.
        bench("pause")
        assert first["id"] in bench("answer", 1, "a")
        assert second["id"] in bench("answer", 2, "a")
        until(lambda: all("the pause" in each.waits_on for each in bench.status().tickets))

        bench("park", 1)
        bench("abort", "#2")
        until(lambda: bench.stages()[1] == "cancelled")
        assert "parked" in bench.status().tickets[0].waits_on
        bench("retry", 1)
        bench("resume")
        until(lambda: bench.stages()[0] == "finished")
        assert any("keeps its work" in each["summary"] for each in bench.json("inbox")["reports"])
        assert not any("keeps its" in each["summary"] for each in bench.json("inbox")["reports"])


def test_a_finished_plan_is_not_run_again_and_makes_way_for_github():
    with bench_of(plan_of('title = "One"')) as bench, bench.popen("log", "-f", "--json") as log:
        try:
            bench.start()
            assert any(json.loads(line)["text"] == "lands" for line in log.stdout)
        finally:
            log.send_signal(signal.SIGINT)
        assert log.wait() == 0
        until(lambda: bench.status().milestones[0].life == "done")
        said = client.say(bench.home, api.BeginPlan(str(bench.plan)))
        assert said == "m1 is done, and has no open ticket."

        said = bench("run", "M1", "--yes")
        assert "M1 — Parser: 1 open ticket" in said
        [old] = bench.home.state.glob("set-aside/*/store/state.db")
        assert str(old.parents[1]) in said
        until(lambda: bench.stages() == ["finished"])

        client.say(bench.home, api.BeginSlug("m2", "M2 — Writer", "Write it.", plan_first=False))
        until(lambda: bench.status().open_questions == 2)
        [item] = [item for item in bench.json("inbox")["items"] if item["draft"]]
        assert bench.json("show", item["id"])["draft"] == "Write it."

        bench("down")
        with closing(sqlite3.connect(bench.layout.database)) as db, db:
            db.execute("DELETE FROM rows WHERE name = 'tasks'")
        assert "parts from the run" in bench("replay", code=1)


@pytest.mark.parametrize(
    ("commands", "needed"),
    [
        ("status inbox answer show down run", set()),
        ("log review", {"runtime", "runtime.data"}),
        ("park pause", {"runtime", "runtime.data", "actors", "actors.base", "actors.base.words"}),
    ],
    ids=["requests", "log", "verbs"],
)
def test_quick_commands_import_nothing_heavy(commands, needed):
    probe = (
        "import sys\nfrom adapters.ui.cli.main import main\n"
        "assert all(main.get_command(None, name) for name in sys.argv[1:])\nprint(*sys.modules)"
    )
    imported = subprocess.check_output([sys.executable, "-c", probe, *commands.split()], text=True)
    heavy = {"trio", "anyio", "attrs", "rich", "actors", "runtime"}
    assert {name for name in imported.split() if name.partition(".")[0] in heavy} == needed


@pytest.mark.parametrize("command", [["answer", "1", "a"], ["abort", "1"], ["inbox"], ["review"]])
def test_a_session_cannot_speak_for_the_user(command):
    result = CliRunner().invoke(main, command, env={"HUNTAWAY_SESSION": "agent-m1-1"})

    assert result.exit_code == 1
    assert "is for the user, and this is the session agent-m1-1" in result.stderr


def test_a_session_is_barred_from_every_verb():
    names = [each.name for each in vars(verbs).values() if isinstance(each, click.Command)]
    assert "give-back" in names
    for verb in names:
        result = CliRunner().invoke(main, [verb], env={"HUNTAWAY_SESSION": "agent-m1-1"})
        assert f"`huntaway {verb}` is for the user" in result.stderr


def test_the_help_in_a_session_lists_what_the_session_may_use():
    result = CliRunner().invoke(main, ["--help"], env={"HUNTAWAY_SESSION": "agent-m1-1"})

    assert result.exit_code == 0, result.output
    assert "\n  session-report " in result.stdout
    assert "\n  abort " not in result.stdout


def test_the_help_leads_with_a_first_evening_and_gives_each_command_one_whole_line():
    text = CliRunner().invoke(main, ["--help"], terminal_width=78).stdout
    commands = [main.get_command(None, name) for name in main.list_commands(None)]
    groups = text[text.index("Start here:") :]

    rows = [line.split()[0] for line in groups.splitlines() if line.startswith("  ")][:-1]
    assert rows == [command.name for command in commands if not command.hidden]
    assert rows[:6] == ["demo", "init", "doctor", "run", "console", "review"]
    assert "..." not in groups


def test_the_help_imports_no_command():
    probe = (
        "import sys\nfrom adapters.ui.cli.main import main\n"
        "main(['--help'], standalone_mode=False)\nprint(*sys.modules)"
    )
    imported = subprocess.check_output([sys.executable, "-c", probe], text=True).split()
    assert [name for name in imported if "ui.cli." in name] == ["adapters.ui.cli.main"]
