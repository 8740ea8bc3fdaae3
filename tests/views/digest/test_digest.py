"""The digest of a run, in its three forms."""

import json
import os
from copy import copy
from functools import partial

import pytest
from click.testing import CliRunner

from actors.base import names, words
from actors.base.items import Choice, Question
from actors.ports.assistant import Prepare
from actors.ports.digest import DigestText, ReadDigest
from actors.ports.instructions import (
    Asked,
    Dismissal,
    Dismissals,
    Findings,
    Implement,
    Implemented,
    Review,
    Upheld,
    WeighFindings,
)
from adapters.daemon import digest as reading
from adapters.daemon.layout import Layout
from adapters.daemon.server.event_log import EventLog
from adapters.ports.assistant.core.launches import Launched, Launches
from adapters.project.home import Home
from adapters.sim.bill import Bill
from adapters.ui.cli import digest as command
from adapters.ui.cli.main import main
from adapters.views.digest import chat
from adapters.views.digest.shapes import Dispute
from runtime import DAY, HOUR, Failed
from tests.ports.assistant.core.test_spending import show
from tests.protocol.chatting import ANN, BOSS, BOSSES_OWN, Chatting
from tests.stores.upgrading import put_store

CHOICES = (Choice("tabs", "Tabs", ""), Choice("spaces", "Spaces", ""))
INDENT = Question("design", "Which indent?\nThe output of a command", CHOICES, "spaces")


@pytest.fixture
def home(tmp_path, monkeypatch):
    home = Home(tmp_path, tmp_path / "state")
    home.folder("store")
    monkeypatch.setattr(command, "here", lambda: home)
    return home


@pytest.fixture
def begin(t, home, monkeypatch):
    """Begins the run, and gives what reads its digest. The history is a real one."""
    logs = []

    def begin():
        simulator = t.simulation.simulator
        logs.append(EventLog(home, simulator.state, Bill(t.simulation.watch).usage_of))
        simulator.observers += logs
        monkeypatch.setattr(reading, "read_state", lambda home, without: simulator.state)
        monkeypatch.setattr(reading, "_now", lambda: t.now)
        t.begin()
        return partial(reading.read_digest, home)

    yield begin
    for log in logs:
        log.close()


def printed(*arguments, code=0):
    result = CliRunner(env={"COLUMNS": "80"}).invoke(main, ["digest", *arguments])
    assert result.exit_code == code, result.output
    return result.output


def test_it_tells_what_landed_and_what_was_decided_after_the_close(t, begin):
    t.ticket(1, title="Read \x1b[2J fields")
    t.session("agent", Implement, Implemented("Kept the old name.", untested=("Windows",)))
    digest = begin()
    t.settle()
    found, commit = digest(0), t.task(1).work.merged

    assert [(each.ticket, each.commit) for each in found.landed] == [(1, commit)]
    assert found.cost == found.cost_in_all
    assert found.cost.usd >= found.landed[0].cost_usd > 0
    assert found.needs_you == found.unfinished == ()
    text = printed("--since", "all")
    for part in (
        f"Landed\n  #1  {commit[:7]}  Read \\x1b[2J fields\n",
        "Decided by agents\n  #1  Kept the old name.\n",
        "Left untested\n  #1  Windows\n",
        "In all: 1 landed, 1 untested.\n",
    ):
        assert part in text
    assert json.loads(printed("--json"))["landed"][0]["commit"] == commit


def test_it_says_who_decided(t, begin):
    t.ticket(1)
    t.ticket(2, blocked_by=[1])
    t.session("agent-m1-1", Implement, Asked((INDENT,)))
    t.session("agent-m1-2", Implement, Asked((INDENT,)))
    digest = begin()
    t.answer("Which indent?", "a")
    t.user.recommend("m1")
    t.reaches(2, "finished")

    asked = [(each.ticket, each.by, each.text) for each in digest(1).decisions if each.question]
    assert asked == [(1, "user", "Tabs"), (2, "recommendation", "Spaces")]
    assert "Decided by you\n  #1  Which indent? → Tabs\n" in printed()


def test_a_dispute_has_both_sides_and_its_end(t, begin):
    t.ticket(1)
    t.session("reviewer", Review, Findings(("It skips a test.",)))
    t.session("reviewer", Review, Findings((), (Upheld(1, "It still matters."),)))
    t.session("agent", WeighFindings, Dismissals((Dismissal(1, "Intended."),)), times=2)
    digest = begin()
    question = t.question("disagree")
    sides = (1, "It skips a test.", "Intended.", "It still matters.")

    assert digest(0).disputes == (Dispute(*sides, "contested"),)
    assert [need.question for need in digest(0).needs_you] == [question.id]
    t.user(words.Say(question.id, "b"))
    t.reaches(1, "finished")
    assert digest(0).disputes == (Dispute(*sides, "waived"),)
    assert "Author: Intended.\n      Reviewer: It still matters.\n      → You waived" in printed()


def test_what_waits_for_the_user_is_last_in_the_terminal_and_first_in_chat(t, begin):
    t.configure(approval={"every_change": True})
    t.ticket(1)
    t.ticket(2, blocked_by=[1])
    t.ticket(3)
    t.ticket(4)
    t.session("agent-m1-4", Implement, "prompts")
    t.session("agent-m1-2", Implement, takes="9h")
    digest = begin()
    t.reaches(3, "planning")
    t.user.park(3)
    t.passes("3h")
    found = digest(0)

    parked, prompt, change = found.needs_you
    assert (parked.ticket, parked.text) == (3, "It is parked until `huntaway retry 3`")
    assert prompt.text.startswith("A prompt waits in the tab agent-m1-4")
    assert (change.ticket, change.holds_up, len(change.reasons)) == (1, (2,), 1)
    assert [each.ticket for each in found.unfinished] == [2]
    *_, needs, summary = printed().split("\n\n")
    assert needs.startswith("Waits for you\n")
    assert "1 to come, 3 for you" in summary
    assert "The daemon is down" in summary
    assert chat.for_chat(found).split("\n\n")[1].startswith("Waits for you:\n• #3 It is parked")


def test_a_period_leaves_out_what_ended_before_it(t, begin):
    t.ticket(1)
    t.ticket(2)
    t.session("agent", Implement, Asked((INDENT,)), times=2)
    digest = begin()
    t.passes("2h")
    first, second = sorted(t.inbox().questions, key=lambda question: question.id)
    t.user(words.Say(first.id, "a"))
    t.reaches(1, "finished")
    t.passes("30h")
    since = t.now
    t.user(words.Say(second.id, "b"))
    t.reaches(2, "finished")
    t.passes("72h")

    for found in (digest(since), digest(None)):
        assert ([each.ticket for each in found.landed], found.landed_earlier) == ([2], 1)
        assert {each.ticket for each in found.decisions} == {2}
        assert 0 < found.cost.usd < found.cost_in_all.usd
    assert t.now - digest(None).since > 3 * DAY
    assert not digest(t.now - HOUR).landed


def test_a_ticket_that_is_undone_or_cancelled_says_so(t, begin):
    t.ticket(1)
    t.ticket(2, title="Two")
    t.session("agent-m1-2", Implement, takes="9h")
    digest = begin()
    t.reaches(1, "finished")
    t.user.abort(2)
    t.user.undo(1)
    t.passes("3h")

    first, revert = digest(0).landed
    assert first.undone_by == revert.ticket
    assert "Ended with nothing landed\n  #2  Two (cancelled)\n" in printed()


def test_a_damaged_history_hides_no_landing(t, begin, home):
    t.ticket(1)
    digest = begin()
    t.settle()
    for path in Layout(home).store.glob("history.db*"):
        path.unlink()
    Layout(home).history.write_text("not a database")

    assert [(each.ticket, each.at) for each in digest(t.now).landed] == [(1, None)]


def test_before_any_run_there_is_nothing(home):
    assert printed("--since", "all") == "In all: nothing landed, and nothing waits.\n"
    assert "'soon' is not a time such as 8h" in printed("--since", "soon", code=2)


@pytest.mark.parametrize("moment", ["direct-closing", "user-theirs-to-merge", "desk-assignment"])
def test_a_store_of_the_release_is_read_with_the_cost_of_its_sessions(home, moment):
    before = put_store(moment, home).read_bytes()
    launches = Launches(home)
    for session, role in (("planner-m1", "planner"), ("worker-a", "worker")):
        folder = launches.new_folder()
        show(folder, cost={"total_cost_usd": 1.5})
        launches.replace(Launched(Prepare(session, role, "claude", "", ""), folder.path.name, ()))
    os.utime(folder.path, (1, 1))
    found = reading.read_digest(home, DAY)

    assert found.landed or found.needs_you or found.assignments
    assert (found.cost.by_role, found.cost_in_all.usd) == ({"planner": 1.5}, 3)
    assert max(map(len, printed().splitlines())) <= 80
    assert Layout(home).database.read_bytes() == before


def test_in_chat_it_is_for_controllers(t):
    people = Chatting(t)
    simulator = t.simulation.simulator
    # The port has no twin. Any actor can hold its name, since the reply is given here.
    simulator.boot(names.DIGEST, copy(simulator.state.cells[names.JUDGE].actor))
    t.fault(ReadDigest, DigestText("1 landed."), since="8h")

    assert [line.text for line in people.say("!digest", by=ANN)] == [
        "!digest is only for controllers."
    ]
    (reply,) = people.say("/digest since 8h", by=BOSS, at=BOSSES_OWN)
    assert reply.text == "1 landed."


async def test_chat_gets_no_secret_and_no_output_of_a_command(t, begin, home, monkeypatch):
    monkeypatch.setenv("SOME_TOKEN", "hunter2hunter2")
    t.ticket(1, title="Use hunter2hunter2")
    t.ticket(2)
    t.session("agent-m1-2", Implement, Asked((INDENT,)))
    begin()
    t.reaches(1, "finished")
    text = (await reading.digest_port(home, ReadDigest())).text

    assert "Use [hidden]" in text
    assert "• #2 Which indent?\n" in text
    assert "output" not in text
    refusal = await reading.digest_port(home, ReadDigest("soon"))
    assert isinstance(refusal, Failed)
    assert "is not a time" in refusal.error


def test_a_young_run_is_told_whole_with_what_the_user_approved(t, begin):
    t.configure(approval={"every_change": True})
    t.ticket(1)
    t.passes("48h")
    begin()
    t.answer("waits for your word", "a")
    t.reaches(1, "finished")

    text = " ".join(printed().split())
    assert "#1 Its change (every change waits for you (approval.every_change)) → Land it" in text
    assert "In all: 1 landed" in text
