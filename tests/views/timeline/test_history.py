"""The daemon's chronicle, fed by a simulated run, and `huntaway report` on what it leaves."""

import json
import re
import sqlite3
from contextlib import closing, contextmanager
from pathlib import Path

import pytest
from click.testing import CliRunner

from actors.base.items import DUE, ITEMS, SHELF
from actors.board.stages import Stage
from adapters.daemon.layout import Layout
from adapters.daemon.server.event_log import EventLog
from adapters.daemon.tallies import read_tallies
from adapters.project.home import Home
from adapters.ui.cli import reports
from adapters.ui.cli.main import main
from adapters.views.tallies import Tally
from adapters.views.timeline import history
from adapters.views.timeline.content import content_of
from adapters.views.timeline.facts import FORMAT, AnyFact, Described, Moved, Noted, Sent
from adapters.views.timeline.history import Past, RunHistory, read_past
from runtime import DAY, MINUTE
from runtime.state import State
from tests.views.timeline.runs import calm, ticket, timeline_of

SAMPLES = Path(__file__).with_name("histories")


@pytest.fixture
def home(tmp_path, monkeypatch):
    home = Home(tmp_path / "widgets", tmp_path / "state")
    home.folder("store")
    monkeypatch.setattr(reports, "here", lambda: home)
    return home


def two_tickets():
    return calm([ticket(1, "hot.py"), ticket(2, "hot.py")], asks=True)


@contextmanager
def daemon(home, simulation):
    simulator = simulation.simulator
    with closing(EventLog(home, simulator.state, lambda session: None)) as chronicle:
        simulator.observers.append(chronicle)
        yield chronicle
        simulator.observers.remove(chronicle)


def invoke(*arguments):
    return CliRunner().invoke(main, ["report", *map(str, arguments)], catch_exceptions=False)


def reported(home, *arguments):
    result = invoke(*arguments)
    path = home.state / "timeline.html"
    assert (result.exit_code, result.output) == (0, f"{path.as_uri()}\n")
    page = path.read_text(encoding="utf-8")
    return json.loads(re.search('application/json">(.*)</script>', page)[1])


def test_a_run_over_many_daemons_has_the_timeline_of_one(home):
    simulation, steps = two_tickets(), 1
    while steps:
        with daemon(home, simulation):
            steps = simulation.simulator.run(steps=61)

    whole, page = timeline_of(two_tickets()), reported(home)
    for got, expected in zip(page["tickets"], whole.tickets, strict=True):
        assert [bar[:4] for bar in got["bars"]] == [
            [bar.start, bar.end, bar.kind, bar.label] for bar in expected.bars
        ]
        assert len(got["messages"]) >= len(expected.messages) > 50
    assert [each["answer"] for each in page["questions"]] == [q.answer for q in whole.questions]
    assert [each["ticket"] for each in page["path"]] == [each.ticket for each in whole.path]
    assert all(tally.ended == tally.stage_since for tally in read_tallies(home, State()).values())


def test_steps_that_a_crash_kept_from_the_history_leave_nothing_open(home):
    simulation = calm([ticket(1)], asks=True)
    with daemon(home, simulation):
        while not simulation.watch.read(ITEMS).count(SHELF, DUE):
            simulation.simulator.run(steps=1)
    simulation.run()
    with daemon(home, simulation) as chronicle:
        chronicle.tell("huntaway", "starts", simulation.simulator.state.now)

    page = reported(home)
    assert [(each["stage"], each["is_open"]) for each in page["tickets"]] == [("finished", False)]
    assert [each["answer"] for each in page["questions"]] == ["(lost in a crash)"]
    assert read_tallies(home, State())["#1"].ended


def test_neither_a_start_nor_a_write_costs_more_with_ten_thousand_tickets(tmp_path, monkeypatch):
    connect, instructions = sqlite3.connect, []

    def counting(*arguments, **options):
        database = connect(*arguments, **options)
        database.set_progress_handler(lambda: instructions.append(1), 1)
        return database

    def cost_with(tickets):
        path = tmp_path / f"{tickets}.db"
        with closing(RunHistory(path)) as kept:
            for number in range(tickets):
                kept.tallies[f"#{number}"] = Tally(1, 2)
                kept.add(Noted(number))
                kept.add(Sent(number, "#1", "", "", "", ""))
            kept.save()
        instructions.clear()
        with monkeypatch.context() as patch:
            patch.setattr(sqlite3, "connect", counting)
            with closing(RunHistory(path)) as kept:
                assert kept.tallies["#3"] == Tally(1, 2)
                kept.tallies["#3"] = Tally(1)
                kept.add(Noted(0))
                kept.save()
        return len(instructions)

    assert 0 < cost_with(10_000) <= cost_with(10) + 10


def test_the_oldest_rows_go_and_the_lanes_outlast_the_messages(home, monkeypatch):
    monkeypatch.setattr(history, "MESSAGES_KEPT", 20)
    simulation = two_tickets()
    with daemon(home, simulation):
        simulation.run()

    first, second = reported(home)["tickets"]
    assert (len(first["messages"]), len(second["messages"])) == (0, 20)
    assert len(first["bars"]) > 5

    monkeypatch.setattr(history, "FACTS_KEPT", 10)
    with daemon(home, simulation) as chronicle:
        chronicle.stop(simulation.simulator.state.now)
    assert len(read_past(Layout(home).history, DAY).facts) == 10


def test_only_the_milestones_of_the_last_days_are_shown(tmp_path):
    with closing(RunHistory(tmp_path / "history.db")) as kept:
        for day, slug in ((0, "old"), (1, "long"), (20, "long"), (90, "")):
            kept.add(Noted(day * DAY, slug))
        kept.save()

    past = read_past(tmp_path / "history.db", 14 * DAY)
    assert [fact.slug for fact in past.facts] == ["long", "long", ""]


def test_what_found_no_room_is_written_later(home):
    simulation = calm([ticket(1)])
    with daemon(home, simulation) as chronicle:
        database = chronicle._history._database
        database.execute("PRAGMA query_only = ON")
        simulation.simulator.run(until=20 * MINUTE)
        assert not read_tallies(home, State())
        database.execute("PRAGMA query_only = OFF")
        simulation.run()

    [lane] = reported(home)["tickets"]
    assert {"plan", "build", "review"} <= {bar[2] for bar in lane["bars"]}


def test_a_damaged_history_stops_no_daemon(home):
    path, simulation = Layout(home).history, calm([ticket(1)])
    path.write_bytes(b"rubbish" * 1000)
    assert "cannot read the history" in invoke().output
    assert read_tallies(home, State()) == {}

    with daemon(home, simulation):
        simulation.run()
    assert len(reported(home)["tickets"]) == 1
    assert path.with_suffix(".damaged").read_bytes() == b"rubbish" * 1000


def test_a_newer_format_is_left_alone(home):
    path, simulation = Layout(home).history, calm([ticket(1)])
    with closing(sqlite3.connect(path)) as database:
        database.execute(f"PRAGMA user_version = {FORMAT + 1}")
    before = path.read_bytes()

    with daemon(home, simulation) as chronicle:
        simulation.run()
        assert chronicle.tallies["#1"].ended
    assert path.read_bytes() == before
    assert "upgrade huntaway" in invoke().output


@pytest.mark.parametrize("version", range(1, FORMAT + 1))
def test_a_history_of_each_format_opens_and_goes_on(home, version):
    """The samples are never made anew. Together they hold each kind of fact, and each stage."""
    script = (SAMPLES / f"{version}.sql").read_text(encoding="utf-8")
    with closing(sqlite3.connect(Layout(home).history)) as database:
        database.executescript(script)
    with daemon(home, calm([ticket(9)])) as chronicle:
        assert chronicle.tallies["#1"] == Tally(1000, 60_000, 1.5, 60_000)

    page, past = reported(home), read_past(Layout(home).history, DAY)
    assert [(each["id"], each["title"]) for each in page["tickets"]] == [("#1", "One")]
    assert (page["questions"][0]["answer"], page["costs"][0]["usd"]) == ("Yes", 1.5)
    assert page["texts"] == ["agent-m1-1", "repo", "repo.merge", "ticket: 1"]
    with closing(sqlite3.connect(Layout(home).history)) as database:
        assert database.execute("PRAGMA user_version").fetchone() == (FORMAT,)
    if version == FORMAT:
        assert [each["ends"] for each in page["trains"]] == [["#1 landed"]]
        assert set(map(type, past.facts)) == set(AnyFact.__args__)
        assert {getattr(fact, "stage", "queued") for fact in past.facts} == set(Stage)


def test_the_turns_of_the_first_format_are_still_shown():
    past = Past()
    for at, number in enumerate((1, 2)):
        past.add(Described(at, "m1", f"#{number}"))
        past.add(Moved(at, "m1", f"#{number}", "accepted", True, True, turn=number))
    past.add(Moved(MINUTE, "m1", "#1", "finished"))

    _, second = content_of(past, "", "", 2 * MINUTE, is_live=False).tickets
    assert [(bar.label, bar.causes) for bar in second.bars] == [
        ("Waits for the base, on which #1 lands", ("#1",)),
        ("Between stages", ()),
    ]


def test_the_command_says_what_stands_in_its_way(home, tmp_path):
    assert "Nothing has happened yet" in invoke().output
    simulation = calm([ticket(1)])
    with daemon(home, simulation):
        simulation.run()
    notes, page = tmp_path / "notes.md", tmp_path / "page.html"
    notes.write_text("mine")

    assert [invoke(path).exit_code for path in (page, page, notes)] == [0, 0, 2]
    assert notes.read_text() == "mine"
    assert "cannot write the report" in invoke(tmp_path / "no" / "page.html").output
