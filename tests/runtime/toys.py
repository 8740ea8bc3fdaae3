"""One toy actor that does whatever a test gives it to do, and notes all that reaches it."""

from collections.abc import Callable

import attrs

from runtime import Actor, AnyMessage, Context, Data, Message, Step, Table, actor

Deed = Callable[["Toy", Context], object]

# Functions cannot be stored, so a message names one by its place here.
DEEDS: list[Deed] = []


class Do(Message, tag="test.do"):
    deed: int


class Note(Message, tag="test.note"):
    text: str = ""


class Watch(Message, tag="test.watch"):
    abandonable = True


class Then(Step, tag="test.then"):
    pass


class Sheep(Data, tag="test.sheep"):
    pen: str
    age: int = 0


FLOCK = Table("test.flock", Sheep, writers=["test.toy", "test.counter"])
BY_PEN = FLOCK.index(lambda sheep: [sheep.pen] if sheep.pen else [], lambda sheep: -sheep.age)
NEVER_READ = FLOCK.index(lambda sheep: [sheep.pen], lambda sheep: 1 / (sheep.age + 1))


def do(deed: Deed) -> Do:
    DEEDS.append(deed)
    return Do(len(DEEDS) - 1)


@actor("test.toy")
class Toy(Actor):
    first: Do | None = None
    count: int = 0
    heard: list[AnyMessage] = attrs.Factory(list)
    asks: list[int] = attrs.Factory(list)
    outcomes: list[AnyMessage] = attrs.Factory(list)

    def start(self, ctx: Context) -> None:
        if self.first:
            self.receive(self.first, ctx)

    def receive(self, message: Message, ctx: Context) -> None:
        if isinstance(message, Do):
            DEEDS[message.deed](self, ctx)
            return
        self.heard.append(message)
        if ctx.asked:
            self.asks.append(ctx.asked)

    def on(self, step: Step, outcome: Message, ctx: Context) -> None:
        self.outcomes.append(outcome)


@actor("test.twin")
class Twin(Toy):
    outside = True
