"""The test kit fails when it should."""

import pytest

from actors.ports.repo import Merge
from adapters.testkit import Transcript

pytest_plugins = ["pytester"]


@pytest.fixture
def running():
    transcript = Transcript()
    transcript.ticket(1)
    transcript.begin()
    return transcript


def test_a_line_that_does_not_come_fails_with_what_happened(running):
    with pytest.raises(AssertionError, match=r"(?s)no Merge\(ticket=1\) within 1m.*→ terminal"):
        running.expect(Merge, ticket=1, within="1m")


def test_lines_are_expected_in_order(running):
    running.reaches(1, "landed")
    with pytest.raises(AssertionError, match="no Reached"):
        running.reaches(1, "approved")


def test_a_message_can_be_named_by_its_tag(running):
    assert running.expect("repo.merge").ticket == 1


def test_the_plugin_fails_a_test_whose_rule_never_fires(pytester):
    pytester.makepyfile("""
        import pytest

        @pytest.mark.rule("pick.ready")
        def test_fires(t):
            t.ticket(1)
            t.begin()
            t.reaches(1, "planning")

        @pytest.mark.rule("stop.two-rows")
        def test_does_not(t):
            t.ticket(1)
            t.begin()
    """)
    result = pytester.runpytest_subprocess()

    result.assert_outcomes(passed=1, failed=1)
    result.stdout.fnmatch_lines(["*never fired stop.two-rows*"])
