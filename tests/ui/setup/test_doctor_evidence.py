"""What `doctor` shows about verify, from real runs in a scratch worktree."""

import json
import sys

import anyio
import pytest

from adapters.project.settings import read_settings
from adapters.ui.setup.doctor import evidence
from adapters.ui.setup.doctor.summaries import passed_tests
from adapters.ui.setup.doctor.worktree import check_worktree

PYTHON = f"{sys.executable} -BS"
UNITTEST = f"{PYTHON} -m unittest discover -s tests"
PLAIN = "import app\nassert app.ONE == 1\n"
CASE = f"{PLAIN}import unittest\nclass A(unittest.TestCase):\n    def test_a(self): pass\n"


def project(folder="", test=CASE):
    files = {"pyproject.toml": "", "src/app.py": "ONE = 1", "tests/test_app.py": test}
    return {folder + name: text for name, text in files.items()}


@pytest.fixture
def examine(home, git):
    def run(files, *commands, **repo):
        for name, text in files.items():
            (home.repository / name).parent.mkdir(parents=True, exist_ok=True)
            (home.repository / name).write_text(text)
        git("add", ".")
        git("commit", "-m", "Add")
        keys = {f"repo.{key}": value for key, value in ({"base": "trunk"} | repo).items()}
        keys["verify.commands"] = commands
        home.config.write_text("\n".join(f"{k} = {json.dumps(v)}" for k, v in keys.items()))
        found = anyio.run(check_worktree, home, read_settings(home), backend="trio")
        assert found[0].state == "ok", found[0].detail
        return {each.name: f"{each.state}: {each.detail}" for each in found[1:]}

    return run


def test_a_sound_verify_is_shown_to_be_and_a_project_beside_it_is_named(examine):
    files = project("web/") | project("api/")
    assert examine(files, f"cd web && PYTHONPATH=src {UNITTEST}") == {
        "tests": "ok: verify ran at least 1 test",
        "code": "ok: verify fails when the worktree's code is broken in web/ (Python)",
        "uncovered": "warning: no verify command tests api/ (Python)",
    }


def test_tests_of_the_checkouts_code_are_a_failure_though_a_linter_sees_the_worktrees(
    examine, home
):
    files = project() | {".gitignore": ".venv", "lint": "#!/bin/sh\n! grep -r raise src"}
    install = "mkdir -p .venv/bin && cp lint .venv/bin/ruff && chmod +x .venv/bin/ruff"
    command = f".venv/bin/ruff check && PYTHONPATH={home.repository}/src {UNITTEST}"
    assert examine(files, command, setup=[install])["other code"].startswith("failure")
    assert (home.repository / "src/app.py").read_text() == "ONE = 1"


def test_tests_that_lie_apart_from_their_package_must_meet_its_code_too(examine, home):
    files = {"pyproject.toml": "", "tests/test_app.py": CASE}
    files |= {"lib/pyproject.toml": "", "lib/app.py": "ONE = 1"}
    found = examine(files, f"PYTHONPATH={home.repository}/lib {UNITTEST}")
    assert found["other code"].startswith("failure")


def test_a_helper_of_the_worktrees_does_not_vouch_for_src(examine, home):
    files = project(test=f"import helper\n{CASE}") | {"helper.py": ""}
    found = examine(files, f"PYTHONPATH={home.repository}/src {UNITTEST}")
    assert found.keys() == {"tests", "src"}


def test_a_build_in_verify_counts_and_one_in_the_set_up_does_not(examine):
    files, build = project() | {".gitignore": "out"}, "mkdir -p out && cp src/app.py out"
    test = f"PYTHONPATH=out {UNITTEST}"
    assert examine(files, build, test)["code"].startswith("ok")
    assert examine({"more": ""}, test, setup=[build])["other code"].startswith("failure")


@pytest.mark.parametrize(
    ("command", "said"),
    [
        ("true", "failure: verify runs none of the repository's tests: it passes even"),
        ("echo Ran 0 tests", "failure: verify runs none of the repository's tests: `echo"),
        (f"PYTHONPATH=src {PYTHON} tests/test_app.py", "ok: verify prints no count"),
        ("! grep -rq raise .", "warning: nothing shows"),
    ],
)
def test_a_test_must_be_seen_to_run(examine, command, said):
    assert examine(project(test=PLAIN), command)["tests"].startswith(said)


def test_what_there_was_no_time_for_is_not_called_covered(examine, monkeypatch):
    monkeypatch.setattr(evidence, "PATIENCE_SECONDS", -1)
    monkeypatch.setattr(evidence, "PATIENCE_VERIFIES", -1)
    assert examine(project(), "echo Ran 1 test").keys() == {"tests", "not tried"}


def test_nothing_is_broken_through_a_link(examine, home, folder):
    (outside := folder / "outside.py").write_text("kept")
    (home.repository / "linked.py").symlink_to(outside)
    found = examine(project(), f"cat {outside} >> {folder}/seen; PYTHONPATH=src {UNITTEST}")
    assert found["code"].startswith("ok")
    assert (folder / "seen").read_text() == "kept" * 2


def test_ignored_instructions_that_no_session_gets_are_named(examine):
    files = dict.fromkeys(("CLAUDE.md", ".mcp.json", ".claude/rules/a.md"), "")
    found = examine(files | {".gitignore": "*.md\n*.json"}, "true", copy=["CLAUDE.md"])
    assert found["instructions"].endswith("no session gets them: .claude/rules, .mcp.json")


@pytest.mark.parametrize(
    ("output", "count"),
    [
        ("=== 12 passed, 1 skipped in 0.31s ===", 12),
        ("3 skipped in 0.01s", 0),
        ("Ran 2 tests in 0.000s\n\nOK (skipped=2)", 0),
        (" Test Files  2 passed (2)\n      Tests  7 passed | 1 skipped (8)", 7),
        ("Test Suites: 2 passed, 2 total\nTests:       1 skipped, 4 passed, 5 total", 4),
        ("test result: ok. 3 passed; 0 failed; finished in 0.00s\ntest result: ok. 0 passed;", 3),
        ("ok  \ta/b\t0.01s\n?   \ta/c\t[no test files]", 1),
        ("ok  \ta/b\t0.01s [no tests to run]", 0),
        ("All checks passed!", None),
    ],
)
def test_the_count_of_tests_is_read(output, count):
    assert passed_tests(output) == count
