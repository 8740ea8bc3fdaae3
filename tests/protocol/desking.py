"""Speaks to the desk as its fronts do, with no chat behind them."""

from actors.assignments import messages, verbs
from actors.assignments.rows import ASSIGNMENTS, Speaker
from actors.base import names
from actors.board.refusals import Refused
from actors.ports.assistant import Deliver
from actors.ports.instructions import CarryOut
from adapters.testkit.desk import Desk
from runtime import Done

CHAT = "telegram:-100"
ANN = Speaker("telegram:1", "person", "Ann", CHAT)
BOB = Speaker("telegram:2", "person", "Bob", CHAT)
BOSS = Speaker("telegram:9", "controller", "Boss", CHAT)
OUTSIDER = Speaker("telegram:3", "person", "Olga", "telegram:-200")


class Front(Desk):
    """`t.desk`, whose every verb must be recorded."""

    def __init__(self, t):
        super().__init__(t)
        self.t = t

    def hears_news(self):
        """From now on the reception delivers, once earlier faults are spent."""
        self.t.fault(messages.Announce, Done(), times=10_000, to=names.RECEPTION)
        self.t.fault(messages.Moved, None, times=10_000, to=names.RECEPTION)
        return self

    def says(self, by, verb, *arguments, key="", **fields):
        return self.t.ask(names.DESK, verb(key or str(next(self._keys)), by, *arguments, **fields))

    def does(self, by, verb, *arguments, **fields):
        return self.say(verb, by, *arguments, **fields)

    def say(self, verb, by, *arguments, **fields):
        reply = self.says(by, verb, *arguments, **fields)
        assert isinstance(reply, verbs.Recorded), reply
        return reply

    def refusal(self, by, verb, *arguments, **fields):
        """Gives the code, and checks that nothing was written."""
        self.t.passes("3s")  # for whatever is under way
        before = self.t.simulation.watch.read(ASSIGNMENTS).items()
        reply = self.says(by, verb, *arguments, **fields)
        assert isinstance(reply, Refused), reply
        assert self.t.simulation.watch.read(ASSIGNMENTS).items() == before
        return reply.code

    def assigns(self, by=ANN, brief="Sum up May", **fields):
        return self.assign(brief, **{"done": "A table", **fields}, by=by)

    def record(self, task="T-1"):
        return self.t.simulation.watch.read(ASSIGNMENTS)[task]

    def shown(self, task="T-1"):
        return self.show(task)

    def labels(self, task="T-1"):
        return self.shown(task).labels

    def entries(self, kind, task="T-1"):
        return [entry.text for entry in self.shown(task).entries if entry.kind == kind]

    def news(self, kind):
        told = self.t.seen(messages.Announce, to=names.RECEPTION)
        return [each for each in told if each.kind == kind]

    def instructed(self, worker="worker-1-1"):
        """Runs until the worker is given its assignment, and has read it."""
        instruction = self.t.expect(Deliver, session=worker, instruction=CarryOut).instruction
        self.t.passes("5s")
        return instruction

    def has_result(self, task="T-1"):
        self.t.expect("testkit.reached", task=task, stage="awaiting_work_review")
        self.t.passes("2s")
        return self.record(task).revision

    def open_questions(self):
        self.t.passes("1s")
        return [question.event for question in self.t.inbox().questions]


def order(by=ANN, brief="Sum up May", **fields):
    return verbs.Order(brief, **{"done": "A table", "conversation": by.conversation, **fields})
