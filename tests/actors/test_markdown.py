import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from actors.base.markdown import split_code, split_fences
from tests.parsers.inputs import quickly

PIECES = ["a", "`", "``", "```", "~~~", "\n", "\r", "\r\n", " ", "\t", "\0", "\f", "> ", "- "]


@pytest.mark.parametrize(
    ("text", "code"),
    [
        ("a\n```py\nb\n```\nc `d` ``e ` f``", ["b\n", "d", "e ` f"]),
        ("~~~\r\n```\r\n~~~\r\n", ["```\n"]),
        ("````\n```\n`````\na", ["```\n"]),
        ("```\n``` closes nothing\na", ["``` closes nothing\na"]),
        ("1. Step\n     ```\n     a\n     ```\nb", ["a\n"]),
        ("<details>\n```\na\n```\n</details>", ["a\n"]),
        ("    indented\n`one\nline`", []),
    ],
)
def test_what_is_code(text, code):
    assert [part.code for part in split_code(text) if part.code is not None] == code


@pytest.mark.parametrize("loosely", [False, True])
@given(st.lists(st.sampled_from(PIECES)).map("".join), st.sampled_from([split_code, split_fences]))
def test_the_parts_make_up_the_text(loosely, text, split):
    assert "".join(part.source for part in split(text, loosely=loosely)) == text


@pytest.mark.parametrize("piece", ["```\n", "> ```\na\n", "- ", "> ", "a\n", "\n", "`a", "[a]: "])
@pytest.mark.parametrize("loosely", [False, True])
def test_the_longest_body_takes_no_long_time(piece, loosely):
    with quickly():
        list(split_code("~~~\n~~~\n" + piece * (65_536 // len(piece)), loosely=loosely))


def test_the_parser_is_loaded_only_for_a_fence():
    probe = (
        "import sys; from actors.items.links import link_issues, unlink_issues;"
        "unlink_issues(link_issues('`#1` #2', 'https://a/b/c'));"
        "print('markdown_it' in sys.modules)"
    )
    assert subprocess.check_output([sys.executable, "-c", probe]).strip() == b"False"
