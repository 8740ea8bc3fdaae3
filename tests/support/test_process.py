import os
import select

import pytest
import trio

from adapters.support import process
from adapters.support.errors import SetupError


@pytest.fixture(autouse=True)
def short_grace(monkeypatch):
    monkeypatch.setattr(process, "GRACE_SECONDS", 0.3)


async def shell(line, seconds=20, **options):
    return await process.run(["/bin/sh", "-c", line], seconds=seconds, **options)


class Lifeline:
    """A pipe that every descendant inherits, so that it ends only when they all have."""

    def __init__(self):
        self.reader, self.writer = os.pipe()

    def all_have_ended(self):
        os.close(self.writer)
        with os.fdopen(self.reader, "rb") as pipe:
            return bool(select.select([pipe], [], [], 10)[0])


async def test_input_output_and_exit_code():
    ran = await shell("cat; echo oops >&2; exit 3", stdin=b"x" * 300_000)
    assert (ran.code, len(ran.stdout), ran.complaint, ran.is_cut) == (3, 300_000, "oops", False)


async def test_input_that_is_never_read_does_no_harm():
    assert (await shell("exit 0", stdin=b"x" * 1_000_000)).code == 0


async def test_only_the_end_of_a_long_output_is_kept():
    ran = await shell("seq 100000", keep=7)
    assert (ran.text, ran.is_cut) == ("100000\n", True)


async def test_a_missing_program_is_named():
    with pytest.raises(SetupError, match="cannot run /no/such"):
        await process.run(["/no/such"], seconds=1)


async def test_a_time_limit_ends_even_children_that_ignore_it():
    line = Lifeline()
    ran = await shell("trap '' TERM; sleep 60 & wait", seconds=0.3, pass_fds=[line.writer])
    assert (ran.code, ran.complaint) == (None, "it ran out of time")
    assert line.all_have_ended()


async def test_a_cancel_ends_the_whole_group():
    line = Lifeline()
    with trio.move_on_after(0.3) as scope:
        await shell("sleep 60 & wait", pass_fds=[line.writer])
    assert scope.cancelled_caught
    assert line.all_have_ended()


@pytest.mark.parametrize("redirection", ["", ">/dev/null"])
async def test_a_child_that_holds_a_pipe_open_is_ended(redirection):
    line = Lifeline()
    ran = await shell(f"sleep 60 {redirection} & echo done", pass_fds=[line.writer])
    assert (ran.code, ran.text) == (0, "done\n")
    assert line.all_have_ended()
