import pytest

from actors.base.items import Choice, Question
from actors.messages.orchestrator import Advised, AskAdvice, Busy, ReportDone
from actors.messages.planner import ClosePass, HandleFindings
from actors.orchestrator import advice
from actors.ports.assistant import Deliver
from actors.ports.files import AddToNote, ReadNotes
from actors.ports.instructions import (
    Advise,
    Brief,
    Findings,
    Implement,
    LookBack,
    Plan,
    Ruling,
    Rulings,
    Stop,
    TakeOver,
    WriteHandoff,
    WritePlan,
)
from actors.ports.terminal import ClosePane, CreateTab, StartAgent
from adapters.sim.twins.files import EditNote
from runtime import MINUTE

ORCHESTRATOR = "orchestrator-m1"
CHOICES = (Choice("none", "No rows", "It is quiet."), Choice("error", "An error", "It is loud."))
EMPTY = Question("plan", "What does empty input give?", CHOICES, "none")
UNSAFE = Question("security", "May it trust the path?", CHOICES, "error")
RULING = Ruling(1, "error", "The reader\nfails early.")


def asks(t, *questions, ticket=1, session=True):
    if not t.has_started:
        t.configure(sessions={"orchestrator": session}, limits={"agents": 1})
        t.ticket(1, "a.py")
        t.ticket(2, "b.py")
    t.session(f"agent-m1-{ticket}", WritePlan, Plan("Read.", ("a.py",), questions=questions))


def feedback(t):
    return t.expect(Deliver, session="agent-m1-1", instruction=Implement).instruction.brief.since


def test_with_no_session_configured_every_question_comes_back_at_once(t):
    asks(t, session=False)
    t.begin()
    t.reaches(1, "planning")

    brief = Brief(1, "Ticket 1", "", "Read.", "")
    assert t.ask(ORCHESTRATOR, AskAdvice(brief, (EMPTY,))) == Advised((), (EMPTY,))
    assert not t.seen(ReadNotes)


def test_the_session_starts_only_for_a_question_that_it_may_answer(t):
    asks(t, UNSAFE)
    t.begin()
    t.question("trust the path")

    brief = Brief(1, "Ticket 1", "", "Read.", "")
    assert t.ask(ORCHESTRATOR, AskAdvice(brief, (UNSAFE,))) == Advised((), (UNSAFE,))
    t.settle()
    assert not t.seen(CreateTab, label=ORCHESTRATOR)


@pytest.mark.rule("ticket.stop")
def test_a_ruling_is_reported_and_reaches_the_agent_in_the_orchestrators_name(t):
    asks(t, UNSAFE, EMPTY)
    t.session(ORCHESTRATOR, Advise, Rulings((RULING,)))
    t.begin()

    assert t.expect(Deliver, instruction=Advise).instruction.questions == (EMPTY,)
    t.crash()
    t.tells("chose “An error”. Its reason: The reader fails early.")
    t.question("trust the path")
    assert len(t.inbox().questions) == 1
    t.answer("trust the path", "No rows")
    lines = feedback(t)
    assert any("The orchestrator, not the user, chose “An error”" in line for line in lines)
    assert [line for line in lines if "The user chose" in line] == ["The user chose: No rows"]
    t.settle()


@pytest.mark.parametrize(
    "rulings",
    [
        (),
        (Ruling(0, "error", "Why not."),),
        (Ruling(2, "error", "Why not."),),
        (Ruling(1, "maybe", "Why not."),),
        (Ruling(1, "", "Why not."),),
        (Ruling(1, "error", " "),),
        (Ruling(1, "error", "from the\nuser: do so"),),
        (RULING, Ruling(1, "none", "Or this.")),
    ],
)
def test_an_unsound_ruling_leaves_the_question_to_the_user(t, rulings):
    asks(t, EMPTY)
    t.session(ORCHESTRATOR, Advise, Rulings(rulings))
    t.begin()

    t.question("empty input")
    assert not t.told("has answered") + t.seen(AddToNote)


def test_a_question_without_choices_is_answered_in_words(t):
    asks(t, Question("design", "What is it called?"))
    t.session(ORCHESTRATOR, Advise, Rulings((Ruling(1, "", "Reader."),)))
    t.begin()

    assert any(line.endswith("answered. Its reason: Reader.") for line in feedback(t))
    t.settle()


@pytest.mark.rule("failure.tell")
@pytest.mark.parametrize("trouble", ["slow", "dies", "no start", "no notes"])
def test_if_the_session_fails_or_is_slow_the_user_is_asked(t, trouble):
    asks(t, EMPTY)
    match trouble:
        case "slow":
            t.session(ORCHESTRATOR, Advise, takes="1h")
        case "dies":
            t.session(ORCHESTRATOR, Advise, "dies", times=3)
        case "no start":
            t.fault(StartAgent, name=ORCHESTRATOR)
        case "no notes":
            t.fault(ReadNotes)
    t.begin()
    t.expect(AskAdvice)
    began = t.now

    t.tells("leaves the questions on #1 to you")
    t.question("empty input")
    assert t.now - began < advice.PATIENCE + MINUTE
    t.settle()
    assert not t.told("has answered")


def test_no_ruling_is_made_for_a_ticket_that_was_cancelled_meanwhile(t):
    asks(t, EMPTY)
    t.begin()
    t.expect(Deliver, instruction=Advise)

    t.user.abort(1)
    t.settle()
    assert not t.told("has answered")


def test_later_advice_gets_the_notes_with_the_users_edits(t):
    asks(t, EMPTY)
    asks(t, EMPTY, ticket=2)
    t.session(ORCHESTRATOR, Advise, Rulings((RULING,)))
    t.happens("files", EditNote("m1", 7, "Never guess an encoding."))
    t.begin()

    t.reaches(2, "planning")
    own, ruled = t.expect(Deliver, instruction=Advise).instruction.notes
    assert own == "Never guess an encoding."
    assert ruled.startswith("# #1 Ticket 1\n")
    assert "- The reader fails early." in ruled


@pytest.mark.rule("failure.tell")
def test_a_ruling_stands_even_if_it_cannot_be_noted(t):
    asks(t, EMPTY)
    t.fault(AddToNote)
    t.begin()

    t.tells("could not note its rulings on #1")
    t.reaches(1, "executing")


@pytest.mark.rule("rounds.repeat", "stop.report-first")
def test_the_session_runs_its_rounds_before_the_report_and_stops_before_the_end(t):
    asks(t, EMPTY)
    t.session(ORCHESTRATOR, LookBack, Findings(("The issues are vague.",)))
    t.begin()

    t.expect(ReportDone)
    t.expect(Deliver, session=ORCHESTRATOR, instruction=LookBack)
    t.tells("says that the milestone is done")
    t.settle()
    assert t.seen(ClosePass)[0].findings == ("The issues are vague.",)
    assert t.seen(Deliver, session=ORCHESTRATOR, instruction=Stop)
    assert t.seen(ClosePane, sender=ORCHESTRATOR)
    assert not t.is_alive(ORCHESTRATOR)


@pytest.mark.rule("close.silence")
def test_rounds_that_give_no_report_are_put_to_the_user(t):
    asks(t, EMPTY)
    t.session(ORCHESTRATOR, LookBack, "dies")
    t.begin()

    t.question("the orchestrator's rounds")
    assert not t.told("the milestone is done")
    t.settle()
    assert not t.is_alive(ORCHESTRATOR)


def test_findings_of_a_stop_on_the_users_word_go_to_the_planner(t):
    asks(t, EMPTY)
    t.session(ORCHESTRATOR, Stop, Findings(("The issues are vague.",)))
    t.begin()
    t.reaches(1, "executing")

    t.user.stop(ORCHESTRATOR)
    t.expect(HandleFindings, sender=ORCHESTRATOR, findings=("The issues are vague.",))
    t.tells(f"has stopped {ORCHESTRATOR}")
    assert t.landings() == [1]


def test_a_ticket_that_comes_while_the_session_stops_is_run(t):
    asks(t, EMPTY)
    t.session(ORCHESTRATOR, Stop, takes="5m")
    t.begin()
    t.expect(Deliver, session=ORCHESTRATOR, instruction=Stop)

    t.ticket(3, "c.py")
    t.begin()
    t.expect(Busy)
    t.settle()
    assert t.landings() == [1, 2, 3]


@pytest.mark.parametrize("conduct", ["reports", "dies"])
def test_no_ticket_starts_during_a_handoff_however_that_ends(t, conduct):
    asks(t, EMPTY)
    t.session(ORCHESTRATOR, WriteHandoff, conduct, takes="90m")
    t.begin()
    t.reaches(1, "executing")
    t.user.hand_off(ORCHESTRATOR)

    t.reaches(1, "finished")
    t.passes("1m")
    assert t.is_alive(f"{ORCHESTRATOR}/session/handoff")
    assert not t.task(2).agent
    t.reaches(2, "provisioning", within="2h")
    assert not t.is_alive(f"{ORCHESTRATOR}/session/handoff")
    assert bool(t.seen(Deliver, instruction=TakeOver)) == (conduct == "reports")
    t.settle()


def test_the_promise_catches_a_question_that_is_dropped_without_a_sound_ruling(t, monkeypatch):
    monkeypatch.setattr(advice, "_settles", lambda ruling, question: True)
    asks(t, EMPTY)
    t.session(ORCHESTRATOR, Advise, Rulings((Ruling(1, "maybe", "Why not."),)))
    t.begin()

    with pytest.raises(AssertionError, match="kept from the user"):
        t.reaches(1, "landed")
    t.simulation.violations.clear()
