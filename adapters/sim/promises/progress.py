"""promise.progress and promise.no-idle-slot, which can be checked only at rest."""

from actors.base import names, words
from actors.base.config import Config
from actors.base.items import ITEMS, OPEN, SHELF, Answered, Item
from actors.board.runs.messages import SetBudget
from actors.board.stages import LIMITED, RUNNING, Stage
from actors.board.task import BASE, BASES, TASKS, Task
from actors.board.tickets.claims import contested
from actors.messages.operator import HoldEnded
from actors.operator.opening import Opened
from actors.operator.operator import Operator
from actors.ports.issues import Issue
from actors.session.trouble_words import summary
from actors.session.troubles import SUFFERERS
from actors.session.visits import VISITS
from adapters.sim.promises.consent import Consent
from adapters.sim.promises.kinds import asks_for_credits
from adapters.sim.promises.violations import Violations
from adapters.sim.twins.ci import CI_RUNS
from adapters.sim.twins.tracker import ISSUES, MILESTONES
from adapters.support.observer import Observer
from runtime.state import Envelope


class Budgets:
    """Which milestones their budget holds, and promise.consent for a start all the same."""

    def __init__(self, watch: Observer, violations: Violations) -> None:
        self._watch = watch
        self._require = violations.require
        self._asking: dict[str, str] = {}  # by slug, the item about its budget
        self.stopped: set[str] = set()  # by the user, until they begin it again
        watch.on_write(ITEMS, self._item_changed)
        watch.on_message(Answered, self._answered)
        watch.on_message(SetBudget, lambda budget, _: self.stopped.discard(budget.slug))
        watch.on_write(TASKS, self._task_changed)

    def holds(self, slug: str) -> bool:
        return slug in self._asking or slug in self.stopped

    def _item_changed(self, old: Item | None, new: Item | None) -> None:
        if new is None or new.sender != names.BOARD or new.task or not new.posed:
            return
        is_the_slugs = f" {new.slug} " in new.first_line  # other runs ask under `general` too
        if old is None and is_the_slugs and new.posed[0].question.choice("extend"):
            self._asking[new.slug] = new.id
        elif new.posed[0].state == "withdrawn" and self._asking.get(new.slug) == new.id:
            del self._asking[new.slug]

    def _answered(self, answered: Answered, _: Envelope) -> None:
        for slug in [slug for slug, item in self._asking.items() if item == answered.item]:
            del self._asking[slug]
            if answered.answer.choice == "stop":
                self.stopped.add(slug)

    def _task_changed(self, old: Task | None, new: Task | None) -> None:
        if old and new and new.agent and not (old.agent or new.repair):
            self._require(not self.holds(new.slug), "consent", f"{new.id} started over the budget")


class ProgressPromises:
    def __init__(self, watch: Observer, violations: Violations, consent: Consent) -> None:
        self._watch = watch
        self._require = violations.require
        self._consent = consent
        self._budgets = Budgets(watch, violations)
        self._config = Config()
        self._begun: set[str] = set()
        watch.on_message(words.Begin, lambda begin, _: self._begun.add(begin.slug))
        watch.on_message(words.RunLoose, lambda *_: self._begun.add(names.GENERAL))
        watch.on_message(HoldEnded, lambda release, _: self._begun.add(release.slug))
        self._opened: dict[str, int] = {}  # by slug, its latest milestone
        watch.on_message(Opened, self._note_opened)
        self._paused = False
        watch.on_config(self._configured)
        watch.on_message(words.Pause, self._told_to_pause)

    def at_rest(self) -> None:
        if self._paused:
            return  # everything waits on the user's word
        tasks = [task for _, task in self._watch.read(TASKS).items() if task.number and task.slug]
        items = self._watch.read(ITEMS).find(SHELF, OPEN)
        # Tasks and whole milestones that wait on an open question.
        asked = {item.task or item.slug for item in items if item.numbers("open")}
        asked |= {slug for slug in self._begun if self._is_stopped_by_the_user(slug)}
        asked |= self._held_up_by_troubles(items)
        # So do those that the user holds, and whose tab they are in.
        asked |= {task.id for task in tasks if task.taken}
        asked |= {visit.task for _, visit in self._watch.read(VISITS).items()}
        open_tasks = [task for task in tasks if not (task.has_ended or task.parked or task.on_hold)]
        while held_up := [
            task.id
            for task in open_tasks
            if task.id not in asked and not asked.isdisjoint(self._causes(task, tasks))
        ]:
            asked.update(held_up)
        for task in open_tasks:
            self._require(
                task.id in asked, "progress", f"{task.id} is {task.stage}, and waits on nothing"
            )
            idle = task.slug not in asked and self._could_start(task, tasks)
            self._require(not idle, "no-idle-slot", f"{task.id} could start, and a slot is free")
        for _, issue in self._watch.read(ISSUES).items():
            self._check_taken_in(issue, asked)

    def _held_up_by_troubles(self, items: list[Item]) -> set[str]:
        """One question speaks for all the sessions that have the same one, and goes with them."""
        held: dict[str, set[str]] = {}
        for _, each in self._watch.read(SUFFERERS).items():
            what = summary(each.trouble.cause, each.kind, each.session)
            held.setdefault(what, set()).add(each.voice.task or each.voice.slug)
        asked: set[str] = set()
        for item in items:
            if item.numbers("open") and item.reply_to.startswith(f"{names.TROUBLES}/"):
                named = held.pop(item.first_line.partition(" says that ")[2].rstrip("."), set())
                self._require(named, "progress", f"{item.id} is a repeat, or its cause has ended")
                asked |= named
        return asked

    def _told_to_pause(self, pause: words.Pause, _: Envelope) -> None:
        self._paused = pause.on

    def _note_opened(self, opened: Opened, _: Envelope) -> None:
        self._opened[names.slug_of(opened.milestone.title)] = opened.milestone.number

    def _is_current(self, slug: str, milestone: int | None) -> bool:
        """Milestones may share a slug, and its operator leads only one at a time."""
        cell = self._watch.state().cells.get(names.operator(slug))
        if cell and isinstance(cell.actor, Operator) and cell.actor.milestone:
            return milestone == cell.actor.milestone.number
        return milestone == self._opened.get(slug, milestone)

    def _configured(self, config: Config) -> None:
        self._config = config

    def _is_stopped_by_the_user(self, slug: str) -> bool:
        orchestrator, given = names.orchestrator(slug), self._consent.given
        said = given("close", orchestrator) or given("give-up", slug) or given("wait", slug)
        said = said or slug in self._budgets.stopped
        alive, operator = self._watch.state().cells, names.operator(slug)
        is_dismissed = given("close", operator) and operator not in alive
        return (said or is_dismissed) and orchestrator not in alive

    def _causes(self, task: Task, tasks: list[Task]) -> list[str]:
        causes = [*task.after, *(blocker.task for blocker in task.blocked_by)]
        limits = self._config.limits
        is_capped = limits.total_agents
        if task.slug in self._begun and not task.agent:
            is_bound = sum(bool(o.agent and o.block) for o in tasks) >= limits.waiting
            is_shared = is_capped or is_bound
            causes += (o.id for o in tasks if o.agent and (is_shared or o.slug == task.slug))
            causes.append(task.slug)
        if task.stage == Stage.LANDED:
            causes += (o.id for o in tasks if o.stage == Stage.LANDED and self._share_ci(task, o))
        if task.slot_asks:
            causes += (o.id for o in tasks if o.has_slot and (is_capped or o.slug == task.slug))
        base = self._watch.read(BASES).get(BASE)
        if base and base.broken:
            causes += [base.repair] if base.repair else self._begun
        is_for_a_review = task.agent and task.stage == Stage.AWAITING_WORK_REVIEW
        is_limited = base and (base.limited or (base.reviews_limited and is_for_a_review))
        if is_limited or (task.stage in LIMITED and asks_for_credits(self._watch)):
            causes += self._begun  # any operator may hold the question about credits
        return causes

    def _share_ci(self, one: Task, other: Task) -> bool:
        """They landed in one push, or a run of theirs may have given way to a newer one."""
        commits = {one.work.checked_commit, other.work.checked_commit}
        runs = map(self._watch.read(CI_RUNS).get, commits)
        return len(commits) == 1 or any(run and run.gives_way for run in runs)

    def _could_start(self, task: Task, tasks: list[Task]) -> bool:
        board, limits = self._watch.read(TASKS), self._config.limits
        base = self._watch.read(BASES).get(BASE)
        in_flight = [other for other in tasks if other.agent and not other.repair]
        at_work = [other for other in in_flight if self._may_be_at_work(other)]
        waiting = [other for other in tasks if other.agent and other.block]
        own = [other for other in in_flight if other.slug == task.slug and other.is_active]
        is_new = task.stage == Stage.QUEUED and not task.repair
        return not (
            task.agent
            or task.taken
            or (is_new and ((base and base.reserved) or len(waiting) >= limits.waiting))
            or (base and (base.broken or base.limited))
            or (self._budgets.holds(task.slug) and not task.repair)
            or sum(other.slug == task.slug for other in at_work) >= limits.agents
            or 0 < limits.total_agents <= len(at_work)
            or any(not board[blocker.task].is_done for blocker in task.blocked_by)
            or any(contested(task.files, other, self._config.overlap) for other in own)
        )

    def _may_be_at_work(self, task: Task) -> bool:
        """At rest, only one in the midst of a command can have a use for its slot."""
        return task.has_slot and (task.stage in RUNNING or task.stage in LIMITED or not task.block)

    def _check_taken_in(self, issue: Issue, asked: set[str]) -> None:
        milestone = self._watch.read(MILESTONES).get(str(issue.milestone))
        slug = names.slug_of(milestone.title) if milestone and milestone.is_open else ""
        is_led = slug in self._begun and self._is_current(slug, issue.milestone)
        if issue.state == "open" and is_led and slug not in asked:
            task = self._watch.read(TASKS).get(names.ticket_id(issue.number))
            self._require(
                task and task.slug, "progress", f"#{issue.number} never reached the board"
            )
