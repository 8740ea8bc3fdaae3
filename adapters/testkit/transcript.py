"""A protocol test: who says what, time passes, a fault, what must follow."""

import re
from typing import Any

from actors.base import names, words
from actors.base.rules import RULES
from actors.board.task import TASKS, Task
from adapters.project.plans.conversions import first_word
from adapters.sim.user import USER, UserTwin
from adapters.support.reading.values import as_duration
from adapters.testkit.desk import Desk
from adapters.testkit.log import Kind, Line, Pattern, Reached, Shown
from adapters.testkit.outside import Outside
from adapters.testkit.spelling import require_actor, require_known
from adapters.testkit.user import User
from adapters.testkit.world import PLACE, ScriptedWorld

PATIENCE = "24h"
LINES_SHOWN = 40

_LINK = re.compile(r"\[(\S+)\]\(http\S+?\)")


class Transcript(ScriptedWorld):
    """Each `expect` finds its line after the one before, and lets time run until it does."""

    def __init__(self, seed: int = 0) -> None:
        super().__init__(seed)
        self.user = User(self)
        self.outside = Outside(self)
        self.desk = Desk(self)
        self._read = 0

    def task(self, ticket: int | str) -> Task:
        key = names.ticket_id(ticket) if isinstance(ticket, int) else ticket
        return self.simulation.watch.read(TASKS)[key]

    def is_alive(self, actor: str) -> bool:
        require_actor(actor)
        return actor in self.simulation.simulator.state.cells

    def begin(self, *slugs: str) -> None:
        """The user begins these milestones, or all of them."""
        milestones = self.simulation.plan.milestones
        for slug in slugs:
            require_known(slug, [each.slug for each in milestones], "milestone")
        for milestone in milestones:
            if milestone.slug in slugs or not slugs:
                self.user(first_word(milestone))

    def inbox(self) -> words.Listing:
        listing: words.Listing = self.user(words.ReadInbox())
        return listing

    def question(self, about: str = "") -> words.ListedQuestion:
        """Runs until an open question has these words, in itself or in its item's first line."""
        __tracebackhide__ = True
        start = len(self.log)
        while True:
            for item in self.inbox().items:
                for question in item.questions:
                    if about in _LINK.sub(r"\1", f"{item.first_line}\n{question.event}"):
                        return question
            start = self._find(Pattern(Shown, {"text": about}), start, PATIENCE) + 1

    def answer(self, about: str, said: str) -> Any:
        """Answers the question that has these words. A choice's letter or label picks it."""
        __tracebackhide__ = True
        return self.user(words.Say(self.question(about).id, said))

    def passes(self, time: str) -> None:
        self.simulation.simulator.run(until=self.now + as_duration(time, PLACE))
        self.check()

    def sleeps(self, time: str) -> None:
        """The machine does, and has just woken."""
        self.simulation.simulator.sleep(as_duration(time, PLACE))

    def expect(self, kind: Kind, /, *, within: str = PATIENCE, **fields: object) -> Any:
        """Gives the message."""
        __tracebackhide__ = True
        found = self._find(Pattern(kind, fields), self._read, within)
        self._read = found + 1
        return self.log[found].message

    def reaches(self, ticket: int, stage: str, *, within: str = PATIENCE) -> None:
        __tracebackhide__ = True
        self.expect(Reached, within=within, task=names.ticket_id(ticket), stage=stage)

    def tells(self, text: str, *, within: str = PATIENCE) -> str:
        """An item with these words arrives. Gives its id."""
        __tracebackhide__ = True
        return str(self.expect(Shown, within=within, text=text).item)

    def seen(self, kind: Kind, /, **fields: object) -> list[Any]:
        """Every such message so far, whether or not an `expect` has passed it."""
        pattern = Pattern(kind, fields)
        return [line.message for line in self.log if pattern.matches(line)]

    def told(self, text: str) -> list[str]:
        """The text of every item so far that has these words."""
        return [shown.text for shown in self.seen(Shown, text=text)]

    def stages(self, ticket: int) -> list[str]:
        if not isinstance(ticket, int):
            raise TypeError(f"a ticket is given by its number, not as {ticket!r}")
        return [each.stage for each in self.seen(Reached, task=names.ticket_id(ticket))]

    def landings(self) -> list[int]:
        return [int(each.task[1:]) for each in self.seen(Reached, stage="landed")]

    def fired(self, rule: str) -> int:
        require_known(rule, RULES, "rule")
        return self.simulation.rules.get(rule, 0)

    def settle(self) -> None:
        """From here on the simulated user answers. Runs to the end, and checks every promise."""
        __tracebackhide__ = True
        simulation = self.simulation
        self.heal()
        if not self.is_alive(USER):
            simulation.simulator.boot(USER, UserTwin(simulation.world, [words.ReadInbox()]))
        simulation.run()
        self.check()

    def check(self) -> None:
        """Fails if a promise has broken."""
        __tracebackhide__ = True
        if self.has_started and (broken := self.simulation.violations):
            before = [line for line in self.log if line.at <= broken[0].at]
            raise AssertionError(_failure(f"{broken[0].promise}: {broken[0].detail}", before))

    def _find(self, pattern: Pattern, start: int, within: str) -> int:
        __tracebackhide__ = True
        simulator, place = self.simulation.simulator, start
        deadline = self.now + as_duration(within, PLACE)
        while place < len(self.log) or simulator.run(until=deadline, steps=1):
            while place < len(self.log):
                if pattern.matches(self.log[place]):
                    self.check()
                    return place
                place += 1
        self.check()
        raise AssertionError(_failure(f"no {pattern} within {within}", self.log[start:]))


def _failure(problem: str, lines: list[Line]) -> str:
    return "\n".join((problem, "The last that happened:", *map(str, lines[-LINES_SHOWN:])))
