"""Lines over the sockets of the daemon, of herdr and of Claude Code, each with a peer of ours."""

import json
from contextlib import asynccontextmanager, suppress
from decimal import Decimal

import anyio
import msgspec
import pytest
from anyio.streams.buffered import BufferedByteReceiveStream
from hypothesis import example, given
from hypothesis import strategies as st

from actors.base.words import Begin, Heard, PassOn, Say
from actors.board.messages import SetPaused
from adapters.daemon import api
from adapters.daemon.board_tools.envelope import MAX_NESTING, pruned
from adapters.daemon.server import socket
from adapters.ports.assistant.claude import inbox
from adapters.ports.herdr import client as herdr
from adapters.support.decoding import decode_json
from adapters.support.nesting import MAX_LEVELS, is_too_deep
from tests.parsers.inputs import damaged, few, made_of, quickly, some, texts
from tests.ports.assistant.core.rig import short_folder

REQUESTS = (
    {"op": "word", "word": {"type": "word.say-to-number", "listing": 2, "number": 1, "words": "y"}},
    {
        "op": "useboard",
        "who": {"name": "a", "profile": "agent"},
        "tool": "t",
        "arguments": {"a": 1},
    },
    {"op": "askdesk", "message": ["tag", {}]},
)
PONG = {"id": "huntaway", "result": {"version": "0.8.2", "protocol": 20}}
REFUSAL = {"id": "huntaway", "error": {"code": "busy", "message": "Later."}}
DEEP = b"[" * 5000 + b"]" * 5000


@pytest.fixture(scope="module")
def path():
    with short_folder() as folder:
        yield folder / "socket"


async def read_line(stream):
    return await BufferedByteReceiveStream(stream).receive_until(b"\n", 2**24)


def ask_the_daemon(path, *chunks):
    """The requests that its handler got, and its reply."""
    handled = []

    async def handle(request):
        handled.append(request)
        return api.Said("Heard.")

    async def ask():
        async with socket.listening(path, handle), await anyio.connect_unix(path) as stream:
            with suppress(anyio.BrokenResourceError):  # it need not read on past its limit
                for chunk in filter(None, chunks):
                    await stream.send(chunk)
            return msgspec.json.decode(await read_line(stream), type=api.Reply[api.Said])

    return handled, anyio.run(ask, backend="trio")


@asynccontextmanager
async def peer(path, reply):
    """Gives the one line that it will be sent."""
    sent, received = anyio.create_memory_object_stream(1)

    async def serve(listener):
        async with await listener.accept() as stream:
            sent.send_nowait(await read_line(stream))
            with suppress(anyio.BrokenResourceError):
                await stream.send(reply)

    path.unlink(missing_ok=True)
    listener = await anyio.create_unix_listener(path)
    async with listener, sent, received, anyio.create_task_group() as tasks:
        tasks.start_soon(serve, listener)
        yield received


def ask_herdr(path, reply):
    """Its version, or the error."""

    async def ask():
        async with peer(path, reply):
            try:
                return await herdr.check_version(path)
            except herdr.HerdrError as error:
                return error

    return anyio.run(ask, backend="trio")


@some
@given(st.integers(0, 2 * MAX_LEVELS), made_of("[", "]", "{", '"', "\\", "[" * 200))
@example(MAX_LEVELS, "\\")
@example(MAX_LEVELS + 1, "\\")
def test_depth_is_counted_exactly_whatever_the_strings_hold(depth, text):
    value = text
    for level in range(depth):
        value = [text, value] if level % 2 else {text: value}
    assert is_too_deep(json.dumps(value).encode()) == (depth > MAX_LEVELS)


@some
@given(damaged(*REQUESTS))
def test_json_is_refused_with_one_error_or_read_as_python_reads_it(line):
    with suppress(msgspec.DecodeError):
        assert decode_json(line) == json.loads(line)


@few
@given(texts, st.integers(0, 60))
def test_a_request_reaches_the_daemon_as_sent_in_any_pieces(path, words, cut):
    request = api.Word(Say("m1-1.1", words))
    line = msgspec.json.encode(request) + b"\n"
    assert ask_the_daemon(path, line[:cut], line[cut:]) == (
        [request],
        api.Reply(api.Said("Heard.")),
    )


@some
@given(damaged(*REQUESTS))
def test_the_daemon_handles_a_line_or_says_why_not(path, line):
    handled, reply = ask_the_daemon(path, line + b"\n")
    assert bool(handled) != reply.cause.startswith("the daemon cannot read the request")


@pytest.mark.parametrize(
    "message",
    [PassOn("m1", "m1-1.1", "yes"), Begin("m1"), Heard("Yes."), SetPaused(True)],
    ids=lambda message: type(message).__name__,
)
def test_the_daemon_takes_no_word_but_the_users(path, message):
    handled, reply = ask_the_daemon(path, msgspec.json.encode(api.Word(message)) + b"\n")
    assert (handled, "cannot read the request" in reply.cause) == ([], True)


@pytest.mark.parametrize(
    ("message", "limit"), [(DEEP, "100 levels"), (b"1" * 2**21, "1,048,576 bytes")], ids=len
)
def test_the_daemon_names_the_limit_that_a_request_has_passed(path, message, limit):
    with quickly():
        handled, reply = ask_the_daemon(path, b'{"op": "askdesk", "message": %s}\n' % message)
    assert (handled, limit in reply.cause) == ([], True)


@some
@given(damaged(PONG, REFUSAL))
@example(b'{"result": {"protocol": "20"}}')
@example(b'{"result": {"version": "\xff"}}')
def test_a_reply_of_herdr_gives_a_version_or_herdrs_error(path, line):
    outcome = ask_herdr(path, line + b"\n")
    if not isinstance(outcome, herdr.HerdrError):
        first = line.partition(b"\n")[0].decode(errors="replace")
        pong = json.loads(first, parse_int=Decimal, strict=False)["result"]
        assert pong["protocol"] >= herdr.OLDEST_PROTOCOL
        assert outcome == pong.get("version") or not isinstance(pong.get("version"), str)


def test_a_reply_of_herdr_past_a_limit_is_refused_with_that_limit(path, monkeypatch):
    assert "100 levels" in str(ask_herdr(path, b'{"result": {"a": %s}}\n' % DEEP))
    monkeypatch.setattr(herdr, "REPLY_BYTES", 1000)
    assert "over 1,000 bytes" in str(ask_herdr(path, b" " * 200_000 + b"\n"))


@few
@given(texts)
def test_a_message_to_claude_code_is_one_line_with_its_text_whole(path, text):
    async def post():
        async with peer(path, b"\n") as received:
            await inbox.post(str(path), text, 1)
            return await received.receive()

    assert json.loads(anyio.run(post, backend="trio"))["message"]["content"] == text


@some
@given(st.integers(0, 300), made_of("[", "]", "{", '"', "\\"))
def test_a_pruned_call_is_the_same_or_still_too_deep(depth, text):
    line = f"{f'[{json.dumps(text)},' * depth}0{']' * depth}"
    value, levels = json.loads(pruned(line)), 0
    while value:
        value, levels = value[-1], levels + 1
    assert pruned(line) == line or min(depth, levels) > MAX_NESTING
