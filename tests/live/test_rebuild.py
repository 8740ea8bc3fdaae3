"""The benchmark that rebuilds a history: the order that it derives, its verdict, and a tiny run."""

import re
import subprocess
import sys

import pytest

from benchmarks.rebuild.git import RebuildError
from benchmarks.rebuild.history import read_history
from tests.checkout import ROOT
from tests.ports.git.yard import Yard
from tests.standins.tools import real_herdr


@pytest.fixture
def yard(tmp_path):
    return Yard(tmp_path, remote=False)


def history_of(yard, name, *versions):
    """Each word of a version is a line. The first version is the range's start."""
    for version in versions:
        yard.commit(yard.clone, {name: "".join(f"{word}\n" for word in version.split())})
    return read_history(yard.clone, f"HEAD~{len(versions) - 1}..HEAD")


@pytest.mark.parametrize(
    ("versions", "blockers"),
    [
        pytest.param(("a b", "A b", "A B"), (), id="it only adjoins"),
        pytest.param(("a b", "a x b", "a y x b"), (), id="it adds at the same place"),
        pytest.param(("a b", "A b", "Z b"), (1,), id="it changes the other's line"),
        pytest.param(("a b", "a x z b", "a x y z b"), (1,), id="it adds within the other's lines"),
        pytest.param(("a b", "a x b", "a b"), (1,), id="it undoes the other"),
        pytest.param(("s t e", "s t x t e", "s t y t x t e"), (), id="both have one first line"),
        pytest.param(("s t e", "s x t e", "s t y x t e"), (1,), id="git would merge them falsely"),
    ],
)
def test_a_commit_is_blocked_only_by_what_it_rests_on(yard, versions, blockers):
    assert history_of(yard, "text", *versions).tickets[1].blocked_by == blockers


def test_an_agent_makes_only_its_own_edits_and_covers_up_no_loss(yard):
    (edit,) = history_of(yard, "text", "a b", "a x b", "a x y B").patches[0].edits
    assert edit.content.edit(b"a\nb\n", set(), 2) == b"a\ny\nB\n"
    assert edit.content.edit(b"a\ny\nB\n", {2}, 1) == b"a\nx\ny\nB\n"
    with pytest.raises(RebuildError, match="other lines"):
        edit.content.edit(b"a\nB\n", {2}, 1)


@pytest.mark.parametrize(
    ("name", "text", "is_equal"),
    [("NEWS", "b\na\n", True), ("NEWS", "b\nb\n", False), ("text", "b\na\n", False)],
)
def test_only_a_changelogs_lines_may_end_in_another_order(yard, name, text, is_equal):
    history = history_of(yard, name, "a", "a b")
    rebuilt = yard.commit(yard.clone, {name: text})
    assert history.differences(yard.clone, rebuilt, 1) == ([] if is_equal else [name])


@pytest.mark.slow
def test_a_history_with_two_blockers_a_conflict_and_a_guarded_file_is_rebuilt(yard):
    real_herdr()
    yard.commit(yard.clone, {"text": "a\nb\n", "NEWS": "old\n"})
    yard.commit(yard.clone, {"text": "A\nb\n", "NEWS": "one\nold\n"})
    yard.commit(yard.clone, {"text": "A\nB\n", "NEWS": "two\none\nold\n"})
    (yard.clone / "b.txt").unlink()
    yard.commit(yard.clone, {"text": "Y\nZ\n", "AGENTS.md": "Be brief.\n"})
    options = ("--agents=3", "--build=1", "--review=0", "--verify=0", "--alone=2")
    command = (sys.executable, "-m", "benchmarks.rebuild", yard.clone, "HEAD~3..HEAD", *options)

    done = subprocess.run(command, cwd=ROOT, capture_output=True, text=True)

    assert done.returncode == 0, done.stderr
    assert "The longest chain is 2 of 3 tickets, and the guard asked about 1." in done.stdout
    conflicts = re.search(r"3 agents, live +\S+ +\S+ +(\S+)", done.stdout)[1]
    assert float(conflicts) > 0
