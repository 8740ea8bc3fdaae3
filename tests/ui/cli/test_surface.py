"""Whatever a user or a client can call is in the manual, since a release must keep it."""

import re

import click
import msgspec
import pytest
from msgspec import inspect

from actors.base.config import Config
from adapters import testkit
from adapters.daemon.board_tools.tools import READS, WRITES
from adapters.ports.prompts.filters import FILTERS
from adapters.ports.prompts.samples import SAMPLES
from adapters.project.plans.plan_file import MILESTONE_KEYS, PLAN_KEYS, TICKET_KEYS
from adapters.project.plans.simulation import SimulationSettings
from adapters.project.settings import Setup
from adapters.ui.cli.main import main
from adapters.ui.mcp import operator_tools
from tests.checkout import ROOT

DOCS = ROOT / "docs"
PAGES = {path.name: path.read_text(encoding="utf-8") for path in DOCS.rglob("*.md")}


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


def keys_of(kind, above=()):
    """Each key of a table of settings, with those of the tables around it."""
    match kind:
        case inspect.StructType(fields=fields):
            for field in fields:
                yield (key := (*above, field.encode_name))
                yield from keys_of(field.type, key)
        case inspect.Metadata(each) | inspect.CollectionType(each) | inspect.DictType(_, each):
            yield from keys_of(each, above)
        case inspect.UnionType(types):
            for each in types:
                yield from keys_of(each, above)


def test_each_setting_is_on_a_page_of_settings():
    pages = [code_in(PAGES[f"{name}.md"]) for name in ("config", "board", "runs", "chat")]
    keys = [
        key
        for table in (Config, Setup, SimulationSettings)
        for key in keys_of(inspect.type_info(table))
    ]
    assert ("sessions", "models", "effort") in keys
    assert not [key for key in keys if not any({*key} <= page for page in pages)]


def test_each_key_of_a_plan_is_in_the_manual():
    assert not {*PLAN_KEYS, *MILESTONE_KEYS, *TICKET_KEYS} - code_in(PAGES["plans.md"])


def test_each_prompt_variable_is_in_the_row_of_its_template_and_each_filter_has_a_row():
    page = PAGES["prompts.md"]
    rows = dict(reversed(re.findall(r"^\| `([\w-]+)` \|(.*)", page, re.MULTILINE)))
    for sample in SAMPLES:
        name = sample.__struct_config__.tag.removeprefix("instruction.")
        assert code_in(rows[name].split("|")[1]) == {*sample.__struct_fields__}, name
    assert FILTERS.keys() <= rows.keys()


def test_the_test_kit_has_just_what_its_page_names():
    page = PAGES["test-kit.md"]
    public = {name for name in dir(testkit.Transcript()) if not name.startswith("_")}
    assert public == {*re.findall(r"\bt\.(\w+)", page)}
    assert {*testkit.__all__} <= code_in(page)
