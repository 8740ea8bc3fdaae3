"""promise.consent for a change that is guarded, or that the user wants to see."""

from actors.base import names
from actors.base.config import ApprovalSettings, Config
from actors.base.items import ITEMS, Answered, Item
from actors.board.task import TASKS
from adapters.sim.twins.guard import guarded
from adapters.sim.twins.history import WORKTREES, Commit
from adapters.support.observer import Observer
from runtime.state import Envelope


class OwnersWord:
    def __init__(self, watch: Observer) -> None:
        self._watch = watch
        self._settings: set[ApprovalSettings] = set()  # of every config that was read
        self._shown: dict[str, str] = {}  # by item, the patch that it was raised about
        self._passed: set[str] = set()
        watch.on_config(self._configured)
        watch.on_write(ITEMS, self._raised)
        watch.on_message(Answered, self._answered)

    def is_lacking(self, commit: Commit) -> bool:
        task = self._watch.read(TASKS)[names.ticket_id(commit.ticket)]
        is_needed = all(
            each.every_change or (each.guard and (task.unvetted or guarded(commit.files, each)))
            for each in self._settings
        )
        return is_needed and commit.patch not in self._passed

    def _configured(self, config: Config) -> None:
        self._settings.add(config.approval)

    def _raised(self, old: Item | None, new: Item | None) -> None:
        is_about_a_change = new and new.posed and new.posed[0].question.kind == "change"
        if new and not old and is_about_a_change:
            self._shown[new.id] = self._watch.read(WORKTREES)[new.task.removeprefix("#")].patch

    def _answered(self, answered: Answered, _: Envelope) -> None:
        if answered.item in self._shown and answered.answer.choice in ("land", "merge"):
            self._passed.add(self._shown[answered.item])
