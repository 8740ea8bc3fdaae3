"""The world of a protocol test: what is in it, and what goes wrong in it."""

from collections.abc import Mapping
from functools import cached_property
from typing import Any

import attrs
import msgspec

from actors.base import names
from actors.base.config import Config
from actors.ports.instructions import Instruction
from actors.ports.issues import IssueState
from adapters.project.plans.conversions import issue_of
from adapters.project.plans.model import Plan, PlannedMilestone, PlannedTicket, Priority
from adapters.project.plans.simulation import Chances, SimulationSettings
from adapters.sim.simulation import CLIENT, Simulation
from adapters.sim.twins.assistant import Conduct, Script
from adapters.sim.twins.faults import Faults
from adapters.sim.twins.files import EditConfig
from adapters.sim.twins.tracker import PutIssue
from adapters.sim.twins.twin import World
from adapters.support.reading.place import Place
from adapters.support.reading.tables import read_table
from adapters.support.reading.values import as_duration
from adapters.testkit.log import Kind, Line, Pattern, lines_of
from adapters.testkit.spelling import require_literal, require_session, type_tagged
from runtime import Failed, Message
from runtime.chooser import Chooser
from runtime.data import tag_of
from runtime.state import Envelope

HOME = "https://example.com/acme/widgets"
PLACE = Place("the test")

_NO_SURPRISES = Chances(*(0.0 for _ in Chances.__struct_fields__))


@attrs.define
class _Fault:
    pattern: Pattern
    outcome: Message | None
    times: int
    has_effect: bool


class ScriptedWorld:
    """Nothing happens here unless the test says so, and everything takes just its median time."""

    def __init__(self, seed: int) -> None:
        self.log: list[Line] = []
        self._seed = seed
        self._milestones: dict[str, PlannedMilestone] = {}
        self._config = Config()
        self._settings = SimulationSettings(chances=_NO_SURPRISES)
        self._faults: list[_Fault] = []
        self._spoiled: dict[int, Message | None] = {}

    @cached_property
    def simulation(self) -> Simulation:
        plan = Plan(tuple(self._milestones.values()), self._config, self._settings)
        world = World(self._settings, Faults(), exact=True)
        simulation = Simulation(plan, world, Chooser(self._seed), home=HOME, attended=False)
        simulation.simulator.observers.append(lambda record: self.log.extend(lines_of(record)))
        simulation.simulator.intercept = self._intercept
        return simulation

    @property
    def has_started(self) -> bool:
        return "simulation" in vars(self)

    @property
    def now(self) -> int:
        """In milliseconds."""
        return self.simulation.simulator.state.now

    @property
    def kinds(self) -> list[str]:
        """Of assistant, as far as the config has any role run on them."""
        return list(self._config.sessions.roles_by_kind())

    def milestone(self, title: str, description: str = "", *, draft: bool = False) -> None:
        """Earlier ones land first. A draft is not on the tracker yet, nor are its tickets."""
        if self.has_started:
            raise RuntimeError("a milestone must be declared before anything happens")
        self._milestones[names.slug_of(title)] = PlannedMilestone(title, (), description, draft)

    def ticket(self, number: int, *files: str, milestone: str = "m1", **fields: Any) -> None:
        """Declares a ticket; once the run has begun, files or edits its issue on the tracker."""
        if milestone not in self._milestones:
            self.milestone(milestone.upper())
        fields["blocked_by"] = tuple(fields.get("blocked_by", ()))
        state = fields.pop("state", "open")
        require_literal(state, IssueState, "state of an issue")
        require_literal(fields.get("priority", "none"), Priority, "priority")
        if state != "open" and not self.has_started:
            raise RuntimeError("an issue can be closed only once the run has begun")
        if not all(isinstance(each, int) for each in (number, *fields["blocked_by"])):
            raise TypeError("a ticket and its blockers are given by their numbers, such as 1")
        ticket = PlannedTicket(
            number, fields.pop("title", f"Ticket {number}"), files=files, **fields
        )
        if self.has_started:
            issue = issue_of(ticket, list(self._milestones).index(milestone) + 1)
            self.happens(names.TRACKER, PutIssue(msgspec.structs.replace(issue, state=state)))
        else:
            planned = self._milestones[milestone]
            self._milestones[milestone] = attrs.evolve(planned, tickets=(*planned.tickets, ticket))

    def configure(self, **tables: Mapping[str, object]) -> None:
        """Takes tables as a plan file has them. Later on, it is the user who edits the config."""
        self._config = read_table(tables, Config, PLACE, self._config)
        if self.has_started:
            self.happens(names.FILES, EditConfig(self._config))

    def assume(self, **tables: Mapping[str, object]) -> None:
        """Sets `durations` or `chances`, before anything happens."""
        if self.has_started:
            raise RuntimeError("assumptions must be made before anything happens")
        self._settings = read_table(tables, SimulationSettings, PLACE, self._settings)

    def session(
        self,
        name: str,
        instruction: Kind,
        conduct: Conduct | Message = "reports",
        *,
        takes: str = "",
        times: int = 1,
    ) -> None:
        """What sessions whose name starts so do when next told this: a conduct, or a report."""
        require_session(name)
        kind = type_tagged(instruction) if isinstance(instruction, str) else instruction
        tag = tag_of(kind)
        if not issubclass(kind, Instruction):
            raise LookupError(f"{tag} is no instruction, so no session is ever told it")
        time = as_duration(takes, PLACE) if takes else None
        if isinstance(conduct, Message):
            script = Script(name, tag, "reports", conduct, time, times)
        else:
            require_literal(conduct, Conduct, "conduct")
            script = Script(name, tag, conduct, None, time, times)
        self.happens(names.ASSISTANT, script)

    def fault(
        self,
        request: Kind,
        outcome: Message | None = Failed("it broke"),  # noqa: B008 (it is frozen)
        *,
        times: int = 1,
        has_effect: bool = False,
        **fields: object,
    ) -> None:
        """The next requests that match get this in place of their reply. None is silence."""
        if not isinstance(outcome, Message | None):
            raise TypeError(f"an outcome is a message or None, not {outcome!r}")
        self._faults.append(_Fault(Pattern(request, fields), outcome, times, has_effect))

    def heal(self) -> None:
        """Drops the faults that have not struck yet."""
        self._faults.clear()

    def happens(self, twin: str, happening: Message) -> None:
        """Something happens outside huntaway, such as an edit of an issue."""
        self.ask(twin, happening)

    def ask(self, to: str, message: Message) -> Message:
        """Asks any actor from outside, and runs until the reply."""
        simulator = self.simulation.simulator
        ask = simulator.admit(CLIENT, to, message, ask=True)
        while ask in simulator.state.waits:
            if not simulator.run(steps=1):
                raise AssertionError(f"{to} never replied to {message!r}")
        return next(line.message for line in reversed(self.log) if line.to == CLIENT)

    def crash(self) -> None:
        """huntaway is killed and starts again at once."""
        self.simulation.simulator.crash()

    def _intercept(self, envelope: Envelope) -> bool:
        simulator = self.simulation.simulator
        if envelope.answers in self._spoiled:
            self._answer(envelope.answers, envelope.sender, self._spoiled.pop(envelope.answers))
            return True
        line = Line(simulator.state.now, envelope.sender, envelope.to, envelope.body)
        fault = next((f for f in self._faults if f.times and f.pattern.matches(line)), None)
        if fault is None:
            return False
        fault.times -= 1
        if fault.has_effect:
            self._spoiled[envelope.ask] = fault.outcome
            return False
        self.log.append(line)
        self._answer(envelope.ask, envelope.to, fault.outcome)
        return True

    def _answer(self, ask: int, sender: str, outcome: Message | None) -> None:
        simulator = self.simulation.simulator
        if outcome is not None and (wait := simulator.state.waits.get(ask)):
            simulator.admit(sender, wait.owner, outcome, answers=ask)
