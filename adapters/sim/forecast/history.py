"""What a journal shows: how long work took, how often it took a turn, and what is under way."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from typing import Literal

import attrs

from actors.base import names
from actors.base.items import Answered, Raise
from actors.board.messages import EnterLimit, LeaveLimit, Merged, Move, Settle
from actors.board.paths import shared
from actors.board.task import Work
from actors.messages.session import Instruct
from actors.ports import instructions as i
from actors.ports import repo
from actors.ports.assistant import AwaitTabState, TabState
from actors.ports.forge import Checks, ReadChecks, RerunChecks
from actors.ports.terminal import StartAgent
from actors.session.quota import Window, WindowsShown
from runtime import MINUTE, Abandoned, Message, Trouble
from runtime.data import Recovered, Slept
from runtime.journal import Entry
from runtime.state import CLOCK, Envelope

# Each is named as the field of `Durations`, or of `Chances` or `Faults`, that it stands for.
Kind = Literal["workspace", "plan", "refine", "execute", "fix", "verify", "review", "ci", "answer"]
Event = Literal[
    "question", "extra_file", "failed_verify", "flaky_verify", "finding", "false_finding",
    "flaky_test", "conflict", "prompt", "flaky_ci", "red_pull", "broken_base",
]  # fmt: skip

Halt = Literal["limit", "question", "tab"]


ONE_VISIT = MINUTE  # answers this close together show one coming of the user, not several


@attrs.define
class Span:
    """One piece of work on a ticket, or of the lander on a train."""

    kind: Kind
    ticket: str
    request: Message
    began: int
    ask: int
    worker: str
    is_over: bool = False
    is_broken: bool = False  # by a restart or a usage limit, so its length says nothing
    needed_the_user: bool = False
    halts: set[Halt] = attrs.Factory(set)
    halted_at: int = 0

    def worked(self, now: int) -> int:
        return max((self.halted_at if self.halts else now) - self.began, 0)

    def halt(self, cause: Halt, now: int) -> None:
        """The time in which it stands still is no part of its length."""
        if not self.halts:
            self.halted_at = now
        self.halts.add(cause)
        self.is_broken |= cause == "limit"
        self.needed_the_user |= cause != "limit"

    def go_on(self, cause: Halt, now: int) -> None:
        if self.halts == {cause}:
            self.began += now - self.halted_at
        self.halts.discard(cause)


@attrs.define
class CiWatch:
    began: int
    last_pending: int
    is_rerun: bool = False
    is_over: bool = False
    is_broken: bool = False


@attrs.define
class WindowUse:
    """A usage window rose by so many percent during so much time of its sessions' work."""

    percent: int = 0
    worked: int = 0


@attrs.define
class WorkHistory:
    first: int | None = None
    last: int = 0
    lengths: defaultdict[Kind, list[int]] = attrs.Factory(lambda: defaultdict(list))
    ci_lengths: dict[str, int] = attrs.Factory(dict)  # by commit
    answers: list[tuple[int, int]] = attrs.Factory(list)  # when asked, and when answered
    occasions: Counter[Event] = attrs.Factory(Counter)
    happened: Counter[Event] = attrs.Factory(Counter)
    window_use: dict[tuple[str, str], WindowUse] = attrs.Factory(dict)  # by assistant and name
    landed: set[str] = attrs.Factory(set)  # tickets
    # The commits of the base branch that were seen, oldest first, with the files of each landing.
    trunk: dict[str, tuple[str, ...]] = attrs.Factory(dict)

    unrecorded: dict[str, Span] = attrs.Factory(dict)  # by ticket: not yet on the board
    unverified: set[str] = attrs.Factory(set)  # tickets whose last change no verify has judged
    ci_watches: dict[str, CiWatch] = attrs.Factory(dict)  # by commit
    asked: dict[str, int] = attrs.Factory(dict)  # by asker, since when

    def count(self, event: Event, *, happened: bool) -> None:
        self.occasions[event] += 1
        self.happened[event] += happened


def read_history(entries: Iterable[Entry]) -> WorkHistory:
    """It reads only what huntaway itself sent and received, so a simulation shows it no more."""
    reader = _Reader()
    for entry in entries:
        reader.read(entry)
    return reader.history


class _Reader:
    def __init__(self) -> None:
        self.history = WorkHistory()
        self._spans: dict[int, Span] = {}  # by ask
        self._ci_reads: dict[int, str] = {}  # from an ask to its commit
        self._scene_reads: dict[int, str] = {}  # from an ask to the session's actor
        self._work: dict[str, Work] = {}
        self._merged: set[str] = set()
        self._conflicting: set[str] = set()
        self._unjudged: set[str] = set()  # the heads of the train that was built last
        self._red_trains: list[set[str]] = []  # each with its heads that have not landed since
        self._last_asked: dict[str, int] = {}  # by ticket
        self._assistants: dict[str, str] = {}  # by session's actor, its kind
        self._worked: Counter[str] = Counter()  # by assistant; "" if its start is not known
        self._windows: dict[tuple[str, str], tuple[Window, int]] = {}  # with the work until then

    def read(self, entry: Entry) -> None:
        history, envelope, now = self.history, entry.envelope, entry.at
        if history.first is None:
            history.first = history.last = now
        if isinstance(envelope.body, Slept | Recovered):
            self._skip(now - history.last)
        elif entry.admitted:
            pass  # its delivery has an entry too
        elif envelope.answers:
            self._reply(envelope, now)
        else:
            self._request(envelope, now)
        history.last = now

    def _skip(self, gap: int) -> None:
        """Nobody was watching, so it is not known when anything ended."""
        for span in self._spans.values():
            span.began += 0 if span.halts else gap
            span.is_broken = True
        for watch in self.history.ci_watches.values():
            watch.is_broken = True

    def _request(self, envelope: Envelope, now: int) -> None:
        history = self.history
        match envelope.body:
            case Move(task, _, event, work):
                self._move(task, work)
                if event == "mark-landed" and task in self._last_asked:
                    self._answer(self._last_asked.pop(task), now)  # by merging it themselves
            case Instruct(instruction) if isinstance(instruction, i.TicketWork):
                ticket = names.ticket_id(instruction.brief.number)
                kind = _kind_of(instruction, self._work.get(ticket, Work()))
                self._begin(Span(kind, ticket, instruction, now, envelope.ask, envelope.to))
            case repo.CreateWorktree(number) | repo.VerifyHead(number) as request:
                kind = "verify" if isinstance(request, repo.VerifyHead) else "workspace"
                ticket = names.ticket_id(number)
                self._begin(Span(kind, ticket, request, now, envelope.ask, envelope.to))
            case repo.VerifyCommit(commit) as request:
                proved = (ticket for ticket, work in self._work.items() if work.head == commit)
                owner = names.LANDER if _is_of_a_train(envelope.sender) else next(proved, "")
                self._begin(Span("verify", owner, request, now, envelope.ask, envelope.to))
            case repo.BuildTrain(changes):
                self._unjudged = {change.head for change in changes}
            case Settle(verdicts):
                if _is_of_a_train(envelope.sender):
                    history.unrecorded.pop(names.LANDER, None)
                for merged in (each for each in verdicts if isinstance(each, Merged)):
                    self._land(merged.task, merged.commit)
            case EnterLimit(task) if task in history.unrecorded:
                history.unrecorded[task].halt("limit", now)
            case LeaveLimit(task) if task in history.unrecorded:
                history.unrecorded[task].go_on("limit", now)
            case AwaitTabState(session):
                self._scene_reads[envelope.ask] = names.session_actor(session)
            case ReadChecks(commit):
                history.ci_watches.setdefault(commit, CiWatch(now, now))
                self._ci_reads[envelope.ask] = commit
            case RerunChecks(_, commit):
                history.ci_watches[commit] = CiWatch(now, now, is_rerun=True)
            case Raise(questions=[_, *_], task=task):
                history.asked[envelope.sender] = self._last_asked[task] = now
                for span in self._spans_of(envelope.sender):
                    span.halt("question", now)
            case Answered(answer=answer) if envelope.to in history.asked:
                asked = self._end_question(envelope.to, now)
                if answer.by in ("user", "sender"):
                    self._answer(asked, now)
            case Abandoned() if envelope.sender in history.asked:
                self._end_question(envelope.sender, now)
            case StartAgent(name=session, kind=assistant):
                self._assistants[names.session_actor(session)] = assistant
            case WindowsShown(assistant, windows):
                for window in windows:
                    self._window(assistant, window)

    def _reply(self, envelope: Envelope, now: int) -> None:
        reply = envelope.body
        if span := self._spans.pop(envelope.answers, None):
            if envelope.sender == CLOCK or isinstance(reply, Trouble | repo.Outdated | repo.Flawed):
                return
            span.is_over = True
            self._judge(span, reply)
            if not span.is_broken:
                self.history.lengths[span.kind].append(span.worked(now))
            if isinstance(span.request, i.TicketWork):
                self.history.count("prompt", happened=span.needed_the_user)
                self._worked[self._assistants.get(span.worker, "")] += span.worked(now)
        elif (tab := self._scene_reads.pop(envelope.answers, "")) and isinstance(reply, TabState):
            for span in self._spans_of(tab):
                (span.halt if reply.prompt or reply.is_with_user else span.go_on)("tab", now)
        elif (commit := self._ci_reads.pop(envelope.answers, "")) and isinstance(reply, Checks):
            self._checks(commit, reply, now)

    def _spans_of(self, actor: str) -> list[Span]:
        """Those of the session that is this actor, or an ancestor of it."""
        return [each for each in self._spans.values() if f"{actor}/".startswith(f"{each.worker}/")]

    def _begin(self, span: Span) -> None:
        if span.ask in self._spans:
            return  # it is sent again
        if given_up := self.history.unrecorded.get(span.ticket):
            self._spans.pop(given_up.ask, None)
        self._spans[span.ask] = self.history.unrecorded[span.ticket] = span
        if isinstance(span.request, i.ResolveConflict):
            self._conflicting.add(span.ticket)

    def _judge(self, span: Span, reply: Message) -> None:
        history, count = self.history, self.history.count
        match span.request, reply:
            case i.WritePlan(files=named), i.Plan(files=files) if span.kind == "plan":
                count("question", happened=bool(reply.questions))
                if named:
                    count("extra_file", happened=not set(files) <= set(named))
            case i.Implement(), _:
                history.unverified.add(span.ticket)
            case i.Review(), i.Findings(findings):
                count("finding", happened=bool(findings))
            case i.WeighFindings(findings=findings), i.Dismissals(dismissals):
                count("false_finding", happened=len(dismissals) >= len(findings))
                if len(dismissals) < len(findings):
                    history.unverified.add(span.ticket)
            case repo.VerifyHead() | repo.VerifyCommit(), repo.Broke(outside=True):
                count("flaky_verify", happened=True)
            case repo.VerifyCommit(), _:
                count("flaky_verify", happened=False)
                if span.ticket == names.LANDER and self._unjudged:
                    count("flaky_test", happened=False)  # until all of it lands unchanged
                    self._red_trains += [self._unjudged] if isinstance(reply, repo.Broke) else []
                    self._unjudged = set()
            case repo.VerifyHead(), _:
                count("flaky_verify", happened=False)
                if span.ticket in history.unverified:
                    history.unverified.remove(span.ticket)
                    count("failed_verify", happened=isinstance(reply, repo.Broke))

    def _move(self, ticket: str, work: Work) -> None:
        history, before = self.history, self._work.get(ticket, Work())
        self._work[ticket] = work
        if span := history.unrecorded.pop(ticket, None):
            self._spans.pop(span.ask, None)
        if work.base and not work.parent:
            history.trunk.setdefault(work.base, ())
        if before.base and work.base != before.base:
            self._update(ticket, before, work.base)
        if work.merged:
            self._land(ticket, work.merged)

    def _land(self, ticket: str, commit: str) -> None:
        if commit in self._merged:
            return
        history, work = self.history, self._work.get(ticket, Work())
        self._merged.add(commit)
        history.landed.add(ticket)
        history.trunk[commit] = work.changed_files
        left = [heads - {work.head} for heads in self._red_trains]
        self._red_trains = list(filter(None, left))
        history.happened["flaky_test"] += len(left) - len(self._red_trains)

    def _update(self, ticket: str, before: Work, onto: str) -> None:
        """Only an update that brings in a change to one of its files could have conflicted."""
        trunk = self.history.trunk
        commits = list(trunk)
        brought_in = []
        if before.base in trunk and onto in trunk:
            brought_in = commits[commits.index(before.base) + 1 : commits.index(onto) + 1]
        files = tuple(path for commit in brought_in for path in trunk[commit])
        if ticket in self._conflicting or shared(before.changed_files, files, ()):
            self.history.count("conflict", happened=ticket in self._conflicting)
        self._conflicting.discard(ticket)

    def _checks(self, commit: str, checks: Checks, now: int) -> None:
        history, watch = self.history, self.history.ci_watches[commit]
        if watch.is_over:
            return
        if checks.state not in ("passed", "failed") or checks.required or checks.expected:
            watch.last_pending = now
            return
        watch.is_over, failed = True, checks.state == "failed"
        if not (watch.is_rerun or watch.is_broken):
            history.ci_lengths[commit] = (watch.last_pending + now) // 2 - watch.began
        if watch.is_rerun or not failed:
            history.count("broken_base" if commit in self._merged else "red_pull", happened=failed)
            if not failed:
                history.count("flaky_ci", happened=watch.is_rerun)

    def _end_question(self, asker: str, now: int) -> int:
        """Gives the time at which it was asked."""
        for span in self._spans_of(asker):
            span.go_on("question", now)
        return self.history.asked.pop(asker)

    def _answer(self, asked: int, now: int) -> None:
        answers = self.history.answers
        if not answers or asked > answers[-1][1] or now - answers[-1][1] > ONE_VISIT:
            answers.append((asked, now))

    def _window(self, assistant: str, window: Window) -> None:
        key, total = (assistant, window.name), self._worked[assistant] + self._worked[""]
        before, worked = self._windows.get(key, (None, 0))
        self._windows[key] = window, total
        if before and before.resets_at == window.resets_at and before.percent < 100:
            use = self.history.window_use.setdefault(key, WindowUse())
            use.percent += window.percent - before.percent
            use.worked += total - worked


def _is_of_a_train(actor: str) -> bool:
    return actor.startswith(f"{names.LANDER}/")


def _kind_of(instruction: i.TicketWork, work: Work) -> Kind:
    match instruction:
        case i.WritePlan(brief):
            return "refine" if brief.plan else "plan"
        case i.Implement():
            return "fix" if work.patch else "execute"
        case i.Review():
            return "review"
        case i.WeighFindings() | i.ResolveConflict():
            return "fix"
