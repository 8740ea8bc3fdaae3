"""Takes an answer from the operator's session, if the user typed it there."""

import re
from collections.abc import Iterator
from itertools import pairwise

from actors.base import names
from actors.base.items import ITEMS, OPEN, SHELF, find_question
from actors.base.words import Declined, PassOn, Say
from actors.consult import describe
from actors.ports.assistant import ReadTyped, Said, Typed
from actors.ports.request import request
from actors.session.tabs import TABS, session_of
from runtime import Context, Data, Failed, Message, Procedure, Step, Table, Trouble, actor

Span = tuple[int, int]

# Only so much beside a break is looked at, which keeps the time linear in the text.
_REACH = 40

_BREAK = re.compile(r"(?<=[.!?])\s+|(?<!\s)\s*\n\s*")
_RUNS_ON = re.compile(
    r"""(?: [,;(\\…–—-] | \.\. | n['’]t
          | \b(?: not|never|dont|cannot|no\ need|to|and|or|nor|but|if|unless|than|without|except )
          | \b(?: e\.g|i\.e|etc|vs|cf )\.
        )\Z""",
    re.VERBOSE | re.IGNORECASE,
)
_QUALIFIES = re.compile(
    r"\(?(?:but|if|unless|only|except|not|once|after|when|until|provided|as long|or|otherwise)\b",
    re.IGNORECASE,
)
_FORBIDDING_LEAD = re.compile(r"(?:\b(?:no|not|none|never|dont|avoid)\b|n['’]t\b).*:\s*\Z", re.I)


# Which parts of a message may stand for it: the whole, and its whole lines and sentences.


def whole_parts(message: str, words: str) -> Iterator[Span]:
    """Each place at which the words are the message, or a run of its lines and sentences."""
    first, last = len(message) - len(message.lstrip()), len(message.rstrip())
    if message[first:last] == words:
        yield first, last
    elif words and not words.endswith("?"):  # the rest may be its answer: "Merge it? No."
        breaks = [(first, first), *_breaks(message, first, last), (last, last)]
        ends = {end for end, _ in breaks}
        for (_, start), _ in pairwise(breaks):
            if start + len(words) in ends and message.startswith(words, start):
                yield start, start + len(words)


def _breaks(message: str, first: int, last: int) -> Iterator[Span]:
    """The gaps across which neither side changes the sense of the other, as far as words show."""
    for gap in _BREAK.finditer(message, first, last):
        before = message[max(first, gap.start() - _REACH) : gap.start()]
        if _FORBIDDING_LEAD.search(before):
            return  # "Do not do these:" holds for all that follows
        if not (_RUNS_ON.search(before) or _QUALIFIES.match(message, gap.end())):
            yield gap.span()


class Quote(Data, tag="passing.quote"):
    """A part of what the user typed."""

    said: Said
    start: int
    end: int

    def overlaps(self, other: "Quote") -> bool:
        return self.said == other.said and self.start < other.end and other.start < self.end


class UsedWords(Data, tag="passing.spent"):
    quotes: tuple[Quote, ...] = ()


# By slug. What has been passed on once answers nothing else.
SPENT = Table("spent-words", UsedWords, writers=["passing-on"])


class ReadTab(Step, tag="passing.read-tab"):
    pass


class Answering(Step, tag="passing.answering"):
    quote: Quote


@actor("passing-on")
class PassingOn(Procedure):
    """Finishes with `Heard` or `Declined`."""

    claim: PassOn

    def start(self, ctx: Context) -> None:
        operator = names.operator(self.claim.slug)
        if (session := session_of(ctx, operator)) in ctx.read(TABS):
            request(ctx, ReadTyped(session), then=ReadTab())
        else:
            ctx.finish(Declined(f"{operator} has no session."))

    def on(self, step: Step, outcome: Message, ctx: Context) -> None:
        match step, outcome:
            case ReadTab(), Typed(said):
                self._check(said, ctx)
            case ReadTab(), Trouble():
                ctx.finish(Declined(f"Could not read what the user typed: {describe(outcome)}"))
            case Answering(quote), Declined() | Failed():
                self._keep(tuple(each for each in self._spent(ctx) if each != quote), ctx)
                ctx.finish(outcome)
            case _:
                ctx.finish(outcome)

    def _check(self, typed: tuple[Said, ...], ctx: Context) -> None:
        ctx.rule("word.relay")
        question, words = self.claim.question, self.claim.words.strip()
        found = find_question(ctx.read(ITEMS), question)
        if found is None:
            ctx.finish(Declined(f"There is no question {question}."))
            return
        item, spent = found.item, self._spent(ctx)
        quotes = [Quote(said, *span) for said in typed for span in whole_parts(said.text, words)]
        known = item.known_since
        since = [quote for quote in quotes if known is not None and quote.said.at > known]
        if unspent := [quote for quote in since if not any(map(quote.overlaps, spent))]:
            # The latest, since an earlier one may have been meant for something else.
            quote = max(unspent, key=lambda each: each.said.at)
            self._keep((*spent, quote), ctx)
            ctx.ask(names.keeper(item.slug), Say(question, words), then=Answering(quote))
            return
        if since:
            why = "Those words have been passed on already"
        elif quotes:
            why = f"The user typed those words before {question} was shown to them"
        else:
            why = "Those words are no whole message, line or sentence that the user typed here"
        ctx.finish(Declined(f"{why}, so nothing is passed on."))

    def _spent(self, ctx: Context) -> tuple[Quote, ...]:
        return (ctx.read(SPENT).get(self.claim.slug) or UsedWords()).quotes

    def _keep(self, quotes: tuple[Quote, ...], ctx: Context) -> None:
        """What was typed before any open question was known can answer none, and is forgotten."""
        items = ctx.read(ITEMS).scan(SHELF, OPEN)
        known = (item.known_since for item in items if item.known_since is not None)
        oldest = min(known, default=ctx.now)
        kept = tuple(quote for quote in quotes if quote.said.at > oldest)
        ctx.write(SPENT).put(self.claim.slug, UsedWords(kept))
