"""Opens an assignment, and gives it its place in line."""

import re
import textwrap
from itertools import count

from msgspec.structs import replace

from actors.assignments import limits
from actors.assignments.board import waits
from actors.assignments.board.record import recorded, save
from actors.assignments.limits import MAX_HANDLE, MAX_NAME, MAX_TITLE, require_text
from actors.assignments.news import named
from actors.assignments.rows import (
    ASSIGNMENTS,
    BEHIND,
    BY_DEDUPE_KEY,
    BY_HANDLE,
    EVERY,
    ID_PREFIX,
    OPEN_IN_CHAT,
    OPEN_IN_CONVERSATION,
    WORKER_PREFIX,
    Assignment,
    Assignments,
    Speaker,
    find,
    is_assignment,
)
from actors.assignments.verbs import Order, Recorded
from actors.board.ledger import Ledger
from actors.board.limits import MAX_LABELS
from actors.board.refusals import RefusalError, invalid, require_at_most
from actors.board.task import base_of

_PERSON = re.compile(r"user|[^\s:]+:\S+")


def assign(ledger: Ledger, order: Order, by: Speaker) -> Recorded:
    assignments = ledger.read(ASSIGNMENTS)
    _require_right_to_open(ledger, order, by)
    _require_well_formed(order)
    if known := assignments.first(BY_DEDUPE_KEY, order.dedupe_key):
        ledger.ctx.rule("desk.standup")
        return recorded(ledger, known, f"That is {known.id} already.")
    _require_room(ledger, order)

    ledger.ctx.rule("desk.intake")
    ahead = _line_from(ledger, order.after, by)
    claims = tuple(_task_named(ledger, claim, by) for claim in order.claims)
    assignment = _new(order, by, assignments, ledger.now)
    assignment = replace(assignment, after=ahead[-1] if ahead else "", claims=claims)
    text = f"{named(assignment)} is recorded."
    if order.is_proposal:
        assignment = waits.for_consent(ledger, assignment)
        text += " It waits for consent."
    elif by.standing == "duty":
        ledger.ctx.rule("desk.standup")
        next_step = "Say what is to be done, and a worker takes it up."
        assignment = waits.for_input(ledger, assignment, "admin", order.brief, next_step)
    if ahead:
        ledger.ctx.rule("desk.queue")
        text += f" It is number {len(ahead)} in line, and starts when {ahead[-1]} closes."
    if is_held := assignment.is_runnable and base_of(ledger.ctx).paused:
        text += " Work is paused, so it starts once the maintainer resumes."
    reply = recorded(ledger, save(ledger, assignment), text)
    return replace(reply, created=True, position=len(ahead), is_held=is_held)


def require_right_to_check(ledger: Ledger, command: str, by: Speaker) -> None:
    if not by.is_admin:
        ledger.ctx.rule("desk.check")
        reason = "a check runs on the maintainer's machine, so only they or a controller may set it"
        raise RefusalError("forbidden", reason)
    require_text(command, "check", limits.MAX_COMMAND, optional=not command)


def require_person(speaker: str) -> None:
    if speaker and not (len(speaker) <= MAX_NAME and _PERSON.fullmatch(speaker)):
        raise invalid("approver", "an approver is `user`, or an id such as `telegram:1234`")


def require_time(due: int) -> None:
    if due < 0:
        raise invalid("due", "`due` lies before 1970")


def _new(order: Order, by: Speaker, assignments: Assignments, now: int) -> Assignment:
    number = len(assignments) + 1  # none is ever deleted
    line = " ".join((order.title.strip() or order.brief.strip().splitlines()[0]).split())
    title = line if len(line) <= MAX_TITLE else textwrap.wrap(line, MAX_TITLE - 1)[0] + "…"
    return Assignment(
        id=f"{ID_PREFIX}{number}",
        number=number,
        handle=_free_handle(title, assignments),
        title=title,
        brief=order.brief,
        done=order.done,
        requester=by,
        opened_at=now,
        approver=order.approver,
        due=order.due,
        tags=order.tags,
        attachments=order.attachments,
        effort=order.effort,
        dedupe_key=order.dedupe_key,
        conversation=order.conversation,
        origin=order.origin,
        card=order.card,
        own_session=order.own_session,
        check=order.check,
        is_proposal=order.is_proposal,
    )


def _free_handle(title: str, assignments: Assignments) -> str:
    slug = "-".join(re.findall(r"[^\W_]+", title.lower()))
    if not slug or is_assignment(f"{slug.upper()}-"):  # it must not pass for an id
        slug = f"task-{slug}"
    slug = handle = slug[:MAX_HANDLE].rstrip("-")
    suffixes = count(2)
    while (holder := assignments.first(BY_HANDLE, handle)) and holder.is_open:
        handle = f"{slug}-{next(suffixes)}"
    return handle


def _line_from(ledger: Ledger, name: str, by: Speaker) -> list[str]:
    """The task of that name and all that queue behind it, unless it has ended."""
    if not name or ledger[first := _task_named(ledger, name, by)].has_ended:
        return []
    line = [first]
    while follower := ledger.read(ASSIGNMENTS).first(BEHIND, line[-1]):
        line.append(follower.id)
    return line


def _task_named(ledger: Ledger, name: str, by: Speaker) -> str:
    assignment = find(ledger.read(ASSIGNMENTS), name)
    if assignment and assignment.is_visible_to(by):
        return assignment.id
    if assignment or name not in ledger.tasks:
        raise RefusalError("not_found", f"there is no task {name[:MAX_NAME]}")
    return name


def _require_right_to_open(ledger: Ledger, order: Order, by: Speaker) -> None:
    if by.standing == "session" and (by.id.startswith(WORKER_PREFIX) or not order.is_proposal):
        ledger.ctx.rule("desk.intake")
        raise RefusalError("forbidden", "a worker opens no task, and other sessions only propose")
    prefix = f"{by.id.removeprefix('duty:')}:"
    if by.standing == "duty" and not order.dedupe_key.startswith(prefix):
        raise invalid("dedupe_key", f"the key of this duty must begin with `{prefix}`")
    if order.check:
        require_right_to_check(ledger, order.check, by)


def _require_well_formed(order: Order) -> None:
    require_text(order.brief, "brief")
    require_text(order.done, "done")
    require_text(order.title, "title", optional=True)
    for field in ("dedupe_key", "conversation", "origin", "card"):
        require_text(getattr(order, field), field, MAX_NAME, optional=True)
    for field in ("tags", "claims"):
        require_at_most(MAX_LABELS, len(getattr(order, field)), field, field)
        for each in getattr(order, field):
            require_text(each, field, MAX_NAME)
    require_person(order.approver)
    require_time(order.due)
    limits.require_attachments(order.attachments)


def _require_room(ledger: Ledger, order: Order) -> None:
    assignments = ledger.read(ASSIGNMENTS)
    if assignments.count(OPEN_IN_CHAT, EVERY) >= limits.MAX_OPEN:
        reason = f"{limits.MAX_OPEN:,} assignments are open, which is the limit"
        raise RefusalError("limit_exceeded", reason, limit=limits.MAX_OPEN)
    holder = assignments.first(OPEN_IN_CONVERSATION, order.conversation)
    if holder and holder.is_in_thread:
        ledger.ctx.rule("desk.thread")
        raise RefusalError("thread_busy", f"this thread holds {holder.id}", item_id=holder.id)
