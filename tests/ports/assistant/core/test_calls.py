import pytest

from adapters.ports.assistant.core.calls import TEXT_CHARACTERS, command_of

LONG = "x" * TEXT_CHARACTERS


def call(tool, **given):
    return command_of({"tool_name": tool, "tool_input": given})


@pytest.mark.parametrize(
    ("denied", "other"),
    [
        (call("mcp__db__query", sql="SELECT 1"), call("mcp__db__query", sql="DELETE FROM users")),
        (call("Write", file_path="a", content="1"), call("Write", file_path="a", content="2")),
        (call("Bash", command=f"{LONG} a"), call("Bash", command=f"{LONG} b")),
    ],
    ids=["no path", "one path", "cut off"],
)
def test_a_rerun_of_a_denied_call_is_that_very_call(denied, other):
    assert denied != other


def test_a_call_is_shown_whole_whatever_the_order_of_its_input():
    assert call("Edit", b="é", a=1) == call("Edit", a=1, b="é") == 'Edit: {"a": 1, "b": "é"}'
    assert call("Bash", command="make", description="Builds.") == "make"
