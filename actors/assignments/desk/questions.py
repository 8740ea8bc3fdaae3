"""An assignment's decision as a question in the inbox, and the answer to it as a verb."""

from actors.assignments import verbs
from actors.assignments.news import awaited, named
from actors.assignments.rows import USER, Assignment, AssignmentDecision
from actors.base import names
from actors.base.items import Answer, Choice, Question
from actors.consult import Voice

_CONSENT = Choice("yes", "Go ahead", "A worker carries it out.")
_DECLINE = Choice("no", "Turn it down", "It is cancelled.")
_CONFIRM = Choice("yes", "Confirm it", "It closes.")
_SEND_BACK = Choice("no", "Send it back", "The work goes on, with whatever else you say.")
_TAKE_OVER = Choice("take-over", "Take over the approval", "You are then asked to confirm it.")
_IN_WORDS = "in-words"


def voice_for(task: str, name: str = names.DESK) -> Voice:
    return Voice(names.GENERAL, name, task)


def pose(assignment: Assignment, decision: AssignmentDecision) -> tuple[str, Question]:
    """Its topic and its question. None recommends a choice, so only a person can settle it."""
    task, person = named(assignment), awaited(assignment, decision.waiting_on)
    waits = f"{task} waits on {'you' if decision.waiting_on == USER.id else person}"
    done = f"It is done when: {assignment.done}"
    if decision.purpose == "consent":
        check = f"\nIts check: {assignment.check}" if assignment.check else ""
        event = f"{assignment.requester.shown} proposes {task}.\n{assignment.brief}\n{done}{check}"
        return f"needs consent for {assignment.id}", Question(
            "user-only", event, (_CONSENT, _DECLINE)
        )
    if decision.purpose == "result":
        event = f"{waits} to confirm revision {assignment.revision}. {done}"
        event += f"\nThe result: {assignment.result}"
        accept = _CONFIRM if assignment.approver in ("", USER.id) else _TAKE_OVER
        question = Question("user-only", event, (accept, _SEND_BACK), on_words=_SEND_BACK.key)
        return f"has a result of {assignment.id} to confirm", question
    choices = tuple(
        Choice(f"option-{place}", option, "The work goes on with that.")
        for place, option in enumerate(decision.options, 1)
    )
    event = f"{waits}. {decision.status}\nNext: {decision.next_step}"
    question = Question("user-only", event, choices, on_words=_IN_WORDS if choices else "")
    return f"needs an answer on {assignment.id}", question


def verb_for(
    task: str, decision: AssignmentDecision, answer: Answer, key: str
) -> verbs.Verb | None:
    """None if the answer settles nothing, as when it leaves a confirmation to the desk."""
    words = "\n".join(answer.words)
    if answer.choice == _TAKE_OVER.key:
        return verbs.Amend(key, USER, task, approver=USER.id)
    if answer.choice not in ("", _IN_WORDS):
        place = answer.choice.removeprefix("option-")
        reply = decision.options[int(place) - 1] if decision.options else place
        return verbs.Decide(key, USER, task, reply, decision.generation, words=words)
    return verbs.Steer(key, USER, task, words) if decision.purpose == "input" else None
