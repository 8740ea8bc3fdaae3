"""No session, and so nothing that one has started, outlives its ticket."""

import pytest

from actors.ports.repo import RemoveWorktree
from actors.ports.terminal import ClosePane

pytestmark = pytest.mark.rule("session.sweep")


def test_author_and_reviewer_have_ended_before_their_worktree_goes(t):
    t.ticket(1, "a.py")
    t.begin()
    t.expect(RemoveWorktree)
    assert t.fired("session.sweep") == len(t.seen(ClosePane)) == 2


def test_an_abort_ends_them_though_the_worktree_stays(t):
    t.ticket(1, "a.py")
    t.begin()
    t.reaches(1, "reviewing")
    t.passes("1m")
    t.user.abort(1)
    t.passes("1m")
    assert t.fired("session.sweep") == 2
    assert not t.seen(RemoveWorktree)
