from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from runtime.kernel import HandlerError
from runtime.table import Rows
from tests.runtime.toys import BY_PEN, FLOCK, Sheep, Twin

sheep = st.builds(Sheep, st.sampled_from(["", "east", "west"]), st.integers(0, 2))


@given(st.lists(st.tuples(st.sampled_from("wxyz"), st.none() | sheep)))
def test_an_index_always_agrees_with_a_sort_of_the_rows(changes):
    rows = Rows(FLOCK)
    for key, row in changes:
        rows.set(key, row)
    left = sorted((key, row) for key, row in dict(changes).items() if row)
    east = sorted((row for _, row in left if row.pen == "east"), key=lambda row: -row.age)
    assert rows.items() == left
    assert rows.find(BY_PEN, "east") == list(rows.scan(BY_PEN, "east")) == east
    assert rows.count(BY_PEN, "east") == len(east)
    assert rows.first(BY_PEN, "east") == next(iter(east), None)


@given(
    st.dictionaries(st.sampled_from("wxyz"), sheep),
    st.lists(st.tuples(st.sampled_from("wxyz"), st.none() | sheep, st.booleans())),
)
def test_a_loaded_table_acts_like_one_that_was_written(stored, changes):
    loaded, written = Rows(FLOCK, dict(stored)), Rows(FLOCK)
    for key, row in stored.items():
        written.set(key, row)
    for key, row, is_read in [*changes, ("v", None, True)]:
        assert loaded.set(key, row) == written.set(key, row)
        if is_read:
            assert loaded.find(BY_PEN, "east") == written.find(BY_PEN, "east")


def test_an_index_function_that_raises_leaves_the_table_as_it_was():
    rows = Rows(FLOCK)
    rows.set("x", Sheep("east"))
    assert rows.count(BY_PEN, "east") == 1
    with pytest.raises(TypeError):
        rows.set("x", Sheep("east", age=None))
    assert [rows["x"]] == rows.find(BY_PEN, "east") == [Sheep("east")]


def test_a_step_reads_its_own_writes(yard):
    def put_and_count(toy, ctx):
        ctx.write(FLOCK).put("x", Sheep("east"))
        toy.count = ctx.read(FLOCK).count(BY_PEN, "east")

    yard.act("a", put_and_count)
    assert yard["a"].count == 1


def test_only_the_named_writers_write(yard):
    yard.boot("twin", Twin())
    with pytest.raises(HandlerError, match="twin is not a writer"):
        yard.act("twin", lambda _, ctx: ctx.write(FLOCK))


def test_an_attempt_that_raises_leaves_no_trace(yard):
    def change_and_regret(toy, ctx):
        ctx.write(FLOCK).put("x", Sheep("east"))
        with suppress(LookupError), ctx.attempt():
            ctx.write(FLOCK).delete("x")
            ctx.write(FLOCK).put("y", Sheep("east", 2))
            ctx.spawn("lamb", Twin())
            raise LookupError

    def look(toy, ctx):
        assert ctx.read(FLOCK).find(BY_PEN, "east") == [Sheep("east")]
        assert not ctx.is_alive("lamb")
        toy.count = len(ctx.read(FLOCK))

    yard.act("a", change_and_regret)
    yard.act("a", look)
    assert yard["a"].count == 1
