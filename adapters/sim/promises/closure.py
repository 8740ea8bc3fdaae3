"""promise.closure."""

import re

from actors.assignments import requests, verbs
from actors.assignments.rows import ASSIGNMENTS, Assignment
from actors.base import names
from actors.base.items import ITEMS, Answered
from actors.board.stages import Stage
from actors.board.task import TASKS
from actors.ports.chat import Pressed, Update
from actors.ports.repo import Checked, RunCheck
from adapters.sim.promises.assignment_records import AssignmentRecord, AssignmentRecords, Voiced
from adapters.sim.promises.chats import Chats
from adapters.sim.promises.violations import Violations
from adapters.sim.twins.chat import Line
from adapters.support.observer import Observer
from runtime.state import Envelope

_REVISION = re.compile(r"revision (\d+)")


class ClosurePromise:
    def __init__(self, watch: Observer, violations: Violations, chats: Chats) -> None:
        self._watch = watch
        self._require = violations.require
        self._chats = chats
        self._dossiers = AssignmentRecords(watch, chats)
        self._answered: dict[str, str] = {}  # by task, the last question answered in the inbox
        self._checks: dict[str, tuple[str, int]] = {}  # by who ran it, its command and edition
        self._passed: set[str] = set()  # those whose last run passed
        watch.on_message(Answered, self._answered_in_the_inbox)
        watch.on_message(RunCheck, self._check_began)
        watch.on_message(Checked, self._check_ended)
        watch.on_write(ASSIGNMENTS, self._changed)

    def _answered_in_the_inbox(self, answered: Answered, _: Envelope) -> None:
        item = self._watch.read(ITEMS).get(answered.item)
        if item and item.sender == names.DESK:
            self._answered[item.task] = item.posed[answered.answer.number - 1].question.event

    def _check_began(self, run: RunCheck, envelope: Envelope) -> None:
        if dossier := self._dossiers.get(_task_of(envelope.sender)):
            self._checks[envelope.sender] = run.command, dossier.edition

    def _check_ended(self, checked: Checked, envelope: Envelope) -> None:
        (self._passed.add if checked.passed else self._passed.discard)(envelope.to)

    def _changed(self, old: Assignment | None, new: Assignment | None) -> None:
        if old and old.closure:
            self._require(new and new.closure == old.closure, "closure", f"{old.id} was reopened")
        elif new and new.closure and (fault := self._fault(new.id, new.closure.by)):
            self._require(False, "closure", f"{new.id} was closed {fault}")

    def _fault(self, task: str, how: str) -> str:
        dossier, envelope = self._dossiers[task], self._watch.record.envelope
        match envelope.body, how:
            case requests.RecordCheck() | verbs.Prove(), "check" if dossier.approver:
                return "without its approver"
            case _, "check" | "confirmed" if not dossier.has_consent:
                return "without consent"
            case requests.RecordCheck(), "check":
                is_current = self._checks.get(envelope.sender) == (dossier.check, dossier.edition)
                holds = dossier.has_result and is_current and envelope.sender in self._passed
                return "" if holds else "with no pass of its current check"
            case verbs.Prove() as proof, "check":
                return "" if self._proves(proof, dossier) else "with no proof"
            case verbs.Cancel() | verbs.Replace() | verbs.Decide() as verb, "cancelled":
                return _wrong_person(self._dossiers.behind(verb), dossier)
            case verbs.Confirm() | verbs.Decide() as verb, "confirmed":
                return self._fault_of_confirmation(task, verb)
        return "by neither a check, a confirmation nor a cancel"

    def _proves(self, proof: verbs.Prove, dossier: AssignmentRecord) -> bool:
        order, claimed = dossier.order, self._watch.read(TASKS).get(proof.claim)
        is_done = claimed and (claimed.stage == Stage.FINISHED or claimed.closed)
        is_its_duty = proof.by.id == f"duty:{order.dedupe_key.partition(':')[0]}"
        return is_its_duty or bool(is_done and proof.claim in order.claims)

    def _fault_of_confirmation(self, task: str, verb: verbs.Confirm | verbs.Decide) -> str:
        dossier, by = self._dossiers[task], self._dossiers.behind(verb)
        if dossier.approver not in ("", by.id):
            return f"by {by.id}, who is not its approver"
        if wrong := _wrong_person(by, dossier):
            return wrong
        is_called_done = isinstance(verb, verbs.Confirm) and verb.says_done
        if is_called_done and verb.revision is None and not dossier.has_result:
            may = by.is_admin or by.id in (dossier.requester, dossier.approver)
            return "" if may else f"with no result by {by.id}, who did not ask for it"
        is_current = any(map(dossier.is_current, self._seen(task, verb, by)))
        return "" if is_current else "on a stale revision"

    def _seen(self, task: str, verb: verbs.Confirm | verbs.Decide, by: Voiced) -> list[int]:
        """The revisions that the person can have meant, whatever the verb says of them."""
        if by.update:
            return self._seen_in_chat(task, by.update)
        if _task_of(self._watch.record.envelope.sender) == task:
            return [int(each) for each in _REVISION.findall(self._answered.get(task, ""))[:1]]
        if isinstance(verb, verbs.Decide) and verb.revision is None and verb.generation:
            return self._dossiers[task].asked_as(verb.generation)
        return [] if verb.revision is None else [verb.revision]

    def _seen_in_chat(self, task: str, update: Update) -> list[int]:
        line = self._chats.line(update.place, update.message)
        if line and isinstance(update, Pressed) and not _shown(line, task):
            line = self._chats.line(update.place, line.reply_to) or line  # it settles a doubt
        if line is None:
            return []
        picked = _shown(line, task) or _shown(self._chats.line(line.place, line.reply_to), task)
        earlier = self._chats.lines_before(line)
        return picked or [revision for each in earlier for revision in _shown(each, task)]


def _task_of(sender: str) -> str:
    """For a steward or its child."""
    desk, _, rest = sender.partition("/")
    return rest.partition("/")[0] if desk == names.DESK else ""


def _shown(line: Line | None, task: str) -> list[int]:
    """The revision of the task that a post offers for acceptance, if it does."""
    is_offer = line and any(f":{task}:" in button.data for button in line.buttons)
    return [int(each) for each in _REVISION.findall(line.text)[:1]] if line and is_offer else []


def _wrong_person(by: Voiced, dossier: AssignmentRecord) -> str:
    is_in_its_chat = by.chat and by.chat == dossier.order.conversation.partition("~")[0]
    has_a_say = by.id == dossier.approver or (is_in_its_chat and not dossier.order.is_proposal)
    return "" if by.is_admin or (by.is_human and has_a_say) else f"by {by.id}, who has no say in it"
