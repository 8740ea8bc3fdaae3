"""Reads how many tests passed from the summaries that test runners print."""

import re

# The group is the count. A pattern with none stands for one test at least.
_PASSED = (
    r"(\d+) passed\b[^;\n]* in [\d.]+ ?s",  # pytest
    r"Ran (\d+) tests?",  # unittest, Bun
    r"Tests:? +(?:\d+ \w+[,| ]+)*(\d+) passed",  # Jest, Vitest, Pest
    r"(\d+) passing\b",  # Mocha
    r"(\d+) tests? passed",  # AVA
    r"[#\N{INFORMATION SOURCE}] pass +(\d+)",  # Node, tape
    r"(?:test result: ok\.|ok \||tests? run:) (\d+) passed",  # cargo, Deno, nextest
    r"^ok +\t\S+\t(?!.*no tests to run)",  # Go, for a package
    r"^--- PASS: ",  # Go
    r"Tests run: (\d+),.*Skipped: \d+$",  # Maven
    r"(\d+) (?:examples?|specs?|tests?|runs?), (?:\d+ assertions, )?0 failures",  # RSpec and others
    r"OK \((\d+) tests?",  # PHPUnit
    r"Passed! .*Passed: +(\d+)",  # .NET
    r"0 tests failed out of (\d+)",  # CTest
    r"Files=\d+, Tests=(\d+)",  # prove
)
_SKIPPED = re.compile(r"^OK \(skipped=(\d+)", re.MULTILINE)  # unittest counts these as run
_NONE = re.compile(
    r"no tests ran|\d+ (skipped|deselected)\b.* in [\d.]+s|no test files|no tests (found|to run)",
    re.IGNORECASE,
)
_FAILED = re.compile(r"\b[1-9]\d* (tests? )?(failed|failing)|^FAILED \(|^not ok ", re.MULTILINE)


def passed_tests(output: str) -> int | None:
    """It errs low. None if no runner that is known has reported."""
    counts = [
        sum(int(each[1]) if each.groups() else 1 for each in found)
        for pattern in _PASSED
        if (found := list(re.finditer(pattern, output, re.MULTILINE)))
    ]
    if counts:
        return max(0, max(counts) - sum(map(int, _SKIPPED.findall(output))))
    return 0 if _NONE.search(output) else None


def reports_failed_tests(output: str) -> bool:
    return bool(_FAILED.search(output))
