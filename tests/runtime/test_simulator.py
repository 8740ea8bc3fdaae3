"""Runs repeat, and neither a reload nor a crash loses what it should keep."""

import pytest

from runtime import Abandoned, Done, Unknown, snapshot
from runtime.chooser import Chooser, Repeater
from runtime.codec import DecodeError
from runtime.kernel import HandlerError
from runtime.simulator import Simulator
from tests.runtime.toys import FLOCK, Note, Sheep, Then, Toy, Twin, Watch, do
from tests.runtime.yard import Yard


def meddle(_, ctx):
    """Does one of the things that actors do, as the ids fall, to names that come and go."""
    number = ctx.next_id() * 2654435761 >> 8
    other = "xyz"[number // 7 % 3]
    match number % 7:
        case 0 | 1 if not ctx.is_alive(other):
            ctx.spawn(other, Toy())
        case 2:
            ctx.stop(other)
        case 3:
            ctx.forward(other, Watch())
        case 4:
            ctx.write(FLOCK).put(other, Sheep("east", number))
            ctx.send(other, MEDDLE)
        case _:
            ctx.ask(other, MEDDLE, then=Then(), within=30)
            ctx.ask(other, Watch(), then=Then())


MEDDLE = do(meddle)


def busy(chooser):
    simulator = Simulator(chooser, clients=("client",))
    for name in "abc":
        simulator.boot(name, Toy())
        for _ in range(25):
            simulator.admit("client", name, MEDDLE)
    return simulator


def ending(simulator):
    simulator.run()
    return simulator.digest, snapshot.save(simulator.state)


def test_one_seed_gives_one_run():
    assert ending(busy(Chooser(1))) == ending(busy(Chooser(1))) != ending(busy(Chooser(-1)))


def test_recorded_choices_repeat_a_run():
    chooser = Chooser(1)
    assert ending(busy(chooser)) == ending(busy(Repeater(chooser.choices)))


@pytest.mark.parametrize("seed", range(10))
def test_saving_and_loading_at_every_step_changes_nothing(seed):
    reloaded = busy(Chooser(seed))
    while reloaded.run(steps=1):
        reloaded.reload()
    assert ending(reloaded) == ending(busy(Chooser(seed)))


@pytest.mark.parametrize(
    ("old", "new", "complaint"),
    [
        (b'"count"', b'"tally"', "no field 'tally'"),
        (b'"text"', b'"words"', "unknown field `words`"),
        (b'"test.toy"', b'"test.gone"', "no actor has the tag"),
        (b'"test.note"', b'"test.gone"', "no type has the tag"),
        (b'"test.flock"', b'"test.gone"', "no table is called"),
    ],
)
def test_a_state_that_does_not_fit_the_types_is_refused(yard, old, new, complaint):
    yard.act("a", lambda _, ctx: (ctx.write(FLOCK).put("x", Sheep("")), ctx.send("b", Note())))
    with pytest.raises(DecodeError, match=complaint):
        snapshot.load(snapshot.save(yard.state).replace(old, new))


def test_only_a_twin_draws_choices(yard):
    with pytest.raises(HandlerError, match="a is not a twin"):
        yard.act("a", lambda _, ctx: ctx.chooser)


def test_a_crash_loses_a_reply_in_transit_and_asks_the_twin_again():
    yard = Yard(latency=0)
    yard.boot("port", Twin())
    yard.ask("a", "port", Note())
    [ask] = yard["port"].asks
    yard.admit("client", "port", do(lambda _, ctx: ctx.reply(Done(), to=ask)))
    yard.run(steps=1)
    yard.crash()
    yard.run()
    assert (yard["a"].outcomes, yard["port"].asks) == ([], [ask, ask])


def test_a_crash_leaves_an_ask_between_actors_alone(yard):
    yard.ask("a", "b", Note())
    yard.crash()
    yard.answer("b", Done())
    assert (yard["a"].outcomes, yard["b"].heard) == ([Done()], [Note()])


def test_a_crash_cuts_off_whoever_asked_from_outside(yard):
    yard.boot("user", Twin())
    yard.ask("user", "a", Watch())
    yard.crash()
    yard.run()
    assert yard["user"].outcomes == [Unknown("huntaway restarted before it could reply")]
    assert yard["a"].heard == [Watch(), Abandoned(yard["a"].asks[0])]


def test_the_digest_counts_each_step_and_not_where_a_run_paused():
    paused, digests = busy(Chooser(1)), []
    while paused.run(steps=1):
        digests.append(paused.digest)
    assert len(set(digests)) == len(digests) > 200
    assert ending(paused) == ending(busy(Chooser(1)))
