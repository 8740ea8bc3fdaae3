"""Each thing that huntaway says in the protocol tests, kept as text for people to review.

A phrase stands once in `phrases/`, under the first test in which it is said. That test must still
say it, and no test may say a phrase that stands nowhere.
"""

import re
from functools import cache
from pathlib import Path

import msgspec

from actors.base import words
from actors.base.items import ITEMS
from actors.board.refusals import Refused
from actors.ports.issues import SearchIssues
from actors.ports.judge import Interpret, Judge
from actors.ports.terminal import Notify
from runtime.data import tag_of

FOLDER = Path(__file__).with_name("phrases")
INDENT = "    "

# What differs from run to run, or only from ticket to ticket.
_VARIABLE = re.compile(
    r"[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}|\b(?=[a-f]*\d)[0-9a-f]{8,}\b"
    r"|\d+(:\d\d)+|(?<![\d,])\d{3,}(?!,\d)|(?<=[#-])\d+|(?<=\bm)\d\b|(?<=Ticket )\d+"
)
_REPEATS = (words.Listing, words.Arrivals, Judge, Interpret, Notify, SearchIssues)  # of other text


def said_in(t):
    """To the user, to sessions, in chat and on the tracker, in the order of their first use."""
    is_outside = cache(t.simulation.simulator.kernel.is_outside)
    said = [
        phrase
        for line in t.log
        if line.sender and is_outside(line.to) and not is_outside(line.sender)
        if not isinstance(line.message, _REPEATS)
        for phrase in _of_value(line.message)
    ]
    items = sorted(t.simulation.watch.read(ITEMS).items(), key=lambda row: row[1].order)
    said += (phrase for _, item in items for phrase in _of_item(item))
    return list(dict.fromkeys(map(_as_kept, said)))


@cache
def _as_kept(phrase):
    return _VARIABLE.sub("N", repr(phrase)[1:-1].replace("\\'", "'")).rstrip()


def _of_value(value, holder=""):
    """Each text of several words in it, after the field that holds it."""
    if isinstance(value, str):
        if " " in value:
            yield f"{holder}: {value}"
    elif isinstance(value, Refused):
        facts = re.sub(r'"type":"[^"]+",?', "", msgspec.json.encode(value.facts).decode())
        yield f"refused as {value.code}: {value.reason} {facts.removesuffix('{}')}"
    elif isinstance(value, msgspec.Struct):
        for field in value.__struct_fields__:
            if each := getattr(value, field):
                yield from _of_value(each, f"{tag_of(value)}.{field}")
    elif isinstance(value, tuple | list):
        for each in value:
            yield from _of_value(each, holder)


def _of_item(item):
    yield f"item{item.task and ' on '}{item.task} in {item.slug}: {item.first_line}"
    if item.text:
        yield f"text: {item.text}"
    for question in (posed.question for posed in item.posed):
        yield f"question: {question.event}"
        choices = " | ".join(f"{each.label}: {each.effect}" for each in question.choices)
        advice = f"advises {question.recommended or '-'}, words mean {question.on_words or '-'}"
        yield f"choices, {question.kind}, {advice}: {choices}"


@cache
def read():
    """By a test's module and name, the phrases that stand under it."""
    book, phrases = {}, []
    for file in FOLDER.glob("*.txt"):
        for line in file.read_text(encoding="utf-8").splitlines():
            if line.startswith(INDENT):
                phrases.append(line.removeprefix(INDENT))
            else:
                phrases = book[file.stem, line] = []
    return book


@cache
def _known():
    return {phrase for phrases in read().values() for phrase in phrases}


def differences(test, said):
    gone = (f"- {phrase}" for phrase in read().get(test, ()) if phrase not in said)
    return [*gone, *(f"+ {phrase}" for phrase in said if phrase not in _known())]


def write(said_by_test):
    pages, known = {}, set()
    for (module, name), said in said_by_test.items():
        if new := [phrase for phrase in said if phrase not in known]:
            known.update(new)
            pages.setdefault(module, []).extend((name, *(INDENT + phrase for phrase in new)))
    for file in FOLDER.glob("*.txt"):
        file.unlink()
    FOLDER.mkdir(exist_ok=True)
    for module, lines in pages.items():
        (FOLDER / f"{module}.txt").write_text("\n".join(lines) + "\n", encoding="utf-8")
