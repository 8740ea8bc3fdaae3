"""What a command printed stays on the machine, and the user's own words are told apart."""

import pytest

from actors.ports.assistant import Deliver
from actors.ports.instructions import WritePlan
from actors.ports.issues import Comment, PostIssue


@pytest.mark.rule("forge.private")
def test_forge_private_gives_the_output_to_the_repairs_agent_and_not_to_its_issue(t):
    t.ticket(1)
    t.outside.push(breaks=True)
    t.begin()

    body = t.expect(PostIssue, priority="urgent").body
    assert body.endswith("failed:\n[output not posted]")
    assert "The verify command `" in body
    assert "1 test failed" in "".join(t.expect(Deliver, instruction=WritePlan).instruction.feedback)


def test_only_the_users_own_words_are_posted_verbatim(t):
    t.ticket(1)
    t.begin()
    t.reaches(1, "executing")
    t.user.correct(1, "Ask @ann first")

    assert t.expect(Comment).verbatim == ("From the user: Ask @ann first",)
    assert t.expect(Comment, text="Landed as").verbatim == ()
