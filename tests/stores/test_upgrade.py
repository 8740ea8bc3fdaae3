"""A run that release 0a563e7 left at any moment goes on, and lands each ticket once."""

import json
import sqlite3
from collections import Counter
from contextlib import closing

import pytest

from actors.agent.agent import Agent
from actors.base import names, words
from actors.base.config import Landing
from actors.base.items import Raise
from actors.board.findings import those
from actors.board.task import TASKS, Reviewed
from actors.ports.forge import RerunChecks
from actors.ports.repo import Publish, Revert, VerifyCommit
from actors.session.denial import Denial
from actors.session.tabs import TABS
from adapters.daemon import storage
from adapters.ports.assistant.claude.kind import ClaudeCode
from adapters.project.home import Home
from adapters.sim.forecast.history import read_history
from adapters.sim.simulation import CLIENT
from adapters.sim.twins.history import TRUNK, WORKTREES
from adapters.ui.live_forecast import forecast_saved
from runtime import MINUTE, snapshot
from tests.stores.upgrading import IS_SWEEP, Upgraded, moments, put_store

MOST_STEPS = 100_000


@pytest.fixture
def home(tmp_path):
    return Home(tmp_path, tmp_path / "state")


@pytest.fixture
def upgraded(home):
    def upgrade(moment):
        put_store(moment, home)
        return Upgraded(moment, home)

    return upgrade


def tickets(run):
    return {task.number: task for _, task in run.state.rows(TASKS).items() if task.number}


def actors_of(run, kind):
    return [cell.actor for cell in run.state.cells.values() if isinstance(cell.actor, kind)]


def delivered(run, *kinds):
    """The list grows as the run goes on."""
    bodies = []

    def note(record):
        if isinstance(record.envelope.body, kinds):
            bodies.append(record.envelope.body)

    run.observers.append(note)
    return bodies


def stored(path, query, *values):
    with closing(sqlite3.connect(path)) as db, db:
        return db.execute(query, values).fetchall()


def finish(run):
    for ticket in tickets(run).values():
        if ticket.parked:
            run.admit(CLIENT, names.INBOX, words.RetryTicket(ticket.id), ask=True)
    assert run.run(steps=MOST_STEPS) < MOST_STEPS


def landings(run):
    return Counter(commit.ticket for _, commit in run.state.rows(TRUNK).items() if commit.ticket)


@pytest.mark.parametrize("moment", moments())
def test_the_run_finishes_with_each_ticket_landed_once(moment, upgraded):
    run = upgraded(moment)
    finish(run)

    assert {ticket.stage for ticket in tickets(run).values()} == {"finished"}
    assert set(landings(run).values()) == {1}
    # In a sweep, the user may close a ticket whose sessions keep committing nothing.
    built = {number for number, each in tickets(run).items() if each.work.reviews}
    assert landings(run).keys() >= (built if IS_SWEEP else {1, 2, 3})
    for _, kept in run.state.rows(WORKTREES).items():  # only if somebody merged another head
        work = tickets(run)[kept.ticket].work
        assert work.merged_head not in ("", work.head)
    assert not [tab for _, tab in run.state.rows(TABS).items() if tab.seat.voice.slug == "m1"]


@pytest.mark.parametrize(
    "moment", ["direct-conflict-found", "pull-second-round", "troubled-denied"]
)
def test_every_row_and_all_history_is_kept(moment, home):
    path = put_store(moment, home)
    envelope = "CAST(json_extract(CAST(value AS TEXT), '$.envelope') AS BLOB)"
    stored(path, f"INSERT INTO set_aside SELECT id, {envelope}, 'a bug' FROM journal")
    queries = (
        "SELECT name, key, value FROM rows WHERE name NOT IN ('tasks', 'tabs') ORDER BY 1, 2",
        "SELECT key, json_remove(CAST(value AS TEXT), '$.kind') FROM rows WHERE name = 'tabs'"
        " ORDER BY 1",
        "SELECT key FROM rows WHERE name = 'tasks' ORDER BY 1",
        "SELECT id FROM journal",
        "SELECT id, error FROM set_aside",
    )
    before = [stored(path, query) for query in queries]

    with storage.open_to_write(home) as store:
        assert any(read_history(store.journal()).lengths.values())
    assert [stored(path, query) for query in queries] == before


@pytest.mark.parametrize(
    "moment", ["direct-question-open", "lost-halted-after-its-push", "user-theirs-to-merge"]
)
def test_a_question_stays_open_under_its_id(moment, upgraded):
    run = upgraded(moment)
    asked = {each.id: each.block for each in tickets(run).values() if each.block}
    run.run(until=run.state.now + MINUTE)

    assert {key: run.state.rows(TASKS)[key].block for key in asked} == asked != {}


@pytest.mark.parametrize("moment", ["dismissal-reading-the-issue", "dismissal-accepted"])
def test_a_dismissal_that_has_not_landed_goes_to_a_reviewer(moment, upgraded):
    run = upgraded(moment)
    unheard = [
        n
        for n, task in tickets(run).items()
        if not task.has_landed and those(task.work.findings, "disputed")
    ]
    finish(run)

    assert unheard
    assert not any(those(tickets(run)[number].work.findings, "disputed") for number in unheard)


def test_what_the_release_landed_can_be_undone(upgraded):
    run = upgraded("direct-awaiting-ci")
    [ticket] = [each for each in tickets(run).values() if each.has_landed]
    reverts = delivered(run, Revert)
    run.admit(CLIENT, names.INBOX, words.Undo(ticket.id), ask=True)
    finish(run)

    [revert] = reverts
    assert (revert.before, revert.after) == (ticket.work.base, ticket.work.head)
    assert tickets(run)[revert.ticket].stage == "finished"


def test_a_review_that_holds_is_known_as_the_last(upgraded):
    run = upgraded("direct-before-the-push")
    [work] = [each.work for each in tickets(run).values() if each.stage == "accepted"]
    assert work.last_review == Reviewed(work.base, work.head)


def test_a_push_that_was_under_way_is_proved_first_and_then_replaced(upgraded):
    run = upgraded("pull-between-push-and-record")
    [ticket] = [each for each in tickets(run).values() if each.stage == "accepted"]
    requests = delivered(run, VerifyCommit, Publish)
    finish(run)

    publish = next(each for each in requests if getattr(each, "ticket", 0) == ticket.number)
    before = requests[: requests.index(publish)]
    assert ticket.work.head in [each.commit for each in before if isinstance(each, VerifyCommit)]
    assert ticket.work.head in publish.replaces


def test_a_ticket_in_the_merge_queue_cannot_be_aborted(upgraded):
    run = upgraded("queue-waiting")
    [ticket] = [each for each in tickets(run).values() if each.stage == "merging"]
    run.admit(CLIENT, names.INBOX, words.AbortTicket(ticket.id), ask=True)
    finish(run)

    assert tickets(run)[ticket.number].stage == "finished"


def test_a_rerun_that_was_under_way_keeps_its_key(upgraded):
    run = upgraded("troubled-checks-rerun")
    [begun] = [w.request for w in run.state.waits.values() if isinstance(w.request, RerunChecks)]
    reruns = delivered(run, RerunChecks)
    finish(run)

    assert [each.key for each in reruns if each.commit == begun.commit] == [begun.key]


def test_a_stored_config_means_what_it_meant(upgraded):
    landings = {
        agent.charge.config.landing for agent in actors_of(upgraded("direct-executing"), Agent)
    }
    assert landings == {Landing(update="always", join=())}


def test_a_stored_denial_gets_its_hints(upgraded):
    denials = actors_of(upgraded("troubled-denied"), Denial)
    assert {each.denied.hints for each in denials} == {ClaudeCode.denial_hints}


def test_a_ticket_that_was_landing_an_empty_branch_has_nothing_to_land(home):
    path = put_store("direct-before-the-push", home)
    for key, row in stored(path, "SELECT key, value FROM rows WHERE name = 'tasks'"):
        if (task := json.loads(row))["stage"] == "merging":
            task["work"]["patch"], emptied = "", key
            update = "UPDATE rows SET value = ? WHERE name = 'tasks' AND key = ?"
            stored(path, update, json.dumps(task).encode(), key)
    run = Upgraded("direct-before-the-push", home)
    raised = delivered(run, Raise)
    run.run(until=run.state.now + MINUTE)

    events = [question.event for each in raised for question in each.questions]
    assert f"{emptied} has no change to land. The base holds it already." in events


@pytest.mark.parametrize("moment", ["direct-between-push-and-record", "queue-waiting"])
def test_a_forecast_is_made_before_the_store_is_migrated(moment, home):
    put_store(moment, home)
    with storage.reading(home) as store:
        saved, journal = snapshot.save(store.load()), list(store.journal())

    assert forecast_saved(saved, journal, runs=1).finish is not None
