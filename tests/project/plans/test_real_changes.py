"""The conflicts that are worked out from a history, against git's own."""

import itertools
import random
import subprocess

import msgspec
import pytest

from adapters.project.plans.git_log import LOG, commits_in
from adapters.project.plans.history import plan_from_git
from adapters.project.plans.model import Plan
from adapters.project.plans.real_changes import FileEdit, Hunk, real_changes
from tests.project.plans.histories import git

LINES = [f"line {number}\n" for number in range(12)]


def text(start=0, removed=0, *added):
    return "".join([*LINES[:start], *(f"{line}\n" for line in added), *LINES[start + removed :]])


def commit(repo, files):
    for name, content in files.items():
        if content is None:
            (repo / name).unlink()
        else:
            (repo / name).write_text(content)
    git(repo, "add", "--all")
    git(repo, "commit", "-m", "Change")


def output(repo, *arguments):
    command = ["git", "-C", repo, "-c", "user.name=T", "-c", "user.email=t@example.com", *arguments]
    return subprocess.run(command, capture_output=True, text=True).stdout


def revert_conflicts(repo, earlier, at):
    git(repo, "checkout", "--force", "--detach", at)
    return "CONFLICT" in output(repo, "revert", "--no-commit", earlier)


def pairs(changes, *, is_joined=False):
    return {
        (earlier, change.ticket, each.path)
        for change in changes
        for each in change.conflicts
        for earlier in range(1, len(changes) + 1)
        if each.include(earlier, is_joined=is_joined)
    }


def edits(*hunks):
    return list(real_changes([FileEdit("lines", "f", "f", (Hunk(*hunk),))] for hunk in hunks))


def test_git_judges_the_pairs_of_a_generated_history_alike(repo):
    draw, lines = random.Random(1), [f"line {number}\n" for number in range(18)]
    commit(repo, {"f": "".join(lines)})
    for ticket in range(1, 15):
        for hunk in range(draw.randint(1, 2)):
            start, removed = draw.randrange(len(lines)), draw.randint(0, 2)
            count = draw.randint(not removed, 3)
            lines[start : start + removed] = [f"{ticket} {hunk} {n}\n" for n in range(count)]
        commit(repo, {"f": "".join(lines)})
    found = pairs(plan_from_git(repo, "main~14..main").real_changes)

    verdicts = []
    for earlier in range(1, 14):
        for later in range(earlier + 1, 15):
            verdicts.append(revert_conflicts(repo, f"main~{14 - earlier}", f"main~{14 - later}"))
            assert ((earlier, later, "f") in found) == verdicts[-1], (earlier, later)
            if verdicts[-1]:
                break  # from here on, git cannot tell one later commit's part from another's
    assert min(verdicts.count(True), verdicts.count(False)) >= 8


@pytest.mark.parametrize(
    ("first", "second", "path"),
    [
        ({"new": text()}, {"new": text(3, 1, "x")}, "new"),
        ({"f": text(3, 1, "x")}, {"f": None}, "f"),
        ({"f": None}, {"f": "another"}, "f"),
        ({"bin": "\0" + text(1, 1, "x")}, {"bin": "\0" + text(1, 1, "x") + "y"}, "bin"),
        ({"f": text(3, 1, "x")}, {"f": None, "g": text(3, 1, "x")}, None),
        ({"f": text(3, 1, "x")}, {"f": None, "g": text(3, 1, "y")}, "g"),
        ({"f": None, "g": text()}, {"g": text(3, 1, "x")}, None),
        ({"f": None, "g": text()}, {"g": None, "h": text()}, "h"),
        ({"f": None, "g": text()}, {"g": None}, "g"),
    ],
)
def test_whole_files_and_renames(repo, first, second, path):
    for files in ({"f": text(), "bin": "\0" + text()}, first, second):
        commit(repo, files)
    found = pairs(plan_from_git(repo, "main~2..main").real_changes)
    assert found == ({(1, 2, path)} if path else set())
    assert revert_conflicts(repo, "main~", "main") == bool(path)


def test_changes_of_one_line_all_conflict_with_each_other():
    found = pairs(edits(*[(4, 1, 1)] * 4))
    assert found == {(*pair, "f") for pair in itertools.combinations(range(1, 5), 2)}


def test_a_join_holds_only_where_both_sides_only_add():
    changes = edits((2, 0, 1), (2, 0, 1), (2, 1, 1), (2, 0, 1))
    assert len(pairs(changes)) == 6
    assert pairs(changes, is_joined=True) == {(1, 3, "f"), (2, 3, "f"), (3, 4, "f")}


def test_neither_the_text_of_a_file_nor_a_setting_misleads(repo):
    for setting in ("diff.context=9", "diff.interHunkContext=9", "diff.renames=copies"):
        git(repo, "config", *setting.split("="))
    like_a_log = "x\n" * 5000 + "\0\0abc Title\0\ndiff --git a b\n@@ -1 +1 @@\nBinary files \n"
    commit(repo, {"e": "", "f": text(), "late-nul": "x\n"})
    (repo / "e").unlink()
    (repo / "e").symlink_to("f")
    (repo / "a.txt").chmod(0o755)
    commit(repo, {"f": "top\n" + text(3, 2), "late-nul": like_a_log})
    commit(repo, {"f": text(3, 2)})
    log = output(repo, *LOG, "-2")
    odd, last = commits_in(log)
    assert odd.edits == (
        FileEdit("lines", "a.txt", "a.txt"),
        FileEdit("whole", "e", "e"),
        FileEdit("lines", "f", "f", (Hunk(0, 0, 1), Hunk(3, 2, 0))),
        FileEdit("lines", "late-nul", "late-nul", (Hunk(1, 0, 5003),)),
    )
    assert list(commits_in(log[500:])) == [last]


def test_a_plan_that_is_written_out_keeps_its_conflicts(repo):
    commit(repo, {"a.txt": "x"})
    plan = plan_from_git(repo, "main")
    assert pairs(plan.real_changes) == {(1, 2, "a.txt")}
    assert msgspec.json.decode(msgspec.json.encode(plan), type=Plan) == plan
