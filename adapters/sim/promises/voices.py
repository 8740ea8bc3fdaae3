"""promise.consent for strangers' text, and promise.verified for the comments on an issue."""

from actors.base import names, words
from actors.base.items import ITEMS, Answered
from actors.board.stages import Stage
from actors.board.task import TASKS, Task
from actors.ports.assistant import Deliver
from actors.ports.instructions import Brief, Review
from actors.ports.issues import Issue, digest_of
from adapters.sim.promises.violations import Violations
from adapters.sim.twins.tracker import ISSUES
from adapters.support.observer import Observer
from runtime.state import Envelope


class VoicePromises:
    def __init__(self, watch: Observer, violations: Violations) -> None:
        self._watch = watch
        self._require = violations.require
        self._previewed: set[tuple[int, str]] = set()
        self._agreed: dict[str, list[str]] = {}  # by task, the questions on which they said "build"
        self._waived: set[str] = set()  # tasks that the user let land as they are
        self._read: dict[int, Issue] = {}  # as its agent last read it
        self._reviewed: dict[int, str] = {}  # what its last reviewer was told
        watch.on_message(words.ApproveText, self._approved)
        watch.on_message(Answered, self._answered)
        watch.on_message(Issue, self._was_read)
        watch.on_message(Deliver, self._delivered)
        watch.on_write(TASKS, self._task_changed)

    def _approved(self, word: words.ApproveText, _: Envelope) -> None:
        self._previewed.add((word.number, word.wording))

    def _answered(self, answered: Answered, _: Envelope) -> None:
        item, answer = self._watch.read(ITEMS).get(answered.item), answered.answer
        if item and answer.choice == "build" and answer.by == "user":
            self._agreed.setdefault(item.task, []).append(
                item.posed[answer.number - 1].question.event
            )
        if item and answer.choice == "land":
            self._waived.add(item.task)

    def _was_read(self, issue: Issue, envelope: Envelope) -> None:
        task = self._watch.read(TASKS).get(names.ticket_id(issue.number))
        if task and envelope.to.partition("/")[0] == task.agent:
            self._read[issue.number] = issue

    def _delivered(self, deliver: Deliver, _: Envelope) -> None:
        brief = getattr(deliver.instruction, "brief", None)
        if not isinstance(brief, Brief):
            return
        if isinstance(deliver.instruction, Review):
            self._reviewed[brief.number] = brief.body
        issue = self._watch.read(ISSUES).get(str(brief.number))
        if issue and issue.stranger and brief.number in self._read:
            detail = f"{deliver.session} gets a stranger's text that the user has not approved"
            self._require(brief.stranger and self._is_approved(brief), "consent", detail)

    def _is_approved(self, brief: Brief) -> bool:
        lines = f"{brief.title}\n{brief.issue}".splitlines()
        return (brief.number, digest_of(brief.title, brief.issue)) in self._previewed or any(
            all(line.strip() in event for line in lines) or "too long to show" in event
            for event in self._agreed.get(names.ticket_id(brief.number), ())
        )

    def _task_changed(self, old: Task | None, new: Task | None) -> None:
        if not (old and new) or (old.stage, new.stage) != (
            Stage.AWAITING_WORK_REVIEW,
            Stage.ACCEPTED,
        ):
            return
        issue, told = self._read.get(new.number), self._reviewed.get(new.number, "")
        if issue and not (new.id in self._waived or new.is_done):
            detail = f"{new.id} is accepted with a comment that no reviewer was given"
            self._require(all(each.text in told for each in issue.comments), "verified", detail)
