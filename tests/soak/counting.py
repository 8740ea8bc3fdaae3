"""Finds what was lost or doubled, from the diary, herdr's lists and the remote's history alone."""

import re
from collections import Counter
from contextlib import suppress
from itertools import groupby, pairwise

from tests.soak import rote
from tests.soak.habit import Habits
from tests.standins.herdr import RefusalError

LOOK_SECONDS = 0.5


def lost_messages(diary):
    """Words that never arrived, and reports that were given and then asked for again."""
    arrived = {word for entry in _of(diary, "heard", "question") for word in entry.words}
    sent = {word for entry in _of(diary, "said", "reported") for word in entry.words}
    found = [f"{word} never arrived" for word in sorted(sent - arrived)]
    has_reported = {}
    for entry in _of(diary, "heard", "reported"):
        if entry.event == "reported" or entry.is_new_step or entry.kind == "answers":
            has_reported[entry.conversation] = entry.event == "reported"
        elif entry.kind == "remind" and has_reported.get(entry.conversation):
            found.append(f"{entry.session} had reported, and was reminded by {entry.message}")
    return found


def doubled_messages(diary):
    """A message that was read twice, and the same words or step in two messages."""
    heard = _of(diary, "heard")
    counts = Counter(f"message {entry.message} to {entry.session}" for entry in heard)
    counts.update(_notices(heard))
    counts.update(f"a question with {w}" for entry in _of(diary, "question") for w in entry.words)
    counts.update(
        f"the step that led {entry.session} to {word}"
        for entry in _of(diary, "reported")
        for word in entry.words
    )
    return [f"{what} came {count} times" for what, count in counts.items() if count > 1]


def lost_tabs(diary, left_open):
    """Tabs that nobody closed, and tabs that were closed on an open step while herdr ran."""
    found = [f"{label} was left open" for label in left_open]
    owes, herdr_runs = {}, True
    for entry in diary:
        match entry.event:
            case "herdr-stops" | "herdr-runs":
                herdr_runs = entry.event == "herdr-runs"
                owes.clear()
            case "heard" if entry.kind != "notice" and herdr_runs:
                owes[entry.pid] = True
            case "reported" | "refused":
                owes[entry.pid] = False
            case "ended" if owes.get(entry.pid):
                found.append(f"{entry.session} was closed in the middle of a step")
    return found


def doubled_tabs(diary, seen_twice):
    twins = {entry.session for entry in _of(diary, "launched") if entry.has_twin}
    return [
        *(f"{session} had two tabs at once" for session in sorted(seen_twice)),
        *(f"{session} ran twice at once" for session in sorted(twins)),
    ]


def lost_conversations(diary, rest_seconds):
    """Sessions that came back from a rest as new ones. A harm in their launch is an excuse."""
    return [
        f"{closed.session} rested, and came back without its conversation"
        for closed, back, was_harmed in rests(diary, rest_seconds)
        if back.conversation != closed.conversation and not was_harmed
    ]


def rests(diary, rest_seconds):
    """A session rests if it is closed that long after its report, while herdr runs.

    Gives its end, its next launch, and whether any harm came between the two. One that is never
    needed again is left out: it looks just like one whose ticket has ended.
    """
    reported_at, closed, harmed = {}, {}, set()
    herdr_runs = True
    for entry in diary:
        match entry.event:
            case "herdr-stops" | "herdr-runs":
                herdr_runs = entry.event == "herdr-runs"
                reported_at.clear()
                harmed |= set(closed)
            case "daemon killed":
                harmed |= set(closed)
            case "reported" if herdr_runs:
                reported_at[entry.pid] = entry.began
            case "heard" if entry.kind != "notice":
                reported_at.pop(entry.pid, None)
            case "ended" if entry.at - reported_at.pop(entry.pid, entry.at) >= rest_seconds:
                closed[entry.session] = entry
                harmed.discard(entry.session)
            case "launched" if entry.session in closed:
                yield closed.pop(entry.session), entry, entry.session in harmed


def lost_merges(checkout, tickets):
    """Work that is not on the base at the end, and pushes that took anything off it."""
    lines = _lines(checkout)
    wanted = [(name, number) for number in tickets for name in rote.files_of(number)]
    wanted += [(rote.own_file(n), rote.MENDED) for n in tickets if n % rote.HAS_FINDING_EVERY == 0]
    found = [f"{name} lacks {line}" for name, line in wanted if not lines[name, str(line)]]
    return found + setbacks(checkout)


def setbacks(checkout):
    return [
        f"the base went back from {old}"
        for old, new in pairwise(tips(checkout))
        if checkout.on_remote("rev-list", f"{new}..{old}")
    ]


def doubled_merges(checkout):
    """A ticket is one commit, so a second that names it is one too many. So is a second line."""
    subjects = checkout.on_remote("log", "--format=%s", "trunk")
    counts = Counter(f"ticket {number}" for number in re.findall(r"ticket (\d+)", subjects))
    for (name, line), count in _lines(checkout).items():
        if line.isdigit() or line == rote.MENDED:
            counts[f"{line} in {name}"] = count
    return [f"{what} came {count} times" for what, count in counts.items() if count > 1]


def lost_from_teammate(checkout, diary):
    """Commits that are not on the base at the end, and lines that are not in their files."""
    commits, lines = checkout.on_remote("rev-list", "trunk").split(), _lines(checkout)
    pushes = _of(diary, "pushed")
    return [
        *(f"the base lacks {push.commit}" for push in pushes if push.commit not in commits),
        *(f"{push.file} lacks {push.line}" for push in pushes if not lines[push.file, push.line]),
    ]


def doubled_from_teammate(checkout, diary):
    """A commit that was replayed, and a line that is on the base twice, in whichever files."""
    subjects = Counter(checkout.on_remote("log", "--format=%s", "trunk").splitlines())
    lines = Counter(line for _, line in _lines(checkout).elements())
    counts = {}
    for push in _of(diary, "pushed"):
        counts[f"the commit of {push.line}"] = subjects[push.subject]
        counts[f"the line {push.line}"] = lines[push.line]
    return [f"{what} came {count} times" for what, count in counts.items() if count > 1]


def unverified_merges(checkout, verified, diary=()):
    passed = verified.read_text().split() if verified.exists() else []
    pushed = (new for _, new in _own_pushes(checkout, diary))
    return [f"{tip} had no clean verify" for tip in pushed if tip not in passed]


def trains(checkout, diary):
    """How many tickets each of huntaway's pushes held."""
    trailers = "--format=%(trailers:key=Huntaway-Ticket,valueonly)"
    return [
        len(set(checkout.on_remote("log", trailers, f"{old}..{new}").split()))
        for old, new in _own_pushes(checkout, diary)
    ]


def tips(checkout):
    """Of the base, oldest first, from its own reflog."""
    reflog = checkout.remote / "logs" / "refs" / "heads" / "trunk"
    moves = reflog.read_text().splitlines() if reflog.exists() else []
    commits = (commit for move in moves for commit in move.split()[:2] if int(commit, 16))
    return [commit for commit, _ in groupby(commits)]


class TabCensus(Habits):
    """Notes each session that has two tabs in one of herdr's lists."""

    def __init__(self, herdr):
        super().__init__(LOOK_SECONDS, self._look)
        self.seen_twice, self.most, self._herdr = set(), 0, herdr

    def labels(self):
        return [tab["label"] for tab in self._herdr.call("tab.list")["tabs"]]

    def _look(self):
        with suppress(OSError, ValueError, RefusalError):  # herdr may be restarting
            sessions = Counter(label.split()[0] for label in self.labels() if " " in label)
            self.seen_twice |= {session for session, count in sessions.items() if count > 1}
            self.most = max(self.most, sessions.total())


def _notices(heard):
    """Each word of each. A session that takes another's place has to be told them anew."""
    first, told = {}, set()
    for entry in heard:
        is_first = first.setdefault(entry.session, entry.conversation) == entry.conversation
        to = "" if is_first else f" to conversation {entry.conversation}"
        if entry.kind == "notice":
            told |= {(entry.message, f"a notice with {word}{to}") for word in entry.words}
    return [what for _, what in told]


def _own_pushes(checkout, diary):
    """Every move of the base is huntaway's, unless the teammate has noted it."""
    theirs = {entry.commit for entry in _of(diary, "founded", "pushed")}
    return [(old, new) for old, new in pairwise(tips(checkout)) if new not in theirs]


def _lines(checkout):
    """Of the base, by file and text."""
    found = checkout.on_remote("grep", "", "trunk").splitlines()
    return Counter(tuple(each.split(":", 2)[1:]) for each in found)


def _of(diary, *events):
    return [entry for entry in diary if entry.event in events]
