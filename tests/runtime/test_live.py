"""The live driver, on SQLite and a mock clock."""

import time

import anyio
import pytest

from runtime import (
    HOUR,
    MINUTE,
    Abandoned,
    Done,
    Elapsed,
    Failed,
    Faulted,
    Procedure,
    Unknown,
    actor,
)
from runtime.codec import DecodeError
from runtime.store import StoreError
from tests.runtime.running import act, on_disk, replayed, running, toy_on_disk
from tests.runtime.toys import DEEDS, FLOCK, Note, Sheep, Then, Toy, Watch, do


def ask_the_port(_, ctx):
    ctx.ask("port", Note(), then=Then(), within=HOUR)


def fail(*_):
    raise ValueError("oops")


async def never(_):
    await anyio.sleep_forever()


async def echo(request):
    return request


@actor("test.clumsy")
class Clumsy(Procedure):
    def start(self, ctx):
        ctx.after(0, then=Then())


async def test_the_clock_stands_still_during_a_slow_commit(clock, store, monkeypatch):
    commit = store.commit
    monkeypatch.setattr(store, "commit", lambda batch: (time.sleep(0.02), commit(batch)))
    with anyio.fail_after(1):
        async with running(store) as live:
            assert await act(live, "a", lambda *_: None) == Done()


async def test_a_port_and_a_client_hear_only_of_what_is_on_disk(clock, store):
    found = []

    async def port(_):
        found.extend(wait.target for wait in on_disk(store).waits.values())
        return Done()

    async with running(store, port=port) as live:
        await act(live, "b", lambda toy, _: setattr(toy, "count", 7))
        assert toy_on_disk(store, "b").count == 7
        await act(live, "a", ask_the_port)
        await anyio.sleep(1)
    assert (found, toy_on_disk(store, "a").outcomes) == (["port"], [Done()])


async def test_what_is_read_of_the_state_is_on_disk_once_it_is_saved(store, monkeypatch):
    commit, pairs = store.commit, []

    async def count_up():
        for _ in range(5):
            await act(live, "a", lambda toy, _: setattr(toy, "count", toy.count + 1))

    async with running(store) as live, anyio.create_task_group() as tasks:
        monkeypatch.setattr(store, "commit", lambda batch: (time.sleep(0.02), commit(batch)))
        tasks.start_soon(count_up)
        while not pairs or pairs[-1][0] < 5:
            await anyio.lowlevel.checkpoint()
            read = live.state.cells["a"].actor.count
            await live.saved()
            pairs.append((read, toy_on_disk(store, "a").count))
    assert all(read <= stored for read, stored in pairs)


async def test_a_failing_commit_ends_the_run_and_lets_nothing_out(clock, store, monkeypatch):
    escaped = []

    async def port(request):
        escaped.append(request)

    def refuse(_):
        raise StoreError("the disk is full")

    with pytest.RaisesGroup(StoreError):
        async with running(store, port=port) as live:
            await anyio.sleep(1)
            monkeypatch.setattr(store, "commit", refuse)
            escaped.append(await act(live, "a", ask_the_port))
    assert (escaped, on_disk(store).waits) == ([], {})


async def test_an_open_request_is_issued_again_under_its_id_after_a_restart(clock, store):
    async with running(store, port=never) as live:
        await act(live, "a", ask_the_port)
        await anyio.sleep(1)
    [ask] = on_disk(store).waits
    async with running(store, port=echo):
        await anyio.sleep(1)
    assert [e.envelope.ask for e in store.journal() if e.envelope.to == "port"] == [ask, ask]
    assert toy_on_disk(store, "a").outcomes == [Note()]


async def test_a_plain_send_reaches_a_port(clock, store):
    heard = []

    async def port(message):
        heard.append(message)
        return Done()

    async with running(store, port=port) as live:
        await act(live, "a", lambda _, ctx: ctx.send("port", Note()))
        await anyio.sleep(1)
    assert (heard, toy_on_disk(store, "a").heard) == ([Note()], [])


async def test_a_port_that_is_too_slow_is_cancelled(clock, store):
    ended = []

    async def port(_):
        try:
            await anyio.sleep_forever()
        finally:
            ended.append(anyio.current_time())

    async with running(store, port=port) as live:
        await act(live, "a", ask_the_port)
        await anyio.sleep(7200)
    assert ended == [pytest.approx(3600, abs=0.01)]
    assert toy_on_disk(store, "a").outcomes == [Unknown("port gave no reply within 3600 seconds")]


@pytest.mark.parametrize("reply", [fail, lambda: None, lambda: Note(5)])
async def test_a_port_that_raises_or_talks_nonsense_leaves_the_outcome_unknown(
    clock, store, reply, caplog
):
    async def port(_):
        return reply()

    async with running(store, port=port) as live:
        await act(live, "a", ask_the_port)
        await anyio.sleep(1)
    assert [type(outcome) for outcome in toy_on_disk(store, "a").outcomes] == [Unknown]
    assert "the port port raised" in caplog.text


@pytest.mark.parametrize(
    "blunder",
    [
        fail,
        lambda toy, _: setattr(toy, "count", object()),
        lambda toy, _: setattr(toy, "count", "many"),
        lambda _, ctx: ctx.write(FLOCK).put("y", Sheep(5)),
        lambda _, ctx: ctx.write(FLOCK).put("y", Sheep("east", age=None)),
        lambda _, ctx: ctx.write(FLOCK).put("y", Sheep("east", age=-1)),  # it could not be filed
        lambda _, ctx: ctx.send("b", Note(5)),
        lambda _, ctx: ctx.forward("b", Note(5)),
        lambda _, ctx: ctx.spawn("child", Toy(count="many")),
        lambda _, ctx: ctx.finish(Note(5)),
    ],
)
async def test_a_step_that_raises_or_could_not_be_loaded_is_undone(clock, store, blunder):
    def work_and_blunder(toy, ctx):
        toy.count = 2
        ctx.write(FLOCK).put("x", Sheep("east"))
        ctx.send("b", Note())
        blunder(toy, ctx)

    async with running(store) as live:
        await act(live, "a", lambda toy, _: setattr(toy, "count", 1))
        reply = await live.ask("a", request := do(work_and_blunder))
        assert await act(live, "a", lambda *_: None) == Done()
        assert len(live.state.rows(FLOCK)) == len(on_disk(store).rows(FLOCK)) == 0
    assert reply.code == "bug"
    assert (toy_on_disk(store, "a").count, toy_on_disk(store, "b").heard) == (1, [])
    assert [(type(told), told.actor) for told in toy_on_disk(store, "boss").heard] == [
        (Faulted, "a")
    ]
    assert [envelope.body for envelope, _ in store.set_aside()] == [request]
    assert replayed(store).parted is None


@pytest.mark.parametrize("child", [Clumsy, lambda: Toy(do(fail))])
async def test_a_call_fails_when_a_bug_leaves_its_child_with_nothing_to_do(clock, store, child):
    async with running(store) as live:
        await act(live, "a", lambda _, ctx: ctx.call(child(), then=Then(), name="child"))
        await anyio.sleep(1)
    assert [outcome.code for outcome in toy_on_disk(store, "a").outcomes] == ["bug"]
    assert "child" not in on_disk(store).cells


async def test_a_request_that_could_not_be_loaded_fails_its_client(clock, store):
    async with running(store) as live:
        with pytest.raises(DecodeError, match="Expected `str`"):
            await live.ask("a", Note(5))


async def test_an_actor_hears_when_its_client_leaves(clock, store):
    async with running(store) as live:
        with anyio.move_on_after(1):
            await live.ask("a", Watch())
        await anyio.sleep(1)
    toy = toy_on_disk(store, "a")
    assert (toy.heard, on_disk(store).waits) == ([Watch(), Abandoned(toy.asks[0])], {})


async def test_a_stop_leaves_no_client_waiting(clock, store):
    replies = []

    async def client():
        replies.extend([await live.ask("a", Note()), await live.ask("a", Note())])

    with anyio.fail_after(10):
        async with anyio.create_task_group() as clients, running(store) as live:
            clients.start_soon(client)
            await anyio.sleep(1)
    assert [type(reply) for reply in replies] == [Unknown, Failed]


@pytest.mark.parametrize(("minutes_down", "rings_at"), [(20, 60), (90, 90), (-500, 60)])
async def test_a_timer_keeps_its_time_across_a_restart(
    clock, store, monkeypatch, minutes_down, rings_at
):
    start = 1_000_000
    monkeypatch.setattr(time, "time", lambda: start)
    async with running(store) as live:
        await act(live, "a", lambda _, ctx: ctx.after(HOUR, then=Then()))
    monkeypatch.setattr(time, "time", lambda: start + minutes_down * 60)
    async with running(store):
        await anyio.sleep(7200)
    rang = [entry.at for entry in store.journal() if entry.envelope.body == Elapsed()]
    assert rang == [start * 1000 + rings_at * MINUTE]
    assert toy_on_disk(store, "a").outcomes == [Elapsed()]


async def test_a_replay_reaches_the_same_state_across_restarts(clock, store):
    for port in (never, echo, never):
        async with running(store, port=port) as live:
            await act(live, "a", ask_the_port)
            await act(live, "b", lambda _, ctx: ctx.after(MINUTE, then=Then()))
            await anyio.sleep(45)
    [first] = store.checkpoints()
    assert (replayed(store).steps, replayed(store).parted) == (store.load().steps - first, None)
    assert first == 1


async def test_a_run_with_other_ports_replays_from_its_own_start(clock, store):
    for ports in ({}, {"port": echo}):
        async with running(store, **ports) as live:
            await act(live, "a", ask_the_port)
            await anyio.sleep(1)
    assert replayed(store).parted is None


@pytest.mark.parametrize(
    ("changed", "parted"),
    [
        (lambda _, ctx: ctx.send("b", Note("new")), "step 7: the run delivered"),
        (lambda _, ctx: ctx.rule("test.new"), "step 6: the run fired the rules []"),
        (lambda toy, ctx: (ctx.send("b", Note()), toy.asks.append(1)), "the last state differs"),
    ],
)
async def test_a_replay_says_where_it_parts_from_the_run(clock, store, changed, parted):
    request = do(lambda _, ctx: ctx.send("b", Note()))
    async with running(store) as live:
        await anyio.sleep(1)
        with anyio.move_on_after(1):
            await live.ask("a", request)
    DEEDS[request.deed] = changed
    assert parted in replayed(store).parted
