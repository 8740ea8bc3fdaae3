"""The part of promise.consent that keeps huntaway from a ticket which the user has taken."""

from typing import get_args

from actors import names
from actors.board.task import TASKS, Task
from actors.ports import repo
from actors.ports.assistant import Deliver
from actors.ports.terminal import ClosePane, StartAgent
from actors.session.tabs import TABS
from actors.words import TakeTicket
from adapters.sim.promises.violations import Violations
from adapters.sim.watching import Watch
from runtime.data import tag_of
from runtime.state import Envelope

_InAWorktree = repo.Update | repo.VerifyHead | repo.Publish | repo.Merge | repo.RemoveWorktree


class HandsOff:
    def __init__(self, watch: Watch, violations: Violations) -> None:
        self._watch = watch
        self._require = violations.require
        self._offered: set[str] = set()  # taken tickets that the user has said to give back
        watch.on_message(TakeTicket, self._took_or_gave)
        watch.on_write(TASKS, self._task_changed)
        for kind in get_args(_InAWorktree):
            watch.on_message(kind, self._reached_a_worktree)
        watch.on_message(Deliver, self._reached_a_session)
        watch.on_message(StartAgent, self._reached_a_session)
        watch.on_message(ClosePane, self._reached_a_session)

    def _took_or_gave(self, word: TakeTicket, _: Envelope) -> None:
        if not word.on:
            self._offered.add(word.task)

    def _task_changed(self, old: Task | None, new: Task | None) -> None:
        if old and new and old.taken and not new.taken:
            self._offered.discard(new.id)

    def _reached_a_worktree(self, request: _InAWorktree, sent: Envelope) -> None:
        self._check(names.ticket_id(request.ticket), sent)

    def _reached_a_session(self, request: Deliver | StartAgent | ClosePane, sent: Envelope) -> None:
        target = request.session if isinstance(request, Deliver) else request.pane
        for name, listed in self._watch.read(TABS).items():
            task = listed.seat.voice.task
            # Giving a ticket back is the word to stop the sessions that it cannot keep.
            is_on_their_word = task in self._offered and sent.sender.startswith(names.stop_of(name))
            if target in (name, listed.pane) and not is_on_their_word:
                self._check(task, sent)

    def _check(self, task: str, sent: Envelope) -> None:
        ticket = self._watch.read(TASKS).get(task)
        is_theirs = ticket and ticket.taken_at and not ticket.has_ended
        # A request that was given up before the take may still be on its way.
        if is_theirs and sent.ask in self._watch.state().waits:
            self._require(False, "consent", f"{task} is taken, and gets {tag_of(sent.body)}")
