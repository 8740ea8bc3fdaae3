"""A repository that has never run a milestone, and clients of its board."""

import json
from contextlib import asynccontextmanager, contextmanager

from jsonschema import Draft202012Validator
from mcp import ClientSession, StdioServerParameters
from mcp.client.stdio import stdio_client

from adapters.daemon.api import Who
from adapters.ui.mcp import client
from tests.daemon.bench import bench_of, plan_of
from tests.standins.tools import HUNTAWAY

CONFIG = """
[repo]
base = "main"

[board.schemas.feature]
notes = [
  { key = "feature-summary", role = "queue", required = true, guidance = "Say what it is for." },
  { key = "implementation-notes", role = "work", required = true, guidance = "Say what changed." },
  { key = "session-tracking", role = "work", required = true },
  { key = "verdict", role = "review" },
]

[board.schemas.seated]
seats = [{ name = "builder", phase = "work", enters = true }]

[board.schemas.checked]
seats = [{ name = "builder", phase = "work" }]
notes = [
  { key = "changes", role = "work", seat = "builder" },
  { key = "verdict", role = "review", independent_of = ["builder"] },
]

[board.traits.migration]
resources = [{ key = "staging-db" }]
"""


@contextmanager
def board_of(config=CONFIG):
    """Its daemon has the live ports, and finds no herdr."""
    with bench_of(plan_of('title = "One"')) as bench:
        if config:
            bench.home.config.write_text(config)
        else:
            bench.home.config.unlink()
        yield bench


def require_envelope(envelope):
    assert "null" not in json.dumps(envelope)
    assert envelope.keys() <= {"ok", "data", "error", "meta"}
    assert envelope["meta"].keys() == {"reqId"}
    assert envelope["ok"] == ("error" not in envelope)
    return envelope


class Client:
    def __init__(self, session, tools):
        self.session, self.tools = session, tools

    async def __call__(self, call):
        """`call` names its tool, and must fit the schema that the server gave for it."""
        Draft202012Validator(self.tools[call["tool"]].input_schema).validate(call)
        return await self.unchecked(call["tool"], call)

    async def unchecked(self, tool, arguments):
        result = await self.session.call_tool(tool, arguments)
        envelope = require_envelope(json.loads(result.content[0].text))
        assert (result.structured_content, result.is_error) == (envelope, not envelope["ok"])
        return envelope

    async def read(self, tool, select, **arguments):
        envelope = await self({"tool": tool, "select": select, **arguments})
        assert envelope["ok"], envelope
        return envelope["data"]

    async def write(self, tool, op, **arguments):
        """The op's own result, also if it failed."""
        return (await self({"tool": tool, "ops": [{"op": op, **arguments}]}))["data"]["results"][0]


@asynccontextmanager
async def client_of(bench, *options, **env):
    server = StdioServerParameters(
        command=str(HUNTAWAY), args=["mcp", *options], env=bench.env | env, cwd=bench.repository
    )
    async with stdio_client(server) as streams, ClientSession(*streams) as session:
        await session.initialize()
        yield Client(session, {tool.name: tool for tool in (await session.list_tools()).tools})


class Caller:
    """Goes through the same door as the server, which takes a second to start."""

    def __init__(self, bench, name="ann", profile="agent"):
        self.home, self.who = bench.home, Who(name, profile)

    def __call__(self, tool, /, **arguments):
        return require_envelope(client.use(self.home, self.who, tool, arguments))

    def read(self, tool, select, **arguments):
        envelope = self(tool, select=select, **arguments)
        assert envelope["ok"], envelope
        return envelope["data"]

    def attempt(self, tool, op, **arguments):
        return self(tool, op=op, **arguments)["data"]["results"][0]

    def write(self, tool, op, **arguments):
        result = self.attempt(tool, op, **arguments)
        assert result["ok"], result
        return result

    def create(self, title, **fields):
        return self.write("items_write", "create", title=title, **fields)["id"]
