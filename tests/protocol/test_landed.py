import pytest

from actors.board.messages import Claim
from actors.messages.session import Inform
from actors.ports.assistant import Deliver
from actors.ports.files import CompareCheckout, PruneNotes, ReadConfig, ReadNotes
from actors.ports.instructions import Implement, Notice
from adapters.sim.twins.files import CommitFile, EditNote

pytestmark = pytest.mark.usefixtures("by_files")


def lands(t, *files, session=False):
    """#1 changes these files, #2 waits for them, and #3 of another milestone is long at work."""
    t.configure(sessions={"orchestrator": session}, approval={"guard": False})
    t.ticket(1, "a.py", *files)
    t.ticket(2, "a.py")
    t.ticket(3, "c.py", milestone="m2")
    t.session("agent-m2-3", Implement, takes="100m")
    t.begin()


def notices(t):
    delivered = t.seen(Deliver, instruction=Notice)
    return {each.session: " ".join(each.instruction.lines) for each in delivered}


@pytest.mark.rule("landed.order")
def test_the_steps_come_in_order_and_before_the_next_pick(t):
    lands(t, "AGENTS.md", session=True)
    t.happens("files", EditNote("m1", 1, "# #1\n- Quote every field.\n"))
    t.happens("files", CommitFile("AGENTS.md", "Quote every field."))

    t.reaches(1, "finished")
    t.expect(CompareCheckout)
    waits = t.simulation.simulator.state.waits.values()
    assert not [wait for wait in waits if wait.owner.startswith("agent-m1-1")]
    t.crash()
    t.expect(ReadConfig, sender="orchestrator-m1/aftermath")
    t.expect(PruneNotes, ticket=1, docs=("AGENTS.md",))
    t.expect(Inform, to="agent-m2-3")
    t.expect(Claim, task="#2", within="1s")
    assert t.ask("files", ReadNotes("m1")).texts == ()
    t.settle()
    assert not t.told("your checkout")


def test_the_notice_names_the_files_and_the_commit_to_read_them_from(t):
    lands(t, "CLAUDE.md", "huntaway.toml", "prompts/agent.jinja", "site/page.jinja")

    t.settle()
    [(session, notice)] = notices(t).items()
    assert session == "agent-m2-3"
    assert "instructions: CLAUDE.md, huntaway.toml, prompts/agent.jinja. " in notice
    assert f"git show {t.task(1).work.merged}:PATH" in notice


def test_a_checkout_that_lacks_the_change_is_told_to_the_user(t):
    lands(t, "huntaway.toml")
    t.happens("files", CommitFile("huntaway.toml", "", is_checked_out=False))

    t.tells("your checkout lacks what #1 changed in huntaway.toml")


def test_the_config_that_is_read_again_counts_for_the_next_pick(t):
    t.configure(limits={"agents": 2})
    t.ticket(1, "huntaway.toml")
    t.ticket(2, "b.py")
    t.ticket(3, "huntaway.toml")
    t.session("agent-m1-2", Implement, takes="100m")
    t.begin()
    t.answer("waits for your word", "Land it")
    t.reaches(1, "landed")
    t.configure(limits={"agents": 1})

    t.reaches(2, "reviewing")
    assert not t.seen(Claim, task="#3")


@pytest.mark.parametrize(("files", "session"), [(("b.py",), True), (("README.md",), False)])
def test_a_landing_with_no_instructions_and_no_notes_asks_nobody(t, files, session):
    lands(t, *files, session=session)

    t.settle()
    assert not [line for line in t.log if "aftermath" in line.sender]
    assert not notices(t)


def test_docs_that_are_no_instructions_prune_notes_and_disturb_no_session(t):
    lands(t, "docs/reader.md", session=True)

    t.settle()
    assert len(t.seen(PruneNotes)) == 1
    assert not t.seen(CompareCheckout) + t.seen(Inform)


@pytest.mark.rule("failure.tell")
@pytest.mark.parametrize(
    ("request_", "purpose"),
    [
        (CompareCheckout, "compare your checkout"),
        (ReadConfig, "read the config"),
        (PruneNotes, "prune its notes"),
    ],
)
def test_a_step_that_fails_is_told_and_passed_over(t, request_, purpose):
    lands(t, "AGENTS.md", session=True)
    t.fault(request_, sender="orchestrator-m1/aftermath")

    t.reaches(2, "provisioning")
    t.passes("1m")
    assert t.told(f"could not {purpose} after #1 landed")
    assert "agent-m2-3" in notices(t)


def test_a_session_that_does_not_read_its_notice_holds_up_no_pick(t):
    lands(t, "AGENTS.md")
    t.fault(Deliver, None, times=4, instruction=Notice)

    t.reaches(1, "finished")
    t.reaches(2, "provisioning", within="1s")
    t.tells("could not tell agent-m2-3 of the instructions that #1 changed")
