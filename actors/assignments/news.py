"""What an assignment's people are told, and how it stands in a few words."""

from actors.assignments.messages import Announce
from actors.assignments.rows import USER, Assignment, AssignmentDecision, Closure

YES_OR_NO = ("yes", "no")


def is_late(assignment: Assignment, now: int) -> bool:
    return assignment.is_open and 0 < assignment.due < now


def labels(assignment: Assignment, now: int) -> tuple[str, ...]:
    if not assignment.is_open:
        return ("closed",)
    found = ["late"] if is_late(assignment, now) else []
    if assignment.result and not assignment.needs_consent:
        found.append("unconfirmed" if assignment.decision else "finishing")
    elif assignment.decision:
        found.append(f"waiting on {assignment.decision.waiting_on}")
    if assignment.after or (assignment.is_runnable and not assignment.worker):
        found.append("queued")
    if assignment.approver not in ("", assignment.requester.id):
        found.append("shared")
    return tuple(found) or ("open",)


def named(assignment: Assignment) -> str:
    return f"{assignment.id} “{assignment.title}”"


def notice(assignment: Assignment, text: str) -> Announce:
    return Announce(assignment.id, "notice", text, assignment.revision)


def of_result(assignment: Assignment, result: str) -> Announce:
    """For a result that is not recorded yet."""
    revision, generation = assignment.revision + 1, assignment.generation + 1
    text = f"The result of {named(assignment)}, revision {revision}:\n\n{result}"
    return Announce(assignment.id, "result", text, revision, generation, YES_OR_NO)


def of_change(old: Assignment | None, new: Assignment) -> Announce | None:
    if new.closure and not (old and old.closure):
        is_known = not new.conversation and new.closure.actor == USER.id
        text = closed(new, new.closure)
        return None if is_known else Announce(new.id, "closed", text, new.revision)
    if new.decision and new.conversation and not (old and old.generation == new.generation):
        return _of_decision(new, new.decision)  # the inbox has it as a question
    return None


def closed(assignment: Assignment, closure: Closure) -> str:
    if closure.by == "check":
        return f"{named(assignment)} is closed by its check: {closure.reason}"
    return f"{named(assignment)} is {closure.by} by {closure.actor}: “{closure.reason}”"


def awaited(assignment: Assignment, speaker: str) -> str:
    if speaker == USER.id:
        return "the maintainer"
    return assignment.requester.shown if speaker == assignment.requester.id else speaker


def _of_decision(assignment: Assignment, decision: AssignmentDecision) -> Announce | None:
    task, revision, generation = assignment.id, assignment.revision, decision.generation
    waits = f"{named(assignment)} waits on {awaited(assignment, decision.waiting_on)}"
    match decision.purpose:
        case "consent":
            text = f"{waits} for consent. It is done when: {assignment.done}"
            return Announce(task, "consent", text, revision, generation, YES_OR_NO)
        case "result" if assignment.delivered_as != (revision, generation):
            text = f"{waits} to confirm the same result, now as revision {revision}."
            return Announce(task, "result", text, revision, generation, YES_OR_NO)
        case "result":
            return None
        case "input" if decision.is_confidential:
            return Announce(task, "stall", f"{waits}.", revision, generation)
        case "input":
            text = f"{waits}.\n{decision.status}\nNext: {decision.next_step}"
            return Announce(task, "stall", text, revision, generation, decision.options)
