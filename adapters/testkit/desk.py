"""Assignments, as `t.desk`. Each verb gives the desk's reply: what it recorded, or its refusal."""

from collections.abc import Callable
from itertools import count
from typing import Any

from actors.assignments import messages, verbs
from actors.assignments.rows import USER, Speaker
from actors.base import names
from adapters.testkit.world import ScriptedWorld


class Desk:
    """The user speaks, unless `by` names somebody else."""

    def __init__(self, world: ScriptedWorld) -> None:
        self._world = world
        self._keys = count(1)

    def assign(self, work: str, done: str, *, by: Speaker = USER, **options: Any) -> Any:
        order = verbs.Order(work, done, **{"conversation": by.conversation, **options})
        return self.say(verbs.Assign, by, order)

    def steer(self, task: str, said: str, *, by: Speaker = USER) -> Any:
        return self.say(verbs.Steer, by, task, said)

    def revise(self, task: str, done: str, *, check: str = "", by: Speaker = USER) -> Any:
        return self.say(verbs.Redefine, by, task, done, check)

    def confirm(
        self, task: str, revision: int | None, said: str, *, by: Speaker = USER, **options: Any
    ) -> Any:
        return self.say(verbs.Confirm, by, task, revision, said, **options)

    def park(self, task: str, said: str = "", *, by: Speaker = USER) -> Any:
        return self.say(verbs.Park, by, task, said)

    def restart(self, task: str, *, by: Speaker = USER) -> Any:
        return self.say(verbs.Restart, by, task)

    def cancel(self, task: str, reason: str, *, by: Speaker = USER) -> Any:
        return self.say(verbs.Cancel, by, task, reason)

    def show(self, task: str, *, by: Speaker = USER) -> Any:
        return self._world.ask(names.DESK, messages.ShowAssignment(by, task))

    def say(self, verb: Callable[..., verbs.Verb], by: Speaker, *given: Any, **named: Any) -> Any:
        """Any verb of the desk's."""
        return self._world.ask(names.DESK, verb(f"test-{next(self._keys)}", by, *given, **named))
