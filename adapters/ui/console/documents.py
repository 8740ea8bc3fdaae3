"""What belongs beside a question or a ticket: a draft, the issue, the plan and the diff."""

from collections.abc import Iterator

from textual.content import Content

from adapters.daemon import api
from adapters.support.errors import SetupError
from adapters.ui.console import styled
from adapters.ui.console.backend import Backend
from adapters.views import shapes

# Laying out more would hold up the keys.
MOST_LINES = 1_000
MOST_CHARACTERS = 100_000

_DIFF_STYLES = (
    (("diff ", "+++ ", "--- "), "bold"),
    (("+",), styled.GOOD),
    (("-",), styled.BAD),
    (("@@",), styled.ACCENT),
)

Documents = dict[str, Content]  # by heading


async def fetch(backend: Backend, ticket: int | None, item: shapes.Item | None = None) -> Documents:
    documents: Documents = {}
    try:
        if item and item.draft:
            draft = (await backend.call(api.Show(item.id), shapes.ShownItem)).draft
            documents["Draft"] = _document(draft, item.id)
        if ticket is not None:
            shown = await backend.call(api.Show(ticket), shapes.ShownTicket)
            documents["Plan"] = _document(shown.plan, ticket)
            documents["Diff"] = _document(shown.diff, ticket, is_diff=True)
            documents["Issue"] = _document(shown.body, ticket)
    except SetupError as error:
        documents["Not shown"] = styled.block(error.cause, styled.BAD)
    return {heading: document for heading, document in documents.items() if document}


def joined(documents: Documents) -> Content:
    """One after the other. A single one needs no heading."""
    if len(documents) == 1:
        return next(iter(documents.values()))
    headed = (
        styled.line(name, f"bold {styled.ACCENT}") + "\n" + each for name, each in documents.items()
    )
    return styled.joined("\n\n", headed)


def _document(text: str, subject: str | int, *, is_diff: bool = False) -> Content:
    kept = "\n".join(text[:MOST_CHARACTERS].split("\n")[:MOST_LINES])
    document = Content("\n").join(_diff_lines(kept)) if is_diff else styled.verbatim(kept)
    if text[len(kept) :].strip():
        return (
            document
            + "\n"
            + styled.line(f"Cut here. `huntaway show {subject}` has it all.", styled.YOURS)
        )
    return document if kept.strip() else styled.NOTHING


def _diff_lines(diff: str) -> Iterator[Content]:
    for line in diff.replace("\r\n", "\n").rstrip("\n").split("\n"):
        styles = (style for starts, style in _DIFF_STYLES if line.startswith(starts))
        yield styled.verbatim(line, next(styles, ""))
