import pytest

from adapters.project.plans.conventions import blockers_in, files_in, is_on_hold, priority_of


@pytest.mark.parametrize(
    ("body", "files"),
    [
        ("See x/y.py.\n## Files\n- a/b.py\n- ./docs/\n## Notes\nc/d.py", ["a/b.py", "docs"]),
        ("### files:\r\n\r\n1. `my notes.txt`: rename `foo`\r\n", ["my notes.txt"]),
        ("## Files\n### New\n- [ ] LICENSE\n### Old\n* src/core (all)", ["LICENSE", "src/core"]),
        ("## Files\n```text\n# the core\nsrc\\a.py\n```\n- src/a.py", ["src/a.py"]),
        ("**Files to change**\n- src/**/*.py\n\n**Notes**\nb.py", ["src/**/*.py"]),
        ("Files\n-----\n- a.py\n\nNotes\n-----\nb.py", ["a.py"]),
        ("**Files:** a.py, b/c.rs\nUnlike d.py", ["a.py", "b/c.rs"]),
        ("## Files\n| `a.py` | new |\n- [b.py](https://example.com/c.py)", ["a.py", "b.py"]),
        ("## Files\n- ../secret.txt\n- /etc/app.ini\n- a.py", ["a.py"]),
        ("Fix a/b.py\n### Files\n\n_No response_", ["a/b.py"]),
        ("## Files\nN/A", []),
        ("Files are lost in `src/a.py:12` (and README.md).", ["src/a.py", "README.md"]),
        ("See **app/[id].tsx**, docs/ and t/a.py::test_b", ["app/[id].tsx", "docs", "t/a.py"]),
        ("Node.js and/or os.path, e.g. origin/main 1/2 v1.2 https://a.b/c.py x.com/y.md", []),
        ("<!-- like a/b.py -->\n```\nFile lib/c.py, line 3\n```", []),
    ],
)
def test_files(body, files):
    assert list(files_in(body)) == files


@pytest.mark.parametrize(
    ("body", "blockers"),
    [
        ("Blocked by #1", [1]),
        ("It depends on #1, #2 (the parser) and #1. See #4.", [1, 2]),
        ("**Blocked by:** #1\r\n#2 is related", [1]),
        ("## Depends on\n\n- #1 after #8\n- [ ] #2\n\nText\n- #3", [1, 2]),
        ("Blocked by other/repo#1, Our/Repo#2, https://github.com/our/repo/issues/3", [2, 3]),
        ("Not blocked by #1. No longer depends on #2. Unblocked by #3. Blocks #4.", []),
        ("`Blocked by #1` <!-- Blocked by #2 -->\n```\nBlocked by #3\n```", []),
        ("It depends on the colour #123", []),
    ],
)
def test_blockers(body, blockers):
    assert list(blockers_in(body, "our/repo")) == blockers


@pytest.mark.parametrize("below", ["", "\n```\nBlocked by #8 in lib/y.py\n```"])
@pytest.mark.parametrize("closing", ["```.\n", "```", "```, from `make`\n"])
def test_words_after_a_closing_fence_hide_nothing(closing, below):
    body = f"Log:\n```\nboom: depends on #9 in lib/z.py\n{closing}Blocked by #1 in src/a.py{below}"
    assert (blockers_in(body), files_in(body)) == ((1,), ("src/a.py",))


@pytest.mark.parametrize(
    ("labels", "priority"),
    [
        (["bug", "high contrast"], "none"),
        (["Priority: High"], "high"),
        (["low-priority", "priority/medium"], "medium"),
        (["P0"], "high"),
        (["P2"], "low"),
        (["🔥 critical"], "urgent"),
    ],
)
def test_priority(labels, priority):
    assert priority_of(labels) == priority


@pytest.mark.parametrize(
    ("label", "held"), [("on hold", True), ("Status: On-Hold", True), ("not on hold", False)]
)
def test_hold(label, held):
    assert is_on_hold(["bug", label]) is held
