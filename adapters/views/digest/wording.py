"""The digest in words. The terminal and chat differ only in how they lay its rows out."""

import time
from collections.abc import Iterator
from itertools import groupby
from typing import NamedTuple

from actors.base.wording import some_of
from adapters.support.text import TICKETS_NAMED, counted, labelled, one_line, ticket_list
from adapters.views.digest.shapes import Decider, Digest, Dispute, Landed, Need
from adapters.views.story import Tone
from runtime import DAY, SECOND

COMMIT_DIGITS = 7
# In characters. The JSON has every text in full.
LONGEST_NOTE = 300
LONGEST_QUESTION = 140
LONGEST_TITLE = 62  # a line of 80 holds it with its number and commit

_DECIDED: dict[Decider, str] = {
    "user": "Decided by you",
    "recommendation": "Decided by recommendation",
    "agent": "Decided by agents",
}
_ENDINGS: dict[str, tuple[str, Tone]] = {
    "disputed": ("The reviewer has yet to reply", "plain"),
    "withdrawn": ("The reviewer withdrew it", "good"),
    "upheld": ("The reviewer upheld it, and the author has yet to act", "plain"),
    "open": ("The author has yet to act", "plain"),
    "fixed": ("It was upheld, and then fixed", "good"),
    "contested": ("They still differ, so you decide", "user"),
    "ordered": ("You sided with the reviewer", "plain"),
    "waived": ("You waived it", "user"),
    "unsettled": ("The ticket ended with this unsettled", "trouble"),
}
_DROPPED = {"cancelled": "cancelled", "no-change": "needed no change"}


class Row(NamedTuple):
    subject: str  # empty if it goes on from the row before
    text: str
    tone: Tone = "plain"


class Section(NamedTuple):
    heading: str
    rows: list[Row]


def sections_of(digest: Digest) -> list[Section]:
    """From what is over and done to what needs the user. None is empty."""
    every = [
        Section("Landed", [_landing(each) for each in digest.landed]),
        Section(
            "Ended with nothing landed",
            [
                Row(f"#{t.ticket}", f"{_title(labelled(t.task_id, t.title))} ({_DROPPED[t.why]})")
                for t in digest.dropped
            ],
        ),
        *(Section(heading, [*_decisions(digest, by)]) for by, heading in _DECIDED.items()),
        Section("Left untested", [Row(f"#{n.ticket}", _note(n.text)) for n in digest.untested]),
        Section("Disputed", [row for each in digest.disputes for row in _dispute(each)]),
        Section(
            "Assignments", [Row(a.id, f"{_title(a.title)} ({a.state})") for a in digest.assignments]
        ),
        *_to_tick(digest),
        Section("Still to come", [*_unfinished(digest)]),
        Section("Waits for you", [_need(each) for each in digest.needs_you]),
    ]
    return [section for section in every if section.rows]


def summary_of(digest: Digest) -> list[Row]:
    """All of it in a few lines, each of which stands alone."""
    to_come = len(digest.unfinished) + sum(each.is_open for each in digest.assignments)
    counts = {
        "landed": len(digest.landed),
        "disputed": len(digest.disputes),
        "untested": len(digest.untested),
        "to come": to_come,
        "for you": len(digest.needs_you),
    }
    told = ", ".join(f"{count} {what}" for what, count in counts.items() if count)
    period = f"Since {_moment(digest.since, digest.until)}" if digest.since else "In all"
    earlier = f" {digest.landed_earlier} landed before." if digest.landed_earlier else ""
    rows = [Row("", f"{period}: {told or 'nothing landed, and nothing waits'}.{earlier}")]
    whole, part = digest.cost_in_all, digest.cost
    if whole:
        in_all = "" if part == whole else f", of ${whole.usd:,.2f} in all"
        rows.append(Row("", f"Cost: {part.in_words if part else 'nothing'}{in_all}."))
    if not digest.running and (to_come or digest.needs_you):
        rows.append(Row("", "The daemon is down, so nothing moves: `huntaway run`.", "user"))
    return rows


def in_the_inbox(digest: Digest) -> str:
    """Empty if there is nothing."""
    questions = sum(bool(need.question) for need in digest.needs_you)
    counts = {"question": questions, "unread report": digest.unread_reports}
    return " and ".join(counted(count, noun) for noun, count in counts.items() if count)


def _landing(landed: Landed) -> Row:
    undone = f" (undone by #{landed.undone_by})" if landed.undone_by else ""
    text = (
        f"{landed.commit[:COMMIT_DIGITS]}  {_title(labelled(landed.task_id, landed.title))}{undone}"
    )
    return Row(f"#{landed.ticket}", text, "quiet" if undone else "plain")


def _to_tick(digest: Digest) -> Iterator[Section]:
    for file, tasks in groupby(digest.to_tick, key=lambda each: each.file):
        rows = [
            Row(f"#{t.ticket}" if t.ticket else "group", _title(labelled(t.task_id, t.title)))
            for t in tasks
        ]
        yield Section(f"To tick off in {one_line(file)}", rows)


def _decisions(digest: Digest, by: Decider) -> Iterator[Row]:
    """Tickets that got the same answer to the same question share a row."""
    alike: dict[str, list[str]] = {}
    for each in sorted(digest.decisions, key=lambda each: each.ticket or 0):
        if each.by == by:
            question = f"{_gist(each.question, each.ticket)} → " if each.question else ""
            subjects = alike.setdefault(f"{question}{_note(each.text)}", [])
            subjects.append(f"#{each.ticket}" if each.ticket else each.slug)
    for text, subjects in alike.items():
        first, *others = dict.fromkeys(subjects)
        yield Row(first, f"{text} (also {some_of(others, TICKETS_NAMED)})" if others else text)


def _dispute(dispute: Dispute) -> Iterator[Row]:
    yield Row(f"#{dispute.ticket}", f"Finding: {_note(dispute.finding)}")
    if dispute.author:
        yield Row("", f"Author: {_note(dispute.author)}")
    if dispute.reviewer:
        yield Row("", f"Reviewer: {_note(dispute.reviewer)}")
    ending, tone = _ENDINGS[dispute.state]
    yield Row("", f"→ {ending}.", tone)


def _unfinished(digest: Digest) -> Iterator[Row]:
    alike: dict[str, list[int]] = {}
    for each in digest.unfinished:
        alike.setdefault(each.waits_on, []).append(each.ticket)
    for cause, (first, *others) in sorted(alike.items(), key=lambda entry: bool(entry[0])):
        state = f"Waits on {one_line(cause)}" if cause else "Is under way"
        yield Row(f"#{first}", f"{state} (also {ticket_list(others)})" if others else state)


def _need(need: Need) -> Row:
    holds_up = f" (holds up {ticket_list(need.holds_up)})" if need.holds_up else ""
    subject = f"#{need.ticket}" if need.ticket else need.slug or "run"
    reasons = f": {_note('; '.join(need.reasons))}" if need.reasons else ""
    return Row(subject, f"{_gist(need.text, need.ticket)}{reasons}{holds_up}", "user")


def _gist(question: str, ticket: int | None) -> str:
    """Its later lines may be the output of a command. Its row names the ticket already."""
    line = question.strip().partition("\n")[0].rstrip(":")
    if line.startswith(own := f"#{ticket} "):
        line = f"It {line.removeprefix(own)}"
    return _cut(line, LONGEST_QUESTION)


def _title(title: str) -> str:
    return _cut(title, LONGEST_TITLE)


def _note(text: str) -> str:
    return _cut(text, LONGEST_NOTE)


def _cut(text: str, longest: int) -> str:
    line = one_line(text)
    return line if len(line) <= longest else f"{line[: longest - 1].rstrip()}…"


def _moment(at: int, now: int) -> str:
    day = "%A" if now - at < 6 * DAY else "%Y-%m-%d"
    return time.strftime(f"{day} %H:%M", time.localtime(at // SECOND))
