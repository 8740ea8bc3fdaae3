"""promise.one-session, promise.safe-close, and promise.consent for what is done to a session."""

from collections import Counter, defaultdict

import attrs

from actors.base import names
from actors.base.config import Config, Limits
from actors.base.items import ITEMS, USERS_MARKS, Answered
from actors.base.words import TakeTicket
from actors.board.task import TASKS
from actors.messages.session import EndSession
from actors.ports.assistant import AwaitTabState, CheckIdle, Deliver, HandBack
from actors.ports.instructions import (
    Answers,
    Asked,
    Handover,
    Notice,
    Ready,
    Remind,
    Stop,
    TakeOver,
)
from actors.ports.request import PASSING_FAULTS
from actors.ports.terminal import ClosePane, FindRows, WaitIdle
from actors.session.tab_watch import GO_ON
from actors.session.tabs import TABS
from adapters.sim.promises.consent import Consent
from adapters.sim.promises.kinds import KindPromises
from adapters.sim.promises.launches import running_mind
from adapters.sim.promises.rests import RestPromise
from adapters.sim.promises.violations import Violations
from adapters.sim.twins.assistant import MINDS, Mind
from adapters.sim.twins.terminal import BY_SESSION, PANES, Pane
from adapters.support.observer import Observer
from runtime import Message, Trouble
from runtime.state import Envelope


@attrs.define
class _Errand:
    instruction: Message
    tender: str  # the session's actor
    answers: set[str] = attrs.Factory(set)
    unheard: set[str] = attrs.Factory(set)  # by the session that runs now


class RecapPromise:
    """promise.consent, for a replacement: it gets no instruction before the user's words on it."""

    def __init__(self, watch: Observer, violations: Violations) -> None:
        self._watch = watch
        self._require = violations.require
        self._errands: dict[str, _Errand] = {}  # by session, until its report or its stop
        watch.on_message(Deliver, self._delivered)
        watch.on_message(EndSession, self._stopped)
        watch.on_write(PANES, self._pane_changed)
        watch.on_write(MINDS, self._mind_changed)

    def _delivered(self, deliver: Deliver, envelope: Envelope) -> None:
        session, errand = deliver.session, self._errands.get(deliver.session)
        match deliver.instruction:
            case Answers(notes) if errand:
                errand.answers |= {note for note in notes if note.startswith(USERS_MARKS)}
            case Notice(lines) if errand:
                errand.unheard -= set(lines)
            case Answers() | Notice() | Remind() | TakeOver():
                pass
            case instruction if errand and instruction == errand.instruction:
                detail = f"{session} was replaced, and not told {sorted(errand.unheard)}"
                self._require(not errand.unheard, "consent", detail)
            case instruction:
                self._errands[session] = _Errand(instruction, envelope.sender.rpartition("/")[0])

    def _pane_changed(self, old: Pane | None, new: Pane | None) -> None:
        """A resumed session keeps its launch, and with it all that it was told."""
        if not (old and new) or old.session:
            return
        errand, mind = self._errands.get(new.session), self._watch.read(MINDS).get(new.session)
        if errand and not (mind and mind.launch == new.launch):
            errand.unheard = set(errand.answers)

    def _stopped(self, _: EndSession, envelope: Envelope) -> None:
        errands = self._errands.items()
        self._errands = {name: each for name, each in errands if each.tender != envelope.to}

    def _mind_changed(self, old: Mind | None, new: Mind | None) -> None:
        report = new.report if new else None
        if report and not isinstance(report, Asked) and not (old and old.report):
            session = self._watch.key
            self._errands.pop(session, None)


class VisitPromise:
    """promise.consent, for a visit: a session with the user is left alone, save on their word."""

    def __init__(self, watch: Observer, violations: Violations) -> None:
        self._watch = watch
        self._require = violations.require
        self._given_back: set[str] = set()  # tasks
        self._go_ons: list[str] = []  # the questions that were answered so
        self._seen_alone: set[str] = set()  # by a look that followed the search for its pane
        watch.on_message(TakeTicket, self._took)
        watch.on_message(Answered, self._answered)
        watch.on_message(FindRows, lambda find, _: self._seen_alone.discard(find.title))
        watch.on_message(AwaitTabState, self._looked)
        watch.on_message(CheckIdle, self._looked)
        watch.on_message(Deliver, self._delivered)
        watch.on_message(HandBack, self._handed_back)

    def check_close(self, session: str, mind: Mind) -> None:
        """Nothing can notice a visit that begins between the last look and the close."""
        is_free = not mind.is_with_user or session in self._seen_alone
        self._require(is_free, "safe-close", f"{session} was closed while it was with the user")

    def _took(self, word: TakeTicket, _: Envelope) -> None:
        if not word.on:
            self._given_back.add(word.task)

    def _answered(self, answered: Answered, _: Envelope) -> None:
        item, answer = self._watch.read(ITEMS).get(answered.item), answered.answer
        if item and answer.choice == GO_ON.key and answer.by != "recommendation":
            self._go_ons.append(item.posed[answer.number - 1].question.event)

    def _looked(self, look: AwaitTabState | CheckIdle, _: Envelope) -> None:
        is_at_once = isinstance(look, CheckIdle) or not look.known
        if is_at_once and not self._is_with_user(look.session):
            self._seen_alone.add(look.session)

    def _delivered(self, deliver: Deliver, _: Envelope) -> None:
        taken = self._minds_written(deliver.session)
        if not any(new.is_with_user and deliver.id in new.unread for new in taken):
            return
        match deliver.instruction:
            case Answers(lines) | Notice(lines):
                is_theirs = any(line.startswith(USERS_MARKS) for line in lines)
            case _:
                is_theirs = False
        detail = f"{deliver.session} got a message while it was with the user"
        self._require(is_theirs, "consent", detail)

    def _handed_back(self, back: HandBack, _: Envelope) -> None:
        session, listed = back.session, self._watch.read(TABS).get(back.session)
        if listed and self._minds_written(session):
            was_asked = any(f"{session}," in event for event in self._go_ons)
            said = was_asked or listed.seat.voice.task in self._given_back
            self._require(said, "consent", f"{session} was taken from the user unasked")

    def _minds_written(self, session: str) -> list[Mind]:
        writes = self._watch.record.writes
        return [w.new for w in writes if w.key == session and isinstance(w.new, Mind)]

    def _is_with_user(self, session: str) -> bool:
        mind = self._watch.read(MINDS).get(session)
        return mind is not None and mind.is_with_user


class SessionPromises:
    """promise.one-session and promise.safe-close."""

    def __init__(self, watch: Observer, violations: Violations, consent: Consent) -> None:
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
        watch.on_config(self._configured)
        watch.on_message(Deliver, self._delivered)
        watch.on_write(PANES, self._pane_changed)
        RecapPromise(watch, violations)
        RestPromise(watch, violations)
        self._visits = VisitPromise(watch, violations)
        self._kinds = KindPromises(watch, violations)

    def _configured(self, config: Config) -> None:
        if config.limits not in self._limits:
            self._limits.append(config.limits)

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
        old, new = running_mind(self._watch, holder), running_mind(self._watch, session)
        if isinstance(deliver.instruction, TakeOver):
            if old is None:
                return  # it keeps the role, and is resumed, if the take-over fails
            # After a restart in mid-handoff, both names are used again.
            earlier = sorted(self._superseded[role] - {holder, session})
            left = (name for name in earlier if running_mind(self._watch, name))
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
        tickets = [ticket for other, ticket in self._agents.values() if self._counts(other, ticket)]
        self._require(tickets.count(int(number)) <= 1, "one-session", f"#{number} has two agents")

    def _counts(self, slug: str, number: int) -> bool:
        left_open = self._consent.given("leave", f"#{number}") or self._consent.given(
            "leave", f"agent-{slug}-{number}"
        )
        # The session of a taken ticket stays, and counts again once the ticket has an agent.
        ticket = self._watch.read(TASKS)[f"#{number}"]
        if self._consent.given("take", ticket.id) and not ticket.agent:
            return False
        return not left_open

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
        if not (mind.unread or (mind.owes_report and not self._kinds.may_give_way(name))):
            return
        patience = min(len(PASSING_FAULTS.pauses), *(limits.reminders for limits in self._limits))
        is_stuck = mind.hindrance is not None and mind.hindrance.cause == "stuck"
        silent = self._tries[name] > patience or is_stuck
        when = "on an unread message" if mind.unread else "before its report"
        self._require(on_word or silent, "safe-close", f"{name} was closed {when}")
