"""The MCP server that gives a session its tools. The one for reports needs no daemon."""

from contextlib import suppress
from pathlib import Path
from typing import Any

import anyio
from mcp import types
from mcp.server import Server
from mcp.server.context import ServerRequestContext
from mcp.server.stdio import stdio_server

from adapters.ports.assistant.core.events import ToolOffered
from adapters.ports.assistant.core.folder import Folder
from adapters.ports.assistant.core.mailbox import (
    SERVER,
    TOOL,
    MailboxError,
    open_folder,
    submit,
)
from adapters.ports.prompts.reports import REPORT_SCHEMA
from adapters.support.errors import SetupError
from adapters.ui.mcp import operator_tools

DESCRIPTION = (
    "Gives huntaway the result of its last message, or your questions for the user. "
    "Call it once for each message: huntaway reads nothing else that you write."
)


async def serve(token: Path) -> None:
    async def list_tools(
        _: ServerRequestContext[Any], params: types.PaginatedRequestParams | None
    ) -> types.ListToolsResult:
        with suppress(OSError):  # the first message is then only late
            folder = Folder(token)
            folder.record(ToolOffered())
            folder.ring()
        tool = types.Tool(name=TOOL, description=DESCRIPTION, input_schema=REPORT_SCHEMA)
        return types.ListToolsResult(tools=[tool, *_tools_of_role(token)])

    async def call_tool(
        _: ServerRequestContext[Any], params: types.CallToolRequestParams
    ) -> types.CallToolResult:
        name, arguments = params.name, params.arguments or {}
        try:
            if name == TOOL:
                return _result(submit(open_folder(token), arguments))
            if name in operator_tools.TOOLS:
                text = await anyio.to_thread.run_sync(operator_tools.call, name, arguments, token)
                return _result(text)
            if name in operator_tools.BOARD_TOOLS:
                from adapters.ui.mcp.server import result_of

                read = operator_tools.read_board
                return result_of(await anyio.to_thread.run_sync(read, name, arguments, token))
        except (MailboxError, SetupError) as error:
            return _result(str(error), is_error=True)
        offered = ", ".join((TOOL, *(tool.name for tool in _tools_of_role(token))))
        return _result(f"There is no tool {name}. You have: {offered}.", is_error=True)

    server = Server(SERVER, on_list_tools=list_tools, on_call_tool=call_tool)
    async with stdio_server() as (incoming, outgoing):
        await server.run(incoming, outgoing, server.create_initialization_options())


def _tools_of_role(token: Path) -> list[types.Tool]:
    with suppress(OSError, SetupError):  # the report tool must be offered whatever happens
        if operator_tools.host_of(token):
            from adapters.ui.mcp.schemas import (
                describe_to_the_operator,  # no other role waits for it
            )

            schema = operator_tools.input_schema
            own = [
                types.Tool(name=name, description=tool.__doc__, input_schema=schema(tool))
                for name, tool in operator_tools.TOOLS.items()
            ]
            return [*own, *map(describe_to_the_operator, operator_tools.BOARD_TOOLS)]
    return []


def _result(text: str, is_error: bool = False) -> types.CallToolResult:
    return types.CallToolResult(content=[types.TextContent(text=text)], is_error=is_error)
