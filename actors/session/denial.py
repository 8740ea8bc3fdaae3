"""A session's command was denied. The session is held until the user says how it goes on."""

import re

import attrs
from msgspec.structs import replace

from actors.base import names
from actors.base.items import Answer, Choice, Question
from actors.consult import Decided, Voice
from actors.messages.session import Inform
from actors.ports.assistant import AwaitReport, AwaitWord, Denied, Lift, Spoken
from actors.ports.instructions import Notice
from actors.session.tabs import TABS, Seat
from actors.session.visits import PAUSE_AFTER_TROUBLE
from runtime import (
    SECOND,
    Actor,
    Context,
    Cue,
    Done,
    Elapsed,
    Message,
    Procedure,
    Step,
    Trouble,
    actor,
)

PAUSE_AFTER_A_FAILED_CHECK = 10 * SECOND
# After this many in a row, a failed permission check goes straight to the user.
RETRIES_WITHOUT_THE_USER = 10

_RERUN = Choice(
    "rerun",
    "Try again",
    "The session runs it once more. For another form, answer “Try again: THE COMMAND”.",
)
_ELSEWHERE = Choice(
    "elsewhere",
    "Tell another session",
    "You give a session of your choice the command and the folder, in its own tab."
    " huntaway sends it nothing, and its own permissions decide.",
)
_WITHOUT = Choice("without", "Go on without it", "The session runs it in no form.")
_RAN = Choice("ran", "It ran", "The session goes on from there.")
_DID_NOT_RUN = Choice("did-not-run", "It did not run", "The session waits for your next word.")

_DO_NOT_RUN = "Run it in no form, and no part of it."

_NO_MESSAGE = 0  # no report can answer it


class GoOn(Message, tag="denial.go-on"):
    """What the session is to be told."""

    notes: tuple[str, ...]
    lift: Lift
    on_users_word: bool = True


class DeniedElsewhere(Cue, tag="denial.denied-elsewhere"):
    session: str
    command: str


class ListenInTab(Step, tag="denial.listen-in-tab"):
    pass


class PauseBeforeRetry(Step, tag="denial.pause-before-retry"):
    pass


class AwaitNewWord(Step, tag="denial.await-new-word"):
    pass


class AwaitChoice(Step, tag="denial.await-choice"):
    question: Question


class AwaitOutcome(Step, tag="denial.await-outcome"):
    choice: str


@actor("denial")
class Denial(Actor):
    """Finishes with `GoOn`, or with `Spoken` if the user has told the session in its tab.

    It waits for both at once, and so is no `Procedure`.
    """

    session: str
    voice: Voice
    denied: Denied
    step: str
    may_retry: bool  # if it was the check that failed
    elsewhere: int = 0  # the open question whether another session ran it

    def start(self, ctx: Context) -> None:
        denied = self.denied
        # A word in the tab withdraws the question, and nobody would unblock the task then.
        self.voice = replace(self.voice, blocks=False)
        listen = AwaitWord(self.session, denied.id)
        ctx.ask(names.ASSISTANT, listen, then=ListenInTab(), retry=listen.retry)
        listed = ctx.read(TABS).get(self.session)
        # They may have run the command themselves, while they had the ticket.
        is_the_users = listed is not None and listed.denial == denied.id
        if denied.cause == "check-failed" and self.may_retry and not is_the_users:
            ctx.after(PAUSE_AFTER_A_FAILED_CHECK, then=PauseBeforeRetry())
            return
        if listed:
            ctx.write(TABS).put(self.session, replace(listed, denial=denied.id))
        for name in filter(_is_denial, ctx.names()):
            ctx.send(name, DeniedElsewhere(self.session, denied.command))
        if denied.cause == "declined":
            ctx.rule("denial.declined")
            lead = f"You declined a command of {self.session}, so it did not run."
            question = self._question(f"{lead} How should the session go on?")
            self.voice.ask(ctx, "waits for your word", question, then=AwaitNewWord())
        elif denied.cause == "check-failed":
            ctx.rule("denial.check")
            lead = f"The permission check of a command of {self.session} keeps failing."
            page = denied.hints.status_page
            self._offer(f"{lead} For an outage, see {page}" if page else lead, _RERUN, ctx)
        else:
            # Whatever denied it would most likely do so again.
            self._offer(f"A command of {self.session} was denied.", _ELSEWHERE, ctx)

    def receive(self, message: Message, ctx: Context) -> None:
        match message:
            case DeniedElsewhere(other, self.denied.command) if self.elsewhere:
                ctx.cancel(self.elsewhere)
                self._did_not_run(f"It was denied in {other} too, so it did not run.", ctx)
            case _:
                super().receive(message, ctx)

    def on(self, step: Step, outcome: Message, ctx: Context) -> None:
        command = self.denied.command
        match step, outcome:
            case ListenInTab(), Spoken():
                ctx.finish(outcome)
            case ListenInTab(), _:
                pass  # the question stands even if the session has gone: no other may go ahead
            case _, Trouble():
                ctx.finish(outcome)

            case PauseBeforeRetry(), Elapsed():
                ctx.rule("denial.check")
                note = f"The permission check failed. Try the very same call once more: {command}"
                ctx.finish(GoOn((note,), Lift(self.denied.id, "same"), on_users_word=False))
            case AwaitNewWord(), Decided(_, [answer]):
                note = "The user declined this, and only their words below can allow it"
                self._go_on(note, answer, Lift(self.denied.id), ctx)

            # Neither of these is the sender's to decide, even when the user leaves it so.
            case AwaitChoice(question), Decided(_, [answer]) if answer.by != "user":
                self._put(question, "needs you to choose yourself", ctx)
            case AwaitOutcome(choice), Decided(_, [answer]) if answer.by != "user":
                self._ask_outcome(choice, ctx)

            case AwaitChoice(), Decided("rerun", [answer]):
                self._rerun(answer, ctx)
            case AwaitChoice(), Decided("without", [answer]):
                note = f"{_DO_NOT_RUN} Go on without this"
                self._go_on(note, answer, Lift(self.denied.id), ctx)
            case AwaitChoice(), Decided(choice):
                self._ask_outcome(choice, ctx)
            case AwaitOutcome(), Decided("ran", [answer]):
                ctx.rule("denial.outcome")
                note = f"{_DO_NOT_RUN} The user has seen to it that this ran"
                self._go_on(note, answer, Lift(self.denied.id), ctx)
            case AwaitOutcome(), Decided():
                self._did_not_run("It did not run.", ctx)
            case _:
                super().on(step, outcome, ctx)

    def _question(self, lead: str, *choices: Choice, recommended: str = "") -> Question:
        denied = self.denied
        facts = (
            f"Command:\n{_fenced(denied.command)}",
            f"Folder: {denied.folder}",
            f"Denial: {denied.text}",
            f"Purpose: {denied.purpose or 'none was given'}",
            f"Step: {self.step}",
            "Until you answer here or type in its tab, the session waits.",
        )
        return Question("user-only", "\n".join((lead, *facts)), choices, recommended)

    def _offer(self, lead: str, recommended: Choice, ctx: Context, *more: Choice) -> None:
        choices = (_RERUN, _ELSEWHERE, _by_hand(self.denied.hints.by_hand), *more)
        question = self._question(lead, *choices, recommended=recommended.key)
        self._put(question, "was denied a command", ctx)

    def _put(self, question: Question, topic: str, ctx: Context) -> None:
        ctx.rule("denial.choices")
        self.voice.ask(ctx, topic, question, then=AwaitChoice(question))

    def _rerun(self, answer: Answer, ctx: Context) -> None:
        ctx.rule("denial.no-laundering")
        if not answer.own_words:
            note, lift = "Run this once more, exactly as it was", Lift(self.denied.id, "same")
        else:
            note = "Run this once more, in the form that the user names below, or else as it was"
            lift = Lift(self.denied.id, "as-named")
        self._go_on(note, answer, lift, ctx)

    def _ask_outcome(self, choice: str, ctx: Context) -> None:
        ctx.rule("denial.outcome")
        is_elsewhere = choice == _ELSEWHERE.key
        deed = "Tell the other session yourself, in its tab" if is_elsewhere else "Run it yourself"
        question = self._question(f"{deed}. Did the command run?", _RAN, _DID_NOT_RUN)
        topic = "waits to hear whether a command ran"
        asked = self.voice.ask(ctx, topic, question, then=AwaitOutcome(choice))
        self.elsewhere = asked if is_elsewhere else 0

    def _did_not_run(self, result: str, ctx: Context) -> None:
        ctx.rule("denial.outcome")
        self.elsewhere = 0
        self._offer(f"A command of {self.session} was denied. {result}", _RERUN, ctx, _WITHOUT)

    def _go_on(self, note: str, answer: Answer, lift: Lift, ctx: Context) -> None:
        ctx.finish(GoOn((f"{note}: {self.denied.command}", *answer.relayed), lift))


def may_retry(command: str, retried: list[str]) -> bool:
    """`retried` has the commands that were tried again since the user's last word."""
    return command not in retried and len(retried) < RETRIES_WITHOUT_THE_USER


def _by_hand(hint: str) -> Choice:
    how = f"; {hint}" if hint else ""
    return Choice("by-hand", "Run it yourself", f"You run it in that folder{how}.")


def _fenced(command: str) -> str:
    """As a block of code, in which the inbox leaves every character as it is."""
    fence = max(("``", *re.findall("`+", command)), key=len) + "`"
    return f"{fence}\n{command}\n{fence}"


def _is_denial(name: str) -> bool:
    parent, _, child = name.rpartition("/")
    return bool(parent) and child.startswith(f"{Denial.tag}-")


class Listen(Step, tag="vigil.listen"):
    pass


class Held(Step, tag="vigil.held"):
    command: str


class Lifting(Step, tag="vigil.lifting"):
    pass


class Pause(Step, tag="vigil.pause"):
    pass


@actor("vigil")
class DenialWatch(Procedure):
    """Hears the denials of a session that talks with the user, and so has no instruction."""

    seat: Seat
    retried: list[str] = attrs.Factory(list)  # commands, after a failed permission check

    def start(self, ctx: Context) -> None:
        ctx.ask(names.ASSISTANT, AwaitReport(self.seat.name, _NO_MESSAGE), then=Listen())

    def on(self, step: Step, outcome: Message, ctx: Context) -> None:
        seat = self.seat
        match step, outcome:
            case Listen(), Denied(command=command):
                retries = may_retry(command, self.retried)
                denial = Denial(seat.name, seat.voice, outcome, "its talk with you", retries)
                ctx.call(denial, then=Held(command))
            case Held(command), GoOn(notes, lift, on_users_word):
                self.retried = [] if on_users_word else [*self.retried, command]
                inform = Inform(Notice(notes), lift)
                ctx.ask(names.session_actor(seat.name), inform, then=Lifting())
            case Held(), Spoken():
                self.retried = []
                self.start(ctx)
            case (Lifting(), Done()) | (Pause(), Elapsed()):
                self.start(ctx)
            case Lifting(), Trouble(error):
                ctx.rule("failure.tell")
                topic = f"could not tell {seat.name} how to go on"
                seat.voice.report(ctx, topic, error)
                ctx.after(PAUSE_AFTER_TROUBLE, then=Pause())
            case _, Trouble():
                ctx.after(PAUSE_AFTER_TROUBLE, then=Pause())  # a denial that holds is heard again
            case _:
                ctx.finish()


@attrs.define
class DenialWatchSlot:
    """The part of a session's actor that has at most one `DenialWatch`."""

    vigil: str = ""

    def keep(self, seat: Seat, ctx: Context) -> None:
        if not ctx.is_alive(self.vigil):
            self.vigil = f"{ctx.name}/vigil-{ctx.next_id()}"
            ctx.spawn(self.vigil, DenialWatch(seat))

    def leave(self, ctx: Context) -> None:
        """The next instruction hears of a denial that still holds, and asks anew."""
        if ctx.is_alive(self.vigil):
            ctx.stop(self.vigil)
        self.vigil = ""
