"""The actor API never breaks, so no name may join it unless the docs promise it."""

import re

import runtime
from tests.checkout import ROOT

PAGE = ROOT / "docs" / "architecture.md"


def test_the_runtime_exports_just_the_documented_names():
    section = PAGE.read_text(encoding="utf-8").partition("### The actor API")[2].partition("\n#")[0]
    table = "".join(line for line in section.splitlines() if line.startswith("|"))

    assert sorted(re.findall(r"`(\w+)`", table)) == sorted(runtime.__all__)
    assert all(hasattr(runtime, name) for name in runtime.__all__)
