"""The inbox as the user has it before them: its order, its selection, and when a key counts."""

from collections.abc import Callable

import attrs

from adapters.views import shapes

# Nobody reads a question in less, and a key that is held down starts to repeat within it.
READING_SECONDS = 0.7


@attrs.frozen
class Entry:
    """A question, or without one a report."""

    item: shapes.Item
    question: shapes.Question | None = None
    is_open: bool = True

    @property
    def id(self) -> str:
        return self.question.id if self.question else self.item.id

    @property
    def wording(self) -> object:
        """All that an answer rests on."""
        asked = self.question
        return self.id, self.item.text, asked and (asked.text, asked.choices)


class Steadiness:
    def __init__(self, clock: Callable[[], float]) -> None:
        self._clock = clock
        self._since = clock()

    @property
    def is_steady(self) -> bool:
        """The selection has stood for so long that a key can only be meant for it."""
        return self._clock() - self._since >= READING_SECONDS

    def unsettle(self) -> None:
        self._since = self._clock()


class InboxState:
    """Only the user moves the selection. An arrival fills it only where there is none."""

    def __init__(self, clock: Callable[[], float]) -> None:
        self.entries: list[Entry] = []
        self.selected: Entry | None = None
        self.steadiness = Steadiness(clock)

    def update(self, inbox: shapes.Inbox) -> None:
        """Entries keep their order. The selected one stays even if it has closed."""
        items = {item.id: item for item in inbox.items}
        questions = (Entry(items[each.item], each) for each in inbox.questions)
        fresh = {entry.id: entry for entry in (*questions, *map(Entry, inbox.reports))}
        if self.selected:
            fresh.setdefault(self.selected.id, attrs.evolve(self.selected, is_open=False))
        places = {entry.id: place for place, entry in enumerate(self.entries)}
        self.entries = sorted(
            fresh.values(),
            key=lambda entry: (not entry.question, places.get(entry.id, len(places))),
        )
        self._select(fresh[self.selected.id] if self.selected else self._first_question())

    def move(self, by: int) -> None:
        if self.entries:
            place = self.entries.index(self.selected) + by if self.selected else 0
            self.go_to(self.entries[max(0, min(place, len(self.entries) - 1))])

    def go_to(self, entry: Entry | None) -> None:
        self.entries = [each for each in self.entries if each.is_open or each is entry]
        self._select(entry)

    def go_on(self) -> None:
        """Leaves the selected entry for the next question, if there is one."""
        place = self.entries.index(self.selected) + 1 if self.selected else 0
        self.go_to(self._first_question(place) or self._first_question())

    def _first_question(self, place: int = 0) -> Entry | None:
        return next((each for each in self.entries[place:] if each.question and each.is_open), None)

    def _select(self, entry: Entry | None) -> None:
        if entry and not (self.selected and self.selected.wording == entry.wording):
            self.steadiness.unsettle()
        self.selected = entry
