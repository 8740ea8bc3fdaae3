"""What is stored changes only together with the format version."""

import difflib

import pytest

from actors.system import FORMAT_VERSION
from runtime.schema import describe
from tests.checkout import ROOT

PACKAGES = ("actors", "runtime")
SNAPSHOT = f"tests/schema/format-{FORMAT_VERSION}.txt"

ADVICE = f"""\
The stored types differ from those of format {FORMAT_VERSION}. If that format has been released,
raise FORMAT_VERSION in actors.system and add a migration; if not, extend the last one
in adapters/daemon/migrations/. Then write the snapshot, and save a store of the format:

    .venv/bin/python -m runtime.schema {" ".join(PACKAGES)} > {SNAPSHOT}
    .venv/bin/python -m tests.stores.save
"""


def test_the_stored_types_match_the_snapshot_of_this_format():
    path = ROOT / SNAPSHOT
    recorded = path.read_text(encoding="utf-8").splitlines() if path.exists() else []
    current = describe(PACKAGES).splitlines()
    if current != recorded:
        changes = difflib.unified_diff(recorded, current, SNAPSHOT, "the code", lineterm="")
        pytest.fail("\n".join([*changes, "", ADVICE]), pytrace=False)
