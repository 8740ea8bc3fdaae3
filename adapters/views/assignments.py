"""The JSON of `huntaway assign`, and of `huntaway task` for assignments. It is public."""

from actors.assignments.messages import Line, Shown, Standup
from actors.assignments.verbs import Recorded

Json = dict[str, object]


def recorded(reply: Recorded) -> Json:
    return {
        "id": reply.task,
        "handle": reply.handle,
        "revision": reply.revision,
        "labels": reply.labels,
        "created": reply.created,
        "position": reply.position,
    }


def shown(reply: Shown) -> Json:
    task, closure, decision = reply.assignment, reply.assignment.closure, reply.assignment.decision
    return _filled(
        id=task.id,
        handle=task.handle,
        title=task.title,
        labels=reply.labels,
        brief=task.brief,
        done=task.done,
        check=task.check,
        requester=task.requester.id,
        approver=task.approver,
        openedAt=task.opened_at,
        due=task.due or None,
        after=task.after,
        worker=task.worker,
        revision=task.revision,
        result=task.result,
        waiting=decision
        and _filled(
            on=decision.waiting_on,
            purpose=decision.purpose,
            question=decision.question,
            status=decision.status,
            next=decision.next_step,
        ),
        closure=closure
        and _filled(by=closure.by, at=closure.at, actor=closure.actor, reason=closure.reason),
        entries=[
            _filled(at=each.at, kind=each.kind, text=each.text, by=each.by and each.by.id)
            for each in reply.entries
        ],
    )


def standup(reply: Standup) -> Json:
    people = [
        _filled(
            id=person.id,
            name=person.name,
            promised=_lines(person.promised),
            late=_lines(person.late),
            waiting=_lines(person.waiting),
        )
        for person in reply.people
    ]
    return {"people": people, "closed": {by: _lines(each) for by, each in reply.closed.items()}}


def _lines(lines: tuple[Line, ...]) -> list[Json]:
    return [
        _filled(
            id=line.task,
            handle=line.handle,
            title=line.title,
            labels=line.labels,
            due=line.due or None,
            worker=line.worker,
        )
        for line in lines
    ]


def _filled(**fields: object) -> Json:
    return {name: value for name, value in fields.items() if value not in (None, "")}
