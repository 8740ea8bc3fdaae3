"""How questions and reports read."""

from textual.content import Content

from adapters.support.text import counted, ticket_list
from adapters.ui.console import styled
from adapters.ui.console.inbox_state import Entry
from adapters.views import shapes


def entry_row(entry: Entry, width: int) -> Content:
    summary = entry.item.summary
    if not entry.is_open:
        return styled.line(f"✓ {summary}", styled.FAINT)
    if not (question := entry.question):
        return styled.line(f"· {summary}", styled.FAINT)
    about = f"#{entry.item.ticket}" if entry.item.ticket else ""
    first_line = question.text.strip().partition("\n")[0]
    gist = styled.line(first_line.removeprefix(f"{about} ").rstrip(":"))
    lead = styled.joined(" ", (styled.line("●", styled.YOURS), styled.line(about, "bold"), gist))
    held = f"holds up {len(question.holds_up)}" if question.holds_up else ""
    return styled.spread(lead, styled.line(held, styled.YOURS), width)


def story(entry: Entry) -> Content:
    """All but the choices."""
    question = entry.question
    held = question.holds_up if question and entry.is_open else ()
    is_late = question and not entry.is_open
    head = (
        styled.line("This question is no longer open." if is_late else "", styled.YOURS),
        styled.line(entry.item.summary, "bold"),
        styled.line(f"Holds up {ticket_list(held)}" if held else "", styled.YOURS),
    )
    body = (styled.block(question.text if question else ""), styled.block(entry.item.text))
    said = question.said if question else ()
    kept = (styled.block(f"Kept for your answer: {words}") for words in said)
    return styled.joined("\n\n", (styled.joined("\n", head), *body, *kept))


def choice_key(choice: shapes.Choice, entry: Entry) -> Content:
    style = styled.GOOD if _is_advised(choice, entry) else styled.ACCENT
    return Content.styled(f" {choice.letter} ", f"bold $background on {style}")


def choice_text(choice: shapes.Choice, entry: Entry) -> Content:
    advice = styled.line("(recommended)" if _is_advised(choice, entry) else "", styled.GOOD)
    label = styled.joined(" ", (styled.line(choice.label, "bold"), advice))
    return styled.joined(": ", (label, styled.line(choice.effect, styled.FAINT)))


def in_full(entry: Entry) -> Content:
    choices = entry.question.choices if entry.question else ()
    listed = (choice_key(each, entry) + " " + choice_text(each, entry) for each in choices)
    return styled.joined("\n\n", (story(entry), styled.joined("\n", listed)))


def at_rest(reports: int, *, has_prompt: bool) -> Content:
    unread = f"↓ reads {counted(reports, 'report')}." if reports else ""
    if has_prompt:
        state = styled.line("A session waits for you at a prompt, in its tab.", styled.YOURS)
    else:
        state = styled.line("No question waits for you.", styled.GOOD)
    return styled.joined("\n", (state, styled.line(unread, styled.FAINT)))


def alerts(inbox: shapes.Inbox) -> Content:
    unsent = (
        f"Your answer to {each.question} is not sent yet: {' '.join(each.words)}"
        for each in inbox.unsent
    )
    return styled.joined(
        "\n", (styled.line(alert, styled.YOURS) for alert in (*inbox.blocked, *unsent))
    )


def _is_advised(choice: shapes.Choice, entry: Entry) -> bool:
    return entry.question is not None and choice.letter == entry.question.recommended
