"""promise.no-waste."""

from collections import defaultdict
from typing import get_args

import attrs

from actors.base import names, words
from actors.base.config import Config, Limits
from actors.base.items import ITEMS, Answered
from actors.board.messages import Amend, Revive
from actors.board.stages import Stage
from actors.board.task import TASKS, Task
from actors.ports.assistant import Deliver
from actors.ports.files import ReadConfig
from actors.ports.instructions import (
    Findings,
    Implement,
    ResolveConflict,
    Review,
    Stop,
    WeighFindings,
    WritePlan,
)
from actors.ports.issues import Issue
from actors.ports.repo import Broke, Conflict, Passed, Update, VerifyHead
from actors.ports.terminal import StartAgent
from actors.session.tabs import TABS
from adapters.sim.promises.reviews import Reviews
from adapters.sim.promises.violations import Violations
from adapters.sim.twins.history import work_at
from adapters.support.observer import Observer
from runtime import MINUTE
from runtime.state import Envelope

REFINES_FOR_A_FAILED_VERIFY = 1
NEWS_TAKES = MINUTE  # to reach a ticket's sessions, even across a restart

_FreshStart = words.TakeTicket | words.Correct | Amend | Revive  # each comes of the user's word


@attrs.define
class _Spent:
    """On one ticket, since the user's last word on it."""

    passed: dict[str, tuple[object, ...]] = attrs.Factory(dict)  # by patch, what it was judged by
    # The reviews with findings, in a row, each by its patch and the disputes that it heard.
    faulted: set[tuple[str, tuple[str, ...]]] = attrs.Factory(set)
    is_red: bool = False  # its code has failed verify, and no refine has followed
    refines: int = 0  # for a failed verify, since the last one that passed
    closed_at: int | None = None  # when its own agent read that on the issue


class NoWastePromise:
    def __init__(self, watch: Observer, violations: Violations, reviews: Reviews) -> None:
        self._watch = watch
        self._require = violations.require
        self._reviews = reviews
        self._spent: dict[str, _Spent] = defaultdict(_Spent)
        self._review_loops = 0  # the most that any config allowed
        self._given: dict[str, Deliver] = {}  # by session, its latest instruction
        self._verifying: dict[int, int] = {}  # by ask, the ticket
        self._ended_at: dict[str, int] = {}  # by task
        self._began_at: dict[str, int] = {}  # by procedure. A start reads the config first
        watch.on_config(self._configured)
        watch.on_message(Answered, self._answered)
        for word in get_args(_FreshStart):
            watch.on_message(word, self._started_afresh)
        watch.on_message(Deliver, self._delivered)
        watch.on_message(Findings, self._reviewed)
        watch.on_message(VerifyHead, self._verifies)
        watch.on_message(Passed, self._verified)
        watch.on_message(Broke, self._verified)
        watch.on_message(Update, self._updates)
        watch.on_message(Issue, self._read_issue)
        watch.on_write(TASKS, self._task_changed)
        watch.on_message(ReadConfig, self._began)
        watch.on_message(StartAgent, self._started)

    def _configured(self, config: Config) -> None:
        self._review_loops = max(self._review_loops, config.limits.review_loops)

    def _started_afresh(self, word: _FreshStart, _: Envelope) -> None:
        self._spent.pop(word.task, None)

    def _answered(self, answered: Answered, _: Envelope) -> None:
        if item := self._watch.read(ITEMS).get(answered.item):
            self._spent.pop(item.task, None)

    def _delivered(self, deliver: Deliver, _: Envelope) -> None:
        instruction, last = deliver.instruction, self._given.get(deliver.session)
        if isinstance(instruction, Stop):  # whose report is `Findings` too, and no verdict
            self._given.pop(deliver.session, None)
        # The next review holds the patch to a new plan, or sees where a resolution has put it.
        if isinstance(instruction, WritePlan | ResolveConflict):
            self._spent[names.ticket_id(instruction.brief.number)].passed.clear()
        if not isinstance(instruction, Review | Implement | WeighFindings) or (
            last and last.id == deliver.id
        ):
            return
        self._given[deliver.session] = deliver
        task = names.ticket_id(instruction.brief.number)
        spent = self._spent[task]
        if isinstance(instruction, Review):
            is_new = spent.passed.get(self._reviews.patch_given(instruction)) != _terms(instruction)
            self._require(is_new, "no-waste", f"{task} is reviewed again for the same patch")
            return
        loops = self._review_loops or Limits().review_loops
        self._require(len(spent.faulted) <= loops, "no-waste", f"{task} passes its review loops")
        spent.refines, spent.is_red = spent.refines + spent.is_red, False
        is_in_limit = spent.refines <= REFINES_FOR_A_FAILED_VERIFY
        self._require(is_in_limit, "no-waste", f"{task} is refined again for a failed verify")

    def _reviewed(self, report: Findings, envelope: Envelope) -> None:
        given = self._given.get(envelope.to.partition("/")[0])
        if not (given and isinstance(given.instruction, Review) and envelope.sender == given.port):
            return
        review = given.instruction
        spent = self._spent[names.ticket_id(review.brief.number)]
        patch = self._reviews.patch_given(review)
        if report.findings or report.upheld:
            spent.faulted.add((patch, review.dismissed))
        else:
            spent.passed[patch], spent.faulted = _terms(review), set()

    def _updates(self, update: Update, _: Envelope) -> None:
        """A conflict ends a review as it is found, since a resolution may follow at any time."""
        if any(isinstance(reply.body, Conflict) for reply in self._watch.record.sent):
            self._spent[names.ticket_id(update.ticket)].passed.clear()

    def _verifies(self, verify: VerifyHead, envelope: Envelope) -> None:
        self._verifying[envelope.ask] = verify.ticket

    def _verified(self, verdict: Passed | Broke, envelope: Envelope) -> None:
        if not (ticket := self._verifying.pop(envelope.answers, 0)):
            return
        spent, work = self._spent[names.ticket_id(ticket)], work_at(verdict.commit, self._watch)
        if isinstance(verdict, Passed):
            spent.refines, spent.is_red = 0, False
        elif work and work.defective and not verdict.outside:
            spent.is_red = True

    def _read_issue(self, issue: Issue, envelope: Envelope) -> None:
        task = self._watch.read(TASKS).get(names.ticket_id(issue.number))
        if task and task.agent and envelope.to.partition("/")[0] == task.agent:
            self._spent[task.id].closed_at = (
                None if issue.state == "open" else self._watch.record.at
            )

    def _task_changed(self, old: Task | None, new: Task | None) -> None:
        if not (old and new and new.number) or old.stage == new.stage:
            return
        if new.has_ended:
            self._ended_at[new.id] = self._watch.record.at
        if old.stage == Stage.REVIEWING and new.stage in (Stage.INTERRUPTED, Stage.CANCELLED):
            self._spent[new.id].passed.clear()  # cut short before its verdict was on record

    def _began(self, _: ReadConfig, envelope: Envelope) -> None:
        self._began_at[envelope.sender] = self._watch.record.at

    def _started(self, start: StartAgent, envelope: Envelope) -> None:
        """A start that was under way runs to its end, so that its session can be stopped."""
        listed = self._watch.read(TABS).get(start.name)
        task = self._watch.read(TASKS).get(listed.seat.voice.task) if listed else None
        if task is None:
            return
        ended = self._ended_at.get(task.id) if task.has_ended else self._spent[task.id].closed_at
        began = self._began_at.pop(envelope.sender, 0)
        is_in_time = ended is None or began <= ended + NEWS_TAKES
        self._require(is_in_time, "no-waste", f"{start.name} starts, and {task.id} has ended")


def _terms(review: Review) -> tuple[object, ...]:
    """If these change, the same patch may deserve another verdict."""
    return review.brief.title, review.brief.body, review.said, review.decisions
