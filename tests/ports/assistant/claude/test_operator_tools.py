"""The operator's tools, from a real MCP client to a real daemon whose ports are twins."""

import json
import os
from contextlib import asynccontextmanager
from unittest import mock

import pytest
from mcp import ClientSession, StdioServerParameters
from mcp.client.stdio import stdio_client

from actors.ports.assistant import Prepare
from adapters.ports.assistant.claude.permissions import narrow
from adapters.ports.assistant.core.launches import Launched, Launches
from adapters.ports.assistant.core.mailbox import SERVER
from adapters.ui.mcp.operator_tools import BOARD_TOOLS, TOOLS
from tests.daemon.bench import bench_of, plan_of, until
from tests.standins.tools import HUNTAWAY

ALL_TOOLS = (*TOOLS, *BOARD_TOOLS)
SETTINGS = "[sessions]\noperator = true\n[approval]\nevery_plan = true"

# The twins live in the daemon's process, so the user's typing reaches them through a file.
KEYBOARD = """
import os, pathlib
from actors.ports.assistant import ReadTyped, Said, Typed
from adapters.sim.twins.assistant import AssistantTwin
serve, typed = AssistantTwin.serve, pathlib.Path(os.environ["TWINS_PLAN"]).with_name("typed")

def with_a_keyboard(self, request, ask, ctx):
    if request == ReadTyped("operator-m1") and typed.exists():
        return Typed((Said(typed.stat().st_mtime_ns // 10**6, typed.read_text()),))
    return serve(self, request, ask, ctx)

AssistantTwin.serve = with_a_keyboard
run()
"""


@pytest.fixture(scope="module")
def bench():
    with bench_of(plan_of('title = "Read fields"', settings=SETTINGS)) as bench:
        bench.script.write_text(bench.script.read_text().removesuffix("run()\n") + KEYBOARD)
        bench.start()
        until(lambda: bench.status().open_questions)
        yield bench


def launch(bench, session, role):
    with mock.patch.dict(os.environ, bench.env):
        launches = Launches(bench.home)
        folder = launches.new_folder()
        prepare = Prepare(session, role, "claude", str(bench.repository), "")
        launches.replace(Launched(prepare, folder.path.name, ()))
    return folder.path


@asynccontextmanager
async def client_of(bench, token):
    args = ["session-tools", "--session", str(token)]
    env = bench.env | {"HUNTAWAY_SESSION": "a session"}
    server = StdioServerParameters(command=str(HUNTAWAY), args=args, env=env, cwd=bench.repository)
    async with stdio_client(server) as streams, ClientSession(*streams) as client:
        await client.initialize()
        yield client


async def call(client, tool, *, fails=False, **arguments):
    result = await client.call_tool(tool, arguments)
    assert result.is_error == fails, result.content
    return result.content[0].text


@pytest.mark.trio
async def test_an_agents_token_has_none_of_them(bench):
    async with client_of(bench, launch(bench, "agent-m1-1", "agent")) as client:
        assert [tool.name for tool in (await client.list_tools()).tools] == ["report"]
        for tool in ALL_TOOLS:
            assert "only the operator's" in await call(client, tool, fails=True)


@pytest.mark.trio
async def test_the_operator_reads_the_inbox_and_passes_on_what_the_user_typed(bench):
    async with client_of(bench, launch(bench, "operator-m1", "operator")) as client:
        assert [tool.name for tool in (await client.list_tools()).tools] == ["report", *ALL_TOOLS]
        [question] = json.loads(await call(client, "inbox"))["questions"]
        shown = json.loads(await call(client, "show", item=question["id"]))
        assert shown["id"] == question["item"]
        [ticket] = json.loads(await call(client, "status"))["tickets"]
        assert ticket["stage"] == "awaiting_plan_review"

        decisions = json.loads(await call(client, "runs_read", select="decisions"))["data"]
        assert [each["decisionId"] for each in decisions["items"]] == [question["id"]]

        assert "`words`" in await call(client, "pass_on", fails=True, question=question["id"])
        answer = {"question": question["id"], "words": "a"}
        assert "no whole message" in await call(client, "pass_on", fails=True, **answer)
        bench.plan.with_name("typed").write_text("That plan looks right.\na")
        assert "goes to agent-m1-1" in await call(client, "pass_on", **answer)
        until(lambda: bench.stages() == ["finished"])

        launch(bench, "operator-m1", "operator")
        assert "current session" in await call(client, "inbox", fails=True)


@pytest.mark.parametrize("role", ["operator", "planner", "orchestrator", "agent", "reviewer"])
def test_only_the_operator_may_call_them_unprompted(role, tmp_path):
    allowed = {rule for rule in narrow(role, tmp_path, (), (), ())["allow"] if "mcp__" in rule}
    assert allowed == {f"mcp__{SERVER}__{tool}" for tool in ALL_TOOLS if role == "operator"}
