"""promise.consent, for a denied command: its session goes on only on the user's word."""

import attrs

from actors.base.items import ITEMS, Answered
from actors.ports.assistant import Deliver, Denied
from actors.ports.instructions import Answers, Notice, Remind
from adapters.sim.promises.violations import Violations
from adapters.sim.twins.assistant import MINDS, Mind, Types
from adapters.support.observer import Observer
from runtime.state import Envelope

_FREE_WORDS = ""  # the choice of an answer to a question that has none
_WITHOUT_A_RERUN = (_FREE_WORDS, "ran", "without")


@attrs.define
class _Hold:
    denied: Denied
    word: str | None = None  # the user's last choice about it
    lifted_by: int = 0  # a message, which may be sent more than once


class DenialPromises:
    def __init__(self, watch: Observer, violations: Violations) -> None:
        self._watch = watch
        self._require = violations.require
        self._holds: dict[str, _Hold] = {}  # the latest of each session
        # The denial whose command a session has had its one try at, with no word of the user.
        self._retried: dict[str, Denied] = {}
        watch.on_message(Answered, self._answered)
        watch.on_message(Deliver, self._delivered)
        watch.on_message(Types, lambda types, _: self._forget_retry(types.session))
        watch.on_write(MINDS, self._mind_changed)

    def _mind_changed(self, old: Mind | None, new: Mind | None) -> None:
        if new and new.denial and not (old and old.denial == new.denial):
            session = self._watch.key
            self._holds[session] = _Hold(new.denial)

    def _answered(self, answered: Answered, _: Envelope) -> None:
        item, answer = self._watch.read(ITEMS).get(answered.item), answered.answer
        if item is None or not self._holds:
            return
        question = item.posed[answer.number - 1].question
        # Where there are no choices, even "you decide" is a word to the session.
        if answer.by == "user" or (answer.words and not question.choices):
            for hold in self._holds.values():
                if all(
                    f"{fact}\n" in question.event
                    for fact in (hold.denied.command, hold.denied.folder)
                ):
                    hold.word = answer.choice

    def _delivered(self, deliver: Deliver, _: Envelope) -> None:
        session, lift, hold = deliver.session, deliver.lift, self._holds.get(deliver.session)
        if lift is None:
            if not isinstance(deliver.instruction, Answers | Notice | Remind):
                self._forget_retry(session)
            return
        if hold is None or hold.denied.id != lift.denial or hold.lifted_by == deliver.id:
            return  # it lifts nothing, or has been judged
        denied, hold.lifted_by = hold.denied, deliver.id
        if hold.word is None:
            earlier = self._retried.get(session)
            is_first = earlier is None or earlier == denied or earlier.command != denied.command
            allowed = denied.cause == "check-failed" and lift.rerun == "same" and is_first
            self._retried[session] = denied
        else:
            allowed = (
                hold.word in _WITHOUT_A_RERUN if lift.rerun == "none" else hold.word == "rerun"
            )
            self._forget_retry(session)
        deed = "got past" if lift.rerun == "none" else "was told to run"
        detail = f"{session} {deed} the denied `{denied.command}` without the user's word"
        self._require(allowed, "consent", detail)

    def _forget_retry(self, session: str) -> None:
        self._retried.pop(session, None)
