"""The board with no milestone, and beside milestones that come later."""

from adapters.daemon.storage import read_state
from tests.daemon.bench import CONFIG, bench_of, plan_of, until
from tests.daemon.board_tools.board import Caller, board_of

ASKED = {"question": "Which?", "options": [{"key": "one"}, {"key": "other"}]}


def test_the_boards_own_work_outlasts_a_first_run_and_a_switch_of_tracker():
    with board_of(config=None) as bench:
        bench("task", "add", "Mine")
        bench("assign", "Tidy up", "--done", "It is tidy.", "--proposal")
        ann = Caller(bench)
        mine = ann.read("items_read", "search", query="Mine")["items"][0]["itemId"]
        ann.write("notes_write", "upsert", itemId=mine, key="why", body="Because.")
        decision = ann.write("runs_write", "raise", itemId=mine, block=True, **ASKED)["decisionId"]
        until(lambda: bench.status().open_questions == 2)
        inbox = bench.json("inbox")
        assert (inbox["reports"], inbox["blocked"]) == ([], [])  # not a word of herdr

        bench.home.config.write_text(CONFIG)
        bench.start()
        until(lambda: bench.status().milestones[0].life == "done")
        ann.write("deps_write", "create", to=mine, **{"from": "#1"})
        ann.write("notes_write", "upsert", itemId="#1", key="old", body="Of the plan's ticket.")

        bench("run", "M1", "--yes")
        until(lambda: bench.stages() == ["finished"])
        assert "old" not in str(ann.read("notes_read", "list", itemId="#1"))
        assert ann.read("deps_read", "list", item=mine)["items"] == []
        assert ann.read("notes_read", "get", itemId=mine, key="why")["body"] == "Because."
        assert [each.id for each in bench.status().assignments] == ["T-1"]
        bench("answer", decision, "b")
        until(lambda: ann.read("items_read", "get", itemId=mine)["resumable"])
        assert read_state(bench.home).cells["inbox"].actor.home == "https://github.com/acme/widgets"
        assert bench.json("replay")["same"]


def test_a_session_has_its_own_task_and_the_operators_has_the_directors_reads():
    settings = "[sessions]\noperator = true\n[approval]\nevery_plan = true"
    with bench_of(plan_of('title = "One"', 'title = "Two"', settings=settings)) as bench:
        bench.start()
        until(lambda: bench.status().open_questions == 2)
        agent, operator, stranger = (
            Caller(bench, name, "session") for name in ("agent-m1-1", "operator-m1", "agent-m9-9")
        )
        agent.write("notes_write", "upsert", itemId="#1", key="aside", body="Mine.")
        assert agent.read("items_read", "context", itemId="#1")["item"]["title"] == "One"
        [question, _] = until(lambda: operator("runs_read", select="decisions").get("data"))[
            "items"
        ]
        answer = {"op": "answer", "decisionId": question["decisionId"], "text": "Yes."}

        note = agent.attempt("notes_write", "upsert", itemId="#2", key="aside", body="Yours.")
        refusals = (
            note,
            agent("items_read", select="get", itemId="#2"),
            agent("items_read", select="list"),
            agent("runs_write", **answer),
            operator("runs_write", select="decisions", **answer),
            operator("items_read", select="context", itemId="#1"),
            stranger("items_read", select="get", itemId="#1"),
        )
        assert {each["error"]["code"] for each in refusals} == {"forbidden"}
        assert bench.status().open_questions == 2
