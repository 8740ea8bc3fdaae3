"""What is stored changes only together with the format version."""

import difflib

import pytest

from actors.system import FORMAT_VERSION
from runtime.schema import describe
from tests.checkout import ROOT

PACKAGES = ("actors", "runtime")
SNAPSHOT = f"tests/schema/format-{FORMAT_VERSION}.txt"

ADVICE = f"""\
The stored types differ from those of format {FORMAT_VERSION}. A change needs a new format version
(FORMAT_VERSION in actors.system) and a migration. With both in place, write the snapshot:

    .venv/bin/python -m runtime.schema {" ".join(PACKAGES)} > {SNAPSHOT}
"""


def test_the_stored_types_match_the_snapshot_of_this_format():
    path = ROOT / SNAPSHOT
    recorded = path.read_text(encoding="utf-8").splitlines() if path.exists() else []
    current = describe(PACKAGES).splitlines()
    if current != recorded:
        changes = difflib.unified_diff(recorded, current, SNAPSHOT, "the code", lineterm="")
        pytest.fail("\n".join([*changes, "", ADVICE]), pytrace=False)
