"""Takes an answer from the operator's session, if the user typed it there."""

from actors import names
from actors.consult import describe
from actors.inbox.quoting import whole_parts
from actors.items import ITEMS, OPEN, SHELF, find_question
from actors.ports.assistant import ReadTyped, Said, Typed
from actors.ports.request import request
from actors.session.tabs import TABS, session_of
from actors.words import Declined, PassOn, Say
from runtime import Context, Data, Failed, Message, Procedure, Step, Table, Trouble, actor


class Quote(Data, tag="passing.quote"):
    """A part of what the user typed."""

    said: Said
    start: int
    end: int

    def overlaps(self, other: "Quote") -> bool:
        return self.said == other.said and self.start < other.end and other.start < self.end


class Spent(Data, tag="passing.spent"):
    quotes: tuple[Quote, ...] = ()


# By slug. What has been passed on once answers nothing else.
SPENT = Table("spent-words", Spent, writers=["passing-on"])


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
        return (ctx.read(SPENT).get(self.claim.slug) or Spent()).quotes

    def _keep(self, quotes: tuple[Quote, ...], ctx: Context) -> None:
        """What was typed before any open question was known can answer none, and is forgotten."""
        items = ctx.read(ITEMS).scan(SHELF, OPEN)
        known = (item.known_since for item in items if item.known_since is not None)
        oldest = min(known, default=ctx.now)
        kept = tuple(quote for quote in quotes if quote.said.at > oldest)
        ctx.write(SPENT).put(self.claim.slug, Spent(kept))
