"""People in chat, for protocol tests."""

from actors.assignments.rows import ASSIGNMENTS
from actors.base import names
from actors.ports.chat import Person, Place, message_key
from actors.ports.instructions import CarryOut, Notice, Outcome
from adapters.sim.twins import chat as twin

BOSS = Person("chat:1", "Boss")
ANN = Person("chat:2", "Ann")
BOB = Person("chat:3", "Bob")
STRANGER = Person("chat:9", "Eve")

DIRECT, FORUM, GROUP = Place("chat:2"), Place("chat:forum"), Place("chat:group")
BOSSES_OWN = Place("chat:1")
MOMENT = "3s"


class Chatting:
    """Each deed gives the lines that huntaway posts in the next moment."""

    def __init__(self, t):
        self.t = t
        t.configure(desk={"allowed": [ANN.id, BOB.id], "controllers": [BOSS.id]})
        t.assume(durations={"execute": "10h", "fix": "10h"})
        self.happens(twin.MakeChat(FORUM.chat, has_threads=True))
        self.happens(twin.MakeChat(GROUP.chat))

    def happens(self, happening):
        return self.t.ask(names.CHAT, happening)

    def say(self, text, by=ANN, at=DIRECT, to=None, mentions=True, **more):
        at, reply_to = (to.place, to.message) if to else (at, "")
        return self._after(twin.Writes(by, at, text, reply_to, mentions=mentions, **more))

    def press(self, line, label, by=ANN):
        (data,) = (button.data for button in line.buttons if button.label == label)
        return self._after(twin.Presses(by, line.place, line.message, data))

    def assign(self, text="Task: Write a poem", *, reports=None, **where):
        """Gives its card. The worker reports within two minutes, or not for hours."""
        if reports:
            self.will_report(reports)
        card = self.say(text, **where)[0]
        self.t.passes("2m")
        return self.now(card)

    def will_report(self, outcome):
        outcome = Outcome("done", outcome) if isinstance(outcome, str) else outcome
        self.t.session("worker", CarryOut, outcome, takes="30s")

    def posts(self, words=""):
        lines = (line for _, line in self.t.simulation.watch.read(twin.LINES).items())
        ours = (line for line in lines if not line.sender and words in line.text)
        return sorted(ours, key=lambda line: int(line.message))

    def now(self, line):
        return self.t.simulation.watch.read(twin.LINES)[message_key(line.place, line.message)]

    @property
    def tasks(self):
        return [task for _, task in self.t.simulation.watch.read(ASSIGNMENTS).items()]

    def told_to_workers(self):
        self.t.passes("1m")
        told = []
        for sent in self.t.seen("assistant.deliver"):
            if isinstance(sent.instruction, CarryOut):
                told += sent.instruction.history
            elif isinstance(sent.instruction, Notice):
                told += sent.instruction.lines
        return told

    def _after(self, happening):
        before = {line.message for line in self.posts()}
        self.happens(happening)
        self.t.passes(MOMENT)
        return [line for line in self.posts() if line.message not in before]
