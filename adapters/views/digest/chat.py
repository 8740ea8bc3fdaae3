"""The digest for a phone, which is read from the top: what needs the user comes first."""

from collections.abc import Iterator

from actors.base.wording import and_more
from adapters.views.digest.shapes import Digest
from adapters.views.digest.wording import Section, in_the_inbox, sections_of, summary_of

ENTRIES_SHOWN = 30  # of one section


def for_chat(digest: Digest) -> str:
    head = [row.text for row in summary_of(digest)]
    if waiting := in_the_inbox(digest):
        head.append(f"{waiting}: /inbox")
    sections = ("\n".join(_lines(section)) for section in reversed(sections_of(digest)))
    return "\n\n".join(("\n".join(head), *sections))


def _lines(section: Section) -> Iterator[str]:
    yield f"{section.heading}:"
    entries = 0
    for row in section.rows:
        entries += bool(row.subject)
        if entries <= ENTRIES_SHOWN:
            yield f"• {row.subject} {row.text}" if row.subject else f"   {row.text}"
    if entries > ENTRIES_SHOWN:
        yield f"… {and_more(entries - ENTRIES_SHOWN)} in `huntaway digest`."
