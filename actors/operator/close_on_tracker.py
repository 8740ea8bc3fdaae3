"""What follows the close: the user's word on the tracker's milestone, and what they are told."""

import attrs

from actors.base import names
from actors.base.items import ITEMS, OPEN, SHELF, Choice, Question
from actors.base.words import Declined, Heard
from actors.board.task import ALL, GIVEN_UP, TASKS
from actors.board.tickets.queries import frontier
from actors.consult import Voice
from actors.messages.planner import CloseIt
from actors.operator.steps import AskAboutTracker, CloseOnTracker, Life
from actors.ports.issues import Milestone
from runtime import Context

_CLOSE = Choice("close", "Close it", "The milestone is marked as closed.")
_LEAVE = Choice("leave", "Leave it open", "You can close it later.")


@attrs.define
class CloseOnTrackerWord:
    """The part of an operator that has its milestone closed on the tracker, on the user's word."""

    word_for: Milestone | None = None  # the word waits for the end of this one's close
    question: int = 0
    foreseen: bool = False  # the milestone is to close if nothing of it is left
    foresees_next: bool = False  # the same, for the one that is yet to be found

    def foresee(self, life: Life, ctx: Context, *, has_next: bool) -> Heard | Declined:
        """Takes the word that the user gives right after they have begun a milestone."""
        ctx.rule("close.tracker")
        if life == "opening" or has_next:
            self.foresees_next = True
        elif life in ("planning", "running"):
            self.foreseen = True
        else:
            return Declined("The milestone is not under way, so nothing closes by itself.")
        return Heard("The milestone closes once nothing of it is left.")

    def is_due(self, slug: str, ctx: Context, *, has_work: bool) -> bool:
        """At the end of a close: whether the user has said to close it as it now stands."""
        if self.foreseen and (has_work or not _is_complete(slug, ctx)):
            self.foreseen = False  # their answer takes its place
        return bool(self.word_for or self.foreseen)

    def take_word(
        self, slug: str, milestone: Milestone | None, life: Life, ctx: Context
    ) -> Heard | Declined:
        """Unless the word waits or is declined, `CloseOnTracker` follows."""
        ctx.rule("close.tracker")
        planner, self.word_for = names.planner(slug), None
        if life == "closed" and self.foreseen:
            return Heard("It has closed by itself.")
        if life == "closed" or not ctx.is_alive(planner):
            why = "It is closed already" if life == "closed" else "No planner runs"
            return Declined(f"{why}, so nothing closes.")
        if life != "done":
            self.word_for = milestone
            return Heard("Your word waits for the end of the close.")
        self.withdraw_question(ctx)
        ctx.ask(planner, CloseIt(), then=CloseOnTracker())
        return Heard(f"{planner} closes the milestone.")

    def turn_to(self, milestone: Milestone, voice: Voice, ctx: Context) -> None:
        """A word holds only for the milestone of which it was said."""
        self.foreseen, self.foresees_next = self.foresees_next, False
        if self.word_for and self.word_for.number != milestone.number:
            ctx.rule("close.tracker")
            text = f"“{milestone.title}” began before its close had ended, so it stays open."
            voice.report(ctx, f"drops your word to close “{self.word_for.title}”", text)
            self.word_for = None

    def ask(
        self, voice: Voice, milestone: Milestone, ctx: Context, *, has_work: bool, next_title: str
    ) -> None:
        """`AskAboutTracker` gets the decision."""
        event = f"The work on “{milestone.title}” has ended. Close the milestone?"
        left = _waiting(voice.slug, ctx)
        if has_work:
            event += " Some of its tickets have not run."
        elif left:
            event += f" Parked or on hold: {', '.join(left)}."
        if next_title:
            event += f" “{next_title}” begins after your answer."
        advice = "leave" if left or has_work else "close"
        question = Question("user-only", event, (_CLOSE, _LEAVE), advice, on_words="leave")
        topic = "asks whether to close the milestone"
        self.question = voice.ask(ctx, topic, question, then=AskAboutTracker())

    def withdraw_question(self, ctx: Context) -> None:
        ctx.cancel(self.question)


def _waiting(slug: str, ctx: Context) -> list[str]:
    return [each.task for each in frontier(ctx.read(TASKS), slug).waiting]


def _is_complete(slug: str, ctx: Context) -> bool:
    """No issue of it stays open, no draft waits, and there is a planner to close it."""
    given_up = ctx.read(TASKS).scan(GIVEN_UP, ALL)
    is_left = any(each.slug == slug and not each.closed for each in given_up) or _waiting(slug, ctx)
    return not (is_left or open_items_of_planner(slug, ctx)) and ctx.is_alive(names.planner(slug))


def open_items_of_planner(slug: str, ctx: Context) -> list[str]:
    items = ctx.read(ITEMS).scan(SHELF, (OPEN, slug))
    return [item.id for item in items if item.sender == names.planner(slug) and item.posed]


def tell_of_tickets(voice: Voice, ctx: Context) -> None:
    voice.report(ctx, f"leaves tickets that run only if you begin {voice.slug} again")


def tell_of_no_planner(voice: Voice, ctx: Context) -> None:
    ctx.rule("close.absent")
    text = "No planner runs, so the milestone stays as it is on the tracker."
    voice.report(ctx, "says that the close is over", text)
