"""A project to which the user may not write."""

import pytest

from actors.ports.forge import MergePull
from actors.ports.issues import CloseIssue, Comment
from actors.ports.repo import Merge

pytestmark = pytest.mark.rule("forge.fork")


def test_a_maintainer_merges_and_the_open_issue_holds_nothing_up(t):
    t.ticket(1, "a.py")
    t.ticket(2, "b.py", blocked_by=[1])
    t.configure(landing={"merged_by": "huntaway"})
    t.outside.protect(pull_request=True, from_fork=True, read_only=True)
    t.begin()

    t.question("waits for a maintainer")
    t.outside.pull_request("merges")
    t.tells("only a maintainer may close it")
    t.reaches(2, "in_peer_review")
    assert t.task(1).stage == "finished"
    assert t.seen(Comment, number=1)
    assert (len(t.seen(CloseIssue)), t.seen(MergePull), t.seen(Merge)) == (1, [], [])
