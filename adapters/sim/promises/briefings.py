"""What a ticket's sessions are told is what the user, the tracker and other sessions said."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

import attrs

from actors.base import names
from actors.base.items import FROM_THE_USER, ITEMS, THE_USER_CHOSE, USERS_MARKS, Answered
from actors.board.task import TASKS, Task
from actors.ports.assistant import Deliver
from actors.ports.instructions import (
    Answers,
    Findings,
    Implement,
    Plan,
    Review,
    TicketWork,
    WeighFindings,
    WritePlan,
)
from actors.ports.issues import Issue
from adapters.sim.promises.violations import Violations
from adapters.sim.twins.assistant import MINDS, Mind
from adapters.sim.twins.tracker import ISSUES
from adapters.support.observer import Observer
from runtime.state import Envelope

_QUESTION, _CHOSEN = "Question: ", "Chosen: "


@attrs.define
class _Said:
    """Of one ticket, at any time."""

    titles: set[str] = attrs.Factory(set)
    plans: set[str] = attrs.Factory(set)
    may_be_unplanned: bool = False  # the user has had it, or it is a revert
    findings: set[str] = attrs.Factory(set)
    # By the question, each line that may stand for an answer to it.
    answers: dict[str, set[str]] = attrs.Factory(lambda: defaultdict(set))


class BriefingPromises:
    def __init__(self, watch: Observer, violations: Violations) -> None:
        self._watch = watch
        self._require = violations.require
        self._said: dict[str, _Said] = defaultdict(_Said)
        self._tasks: dict[str, str] = {}  # by session
        watch.on_write(ISSUES, self._issue_changed)
        watch.on_write(MINDS, self._reported)
        watch.on_write(TASKS, self._task_changed)
        watch.on_message(Answered, self._answered)
        watch.on_message(Deliver, self._delivered)

    def _issue_changed(self, _: Issue | None, issue: Issue | None) -> None:
        if issue:
            self._said[names.ticket_id(issue.number)].titles.add(issue.title)

    def _task_changed(self, _: Task | None, task: Task | None) -> None:
        if task and (task.taken or task.reverts):
            self._said[task.id].may_be_unplanned = True

    def _reported(self, _: Mind | None, mind: Mind | None) -> None:
        if mind and isinstance(mind.instruction, WritePlan | Review):
            said = self._said[names.ticket_id(mind.instruction.brief.number)]
            for report in (mind.report, mind.revision):
                if isinstance(report, Plan):
                    said.plans.add(report.text)
                elif isinstance(report, Findings):
                    said.findings.update(report.findings, (each.reason for each in report.upheld))

    def _answered(self, answered: Answered, _: Envelope) -> None:
        if item := self._watch.read(ITEMS).get(answered.item):
            answer = answered.answer
            question = item.posed[answer.number - 1].question
            lines = self._said[item.task].answers[question.event]
            lines.update(FROM_THE_USER + words for words in answer.words)
            if choice := question.choice(answer.choice):
                lines.update((THE_USER_CHOSE + choice.label, _CHOSEN + choice.label))

    def _delivered(self, deliver: Deliver, _: Envelope) -> None:
        instruction = deliver.instruction
        if isinstance(instruction, TicketWork):
            task = self._tasks[deliver.session] = names.ticket_id(instruction.brief.number)
            self._check_brief(task, instruction)
            self._check_answers(task, instruction.brief.since)
        match instruction, self._tasks.get(deliver.session):
            case WritePlan(feedback=lines) | Implement(notes=lines) | Answers(lines), str(task):
                self._check_answers(task, lines)

    def _check_brief(self, task: str, instruction: TicketWork) -> None:
        said, brief = self._said[task], instruction.brief
        self._require(brief.title in said.titles, "words", f"{task} is given a title of nobody's")
        needs_one = isinstance(instruction, Implement) and not said.may_be_unplanned
        has_its_plan = brief.plan in said.plans or not needs_one
        self._require(has_its_plan, "words", f"{task} is built to a plan that nobody wrote")
        for finding in instruction.findings if isinstance(instruction, WeighFindings) else ():
            is_real = any(each in finding for each in said.findings)
            self._require(is_real, "words", f"{task} is told of a finding that nobody made")

    def _check_answers(self, task: str, lines: Sequence[str]) -> None:
        for event, answers in self._said[task].answers.items():
            for line in _given_for(event, lines):
                self._require(line in answers, "items", f"{line!r} did not answer {event!r}")


def _given_for(event: str, lines: Sequence[str]) -> Iterator[str]:
    """The first line that stands for an answer, wherever that question is quoted."""
    for line, following in zip(lines, (*lines[1:], ""), strict=False):
        if line.startswith(_QUESTION + event):
            outcome = line.removeprefix(_QUESTION + event).strip()
            if outcome.startswith(_CHOSEN):
                yield outcome
            elif not outcome and following.startswith(USERS_MARKS):
                yield following
