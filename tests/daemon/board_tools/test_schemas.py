"""The limits that MCP clients and model APIs put on how a tool is described."""

import pytest
from jsonschema import Draft202012Validator

from adapters.daemon.board_tools.tools import READS, WRITES
from adapters.ui.mcp.schemas import describe
from adapters.ui.mcp.server import INSTRUCTIONS

KEPT_BYTES = 2048  # Claude Code cuts off the rest


def nodes(schema):
    yield schema
    below = (*schema.get("properties", {}).values(), *schema.get("anyOf", ()), schema.get("items"))
    for each in filter(None, below):
        yield from nodes(each)


@pytest.mark.parametrize("name", [*READS, *WRITES])
def test_a_tool_reaches_any_model_whole(name):
    tool = describe(name, principal="p" * 64)
    assert max(len(text.encode()) for text in (tool.description, INSTRUCTIONS)) <= KEPT_BYTES
    Draft202012Validator.check_schema(tool.input_schema)
    assert not tool.input_schema.keys() & {"anyOf", "oneOf", "allOf"}
    assert all("items" in each for each in nodes(tool.input_schema) if each.get("type") == "array")
