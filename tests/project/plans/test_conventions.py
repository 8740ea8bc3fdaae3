import pytest

from adapters.project.plans.conventions import blockers_in, files_in, unclear_waits
from adapters.project.plans.hidden_text import visible
from adapters.project.plans.labels import is_on_hold, is_unclear, priority_of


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
        (
            "Requires: #1. Blocked on #2. Waiting for PR #3. **After:** #4. Needs: #5",
            [1, 2, 3, 4, 5],
        ),
        ("## Dependencies\n- #1\n\nPrerequisite: #2", [1, 2]),
        ("Blocked by GH-12 and `#13`, `other/repo#14`", [12, 13]),
        ("Follow-up to the update of dependencies #45", []),
        ("It broke after #1, and has no dependency: #2 is apart.", []),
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
        (["priority: not urgent"], "none"),
        (["P2: non-critical"], "low"),
        (["P0"], "high"),
        (["P2"], "low"),
        (["P0-blocker"], "urgent"),
        (["P1-high"], "high"),
        (["P-medium"], "medium"),
        (["priority: 1"], "medium"),
        (["P0: must have"], "high"),
        (["priority/important-soon"], "high"),
        (["🔥 critical"], "urgent"),
    ],
)
def test_priority(labels, priority):
    assert priority_of(labels) == priority


@pytest.mark.parametrize(
    ("label", "held"),
    [
        ("on hold", True),
        ("Status: On-Hold", True),
        ("not on hold", False),
        ("blocked", True),
        ("S-blocked", True),
        ("unblocked", False),
    ],
)
def test_hold(label, held):
    assert is_on_hold(["bug", label]) is held


@pytest.mark.parametrize(
    ("label", "unclear"),
    [("priority/backlog", True), ("S-waiting-on-author", True), ("P1", False), ("bug", False)],
)
def test_a_label_that_may_matter_is_unclear(label, unclear):
    assert is_unclear(label) is unclear


def test_a_wait_that_is_not_understood_is_unclear():
    vague = ["Do it after the parser (#2).", "- [ ] #3", "Needs https://github.com/a/b/pull/4"]
    vague += ["Once GH-7 is in", "Prerequisite #8"]
    body = "\n".join(["Blocked by #1", "See #5, once more.", "Not blocked by #6", *vague])
    assert list(unclear_waits(body, {1})) == vague


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        ("a<!-- x\ny -->b<!-->c<?x?>d<![CDATA[x]]>e", "abcde"),
        ("<!-- x\n\n    y\n\n-->\na\n    <!-- x -->", "\na\n    "),
        ("- a\n\n    <!-- x -->\n\n\\\\<!-- x -->", "- a\n\n    \n\n\\\\"),
        ("<div>\n`<!-- x -->` \\<!-- x -->", "<div>\n`` \\"),
        ("a|b|c\n-|-|-\n`|<!-- x -->|`", "a|b|c\n-|-|-\n`||`"),
        ("a\n<!-- never closed\nx", "a\n"),
        ("<!--\n```\n-->a<!-- x -->", "a"),
        ("b<!-- `x` -->`<!-- a -->`", "b`<!-- a -->`"),
        ("<!-- a block of HTML has no code -->`<!-- x -->`", "``"),
        ("[//]: # (x)\n[//]: # (y)\n[unused]: x 'y'\na", "\n\n\na"),
        ('![x](a.png) [a](b "x") <img alt="x" src="c">', '![](a.png) [a](b) <img src="c">'),
        ("a\u200b\u202e\x1b\U000e0078\u200db é\ufe01\U000e0100", "ab é"),
        ("🙂\ufe0f\ufe0f\u200d\u200d\ufe0f", "🙂\ufe0f\u200d"),
    ],
)
def test_hidden_text_is_dropped(text, shown):
    assert visible(text) == shown


@pytest.mark.parametrize(
    "text",
    [
        "```html\n<!-- a -->\n<a title='b'>\n```",
        'Use this:\r\n\r\n    <input type="text">\r\n    <!-- keep -->\r\n\r\nend',
        '> ```xml\n> <?xml version="1.0"?>\n> <dep scope="test">\n> ```',
        "- ```\n  <!-- a -->\n  ```",
        'Escape \\<div class="a"> and \\<!-- x -->',
        "It opens with <!-- and\n\nends with -->, as in `a\nb <!-- c -->`",
        "Strip the <!-- mark, if a <b and c> d.",
        "See [the spec][1].\n\n[1]: https://example.com",
        "\u0645\u06cc\u200c\u062e 👩\u200d💻\r\n\tnaïve",
    ],
)
def test_what_shows_is_kept(text):
    assert visible(text) == text


@pytest.mark.parametrize(("named", "first"), [(1000, "src/m0.py"), (1001, "**")])
def test_a_body_that_names_paths_without_end_counts_as_everything(named, first):
    assert files_in(" ".join(f"src/m{n}.py" for n in range(named)))[0] == first
