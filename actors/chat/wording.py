"""The texts of cards and lists."""

from collections.abc import Iterator

from actors.assignments.messages import Line, Listed, Standup
from actors.assignments.news import labels
from actors.assignments.rows import Assignment
from actors.base.wording import and_more
from actors.ports.chat import THREAD_NAME_CHARACTERS

HELP = """\
Say what you want done, and I hand it to a worker. A question opens nothing.

Start with “Task:” to make sure that it is new work, or with “After this,” or “Instead,”.
Lines that you may add: Done: … / Due: Friday / Approver: ID / Effort: high / Session: yes

To add to a task, write in its thread, reply to its card, or start with “HANDLE:”.
To accept a result, press Accept or say “looks good”. Other words send it back as a correction.

!status, !standup, !whoami
For one task: !park, !cancel REASON, !restart, !lesson TEXT, !mute, !unmute
For controllers: !status all, !inbox, !answer, !draft, !milestones, !digest [SINCE]
Each also works with a slash."""

_CLOSED_BY = {"check": "Closed by a check", "confirmed": "Confirmed", "cancelled": "Cancelled"}


def shortened(text: str, limit: int = THREAD_NAME_CHARACTERS) -> str:
    line = " ".join(text.strip().partition("\n")[0].split())
    return line if len(line) <= limit else f"{line[: limit - 1].rstrip()}…"


def card(task: Assignment, now: int) -> str:
    if task.closure:
        state = _CLOSED_BY[task.closure.by]
    else:
        state = "Working" if (found := labels(task, now)) == ("open",) else ", ".join(found)
    lines = [
        f"{'On it' if task.is_open else 'Closed'}: {task.title}",
        f"{task.handle} ({task.id}), for {task.requester.shown}",
        f"Done: {task.done}",
        f"Status: {state[0].upper()}{state[1:]}{', muted' if task.muted else ''}",
    ]
    if task.approver:
        lines.append(f"Approver: {task.approver}")
    return "\n".join(lines)


def status(listed: Listed) -> str:
    lines = [_line(line) for line in listed.lines] or ["No task is open."]
    return "\n".join([*lines, f"… {and_more(listed.omitted)}."] if listed.omitted else lines)


def standup(report: Standup) -> str:
    return "\n".join(_standup_lines(report)).strip() or "Nothing is open, or has closed lately."


def _standup_lines(report: Standup) -> Iterator[str]:
    for person in report.people:
        yield f"\n{person.name or person.id}"
        yield from _section("Late", person.late)
        yield from _section("Promised", person.promised)
        yield from _section("Waiting on them", person.waiting)
    for way, heading in _CLOSED_BY.items():
        yield from _section(f"\n{heading}", report.closed.get(way, ()))


def _section(heading: str, lines: tuple[Line, ...]) -> list[str]:
    return [f"{heading}:", *map(_line, lines)] if lines else []


def _line(line: Line) -> str:
    worker = f"; {line.worker}" if line.worker else ""
    return f"• {line.handle}: {line.title} ({', '.join(line.labels)}{worker})"
