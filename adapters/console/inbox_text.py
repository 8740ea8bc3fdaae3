"""How questions and reports read."""

from textual.content import Content

from adapters.console import ink
from adapters.console.inbox_state import Entry
from adapters.report import views
from adapters.report.text import counted, ticket_list


def entry_row(entry: Entry, width: int) -> Content:
    summary = entry.item.summary
    if not entry.is_open:
        return ink.line(f"✓ {summary}", ink.FAINT)
    if not (question := entry.question):
        return ink.line(f"· {summary}", ink.FAINT)
    about = f"#{entry.item.ticket}" if entry.item.ticket else ""
    gist = ink.line(question.text.strip().partition("\n")[0].rstrip(":"))
    lead = ink.joined(" ", (ink.line("●", ink.YOURS), ink.line(about, "bold"), gist))
    held = f"holds up {len(question.holds_up)}" if question.holds_up else ""
    return ink.spread(lead, ink.line(held, ink.YOURS), width)


def story(entry: Entry) -> Content:
    """All but the choices."""
    question = entry.question
    held = question.holds_up if question and entry.is_open else ()
    is_late = question and not entry.is_open
    head = (
        ink.line("This question is no longer open." if is_late else "", ink.YOURS),
        ink.line(entry.item.summary, "bold"),
        ink.line(f"Holds up {ticket_list(held)}" if held else "", ink.YOURS),
    )
    body = (ink.block(question.text if question else ""), ink.block(entry.item.text))
    return ink.joined("\n\n", (ink.joined("\n", head), *body))


def choice_key(choice: views.Choice, entry: Entry) -> Content:
    style = ink.GOOD if _is_advised(choice, entry) else ink.ACCENT
    return Content.styled(f" {choice.letter} ", f"bold $background on {style}")


def choice_text(choice: views.Choice, entry: Entry) -> Content:
    advice = ink.line("(recommended)" if _is_advised(choice, entry) else "", ink.GOOD)
    label = ink.joined(" ", (ink.line(choice.label, "bold"), advice))
    return ink.joined(": ", (label, ink.line(choice.effect, ink.FAINT)))


def in_full(entry: Entry) -> Content:
    choices = entry.question.choices if entry.question else ()
    listed = (choice_key(each, entry) + " " + choice_text(each, entry) for each in choices)
    return ink.joined("\n\n", (story(entry), ink.joined("\n", listed)))


def at_rest(reports: int) -> Content:
    unread = f"↓ reads {counted(reports, 'report')}." if reports else ""
    return ink.joined(
        "\n", (ink.line("No question waits for you.", ink.GOOD), ink.line(unread, ink.FAINT))
    )


def alerts(inbox: views.Inbox) -> Content:
    unsent = (
        f"Your answer to {each.question} is not sent yet: {' '.join(each.words)}"
        for each in inbox.unsent
    )
    return ink.joined("\n", (ink.line(alert, ink.YOURS) for alert in (*inbox.blocked, *unsent)))


def _is_advised(choice: views.Choice, entry: Entry) -> bool:
    return entry.question is not None and choice.letter == entry.question.recommended
