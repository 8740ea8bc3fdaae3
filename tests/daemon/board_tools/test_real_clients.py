"""`huntaway mcp` as a process, under the SDK's client and under Claude Code."""

import json
import os
import signal
import subprocess

import anyio
import pytest
from jsonschema import Draft202012Validator

from adapters.daemon.board_tools.envelope import MAX_BYTES, MAX_NESTING
from adapters.daemon.lock import is_locked
from tests.daemon.board_tools.board import Caller, board_of, client_of
from tests.standins import model
from tests.standins.tools import HUNTAWAY, tool

ITEM, PARENT, DECISION, RUN = "4b7d0e19", "98d452e9", "7c9e6679", "7c41e0a2"

SEARCH = {
    "tool": "items_read",
    "select": "search",
    "args": {"query": "OAuth login", "kinds": ["item"], "limit": 5},
}
CONTEXT = {"tool": "items_read", "select": "context", "args": {"itemId": ITEM}}
NOTE = {
    "tool": "notes_write",
    "op": "upsert",
    "args": {
        "itemId": ITEM,
        "key": "implementation-notes",
        "role": "work",
        "body": "Added the retry policy in client.kt; tests cover 503 and timeout.",
    },
}
START = {
    "tool": "advance",
    "op": "transition",
    "args": {"itemId": ITEM, "trigger": "start", "summary": "Implementation finished"},
}
BLOCK = {
    "tool": "advance",
    "op": "transition",
    "args": {
        "itemId": ITEM,
        "trigger": "block",
        "reason": "awaiting_decision",
        "decisionId": DECISION,
    },
}
BLOCKED = {"tool": "items_read", "select": "blocked", "args": {"ancestorId": PARENT}}
NEXT = {"tool": "items_read", "select": "next", "args": {"role": "queue", "limit": 3}}
FRONTIER = {"tool": "runs_read", "select": "frontier", "args": {"runId": RUN}}


@pytest.fixture(scope="module")
def bench():
    with board_of() as bench:
        yield bench


def first(envelope):
    return envelope["data"]["results"][0]


async def test_the_gated_flow_with_a_decision_and_a_run(bench):
    async with client_of(bench) as client, client_of(bench, "--director") as director:
        assert len(client.tools) == 9
        # It names the principal, which differs although the two clients call themselves the same.
        assert client.tools["runs_write"].description != director.tools["runs_write"].description
        for offered in client.tools.values():
            Draft202012Validator.check_schema(offered.input_schema)
        create = {"tool": "items_write", "op": "create"}
        await client(create | {"id": PARENT, "title": "Feature: Auth System"})
        await client(
            create | {"id": ITEM, "title": "OAuth login", "type": "feature", "parentId": PARENT}
        )
        tests = first(await client(create | {"title": "Write tests", "parentId": PARENT}))["id"]
        await client.write("deps_write", "create", to=tests, unblockAt="work", **{"from": ITEM})

        assert [hit["itemId"] for hit in (await client(SEARCH))["data"]["items"]] == [ITEM]
        context = (await client(CONTEXT))["data"]
        assert (context["role"], context["canAdvance"]) == ("queue", False)
        assert (context["missing"], context["guidance"]) == (
            ["feature-summary"],
            "Say what it is for.",
        )
        refused = await client(START)
        assert refused["error"].keys() == {"code", "kind", "message"}
        assert (refused["error"]["code"], refused["data"]["summary"]) == (
            "partial_failure",
            {"ok": 0, "failed": 1},
        )
        error = first(refused)["error"]
        assert (error["code"], error["kind"]) == ("gate_blocked", "permanent")
        assert error["detail"]["missing"][0]["key"] == "feature-summary"
        assert "notes_write" in error["fix"]
        [waiting] = (await client(BLOCKED))["data"]["items"]
        assert (waiting["blockType"], waiting["blockers"][0]["threshold"]) == ("dependency", "work")

        note = {"itemId": ITEM, "key": "feature-summary", "role": "queue", "body": "To log in."}
        await client.write("notes_write", "upsert", **note)
        assert (await client(CONTEXT))["data"]["canAdvance"]
        started = first(await client(START))
        assert (started["previousRole"], started["newRole"]) == ("queue", "work")
        assert [(each["title"], each["applied"]) for each in started["cascades"]] == [
            ("Feature: Auth System", True)
        ]
        assert started["unblocked"] == [{"itemId": tests, "title": "Write tests"}]
        expected = [each["key"] for each in started["expectedNotes"]]
        assert expected == ["implementation-notes", "session-tracking"]
        assert first(await client(NOTE))["guidanceKey"] == "session-tracking"
        assert [each["id"] for each in (await client(NEXT))["data"]["items"]] == [tests[:8]]

        [fault] = first(await client(BLOCK))["error"]["detail"]["fields"]
        assert fault["field"] == "/decisionId"
        asked = {"question": "Which provider?", "options": [{"key": "a"}, {"key": "b"}]}
        raised = await client.write("runs_write", "raise", id=DECISION, itemId=ITEM, **asked)
        assert first(await client(BLOCK))["newRole"] == "blocked"
        context = (await client(CONTEXT))["data"]
        assert context["blockedReason"] == "awaiting_decision"
        assert context["decisionId"] == raised["decisionId"]

        assert (await director(CONTEXT))["error"]["code"] == "forbidden"
        assert first(await director(NOTE))["error"]["code"] == "forbidden"
        assert not (await client({"tool": "runs_read", "select": "decisions"}))["ok"]
        [pending] = (await director.read("runs_read", "decisions"))["items"]
        await director.write("runs_write", "answer", decisionId=pending["decisionId"], option="b")
        [entry] = (await director(BLOCKED))["data"]["items"][:1]
        assert (entry["blockType"], entry["resumable"]) == ("explicit", True)
        resumed = await client.write("advance", "transition", itemId=ITEM, trigger="resume")
        assert resumed["newRole"] == "work"

        assert (await client.write("runs_write", "open", id=RUN, items=[tests]))["ok"]
        frontier = (await client(FRONTIER))["data"]
        assert frontier == {
            "ready": [{"itemId": tests[:8], "title": "Write tests"}],
            "inFlight": [],
            "waiting": [],
        }


async def test_with_no_config_it_starts_the_daemon_and_outlasts_it():
    with board_of(config=None) as bench:
        other = Caller(bench)
        async with client_of(bench) as client:
            item = (await client.write("items_write", "create", title="Mine"))["id"]
            assert (await client.write("advance", "claim", itemId=item))["ok"]
            held = other.attempt("advance", "claim", itemId=item)["error"]
            assert (held["code"], held["kind"]) == ("claim_held", "transient")
            assert held["retryAfterMs"] > 0

            def kill_soon():
                anyio.from_thread.run(anyio.sleep, 0.5)
                os.kill(doomed, signal.SIGKILL)

            os.kill(doomed := bench.pid, signal.SIGSTOP)
            call = {"tool": "items_write", "op": "create", "title": "Twice", "idempotencyKey": "k"}
            async with anyio.create_task_group() as tasks:
                tasks.start_soon(anyio.to_thread.run_sync, kill_soon)
                error = (await client(call))["error"]
            assert (error["code"], error["kind"]) == ("internal", "transient")
            assert is_locked(bench.home)
            assert bench.pid != doomed
            assert (await client(call))["ok"]
            titles = [each["title"] for each in other.read("items_read", "list")["items"]]
            assert titles == ["Mine", "Twice"]


@pytest.fixture(scope="module")
def in_a_session():
    """One server that is spoken to line by line, as no client would send such lines."""
    hello = {
        "protocolVersion": "2025-06-18",
        "capabilities": {},
        "clientInfo": {"name": "a test", "version": "1"},
    }
    with board_of() as bench:
        bench.env["HUNTAWAY_SESSION"] = "agent-m1-1"
        with bench.popen("mcp", "--director") as server:

            def exchange(method, params):
                request = f'{{"jsonrpc":"2.0","id":1,"method":"{method}","params":{params}}}'
                print(request, file=server.stdin, flush=True)
                return json.loads(server.stdout.readline())["result"]

            exchange("initialize", json.dumps(hello))
            print('{"jsonrpc":"2.0","method":"notifications/initialized"}', file=server.stdin)
            yield bench, exchange
        assert server.returncode == 0


def test_too_much_or_too_deep_is_told_the_limit(in_a_session):
    _, exchange = in_a_session
    call = json.dumps({"name": "notes_write", "arguments": {"op": "upsert", "body": "BODY"}})
    for body, limit in (
        ("[" * 20 + "]" * 20, MAX_NESTING),
        ('{"a":[' * 50_000 + '"]}"' + "]}" * 50_000, MAX_NESTING),
        (json.dumps("[" * 5_000_000), MAX_BYTES),
    ):
        error = exchange("tools/call", call.replace('"BODY"', body))["structuredContent"]["error"]
        assert (error["code"], error["detail"]["limit"]) == ("payload_too_large", limit)


def test_in_a_session_of_huntaways_it_is_no_director_and_starts_no_daemon(in_a_session):
    bench, exchange = in_a_session
    offered = [each["name"] for each in exchange("tools/list", "{}")["tools"]]
    assert offered == ["items_read", "notes_read", "notes_write"]
    call = json.dumps({"name": "items_read", "arguments": NEXT})
    error = exchange("tools/call", call)["structuredContent"]["error"]
    assert (error["code"], error["kind"]) == ("unavailable", "shedding")
    assert not is_locked(bench.home)


def test_claude_code_walks_the_gated_flow(bench):
    bench("task", "list")  # starts the daemon in the bench's environment
    item = Caller(bench).create("Sign-up", type="feature")[:8]
    seen = []

    def use(name, **arguments):
        yield model.ToolCall(f"mcp__board__{name}", arguments)
        # Claude Code may add words of its own.
        seen.append(json.JSONDecoder().raw_decode(list(scripted.results.values())[-1])[0])

    def script(turn):
        start = {"op": "transition", "itemId": item, "trigger": "start"}
        yield from use("items_read", select="context", itemId=item)
        yield from use("advance", ops=[start])
        note = {"itemId": item, "key": seen[0]["data"]["guidanceKey"], "body": "To sign up."}
        yield from use("notes_write", op="upsert", args=note)
        yield from use("items_read", select="context", args={"itemId": item})
        yield from use("advance", ops=[start])

    board = {"command": str(HUNTAWAY), "args": ["mcp"], "alwaysLoad": True}
    servers = {"mcpServers": {"board": board}}
    # On a busy machine the first turn would begin before the server has started.
    env = bench.env | {"MCP_CONNECT_TIMEOUT_MS": "90000", "MCP_TIMEOUT": "90000"}
    with model.ScriptedModel(script) as scripted:
        home = bench.repository.with_name("home")
        subprocess.run(
            [
                *(tool("claude"), "--mcp-config", json.dumps(servers), "--strict-mcp-config"),
                *("--allowedTools", "mcp__board", "Bash", "-p", "[huntaway 1] walk"),
            ],
            cwd=bench.repository,
            env=env | model.claude_environment(home, scripted, [bench.repository]),
            stdin=subprocess.DEVNULL,
            timeout=120,
            check=True,
        )

    before, refused, _, after, started = seen
    assert (before["data"]["canAdvance"], after["data"]["canAdvance"]) == (False, True)
    assert first(refused)["error"]["code"] == "gate_blocked"
    assert first(started)["newRole"] == "work"
    [note] = Caller(bench).read("notes_read", "list", itemId=item)["items"]
    assert note["author"].startswith("claude-code-")
