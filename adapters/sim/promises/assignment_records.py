"""The observer's own account of each assignment, from the requests that had an effect on it."""

import attrs

from actors.assignments import requests, verbs
from actors.assignments.messages import Announce
from actors.assignments.rows import ASSIGNMENTS, Assignment, Speaker
from actors.base import names
from actors.ports.chat import Update
from adapters.sim.promises.chats import Chats, is_from_a_turn
from adapters.support.observer import Observer
from runtime import Message
from runtime.state import Envelope


@attrs.define
class AssignmentRecord:
    order: verbs.Order
    requester: str
    approver: str
    check: str
    has_consent: bool
    has_result: bool = False
    edition: int = 0  # rises whenever what people have seen of a result stops being true
    shown: dict[int, int] = attrs.Factory(dict)  # by revision, the edition that it first named
    asked: dict[int, int] = attrs.Factory(dict)  # by a question's generation, its revision
    deliverer: str = ""  # of its latest result

    def asked_as(self, generation: int) -> list[int]:
        return [self.asked[generation]] if generation in self.asked else []

    def is_current(self, revision: int | None) -> bool:
        return self.has_result and revision is not None and self.shown.get(revision) == self.edition


@attrs.frozen
class Voiced:
    """Who is behind a verb. For one from chat, the port says so, and not the verb."""

    id: str
    is_human: bool
    is_admin: bool
    chat: str
    update: Update | None = None


class AssignmentRecords:
    def __init__(self, watch: Observer, chats: Chats) -> None:
        self._watch = watch
        self._chats = chats
        self._dossiers: dict[str, AssignmentRecord] = {}
        self._from_chat: set[str] = set()  # the keys of verbs
        self._taken_in = 0  # the step whose request was last taken into account
        watch.on_message(verbs.Verb, self._asked)
        watch.on_message(Announce, self._announced)
        watch.on_write(ASSIGNMENTS, self._changed)

    def __getitem__(self, task: str) -> AssignmentRecord:
        return self._dossiers[task]

    def get(self, task: str) -> AssignmentRecord | None:
        return self._dossiers.get(task)

    def behind(self, verb: verbs.Verb) -> Voiced:
        update = self._chats.update_of(verb) if verb.key in self._from_chat else None
        if update is None:
            return _as_it_says(verb.by)
        sender, is_admin = update.sender.id, self._chats.speaks_for_the_user(update)
        return Voiced(sender, sender in self._chats.allowed, is_admin, update.place.chat, update)

    def _asked(self, verb: verbs.Verb, envelope: Envelope) -> None:
        if is_from_a_turn(envelope):
            self._from_chat.add(verb.key)

    def _announced(self, news: Announce, envelope: Envelope) -> None:
        """A worker's result is shown before it is recorded."""
        dossier, sender = self.get(news.task), envelope.sender
        if (
            dossier
            and news.kind == "result"
            and envelope.to == names.DESK
            and sender != names.BOARD
        ):
            dossier.edition += sender != dossier.deliverer
            dossier.deliverer = sender
            dossier.shown.setdefault(news.revision, dossier.edition)

    def _changed(self, old: Assignment | None, new: Assignment | None) -> None:
        record = self._watch.record
        if new is None:
            return
        if old is None:
            self._open(new.id, record.envelope.body)
        elif old.after != new.after:
            return  # the request was about the task ahead of it
        elif not (new.closure or self._taken_in == record.number):
            self._taken_in = record.number
            self._follow(self[new.id], record.envelope.body)
        if new.result:  # the terminal shows it under this number
            self[new.id].shown.setdefault(new.revision, self[new.id].edition)
        if new.result and new.decision:
            self[new.id].asked.setdefault(new.decision.generation, new.revision)
        if old and new.result and isinstance(record.envelope.body, requests.PostResult):
            self[new.id].has_result = True

    def _open(self, task: str, verb: Message) -> None:
        match verb:
            case (
                verbs.Assign(order=order)
                | verbs.Replace(order=order)
                | verbs.Confirm(then=verbs.Order() as order)
            ):
                requester, has_consent = self.behind(verb).id, not order.is_proposal
                dossier = AssignmentRecord(
                    order, requester, order.approver, order.check, has_consent
                )
                self._dossiers[task] = dossier

    def _follow(self, dossier: AssignmentRecord, request: Message) -> None:
        is_proposal = dossier.order.is_proposal
        match request:
            case verbs.Decide() if not dossier.has_consent:
                dossier.has_consent = self.behind(request).is_admin
            case verbs.Steer() | verbs.Decide() if dossier.has_result and dossier.has_consent:
                dossier.has_result = False
            case verbs.Redefine(check=check):
                dossier.has_result, dossier.has_consent = False, not is_proposal
                dossier.check = check
            case verbs.SetCheck(check=check):
                dossier.has_consent &= not (is_proposal and dossier.check)
                dossier.check = check
                dossier.edition += dossier.has_result
            case verbs.Amend(approver=str(approver)):
                by = self.behind(request)
                if by.is_admin or by.id == (dossier.approver or dossier.requester):
                    dossier.approver = approver
            case requests.RecordCheck(passed=True):
                dossier.check = ""


def _as_it_says(by: Speaker) -> Voiced:
    is_admin = by.standing in ("user", "controller")
    return Voiced(
        by.id, is_admin or by.standing == "person", is_admin, by.conversation.partition("~")[0]
    )
