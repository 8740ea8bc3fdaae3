"""An ask or a timer has exactly one outcome."""

from runtime import HOUR, MINUTE, Abandoned, Done, Elapsed, Failed, Retry, Unknown
from tests.runtime.toys import Note, Then, Watch, do

BUSY = Failed("busy", transient=True)
TWICE = Retry((MINUTE, 2 * MINUTE), "test.retry")


def test_the_first_reply_is_the_only_outcome(yard):
    reply_twice = do(lambda _, ctx: (ctx.reply(Note("1")), ctx.reply(Note("2"))))
    yard.ask("a", "b", reply_twice, within=MINUTE)
    yard.wait(HOUR)
    assert (yard["a"].outcomes, yard.state.waits, yard.state.asked) == ([Note("1")], {}, {})


def test_an_ask_of_nobody_fails(yard):
    yard.ask("a", "z", Note())
    assert yard.codes("a") == ["nobody"]


def test_a_reply_after_the_timeout_answers_no_later_ask(yard):
    yard.ask("a", "b", Note(), within=MINUTE)
    yard.wait(MINUTE)
    yard.ask("a", "b", Note())
    yard.act("b", lambda toy, ctx: ctx.reply(Note("stale"), to=toy.asks[0]))
    assert yard["a"].outcomes == [Unknown("b gave no reply within 60 seconds")]


def test_whoever_was_asked_hears_that_the_asker_gave_up(yard):
    yard.ask("a", "b", Watch(), within=MINUTE)
    yard.wait(MINUTE)
    assert yard["b"].heard == [Watch(), Abandoned(yard["b"].asks[0])]


def test_a_timer_rings_once_and_on_time(yard):
    yard.act("a", lambda toy, ctx: (ctx.after(HOUR, then=Then()), setattr(toy, "count", ctx.now)))
    yard.run()
    assert (yard["a"].outcomes, yard.state.now) == ([Elapsed()], yard["a"].count + HOUR)


def test_what_is_cancelled_has_no_outcome(yard):
    def begin_and_cancel(_, ctx):
        ctx.cancel(ctx.after(MINUTE, then=Then()))
        ctx.cancel(ctx.ask("b", Note(), then=Then(), within=MINUTE))

    yard.act("a", begin_and_cancel)
    yard.answer("b", Done())
    yard.wait(HOUR)
    assert yard["a"].outcomes == []


def test_a_passing_fault_is_retried_under_the_same_id_after_its_pause(yard):
    rules = []
    yard.observers.append(lambda record: rules.extend(record.rules))
    yard.ask("a", "b", Note(), retry=TWICE)
    yard.answer("b", BUSY)
    [ask] = yard["b"].asks
    yard.wait(MINUTE)
    yard.answer("b", Done())
    assert (yard["b"].asks, yard["a"].outcomes, rules) == ([ask, ask], [Done()], ["test.retry"])


def test_retries_end_with_the_last_trouble(yard):
    yard.ask("a", "b", Note(), within=MINUTE, retry=TWICE)
    yard.run()
    assert len(yard["b"].asks) == 3
    assert yard["a"].outcomes == [Unknown("b gave no reply within 60 seconds")]


def test_passing_faults_do_not_settle_an_attempt_that_got_no_reply(yard):
    yard.ask("a", "b", Note(), within=MINUTE, retry=TWICE)
    yard.wait(2 * MINUTE)
    yard.answer("b", BUSY)
    yard.wait(2 * MINUTE)
    yard.answer("b", BUSY)
    assert yard["a"].outcomes == [Unknown("busy")]


def test_a_lasting_fault_is_not_retried(yard):
    yard.ask("a", "b", Note(), retry=TWICE)
    yard.answer("b", Failed("no"))
    yard.run()
    assert (len(yard["b"].asks), yard["a"].outcomes) == (1, [Failed("no")])


def test_a_late_reply_during_a_pause_ends_the_retries(yard):
    yard.ask("a", "b", Note(), within=MINUTE, retry=TWICE)
    yard.wait(MINUTE)
    yard.answer("b", Done())
    yard.run()
    assert (len(yard["b"].asks), yard["a"].outcomes) == (1, [Done()])


def test_a_forwarded_ask_outlives_the_actor_that_forwarded_it(yard):
    yard.ask("a", "b", do(lambda _, ctx: (ctx.forward("c", Note()), ctx.finish())))
    yard.answer("c", Done())
    assert yard["a"].outcomes == [Done()]


def test_a_forwarded_ask_fails_when_its_new_receiver_stops(yard):
    yard.ask("a", "b", do(lambda _, ctx: ctx.forward("c", Note())))
    yard.act("c", lambda _, ctx: ctx.finish())
    assert yard.codes("a") == ["stopped"]


def test_a_retry_repeats_the_request_as_it_was_forwarded(yard):
    yard.ask("a", "b", do(lambda _, ctx: ctx.forward("c", Note("reworded"))), retry=TWICE)
    yard.answer("c", BUSY)
    delivered = []
    yard.observers.append(lambda record: delivered.append(record.envelope.body))
    yard.run()
    assert delivered == [Elapsed(), Note("reworded")]


def test_a_forwarded_ask_times_out_once(yard):
    yard.ask("a", "b", do(lambda _, ctx: ctx.forward("c", Note())), within=MINUTE)
    yard.wait(HOUR)
    assert [type(outcome) for outcome in yard["a"].outcomes] == [Unknown]
