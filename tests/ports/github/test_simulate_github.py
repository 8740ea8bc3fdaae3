import json
import subprocess

import pytest

from tests.standins.tools import HUNTAWAY


def simulate(rig, *arguments):
    command = [HUNTAWAY, "simulate", "--json", "--faults=none", "--github", *arguments]
    return subprocess.run(command, cwd=rig.folder, env=rig.env, capture_output=True, text=True)


def test_a_milestone_is_simulated_and_nothing_is_written(rig, github):
    github.close_issue(github.add_issue("Finished", milestone=1))
    github.add_issue("Elsewhere")
    github.add_issue("Last", "Edit src/a.py. Blocked by #2, #3", 1, blocked_by=[1])
    result = simulate(rig, "acme/widgets", "M1")
    assert result.returncode == 0, result.stderr
    tickets = [each for each in json.loads(result.stdout)["tickets"] if each["planned"]]
    assert [(each["number"], each["files"], each["blocked_by"]) for each in tickets] == [
        (1, [], []),
        (4, ["src/a.py"], [1]),
    ]
    assert "#4 waits for #3" in result.stderr
    assert not github.writes
    assert not list(rig.folder.rglob("huntaway*"))


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (("widgets", "m1"), "OWNER/NAME"),
        (("acme/gadgets", "m1"), "404"),
        (("acme/widgets", "m9"), "are: m1, m2"),
        (("acme/widgets", "m2"), "no open issue"),
        (("acme/widgets", "m1", "plan.toml"), "alone"),
    ],
)
def test_bad_input_exits_2(rig, github, arguments, words):
    github.add_milestone("M2 Empty")
    result = simulate(rig, *arguments)
    assert (result.returncode, result.stdout) == (2, "")
    assert words in result.stderr
