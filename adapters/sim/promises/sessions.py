"""promise.one-session and promise.safe-close."""

from collections import Counter, defaultdict

from actors import names
from actors.board.task import TASKS
from actors.config import Limits
from actors.ports.assistant import Deliver
from actors.ports.files import Configured
from actors.ports.instructions import Answers, Handover, Notice, Ready, Remind, Stop, TakeOver
from actors.ports.request import PASSING_FAULTS
from actors.ports.terminal import ClosePane, FindRows, WaitIdle
from adapters.sim.promises.consent import Consent
from adapters.sim.promises.recaps import RecapPromise
from adapters.sim.promises.violations import Violations
from adapters.sim.promises.visits import VisitPromise
from adapters.sim.twins.assistant import MINDS, Mind
from adapters.sim.twins.terminal import BY_SESSION, PANES, Pane
from adapters.sim.twins.tracker import REPAIRS, WRITTEN
from adapters.sim.watching import Watch
from runtime import Trouble
from runtime.state import Envelope


class SessionPromises:
    def __init__(self, watch: Watch, violations: Violations, consent: Consent) -> None:
        self._watch = watch
        self._require = violations.require
        self._consent = consent
        self._agents: dict[str, tuple[str, int]] = {}  # the slug and ticket of each agent's pane
        self._limits: list[Limits] = []  # of every config that was read
        self._tries: Counter[str] = Counter()  # since the last instruction, for each session
        self._instruction: dict[str, int] = {}
        self._handed_over: set[int] = set()  # launches whose last work was their handoff
        self._holders: dict[str, str] = {}  # for each role, the session that does its work
        self._superseded: dict[str, set[str]] = defaultdict(set)  # those that did so before it
        self._looked_ours: set[str] = set()  # panes, at a look that no wait has followed
        watch.on_message(FindRows, self._looked)
        watch.on_message(WaitIdle, lambda wait, _: self._looked_ours.discard(wait.pane))
        watch.on_write(MINDS, self._mind_changed)
        watch.on_message(Configured, self._configured)
        watch.on_message(Deliver, self._delivered)
        watch.on_write(PANES, self._pane_changed)
        RecapPromise(watch, violations)
        self._visits = VisitPromise(watch, violations)

    def _configured(self, configured: Configured, _: Envelope) -> None:
        if configured.config.limits not in self._limits:
            self._limits.append(configured.config.limits)

    def _looked(self, look: FindRows, _: Envelope) -> None:
        """Nothing can notice a move between the last look and the close."""
        panes = self._watch.read(PANES).scan(BY_SESSION, look.title)
        self._looked_ours.update(pane.id for pane in panes if pane.label)

    def _delivered(self, deliver: Deliver, envelope: Envelope) -> None:
        session = deliver.session
        if not isinstance(deliver.instruction, Stop | Remind | Answers):
            self._check_holder(deliver)
        if isinstance(deliver.instruction, Notice) and "/courier-" in envelope.sender:
            return  # a session is not given up for a notice that goes beside its work
        if (
            not isinstance(deliver.instruction, Remind)
            and self._instruction.get(session) != deliver.id
        ):
            self._instruction[session], self._tries[session] = deliver.id, 0
        self._tries[session] += 1
        for reply in self._watch.record.sent:
            if isinstance(reply.body, Trouble):
                self._tries[session] += len(PASSING_FAULTS.pauses)  # it could not be reached

    def _mind_changed(self, old: Mind | None, new: Mind | None) -> None:
        if new and isinstance(new.report, Handover) and not (old and old.report):
            self._handed_over.add(new.launch)
        elif new and old and new.turn != old.turn and not isinstance(new.instruction, Stop):
            self._handed_over.discard(new.launch)

    def _check_holder(self, deliver: Deliver) -> None:
        """An operator's sessions differ in name, and overlap only for the take-over."""
        session, role = deliver.session, names.role_of(deliver.session)
        holder = self._holders.setdefault(role, session)
        if holder == session:
            return
        old, new = self._running(holder), self._running(session)
        if isinstance(deliver.instruction, TakeOver):
            if old is None:
                return  # it keeps the role, and is resumed, if the take-over fails
            # After a restart in mid-handoff, both names are used again.
            earlier = sorted(self._superseded[role] - {holder, session})
            left = (name for name in earlier if self._running(name))
            third = [name for name in left if not self._is_left_open(name)]
            is_due = old.launch in self._handed_over and not third
            self._require(is_due, "one-session", f"{session} runs beside {[holder, *third]}")
            return
        # The old one is asked about only after a take-over, even if no work followed that.
        has_taken_over = (new and isinstance(new.report, Ready)) or self._is_left_open(holder)
        is_due = old is None or (old.launch in self._handed_over and bool(has_taken_over))
        self._require(is_due, "one-session", f"{session} and {holder} both work")
        self._superseded[role].add(holder)
        self._holders[role] = session

    def _running(self, session: str) -> Mind | None:
        mind, panes = self._watch.read(MINDS).get(session), self._watch.read(PANES)
        runs = mind and any(pane.launch == mind.launch for pane in panes.scan(BY_SESSION, session))
        return mind if runs else None

    def _is_left_open(self, session: str) -> bool:
        return self._consent.chose("leave", session) or self._consent.given("leave", session)

    def _pane_changed(self, old: Pane | None, new: Pane | None) -> None:
        by_huntaway = isinstance(self._watch.record.envelope.body, ClosePane)
        if old and new is None and by_huntaway:
            self._check_close(old)
        if old and not (new and new.session):
            self._agents.pop(old.id, None)
        if old and new and new.session and not old.session:
            self._check_start(new)

    def _check_start(self, pane: Pane) -> None:
        name = pane.session
        running = self._watch.read(PANES).count(BY_SESSION, name)
        self._require(running == 1, "one-session", f"{running} sessions are called {name}")
        if not name.startswith("agent-"):
            return
        slug, _, number = name.removeprefix("agent-").rpartition("-")
        self._agents[pane.id] = (slug, int(number))
        working = [agent for agent in self._agents.values() if self._takes_a_slot(*agent)]
        own = [number for other, number in working if other == slug]
        tickets = [ticket for _, ticket in working]
        self._require(tickets.count(int(number)) <= 1, "one-session", f"#{number} has two agents")
        allowed = any(
            len(own) <= limits.agents and len(working) <= (limits.total_agents or len(working))
            for limits in self._limits
        )
        self._require(allowed, "one-session", f"{name} is one agent more than the limits allow")

    def _takes_a_slot(self, slug: str, number: int) -> bool:
        left_open = self._consent.given("leave", f"#{number}") or self._consent.given(
            "leave", f"agent-{slug}-{number}"
        )
        # The session of a taken ticket stays, and counts again once the ticket has an agent.
        ticket = self._watch.read(TASKS)[f"#{number}"]
        if self._consent.given("take", ticket.id) and not ticket.agent:
            return False
        return not left_open and not self._watch.read(WRITTEN).count(REPAIRS, number)

    def _check_close(self, pane: Pane) -> None:
        name, consent = pane.session, self._consent
        if not pane.label and pane.id not in self._looked_ours:
            allowed = name and (consent.chose("allow", name) or pane.launch in self._handed_over)
            self._require(allowed, "safe-close", f"the user's own pane {pane.id} was closed")
        mind = self._watch.read(MINDS).get(name)
        if mind is None or mind.launch != pane.launch:
            return
        number = name.split("-")[-2 if name.startswith("reviewer") else -1]
        on_word = (
            consent.given("close", name)
            or consent.chose("close", name)
            or consent.given("abort", f"#{number}")
        )
        if not on_word:
            self._visits.check_close(name, mind)
        if not (mind.unread or mind.owes_report):
            return
        patience = min(len(PASSING_FAULTS.pauses), *(limits.reminders for limits in self._limits))
        silent = self._tries[name] > patience
        when = "on an unread message" if mind.unread else "before its report"
        self._require(on_word or silent, "safe-close", f"{name} was closed {when}")
