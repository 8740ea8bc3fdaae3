import subprocess

from adapters.views.diffs import Line, files_of
from tests.standins.tools import bare_environment


def test_each_file_of_a_real_diff_has_its_path_and_its_lines(tmp_path):
    def git(*arguments):
        env = bare_environment(tmp_path / "home")
        return subprocess.check_output(["git", *arguments], cwd=folder, env=env, text=True).strip()

    def tree():
        git("add", "--all")
        return git("write-tree")

    (folder := tmp_path / "repo").mkdir()
    git("init", "-q")
    (folder / "old").write_text("moved\n" * 9)
    (folder / "edited").write_text("one\n-- two\nthree\n")
    before = tree()
    (folder / "old").rename(folder / "new name")
    (folder / "edited").write_text("one\n++ b/two\ndiff --git a/x b/x\nthree\n")
    odd = ("a b.txt", 'é "q".txt', "binary")
    for name in odd:
        (folder / name).write_text(f"\0{name}" if name == "binary" else name)

    files = {each.path: each for each in files_of(git("diff-tree", "-p", "-M", before, tree()))}

    assert {*files} == {"new name", "edited", *odd}
    assert files["edited"].lines[1:] == (
        Line("kept", " one", 1),
        Line("removed", "--- two"),
        Line("added", "+++ b/two", 2),
        Line("added", "+diff --git a/x b/x", 3),
        Line("kept", " three", 4),
    )
    assert Line("note", "rename from old") in files["new name"].lines
    assert "Binary files" in files["binary"].lines[-1].text


def test_what_is_no_diff_is_still_shown():
    cut = "diff --git a/a b/a\n@@ -1 +1 @@\n+one\n[cut here]"

    assert files_of(cut)[0].lines[-1] == Line("note", "[cut here]")
    assert files_of("odd\n")[0].lines == (Line("note", "odd"),)
    assert files_of("") == []
