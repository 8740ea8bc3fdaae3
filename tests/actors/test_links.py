import re
import time

import pytest
from hypothesis import given
from hypothesis import strategies as st

from actors.items.links import link_issues, unlink_issues

HOME = "https://example.com/acme/widgets"
ONE, TWO = (f"[#{number}]({HOME}/issues/{number})" for number in (1, 2))

pieces = ["#1", "#23", "a/b#4", "`", "``", "```", "~~~", "\n", " ", "word", "-", "/", "."]
texts = st.lists(st.sampled_from(pieces), max_size=20).map("".join)


@pytest.mark.parametrize(
    ("text", "linked"),
    [
        ("See #1.", f"See {ONE}."),
        ("(#1, #2)", f"({ONE}, {TWO})"),
        ("#1-#2", f"{ONE}-{TWO}"),
        ("#1/#2", f"{ONE}/{TWO}"),
        ("you/yours#7", "[you/yours#7](https://example.com/you/yours/issues/7)"),
        ("`#1` #2", f"`#1` {TWO}"),
        ("``a ` #1`` #2", f"``a ` #1`` {TWO}"),
        ("a lone ` and #1", f"a lone ` and {ONE}"),
        ("```#1``` #2", f"```#1``` {TWO}"),
        ("```py\n#1\n```\n#2", f"```py\n#1\n```\n{TWO}"),
        ("~~~\r\n#1\r\n~~~\r\n#2", f"~~~\r\n#1\r\n~~~\r\n{TWO}"),
    ],
)
def test_keys_in_prose_become_links(text, linked):
    assert link_issues(text, HOME) == linked


@pytest.mark.parametrize(
    "text",
    [
        "page#1",
        "&#123;",
        "#12ab",
        "src/a/b.py#1",
        "https://example.com/page#1",
        ONE,
        "```\nnever closed #1",
        "````\n```\n#1\n````",
        "```\n``` closes nothing\n#1\n```",
    ],
)
def test_what_is_no_key_or_is_code_stays(text):
    assert link_issues(text, HOME) == text


def test_without_a_home_nothing_is_linked():
    assert link_issues("#1", "") == "#1"


def test_a_home_may_end_in_a_slash():
    assert link_issues("#1", f"{HOME}/") == ONE


@given(texts)
def test_taking_the_links_out_gives_the_text_back(text):
    assert re.sub(r"\[(.*?)\]\(.*?\)", r"\1", link_issues(text, HOME)) == text


@given(texts)
def test_unlinking_undoes_linking_and_spares_other_links(text):
    text += f"\n[#1]({HOME}/issues/2) [this]({HOME}/issues/1)"
    assert unlink_issues(link_issues(text, HOME)) == text


@given(texts)
def test_nothing_in_a_block_changes(text):
    fence = "`" * 70
    block = f"{fence}\n{text}\n{fence}\n"
    assert link_issues(f"{block}#1", HOME) == block + ONE


LONG = {
    **{piece: piece * 200_000 for piece in ("a", "a/", "a.", "[", "[](", "#", " ")},
    "digits": "#" + "1" * 200_000 + "x",
    "one long run": "`" * 200_000 + " `",
    "runs that nothing closes": " ".join("`" * length for length in range(1, 1500)),
}


@pytest.mark.parametrize("name", LONG)
def test_long_input_takes_no_long_time(name):
    began = time.process_time()
    assert link_issues(LONG[name], HOME) == LONG[name]
    assert time.process_time() - began < 1
