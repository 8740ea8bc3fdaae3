"""Tells which task of an edited list is which. Lines move, and most tools number them anew."""

import re
from collections import defaultdict
from collections.abc import Callable, Container, Hashable, Sequence

from actors.ports.issues import digest_of
from adapters.ports.plan_tracker.records import KnownTask
from adapters.project.plans.lists.model import ListedTask, TaskList
from adapters.project.plans.titles import (
    are_related,
    is_reworded,
    is_surely_reworded,
    likeness,
    words_of,
)

MAX_COMPARISONS = 50_000  # a list that needs more was replaced, not edited

_OPEN_PART = re.compile(r"^ *+- \[ \] (?:[\d.]++ )?(.*)", re.MULTILINE)

_Key = Callable[[KnownTask | ListedTask], Hashable]


def match(known: Sequence[KnownTask], listed: TaskList, landed: Container[int]) -> dict[int, int]:
    """For the position of each task that is not new, its position among the known."""
    pairing = _Pairing(known, listed.tasks, landed)
    if listed.has_lasting_ids:
        pairing.by(lambda task: task.id, gone_too=True)
    else:
        pairing.by(lambda task: (task.id, task.section, words_of(task.title)))
        pairing.by(lambda task: (task.section, words_of(task.title)))
        pairing.by(lambda task: words_of(task.title))
        pairing.by(lambda task: (task.section, words_of(task.title)), gone_too=True)
        pairing.by(lambda task: words_of(task.title), gone_too=True)
        pairing.by_likeness()
    return pairing.pairs


def may_be_new_work(before: KnownTask, built: str, task: ListedTask) -> bool:
    """Of an open task that was matched with one that has landed, whose text was `built`."""
    words_built = " ".join(words_of(built))
    parts = (" ".join(words_of(each)) for each in _OPEN_PART.findall(task.body))
    if any(part not in words_built for part in parts):
        return True
    is_elsewhere = before.section != task.section
    if is_elsewhere and (before.is_gone or before.body != digest_of(task.body)):
        return True
    return not is_surely_reworded(before.title, task.title)


class _Pairing:
    def __init__(
        self, known: Sequence[KnownTask], tasks: Sequence[ListedTask], landed: Container[int]
    ) -> None:
        self.pairs: dict[int, int] = {}
        self._landed = landed
        # Among namesakes, a tick goes with what was ticked, and then with what has landed.
        self._old = dict(
            sorted(enumerate(known), key=lambda e: (e[1].is_left, e[1].number not in landed))
        )
        self._new = dict(sorted(enumerate(tasks), key=lambda each: each[1].is_left))

    def by(self, key: _Key, *, gone_too: bool = False) -> None:
        namesakes: defaultdict[Hashable, list[int]] = defaultdict(list)
        for old, before in self._old.items():
            if gone_too or not before.is_gone:
                namesakes[key(before)].append(old)
        for new, task in list(self._new.items()):
            if candidates := namesakes.get(key(task)):
                alike = (each for each in candidates if self._old[each].is_left == task.is_left)
                candidates.remove(old := next(alike, candidates[0]))
                self._pair(new, old)

    def by_likeness(self) -> None:
        """Of those that went and those that came in this one edit, the most alike first."""
        went = {old: each for old, each in self._old.items() if each.number and not each.is_gone}
        if len(went) * len(self._new) > MAX_COMPARISONS:
            return
        found = (
            (before.id != task.id, -likeness(before.title, task.title), new, old)
            for new, task in self._new.items()
            for old, before in went.items()
            if self._is_edit_of(before, task)
        )
        for *_, new, old in sorted(found):
            if new in self._new and old in self._old:
                self._pair(new, old)

    def _is_edit_of(self, before: KnownTask, task: ListedTask) -> bool:
        """A new task that passed for a finished one would never be built, so that takes more."""
        if not before.is_left and task.is_left:
            return False
        if is_reworded(before.title, task.title):
            return True
        if task.id and task.body and (before.id, before.body) == (task.id, digest_of(task.body)):
            return True
        is_at_stake = before.number in self._landed and task.is_left
        return not is_at_stake and are_related(before.title, task.title)

    def _pair(self, new: int, old: int) -> None:
        self.pairs[new] = old
        del self._new[new], self._old[old]
