"""The changes that wait for the user's word, as `review` shows them."""

from actors.base.approvals import approving_choice
from actors.base.items import BY_TASK, ITEMS, Item, question_id
from actors.board.findings import Findings, those
from actors.board.task import Task
from adapters.views import shapes
from adapters.views.snapshot import RunSnapshot
from runtime.state import State


def waiting_changes(state: State) -> shapes.Changes:
    """The oldest first."""
    snapshot = RunSnapshot(state)
    items = (item for item in snapshot.open_items() if _is_on_a_change(item))
    return shapes.Changes(
        tuple(_change(item, snapshot) for item in items if item.posed[0].state == "open")
    )


def awaits_a_word(task: Task, snapshot: RunSnapshot) -> bool:
    items = snapshot.read(ITEMS).scan(BY_TASK, task.id)
    return any(_is_on_a_change(item) and item.numbers("open") for item in items)


def findings_view(findings: Findings) -> tuple[shapes.Finding, ...]:
    return tuple(
        shapes.Finding(each.text, each.state, each.reason, each.reply) for each in findings
    )


def _is_on_a_change(item: Item) -> bool:
    """Such an item has just the one question."""
    return bool(item.task and item.posed and approving_choice(item.posed[0].question))


def _change(item: Item, snapshot: RunSnapshot) -> shapes.Change:
    task, kind = snapshot.tasks[item.task], item.posed[0].question.kind
    work = task.work
    holds = work.unapproved if kind == "change" else ()  # else they are of an older patch
    return shapes.Change(
        question=question_id(item.id, 1),
        replaces=_question_before(item, task, snapshot),
        ticket=task.number,
        title=task.title,
        task_id=task.own_id,
        kind=kind,
        holds=tuple(shapes.Hold(each.path, each.why) for each in holds),
        waives=findings_view(() if kind == "change" else those(work.findings, "contested")),
        summary=work.plan.strip().partition("\n")[0],
        decisions=work.decisions,
        untested=work.untested,
        findings=findings_view(work.findings),
        files=work.changed_files,
        pull_url=work.pull_url if item.posed[0].question.choice("merge") else "",
    )


def _question_before(item: Item, task: Task, snapshot: RunSnapshot) -> str:
    items = filter(_is_on_a_change, snapshot.read(ITEMS).scan(BY_TASK, task.id))
    earlier = [each for each in items if each.order < item.order]
    return question_id(max(earlier, key=lambda each: each.order).id, 1) if earlier else ""
