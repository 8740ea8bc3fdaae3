"""promise.items and promise.words."""

import re
from collections import Counter, defaultdict

from actors.assignments.rows import WORKER_PREFIX
from actors.base import names, words
from actors.base.items import (
    FROM_THE_USER,
    ITEMS,
    LETTERS,
    OPEN,
    SHELF,
    Answered,
    Item,
    Posed,
    Raise,
    question_id,
)
from actors.messages.planner import PlanningEnds
from actors.ports.assistant import Deliver
from actors.ports.instructions import (
    Answers,
    DraftIssues,
    Implement,
    Notice,
    WeighFindings,
    WritePlan,
)
from adapters.sim.promises.violations import Violations
from adapters.sim.twins.assistant import Types
from adapters.support.observer import Observer
from runtime.state import Envelope


class TypedInTabs:
    """What the user typed in the tabs of operators, as promise.words needs it."""

    def __init__(self, watch: Observer) -> None:
        self._watch = watch
        self._typed: list[tuple[int, str]] = []  # with the number of the step
        self._used: Counter[str] = Counter()
        watch.on_message(Types, self._types)

    def spend(self, words: str, since: int) -> bool:
        """Whether they were typed whole after that step, and more often than they were used."""
        whole = re.compile(rf"(?:\A|\n|[.!?]\s)\s*{re.escape(words)}(?=\s*(?:\Z|\n)|(?<=[.!?])\s)")
        steps = [step for step, text in self._typed for _ in whole.finditer(text)]
        self._used[words] += 1
        return len(steps) >= self._used[words] and max(steps) > since

    def _types(self, types: Types, _: Envelope) -> None:
        if types.session.startswith(names.operator("")):
            self._typed.append((self._watch.record.number, types.text))


def _words_of(posed: Posed) -> tuple[str, ...]:
    return posed.answer.words if posed.answer else posed.said


class ItemPromises:
    def __init__(self, watch: Observer, violations: Violations) -> None:
        self._watch = watch
        self._require = violations.require
        self._ids: set[str] = set()
        self._shown: set[str] = set()
        self._lists: dict[int, list[str]] = {}
        self._typed: dict[str, list[str]] = defaultdict(list)
        self._ever_typed: set[str] = set()
        self._taken: set[str] = set()
        self._claimed: set[tuple[str, str]] = set()  # by an operator's session, for a question
        self._tabs = TypedInTabs(watch)
        self._raised_in: dict[str, int] = {}  # the step, for each item
        watch.on_write(ITEMS, self._item_changed)
        watch.on_message(Raise, self._raised)
        watch.on_message(words.Listing, self._listed)
        watch.on_message(words.Arrivals, self._arrived)
        watch.on_message(words.SayToNumber, self._said_to_number)
        watch.on_message(words.Say, self._said)
        watch.on_message(words.EndPlanning, lambda word, _: self._ever_typed.add(word.words))
        watch.on_message(words.Correct, lambda word, _: self._ever_typed.add(word.words))
        watch.on_message(words.Tell, lambda word, _: self._ever_typed.add(word.words))
        watch.on_message(words.Ask, lambda word, _: self._ever_typed.add(word.words))
        watch.on_message(Types, self._typed_in_tab)
        watch.on_message(Answered, self._answered)
        watch.on_message(Deliver, self._delivered)
        watch.on_message(PlanningEnds, lambda ends, _: self._check_relayed((ends.text,)))

    def at_rest(self) -> None:
        for item in self._watch.read(ITEMS).scan(SHELF, OPEN):
            self._require(item.id in self._shown, "items", f"{item.id} never reached the user")
            stuck = item.numbers("answered") and item.reply_to in self._watch.state().cells
            self._require(not stuck, "items", f"an answer to {item.id} never reached its sender")

    def _item_changed(self, old: Item | None, new: Item | None) -> None:
        if old and new:
            self._check_heard(old, new)
        if old is None and new is not None:
            self._require(new.id not in self._ids, "items", f"the id {new.id} is used twice")
            self._ids.add(new.id)
            self._raised_in[new.id] = self._watch.record.number
        elif old is not None and new is None and old.arrival != "held":
            self._require(not old.is_open, "items", f"{old.id} was dropped while open")
        elif old and new and old.arrival != new.arrival == "shown":
            is_moot = new.is_report and new.ask and new.ask not in self._watch.state().waits
            is_done = new.id in self._shown or is_moot
            self._require(is_done, "items", f"{new.id} counts as shown, and was not")

    def _typed_in_tab(self, types: Types, _: Envelope) -> None:
        if not types.session.startswith(names.operator("")):  # those count once they are passed on
            self._ever_typed.add(types.text)

    def _check_heard(self, old: Item, new: Item) -> None:
        """Words that the user did not give to the inbox must be from an operator's tab."""
        for number, (before, after) in enumerate(zip(old.posed, new.posed, strict=True), 1):
            question, heard = question_id(new.id, number), _words_of(after)
            for said in heard[len(_words_of(before)) :]:
                if (question, said) in self._claimed and said not in self._typed[question]:
                    is_typed = self._tabs.spend(said, since=self._raised_in[new.id])
                    self._require(
                        is_typed, "words", f"the user never typed {said!r} for {question}"
                    )
                    self._typed[question].append(said)
                    self._ever_typed.add(said)

    def _raised(self, raised: Raise, envelope: Envelope) -> None:
        if envelope.to.endswith("/items") and envelope.to in self._watch.state().cells:
            kept = any(
                write.table is ITEMS and not write.old for write in self._watch.record.writes
            )
            self._require(kept, "items", f"an item of {raised.sender} was lost")

    def _listed(self, listing: words.Listing, _: Envelope) -> None:
        self._lists[listing.id] = [question.id for question in listing.questions]
        self._shown.update(item.id for item in listing.items)
        self._shown.update(report.item for report in listing.reports)

    def _arrived(self, arrivals: words.Arrivals, _: Envelope) -> None:
        self._shown.update(arrival.item for arrival in arrivals.arrivals)

    def _said_to_number(self, say: words.SayToNumber, envelope: Envelope) -> None:
        questions = self._lists.get(say.listing, [])
        if 1 <= say.number <= len(questions):
            self._said(words.Say(questions[say.number - 1], say.words), envelope)

    def _said(self, say: words.Say, envelope: Envelope) -> None:
        if envelope.to == names.INBOX:
            self._typed[say.question].append(say.words)
            self._ever_typed.add(say.words)
        elif envelope.sender.startswith(f"{names.INBOX}/"):
            self._claimed.add((say.question, say.words))

    def _answered(self, answered: Answered, _: Envelope) -> None:
        answer, question = answered.answer, question_id(answered.item, answered.answer.number)
        if not self._watch.record.sent:
            return  # nobody was there to take it
        self._require(question not in self._taken, "items", f"{question} was answered twice")
        self._taken.add(question)
        has_words = answer.words or answer.by == "recommendation"
        self._require(has_words, "consent", f"{question} was answered without the user")
        for said in answer.words:
            self._require(said in self._ever_typed, "words", f"the user never typed {said!r}")
            self._require(
                said in self._typed[question], "items", f"{said!r} was not for {question}"
            )
        item = self._watch.read(ITEMS).get(answered.item)
        if item and answer.words and answer.by == "user":
            keys = (choice.key for choice in item.posed[answer.number - 1].question.choices)
            letter = answer.words[-1].removeprefix("option ")  # as a button in chat says it
            meant = dict(zip(LETTERS, keys, strict=False)).get(letter, answer.choice)
            self._require(meant == answer.choice, "items", f"{question} got the wrong choice")

    def _delivered(self, deliver: Deliver, _: Envelope) -> None:
        if deliver.session.startswith(WORKER_PREFIX):
            return  # it also hears the desk's verbs, which `WorkersWords` follows
        if brief := getattr(deliver.instruction, "brief", None):
            self._check_relayed(brief.since)
        match deliver.instruction:
            case WritePlan(feedback=lines) | DraftIssues(feedback=lines):
                self._check_relayed(lines)
            case (
                Answers(lines) | Notice(lines) | Implement(notes=lines) | WeighFindings(notes=lines)
            ):
                self._check_relayed(lines)

    def _check_relayed(self, lines: tuple[str, ...]) -> None:
        for line in lines:
            said = line.removeprefix(FROM_THE_USER)
            if said != line:
                self._require(said in self._ever_typed, "words", f"the user never typed {said!r}")
