"""promise.work-kept."""

from actors.base import names, words
from actors.base.items import ITEMS, Answered
from actors.ports.issues import CloseIssue, Issue
from actors.ports.repo import FindLanded, Landed, Merge
from adapters.sim.promises.consent import Consent
from adapters.sim.promises.violations import Violations
from adapters.sim.twins.history import BY_PATCH, BY_TICKET, TRUNK, WORKTREES, Commit, Worktree
from adapters.sim.twins.tracker import ISSUES
from adapters.support.observer import Observer
from runtime.state import Envelope


class WorkKeptPromise:
    def __init__(self, watch: Observer, violations: Violations, consent: Consent) -> None:
        self._watch = watch
        self._require = violations.require
        self._consent = consent
        self._landed_patches: set[str] = set()  # even if a force-push has dropped them since
        self._unheard: dict[str, set[int]] = {}  # by its last commit, a push with no reply yet
        self._dropped: set[int] = set()  # until the user says to land it again
        self._seen_on_base: dict[int, bool] = {}  # by ticket, at the last look
        watch.on_message(FindLanded, self._looked)
        watch.on_message(Landed, lambda landed, _: self._unheard.pop(landed.commit, None))
        watch.on_message(Answered, self._answered)
        watch.on_message(words.RetryTicket, lambda word, _: self._retried(word.task))
        watch.on_message(words.TakeTicket, self._took_or_gave)
        watch.on_write(TRUNK, self._base_changed)
        watch.on_write(WORKTREES, self._worktree_changed)
        watch.on_write(ISSUES, self._issue_changed)

    def _looked(self, look: FindLanded, _: Envelope) -> None:
        work = self._watch.read(WORKTREES).get(str(look.ticket))
        by_another_hand = bool(work and self._watch.read(TRUNK).count(BY_PATCH, work.patch))
        self._seen_on_base[look.ticket] = self._is_on_base(look.ticket) or by_another_hand

    def _answered(self, answered: Answered, _: Envelope) -> None:
        item, answer = self._watch.read(ITEMS).get(answered.item), answered.answer
        if item and answer.choice == "retry":
            self._retried(item.task)
        elif item and (chosen := item.posed[answer.number - 1].question.choice(answer.choice)):
            self._retried(chosen.label.removeprefix("Take ").removesuffix(" up again"))

    def _took_or_gave(self, word: words.TakeTicket, _: Envelope) -> None:
        if not word.on:
            self._retried(word.task)

    def _retried(self, task: str) -> None:
        self._dropped = {each for each in self._dropped if names.ticket_id(each) != task}

    def _base_changed(self, old: Commit | None, new: Commit | None) -> None:
        # A push whose reply was lost, and which was then dropped, looks like one that failed.
        is_known = old and not any(old.ticket in each for each in self._unheard.values())
        if old and old.ticket and is_known and not self._is_on_base(old.ticket):
            self._dropped.add(old.ticket)
        if new is None:
            return
        self._landed_patches.add(new.patch)
        if new.ticket and not new.is_copy:
            detail = f"#{new.ticket} was dropped from the base, and landed again unasked"
            self._require(new.ticket not in self._dropped, "work-kept", detail)
            if isinstance(merge := self._watch.record.envelope.body, Merge):
                self._unheard.setdefault(merge.head, set()).add(new.ticket)

    def _worktree_changed(self, old: Worktree | None, new: Worktree | None) -> None:
        if old and new is None and old.patch:
            is_kept = self._watch.read(TRUNK).count(BY_PATCH, old.patch) or (
                old.patch in self._landed_patches and self._may_finish(old.ticket)
            )
            self._require(is_kept, "work-kept", f"the unlanded work of #{old.ticket} was deleted")

    def _issue_changed(self, _: Issue | None, issue: Issue | None) -> None:
        if issue and isinstance(self._watch.record.envelope.body, CloseIssue):
            detail = f"#{issue.number} was closed with its change not on the base"
            self._require(self._may_finish(issue.number), "work-kept", detail)

    def _may_finish(self, ticket: int) -> bool:
        """Nothing can notice a force-push between the last look and the close."""
        if self._is_on_base(ticket) or self._seen_on_base.get(ticket):
            return True
        work = self._watch.read(WORKTREES).get(str(ticket))
        has_no_more = not (work and work.patch) or work.patch in self._landed_patches
        return has_no_more and self._consent.given("close", names.ticket_id(ticket))

    def _is_on_base(self, ticket: int) -> bool:
        return self._watch.read(TRUNK).count(BY_TICKET, ticket) > 0
