"""Whatever a user or a client can call is in the manual, since a release must keep it."""

import re
from pathlib import Path

import click
import msgspec
import pytest

from adapters.claude import operator_tools
from adapters.cli.main import main
from adapters.mcp.tools import READS, WRITES

DOCS = Path(__file__).parents[2] / "docs"
PAGES = {path.name: path.read_text(encoding="utf-8") for path in DOCS.glob("*.md")}


def code_in(page):
    """The words of its code blocks and code spans."""
    spans = re.findall(r"```.*?```|`[^`]+`", page, re.DOTALL)
    return {word for span in spans for word in re.findall(r"[\w-]+", span)}


def shown_below(group):
    context = click.Context(group)
    for name in group.list_commands(context):
        if not (command := group.get_command(context, name)).hidden:
            yield name, command
            if isinstance(command, click.Group):
                yield from shown_below(command)


def test_each_command_is_in_the_manual_and_each_option_on_a_page_that_names_its_command():
    pages, commands = [code_in(page) for page in PAGES.values()], list(shown_below(main))
    wanted = [{name} for name, _ in commands] + [
        {name, spelling}
        for name, command in commands
        for option in command.params
        if isinstance(option, click.Option) and not option.hidden
        for spelling in option.opts
    ]
    assert {"lease", "--clear"} in wanted
    assert not [words for words in wanted if not any(words <= page for page in pages)]


@pytest.mark.parametrize("name", [*READS, *WRITES])
def test_each_tool_of_the_board_is_in_the_manual_with_all_that_it_takes(name):
    kinds = (READS | WRITES)[name].kinds
    fields = {each.encode_name for kind in kinds.values() for each in msgspec.structs.fields(kind)}
    assert not {name, *kinds, *fields} - code_in(PAGES["mcp.md"])


def test_each_tool_of_the_operator_is_in_the_manual():
    assert any(operator_tools.TOOLS.keys() <= code_in(page) for page in PAGES.values())
