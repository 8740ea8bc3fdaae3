"""Awkward text in titles, bodies, paths and words, as each command prints it."""

import json
import os
from contextlib import chdir
from unittest import mock

import anyio
import pytest
from click.testing import CliRunner

from actors.ports.repo import CreateWorktree
from adapters.project.home import Home
from adapters.ui.cli.main import main
from tests.awkward import ALL_IN_ONE, FILE_NAMES, PRINTABLE, TRACE, lost_from, obeyed_in, quoted
from tests.daemon.bench import bench_of, plan_of, until
from tests.ports.git.yard import Yard, inside

PATHS = [f"src/{text}.py" for text in PRINTABLE] + ["a\x9b31m\u202e.py"]
MILESTONE = quoted(f"$(x)\x1b[2J{ALL_IN_ONE}")
SLUG = "x---2j-rf"
TICKET = f"title = {quoted(ALL_IN_ONE)}\nbody = {quoted(ALL_IN_ONE)}\nfiles = {quoted(PATHS)}"


def printed(*arguments, code=0):
    """As for a terminal, since click takes escapes out of a pipe. Our own styles are left off."""
    with mock.patch("click.style", lambda text, **style: text):
        words = [*map(str, arguments)]
        result = CliRunner().invoke(main, words, color=True, catch_exceptions=False)
    output = result.output_bytes.decode()
    assert code in (None, result.exit_code), output
    assert obeyed_in(output) == []
    return output


@pytest.fixture(scope="module")
def running():
    settings = "[approval]\nevery_plan = true"
    with bench_of(plan_of(TICKET, TICKET, title=MILESTONE[1:-1], settings=settings)) as bench:
        preview = bench.start()
        until(lambda: bench.status().open_questions)
        yield bench, preview
        assert not list(bench.repository.parent.rglob(TRACE))


@pytest.fixture
def preview(running):
    """What `run` printed. Commands now reach its daemon."""
    bench, preview = running
    with chdir(bench.repository), mock.patch.dict(os.environ, bench.env, clear=True):
        yield preview


@pytest.mark.usefixtures("preview")
class TestALiveRun:
    def test_the_preview(self, preview):
        assert (obeyed_in(preview), lost_from(preview)) == ([], [])

    @pytest.mark.parametrize("command", ["status", "status --all", "log", "task list"])
    def test_an_overview(self, command):
        assert "--output=x" in printed(*command.split())
        assert "--output=x" in printed(*command.split(), "--json")

    def test_a_ticket(self):
        assert lost_from(printed("show", 1)) == []
        assert json.loads(printed("show", 1, "--json"))["body"] == ALL_IN_ONE
        assert lost_from(printed("task", "show", "#1")) == []

    def test_a_question_and_its_answer(self):
        assert "--output=x" in printed("inbox")
        [question, *_] = json.loads(printed("inbox", "--json"))["questions"]
        printed("show", question["id"])
        printed("answer", question["id"], ALL_IN_ONE)
        printed("inbox")
        printed("log")

    def test_a_task_with_its_note(self):
        added = printed("task", "add", "--json", f"--description={ALL_IN_ONE}", "--", ALL_IN_ONE)
        task = json.loads(added)["id"]
        printed("task", "note", task, "why", ALL_IN_ONE)
        assert lost_from(printed("task", "show", task, "--notes")) == []
        printed("task", "next")

    def test_an_assignment(self):
        order = ("assign", "--proposal", f"--done={ALL_IN_ONE}", "--json", "--", ALL_IN_ONE)
        assert lost_from(printed("task", "show", json.loads(printed(*order))["id"])) == []
        for command in ("task standup", "status", "inbox", "log"):
            printed(*command.split())

    def test_a_milestone_goes_by_a_plain_slug(self):
        assert printed("recommend", SLUG, "on") == "Recommendation mode is on.\n"

    @pytest.mark.parametrize(
        "command",
        [
            *("{}", "show {}", "stop {}", "close {}", "park {}", "hand-off {}", "status {}"),
            *("answer {} yes", "tell {} hello", "task show {}", "task {}", "status --x{}"),
            *("simulate {}", "simulate --compare {}", "simulate --replay {}", "report {}"),
            *("simulate --from-git . {}", "simulate --faults {}", "assign x --done y --attach {}"),
        ],
    )
    def test_an_error(self, command):
        words = (word.replace("{}", f"no/{ALL_IN_ONE}") for word in command.split())
        assert "Error" in printed(*words, code=None)


@pytest.mark.parametrize("options", ["", "--json", "--compare agents=1,2 --seeds 2 --jobs 1"])
def test_a_simulation(tmp_path, options):
    path = tmp_path / "plan.toml"
    tickets = (f"[[milestone.ticket]]\nnumber = {number}\n{TICKET}\n" for number in (1, 2))
    path.write_text(f"[[milestone]]\ntitle = {MILESTONE}\n{''.join(tickets)}", encoding="utf-8")
    output = printed("simulate", path, "--faults", "none", *options.split())
    assert options or lost_from(output) == []


def test_an_error_in_a_plan_is_one_line(tmp_path):
    path, key = tmp_path / "plan.toml", quoted(ALL_IN_ONE.replace("\n", ""))
    path.write_text(f"[board.traits.{key}]\n{key} = 1", encoding="utf-8")
    assert printed("simulate", path, code=2).count("\n") == 1


def test_clean(tmp_path):
    yard = Yard(tmp_path, remote=False)
    env = yard.env | {"HUNTAWAY_STATE_DIR": str(tmp_path / "states")}
    with chdir(yard.clone), mock.patch.dict(os.environ, env, clear=True):
        yard.home = Home.find(yard.clone)
        branch = anyio.run(yard, CreateWorktree(1), backend="trio")
        for name in FILE_NAMES:
            inside(branch, name).touch()
        assert "$(touch" in printed("clean")
        assert json.loads(printed("clean", "--json"))["kept"]
    assert not list(tmp_path.rglob(TRACE))
