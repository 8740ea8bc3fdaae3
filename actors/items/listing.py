"""Items as the user sees them."""

from actors.base.items import LETTERS, Item, Question, question_id
from actors.base.words import Arrival, ListedChoice, ListedItem, ListedQuestion, Listing, Unsent
from actors.items.links import link_issues


def arrival(item: Item, home: str) -> Arrival:
    line = f"New item {item.id} from {item.sender}: {link_issues(item.first_line, home)}"
    return Arrival(item.id, line)


def listing(listing_id: int, items: list[Item], home: str) -> Listing:
    listed: list[ListedItem] = []
    count = 0
    for item in items:
        questions = []
        for number in item.numbers("open"):
            count += 1
            question = item.posed[number - 1].question
            questions.append(_listed(count, question_id(item.id, number), question, home))
        if questions:
            first_line, text = link_issues(item.first_line, home), link_issues(item.text, home)
            listed.append(ListedItem(item.id, first_line, text, item.draft, tuple(questions)))
    unsent = tuple(
        Unsent(question_id(item.id, number), answer.words)
        for item in items
        for number in item.numbers("answered")
        if (answer := item.posed[number - 1].answer)
    )
    reports = tuple(arrival(item, home) for item in items if item.is_report)
    return Listing(listing_id, tuple(listed), unsent, reports)


def full_text(item: Item, home: str) -> str:
    events = (posed.question.event for posed in item.posed)
    parts = (item.first_line, item.id, item.text, *events, item.draft)
    return link_issues("\n".join(filter(None, parts)), home)


def _listed(number: int, permanent_id: str, question: Question, home: str) -> ListedQuestion:
    lettered = list(zip(LETTERS, question.choices, strict=False))
    choices = tuple(
        ListedChoice(letter, link_issues(choice.label, home), link_issues(choice.effect, home))
        for letter, choice in lettered
    )
    recommended = "".join(letter for letter, each in lettered if each.key == question.recommended)
    event = link_issues(question.event, home)
    return ListedQuestion(number, permanent_id, event, choices, recommended[:1])
