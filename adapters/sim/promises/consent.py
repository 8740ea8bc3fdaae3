"""promise.consent: each act that needs the user's word is matched with one."""

from collections import Counter, defaultdict

from actors import names, words
from actors.board.stages import Stage
from actors.board.task import TASKS, Task
from actors.items import ITEMS, RECOMMENDABLE, Answered
from actors.ports.assistant import Deliver
from actors.ports.files import Configured
from actors.ports.instructions import Implement, Plan, Proposals
from actors.ports.tracker import Milestone, PostIssue
from adapters.sim.promises.hands_off import HandsOff
from adapters.sim.promises.rulings import RulingConsent
from adapters.sim.promises.swaps import SwapConsent
from adapters.sim.promises.violations import Violations
from adapters.sim.twins.assistant import MINDS, Mind
from adapters.sim.twins.tracker import MILESTONES
from adapters.sim.watching import Watch
from runtime.state import Envelope


class Consent:
    def __init__(self, watch: Watch, violations: Violations) -> None:
        self._watch = watch
        self._require = violations.require
        # For each choice that the user made, what the questions said, and about which task.
        self._chosen: dict[str, list[str]] = defaultdict(list)
        self._words: set[tuple[str, str]] = set()
        self._unanswered: dict[str, set[str]] = defaultdict(set)  # by session
        self._unapproved: set[str] = set()
        self._needs_approval: set[str] = set()
        self._fixes: Counter[str] = Counter()  # by title; each may be posted unasked
        self._posts: dict[str, set[str]] = defaultdict(set)  # by title, their keys
        self._every_plan = True  # in every config that was read
        SwapConsent(watch, violations)
        RulingConsent(watch, violations)
        HandsOff(watch, violations)
        watch.on_message(Answered, self._answered)
        watch.on_message(words.ParkTicket, lambda word, _: self._words.add(("park", word.task)))
        watch.on_message(words.TakeTicket, self._took_or_gave)
        watch.on_message(words.AbortTicket, lambda word, _: self._words.add(("abort", word.task)))
        watch.on_message(
            words.CloseOnTracker, lambda word, _: self._words.add(("close", word.slug))
        )
        watch.on_message(words.Recommend, lambda word, _: self._words.add(("recommend", word.slug)))
        watch.on_message(words.Dismiss, lambda word, _: self._words.add(("close", word.name)))
        watch.on_message(words.SteerStop, self._steered)
        watch.on_message(Configured, self._configured)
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

    def _steered(self, steer: words.SteerStop, _: Envelope) -> None:
        self._words.add(("leave" if steer.word == "end" else steer.word, steer.session))

    def _configured(self, configured: Configured, _: Envelope) -> None:
        self._every_plan &= configured.config.approval.every_plan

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

    def _reported(self, old: Mind | None, new: Mind | None) -> None:
        if new and isinstance(new.report, Plan) and (old is None or old.report is None):
            session = next(w.key for w in self._watch.record.writes if w.new is new)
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
            approved = self.chose("post", post.title) or self.chose("post-new", post.title)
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
        if new.stage == Stage.CANCELLED != old.stage and not new.closed:
            said = self.given("abort", new.id)
            self._require(said, "consent", f"{new.id} was cancelled without the user's word")
