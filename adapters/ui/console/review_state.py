"""The changes as the user has them before them: their order, the selection and the marks."""

from collections.abc import Callable, Sequence

from adapters.ui.console.inbox_state import Steadiness
from adapters.views import shapes


class ReviewState:
    """A change is known by its question, so one that replaces it is neither selected nor marked."""

    def __init__(self, clock: Callable[[], float]) -> None:
        self.listed: list[shapes.Change] = []
        self.selected: shapes.Change | None = None
        self.steadiness = Steadiness(clock)
        self._open: set[str] = set()
        self._marks: set[str] = set()

    @property
    def waiting(self) -> list[shapes.Change]:
        return [*filter(self.is_open, self.listed)]

    @property
    def marked(self) -> list[shapes.Change]:
        return [*filter(self.is_marked, self.listed)]

    def is_open(self, change: shapes.Change) -> bool:
        return change.question in self._open

    def is_marked(self, change: shapes.Change) -> bool:
        return change.question in self._marks

    def mark(self, changes: Sequence[shapes.Change], *, on: bool) -> None:
        questions = {each.question for each in changes} & self._open
        self._marks = self._marks | questions if on else self._marks - questions

    def update(self, changes: Sequence[shapes.Change]) -> None:
        """Arrivals join at the end. The selected one stays even if it no longer waits."""
        self._open = {each.question for each in changes}
        self._marks &= self._open
        known = {each.question for each in self.listed}
        self.listed += (each for each in changes if each.question not in known)
        self.go_to(self.selected or next(iter(self.waiting), None))

    def move(self, by: int) -> None:
        if self.selected:
            place = self.listed.index(self.selected) + by
            self.go_to(self.listed[max(0, min(place, len(self.listed) - 1))])

    def go_on(self) -> None:
        """To the next that waits, and from the last back to those that were skipped."""
        place = self.listed.index(self.selected) + 1 if self.selected else 0
        coming = (*self.listed[place:], *self.listed[:place])
        self.go_to(next(filter(self.is_open, coming), None))

    def go_to(self, change: shapes.Change | None) -> None:
        if change is not self.selected:
            self.steadiness.unsettle()
        self.selected = change
        self.listed = [each for each in self.listed if self.is_open(each) or each is change]
