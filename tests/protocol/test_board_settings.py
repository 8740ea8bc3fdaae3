import re

import pytest

from actors.board.tasks.compose import compose
from adapters.support.reading.place import InputError
from tests.checkout import ROOT
from tests.protocol.board_client import config_of

NOTE = 'key = "a", role = "work"'
SEAT = 'name = "s", phase = "work"'


@pytest.mark.parametrize(
    ("toml", "words"),
    [
        ('independence = "rejekt"', "board.independence: unknown value 'rejekt'; did you mean"),
        ("schemas.ticket = {}", "board: the schema 'ticket' is built in"),
        ('schemas.x.default_traits = "y"', "the schema 'x' names the unknown trait 'y'"),
        ('schemas.x.notes = [{ key = "a" }]', "x.notes, entry 1: the key 'role' is missing"),
        (f"schemas.x.notes = [{{ {NOTE}, maxLength = 1 }}]", "did you mean 'max_length'"),
        (f"schemas.x.notes = [{{ {NOTE} }}, {{ {NOTE} }}]", "x: the note 'a' is listed more than"),
        (f'traits.y.notes = [{{ {NOTE}, seat = "s" }}]', "trait 'y' names the unknown seat 's'"),
        (
            f"schemas.x.seats = [{{ {SEAT} }}]\n"
            f'schemas.x.notes = [{{ {NOTE}, seat = "s", independent_of = "s" }}]',
            "cannot be independent of its own seat",
        ),
        (
            f'traits.y.seats = [{{ {SEAT}, enters = true, transitions = "cancel" }}]',
            "y.seats, entry 1: a seat that enters a phase may not complete or cancel",
        ),
        ('traits.y.seats = [{ name = "coordinator", phase = "work" }]', "no seat may have that"),
        ('traits.y.resources = [{ key = "db", ttl = "soon" }]', "ttl: "),
        (f"schemas.{'x' * 101} = {{}}", "expected at most 100 characters"),
    ],
)
def test_a_bad_schema_is_refused_with_its_place(toml, words):
    with pytest.raises(InputError, match=f"^huntaway.toml, .*{re.escape(words)}"):
        config_of(f"[board]\n{toml}")


def test_the_manuals_example_is_a_config():
    page = (ROOT / "docs/board.md").read_text(encoding="utf-8")
    [example] = re.findall(r"```toml\n(.*?)```", page, re.DOTALL)

    schema = compose(config_of(example).board, "feature", ("migration",))
    assert [note.key for note in schema.notes] == ["scope", "changes", "verdict", "rollback"]
    assert [resource.key for resource in schema.resources] == ["staging-db"]
