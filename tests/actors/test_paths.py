import pytest

from actors.board.paths import covers, shared


@pytest.mark.parametrize(
    ("ours", "theirs", "both"),
    [
        ("src/a.py", "src/a.py", "src/a.py"),
        ("src", "src/deep/a.py", "src/deep/a.py"),
        ("src/", "./src/a.py", "src/a.py"),
        ("src/*.py", "src/a.py", "src/a.py"),
        ("src/**/*.py", "src/a.py", "src/a.py"),
        ("src/*.py", "src", "src/*.py"),
        ("**/*.py", "src", "src"),
        ("packages/*/lib", "packages/a/lib/x.py", "packages/a/lib/x.py"),
        ("packages/*/setup.py", "packages/a", "packages/a"),
        ("app/[id]/page.tsx", "app/[id]/page.tsx", "app/[id]/page.tsx"),
    ],
)
def test_an_overlap_has_its_narrowest_name_from_either_side(ours, theirs, both):
    assert shared((ours,), (theirs,), ()) == shared((theirs,), (ours,), ()) == (both,)


@pytest.mark.parametrize(
    ("ours", "theirs"),
    [
        ("src/a.py", "src/b.py"),
        ("src", "src2/a.py"),
        ("src/*.py", "src/a.md"),
        ("src/*.py", "src/Makefile"),
        ("src/*.py", "src/*.md"),
        ("src/**/*.py", "docs"),
        ("src/*", "docs/*"),
    ],
)
def test_entries_that_name_no_common_file_are_apart(ours, theirs):
    assert shared((ours,), (theirs,), ()) == shared((theirs,), (ours,), ()) == ()


def test_two_globs_that_may_meet_overlap():
    assert shared(("src/test_*",), ("src/*.py",), ())


@pytest.mark.parametrize("shareable", ["docs/NEWS.md", "docs", "docs/", "**/*.md"])
def test_a_shareable_path_counts_for_no_overlap(shareable):
    files = ("docs/NEWS.md", "a.py")
    assert shared(files, files, (shareable,)) == ("a.py",)


def test_a_folder_covers_its_files_and_no_file_covers_its_folder():
    assert covers(("src",), "./src/a.py")
    assert not covers(("src/a.py",), "src")
