"""No phrase leaves the phrasebook, or its check, unnoticed."""

import subprocess
import sys

import pytest

from tests.protocol import phrasebook

TESTS = phrasebook.FOLDER.parent


def test_each_phrase_stands_under_a_test_that_exists():
    """Otherwise nothing would fail when it is no longer said."""
    sources = {file.stem: file.read_text(encoding="utf-8") for file in TESTS.glob("test_*.py")}
    gone = [
        f"{module}.py::{name}"
        for module, name in phrasebook.read()
        if f"def {name.partition('[')[0]}(" not in sources.get(module, "")
    ]
    assert not gone, "these tests were renamed or removed: run `make phrases`"


@pytest.mark.parametrize("part", [["test_hold.py"], [".", "--ignore-glob=*.py"]])
def test_a_part_of_the_tests_cannot_write_it(part):
    command = [sys.executable, "-m", "pytest", "--collect-only", "--phrases=write", *part]
    ended = subprocess.run(command, cwd=TESTS, capture_output=True, text=True, check=False)

    assert ended.returncode == pytest.ExitCode.USAGE_ERROR
    assert "run `make phrases`" in ended.stderr
