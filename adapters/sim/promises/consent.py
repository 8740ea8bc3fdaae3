"""promise.consent: each act that needs the user's word is matched with one."""

import re
from collections import Counter, defaultdict
from typing import get_args

from actors.base import names, words
from actors.base.config import Config
from actors.base.items import ITEMS, RECOMMENDABLE, Answered, Item, Question
from actors.base.words import TakeTicket
from actors.board.stages import Stage
from actors.board.task import TASKS, Task
from actors.messages.orchestrator import Advised, AskAdvice
from actors.messages.planner import CloseIt
from actors.orchestrator.swap_confirmation import CONFIRM
from actors.ports import repo
from actors.ports.assistant import Deliver
from actors.ports.instructions import Advise, Implement, Plan, Proposals, Rulings
from actors.ports.issues import Milestone, PostIssue
from actors.ports.terminal import ClosePane, StartAgent
from actors.session.tabs import TABS
from adapters.sim.promises.violations import Violations
from adapters.sim.twins.assistant import MINDS, Mind
from adapters.sim.twins.history import TRUNK
from adapters.sim.twins.tracker import MILESTONES, WRITTEN
from adapters.support.observer import Observer
from runtime.data import tag_of
from runtime.state import Envelope

_InAWorktree = repo.Update | repo.Revert | repo.VerifyHead | repo.Publish | repo.RemoveWorktree

_APPROVALS_OF_DRAFTS = ("start", "start-new", "post", "post-new")

_Pair = tuple[str, str]  # the ticket that is to land first, and the one that it passes


class TakeoverConsent:
    """The part of promise.consent that keeps huntaway from a ticket which the user has taken."""

    def __init__(self, watch: Observer, violations: Violations) -> None:
        self._watch = watch
        self._require = violations.require
        self._offered: set[str] = set()  # taken tickets that the user has said to give back
        self._is_in_use = False  # in most runs no ticket is ever taken
        watch.on_message(TakeTicket, self._took_or_gave)
        watch.on_write(TASKS, self._task_changed)
        for kind in get_args(_InAWorktree):
            watch.on_message(kind, self._reached_a_worktree)
        watch.on_message(repo.Merge, self._merged)
        watch.on_message(Deliver, self._reached_a_session)
        watch.on_message(StartAgent, self._reached_a_session)
        watch.on_message(ClosePane, self._reached_a_session)

    def _took_or_gave(self, word: TakeTicket, _: Envelope) -> None:
        if not word.on:
            self._offered.add(word.task)

    def _task_changed(self, old: Task | None, new: Task | None) -> None:
        if new and new.taken_at:
            self._is_in_use = True
        if old and new and old.taken and not new.taken:
            self._offered.discard(new.id)

    def _reached_a_worktree(self, request: _InAWorktree, sent: Envelope) -> None:
        self._check(names.ticket_id(request.ticket), sent)

    def _merged(self, _: repo.Merge, sent: Envelope) -> None:
        landed = (write.new for write in self._watch.record.writes if write.table is TRUNK)
        for commit in landed:
            if commit and commit.ticket and not commit.is_copy:
                self._check(names.ticket_id(commit.ticket), sent)

    def _reached_a_session(self, request: Deliver | StartAgent | ClosePane, sent: Envelope) -> None:
        if not self._is_in_use:
            return
        target = request.session if isinstance(request, Deliver) else request.pane
        for name, listed in self._watch.read(TABS).items():
            task = listed.seat.voice.task
            # Giving a ticket back is the word to stop the sessions that it cannot keep.
            is_on_their_word = task in self._offered and sent.sender.startswith(names.stop_of(name))
            if target in (name, listed.pane) and not is_on_their_word:
                self._check(task, sent)

    def _check(self, task: str, sent: Envelope) -> None:
        ticket = self._watch.read(TASKS).get(task)
        is_theirs = ticket and ticket.taken_at and not ticket.has_ended
        # A request that was given up before the take may still be on its way.
        if is_theirs and sent.ask in self._watch.state().waits:
            self._require(False, "consent", f"{task} is taken, and gets {tag_of(sent.body)}")


# promise.consent for an orchestrator's session, which may stand in for the user within limits.


class RulingConsent:
    def __init__(self, watch: Observer, violations: Violations) -> None:
        self._require = violations.require
        self._is_allowed = False  # by any config that was read
        self._asked: dict[int, AskAdvice] = {}  # by ask
        self._put: dict[str, Advise] = {}  # by session
        self._ruled: dict[int, set[Question]] = defaultdict(set)  # by ticket
        watch.on_config(self._configured)
        watch.on_message(AskAdvice, self._asked_for)
        watch.on_message(Deliver, self._delivered)
        watch.on_message(Rulings, self._reported)
        watch.on_message(Advised, self._advised)

    def _configured(self, config: Config) -> None:
        self._is_allowed |= config.sessions.orchestrator

    def _asked_for(self, asked: AskAdvice, envelope: Envelope) -> None:
        self._asked[envelope.ask] = asked

    def _delivered(self, deliver: Deliver, _: Envelope) -> None:
        if isinstance(advise := deliver.instruction, Advise):
            self._put[deliver.session] = advise
            fit = all(question.kind in RECOMMENDABLE for question in advise.questions)
            detail = f"{deliver.session} was asked what only the user may answer"
            self._require(self._is_allowed and fit, "consent", detail)

    def _reported(self, report: Rulings, envelope: Envelope) -> None:
        advise = self._put.get(envelope.to.partition("/")[0])
        if advise is None or envelope.sender != Deliver.port:
            return
        choices = {ruling.question: ruling.choice for ruling in report.rulings}
        self._ruled[advise.brief.number].update(
            question
            for number, question in enumerate(advise.questions, 1)
            if number in choices and (question.choice(choices[number]) or not question.choices)
        )

    def _advised(self, advised: Advised, envelope: Envelope) -> None:
        if asked := self._asked.pop(envelope.answers, None):
            ticket = asked.brief.number
            unsettled = set(asked.questions) - self._ruled.pop(ticket, set())
            detail = f"a question on #{ticket} got no ruling, and was kept from the user"
            self._require(unsettled <= set(advised.left), "consent", detail)


# promise.consent for a swap across milestones: the user's word to both sides, for each swap.


class SwapConsent:
    def __init__(self, watch: Observer, violations: Violations) -> None:
        self._watch = watch
        self._require = violations.require
        self._commanded: Counter[_Pair] = Counter()
        self._picked: set[_Pair] = set()
        self._confirmed: set[_Pair] = set()
        self._may_confirm: set[str] = set()  # items
        watch.on_message(words.SwapTickets, self._heard)
        watch.on_message(Answered, self._answered)
        watch.on_write(ITEMS, self._raised)
        watch.on_write(TASKS, self._task_changed)

    def _heard(self, word: words.SwapTickets, _: Envelope) -> None:
        self._commanded[word.later, word.earlier] += 1

    def _raised(self, old: Item | None, new: Item | None) -> None:
        """Only the earlier ticket's orchestrator may ask for the confirmation, if it runs."""
        if old or not (new and new.posed and new.posed[0].question.choice(CONFIRM)):
            return
        other = names.orchestrator(self._watch.read(TASKS)[_pair_of(new)[1]].slug)
        if new.sender == other or other not in self._watch.state().cells:
            self._may_confirm.add(new.id)

    def _answered(self, answered: Answered, _: Envelope) -> None:
        item, choice = self._watch.read(ITEMS).get(answered.item), answered.answer.choice
        if item is None:
            return
        if choice == "swap" and item.posed[0].question.kind == "landing-order":
            self._picked.add(_pair_of(item))
        elif item.id in self._may_confirm:
            pair = _pair_of(item)
            if choice == CONFIRM and pair in self._picked:
                self._confirmed.add(pair)
            self._picked.discard(pair)

    def _task_changed(self, old: Task | None, second: Task | None) -> None:
        if old is None or second is None or len(second.after) <= len(old.after):
            return
        first = self._watch.read(TASKS)[second.after[-1]]
        was_later = any(
            write.table is TASKS and write.key == first.id and second.id in write.old.after
            for write in self._watch.record.writes
        )
        if was_later and first.slug != second.slug:
            detail = f"{first.id} and {second.id} were swapped without the user's word"
            self._require(self._spend((first.id, second.id)), "consent", detail)

    def _spend(self, pair: _Pair) -> bool:
        if pair in self._confirmed:
            self._confirmed.remove(pair)
        elif self._commanded[pair]:
            self._commanded[pair] -= 1
        else:
            return False
        return True


def _pair_of(item: Item) -> _Pair:
    """As the user read it: the question is about one ticket, and names one other."""
    named = re.findall(r"#\d+", item.posed[0].question.event)
    return item.task, next(ticket for ticket in reversed(named) if ticket != item.task)


class VettingConsent:
    """The part of promise.consent that no finding which nobody approved runs without its mark."""

    def __init__(self, watch: Observer, violations: Violations) -> None:
        self._watch = watch
        self._require = violations.require
        self._accepted: list[str] = []  # the questions on proposals to which a person said yes
        self._unapproved: set[str] = set()  # the keys of posts
        watch.on_message(Answered, self._answered)
        watch.on_message(PostIssue, self._posted)
        watch.on_write(TASKS, self._task_changed)

    def _answered(self, answered: Answered, _: Envelope) -> None:
        item, answer = self._watch.read(ITEMS).get(answered.item), answered.answer
        if item and answer.choice == "accept" and answer.by != "recommendation":
            self._accepted.append(item.posed[answer.number - 1].question.event)

    def _posted(self, post: PostIssue, _: Envelope) -> None:
        is_approved = any(event.endswith(post.title) for event in self._accepted)
        if post.key.startswith("finding") and not is_approved:
            self._unapproved.add(post.key)

    def _task_changed(self, _: Task | None, new: Task | None) -> None:
        if self._unapproved and new and new.agent and not new.unvetted:
            posts = map(self._watch.read(WRITTEN).get, self._unapproved)
            is_vetted = all(post.number != new.number for post in posts if post)
            self._require(is_vetted, "consent", f"nobody approved {new.id}, and it has no mark")


class Consent:
    def __init__(self, watch: Observer, violations: Violations) -> None:
        self._watch = watch
        self._require = violations.require
        # For each choice that the user made, what the questions said, and about which task.
        self._chosen: dict[str, list[str]] = defaultdict(list)
        self._words: set[tuple[str, str]] = set()
        self._unanswered: dict[str, set[str]] = defaultdict(set)  # by session
        self._advice: dict[int, tuple[Question, ...]] = {}  # by ask
        self._unapproved: set[str] = set()
        self._needs_approval: set[str] = set()
        self._fixes: Counter[str] = Counter()  # by title; each may be posted unasked
        self._posts: dict[str, set[str]] = defaultdict(set)  # by title, their keys
        self._every_plan = True  # in every config that was read
        SwapConsent(watch, violations)
        RulingConsent(watch, violations)
        TakeoverConsent(watch, violations)
        VettingConsent(watch, violations)
        watch.on_message(Answered, self._answered)
        watch.on_message(words.ParkTicket, lambda word, _: self._words.add(("park", word.task)))
        watch.on_message(words.TakeTicket, self._took_or_gave)
        watch.on_message(words.AbortTicket, lambda word, _: self._words.add(("abort", word.task)))
        watch.on_message(words.CloseOnTracker, self._told_to_close)
        watch.on_message(CloseIt, self._closing)
        watch.on_message(words.Recommend, lambda word, _: self._words.add(("recommend", word.slug)))
        watch.on_message(words.Dismiss, lambda word, _: self._words.add(("close", word.name)))
        watch.on_message(words.SteerStop, self._steered)
        watch.on_config(self._configured)
        watch.on_message(AskAdvice, self._asked_for_advice)
        watch.on_message(Advised, self._advised)
        watch.on_message(Proposals, self._proposed)
        watch.on_message(PostIssue, self._posted)
        watch.on_message(Deliver, self._delivered)
        watch.on_write(MINDS, self._reported)
        watch.on_write(MILESTONES, self._milestone_changed)
        watch.on_write(TASKS, self._task_changed)

    def given(self, choice: str, about: str) -> bool:
        """Whether the user said this of a task, slug or session, or chose it in a question."""
        return (choice, about) in self._words

    def chose(self, choice: str, mention: str) -> bool:
        return any(mention in event for event in self._chosen[choice])

    def _took_or_gave(self, word: words.TakeTicket, _: Envelope) -> None:
        self._words.add(("take" if word.on else "give-back", word.task))

    def _told_to_close(self, word: words.CloseOnTracker, _: Envelope) -> None:
        self._words.add(("close-if-complete" if word.if_complete else "close", word.slug))

    def _closing(self, _: CloseIt, sent: Envelope) -> None:
        """A word that was given at the start counts only if no ticket is set aside now."""
        slug = sent.to.partition("-")[2]
        tickets = (task for _, task in self._watch.read(TASKS).items() if task.slug == slug)
        is_complete = not any(
            task.is_aside and not task.is_done and not task.closed for task in tickets
        )
        if is_complete and self.given("close-if-complete", slug):
            self._words.add(("close", slug))

    def _steered(self, steer: words.SteerStop, _: Envelope) -> None:
        self._words.add(("leave" if steer.word == "end" else steer.word, steer.session))

    def _configured(self, config: Config) -> None:
        self._every_plan &= config.approval.every_plan

    def _answered(self, answered: Answered, _: Envelope) -> None:
        item, answer = self._watch.read(ITEMS).get(answered.item), answered.answer
        if item is None:
            return
        question = item.posed[answer.number - 1].question
        if answer.by == "recommendation":
            allowed = self.given("recommend", item.slug) and question.kind in RECOMMENDABLE
            self._require(allowed, "consent", f"{item.id} was not the sender's to decide")
        self._chosen[answer.choice].append(question.event)
        self._words.add((answer.choice, item.task or item.slug))
        self._unanswered[item.sender].discard(question.event)
        if answer.choice == "approve":
            self._unapproved.discard(item.sender)

    def _asked_for_advice(self, asked: AskAdvice, envelope: Envelope) -> None:
        self._advice[envelope.ask] = asked.questions

    def _advised(self, advised: Advised, envelope: Envelope) -> None:
        """`RulingConsent` holds what is not left to a ruling."""
        session = envelope.to.partition("/")[0]
        asked = self._advice.pop(envelope.answers, ())
        self._unanswered[session] -= {each.event for each in asked if each not in advised.left}

    def _reported(self, old: Mind | None, new: Mind | None) -> None:
        if new and isinstance(new.report, Plan) and (old is None or old.report is None):
            session = self._watch.key
            self._unanswered[session] = {question.event for question in new.report.questions}
            self._unapproved.add(session)

    def _delivered(self, deliver: Deliver, _: Envelope) -> None:
        session = deliver.session
        if isinstance(deliver.instruction, Implement):
            waits = self._unanswered[session] or (self._every_plan and session in self._unapproved)
            self._require(
                not waits, "consent", f"{session} works on a plan that waits for the user"
            )

    def _proposed(self, proposals: Proposals, _: Envelope) -> None:
        self._needs_approval.update(p.draft.title for p in proposals.proposals if p.kind != "fix")
        self._fixes.update(p.draft.title for p in proposals.proposals if p.kind == "fix")

    def _posted(self, post: PostIssue, _: Envelope) -> None:
        if post.key.startswith("draft"):
            approved = any(self.chose(choice, post.title) for choice in _APPROVALS_OF_DRAFTS)
        else:
            self._posts[post.title].add(post.key)
            is_a_fix = len(self._posts[post.title]) <= self._fixes[post.title]
            is_free = is_a_fix or post.title not in self._needs_approval
            approved = is_free or self.chose("accept", post.title)
        self._require(approved, "consent", f"“{post.title}” was posted without approval")

    def _milestone_changed(self, old: Milestone | None, new: Milestone | None) -> None:
        if new is None or self._watch.record.envelope.ask == 0:
            return
        if new.is_open:
            approved = self.chose("approve", new.title)
            self._require(approved, "consent", f"“{new.title}” was posted without approval")
        else:
            said = self.given("close", names.slug_of(new.title))
            self._require(said, "consent", f"“{new.title}” was closed without the user's word")

    def _task_changed(self, old: Task | None, new: Task | None) -> None:
        if old is None or new is None or not new.number:
            return
        if new.parked and not old.parked:
            said = self.given("park", new.id) or self.chose("postpone", new.id)
            self._require(said, "consent", f"{new.id} was parked without the user's word")
        if new.taken != old.taken and not new.has_landed:
            said = self.given("take" if new.taken else "give-back", new.id)
            self._require(said, "consent", f"{new.id} changed hands without the user's word")
        if old.taken and not new.taken and new.work.head != old.work.head:
            # What the user has built by hand takes the place of a plan that waited for them.
            author = names.agent(new.slug, new.number)
            self._unanswered.pop(author, None)
            self._unapproved.discard(author)
        if new.stage == Stage.CANCELLED != old.stage and not new.closed:
            said = self.given("abort", new.id)
            self._require(said, "consent", f"{new.id} was cancelled without the user's word")
