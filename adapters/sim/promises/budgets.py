"""Which milestones their budget holds, and promise.consent for a start all the same."""

from actors import names
from actors.board.runs.messages import SetBudget
from actors.board.task import TASKS, Task
from actors.items import ITEMS, Answered, Item
from adapters.sim.promises.violations import Violations
from adapters.sim.watching import Watch
from runtime.state import Envelope


class Budgets:
    def __init__(self, watch: Watch, violations: Violations) -> None:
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
