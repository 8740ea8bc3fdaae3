"""Replaces a worn session by a fresh one: rounds, file, stop, start, take-over."""

from collections.abc import Iterator

from msgspec.structs import replace

from actors.base import names
from actors.base.items import COUNTS, ITEMS, OPEN, SHELF, Item, question_id
from actors.consult import describe
from actors.messages.session import Ended, RoundsReport
from actors.ports.files import Configured, Draft, ReadConfig, ReadDraft, WriteDraft
from actors.ports.instructions import Handover, Ready, TakeOver, WriteHandoff
from actors.ports.request import request
from actors.session.instruction import Lost, RunInstruction
from actors.session.rounds import Rounds
from actors.session.start import StartSession
from actors.session.stop import NotStopped, StopOrAsk, StopSession, Terms
from actors.session.tabs import INCUMBENTS, TABS, Incumbent, ListedTab, Seat
from runtime import (
    Context,
    Cue,
    Data,
    Done,
    Failed,
    Message,
    Procedure,
    Step,
    Table,
    Trouble,
    actor,
)

# By role: its newest file, for each session that starts before more work is done.
HANDOVERS = Table("handovers", Draft, writers=["leave-file", "handoff", "session"])

CALLED_OFF = "It is being stopped."


class AwaitPrompt(Step, tag="handover.await-prompt"):
    pass


class Writing(Step, tag="handover.writing"):
    pass


class ReadingBack(Step, tag="handover.reading-back"):
    path: str


@actor("leave-file")
class LeaveFile(Procedure):
    """Finishes with `Done` once the file is in `HANDOVERS`, or with `Lost` or trouble."""

    seat: Seat
    configured: Configured

    def start(self, ctx: Context) -> None:
        ctx.rule("handoff.file")
        ctx.call(RunInstruction(self.seat, self.configured, WriteHandoff()), then=AwaitPrompt())

    def on(self, step: Step, outcome: Message, ctx: Context) -> None:
        seat, role = self.seat, names.role_of(self.seat.name)
        match step, outcome:
            case AwaitPrompt(), Handover(prompt):
                text = "\n".join(_lines(seat, prompt, ctx))
                name = f"handoff-{role}-{ctx.next_id()}"
                request(ctx, WriteDraft(seat.voice.slug, name, text), then=Writing())
            case AwaitPrompt(), Lost() | Trouble():
                ctx.finish(outcome)

            case Writing(), Draft(path):
                topic = f"hands {seat.name} off to a fresh session"
                seat.voice.report(ctx, topic, f"Its handoff file is {path}")
                request(ctx, ReadDraft(path), then=ReadingBack(path))
            case Writing(), Trouble():
                ctx.finish(Failed(f"Could not write its handoff file: {describe(outcome)}"))

            case ReadingBack(), Draft(_, text) if text.strip():
                ctx.write(HANDOVERS).put(role, outcome)
                ctx.finish(Done())
            case ReadingBack(path), Draft():
                ctx.finish(Failed(f"{path} is empty."))
            case ReadingBack(path), Trouble():
                ctx.finish(Failed(f"Could not read {path}: {describe(outcome)}"))


def _lines(seat: Seat, prompt: str, ctx: Context) -> Iterator[str]:
    voice, is_operator = seat.voice, seat.role == "operator"
    yield from (f"# Handoff of {names.role_of(seat.name)}", "", prompt, "", "## Open items", "")
    items = ctx.read(ITEMS).find(SHELF, (OPEN, voice.slug))
    own = [item for item in items if is_operator or item.sender == voice.name]
    for item in own:
        yield from _item_lines(item)
    if not own:
        yield "None."
    count = ctx.read(COUNTS).get(voice.name)
    last = (count.items if count else 0) + 1  # the item that tells of this file
    yield from ("", f"The next free item id is {voice.name}-{last + 1}.")
    if is_operator:
        tabs = (tab for _, tab in ctx.read(TABS).items() if tab.seat.voice.slug == voice.slug)
        yield from ("", "## Tabs", "", *sorted(map(_tab_line, tabs)))


def _tab_line(listed: ListedTab) -> str:
    return f"- {listed.seat.name}: {listed.tab if listed.is_open else 'none while it rests'}"


def _item_lines(item: Item) -> Iterator[str]:
    yield f"- {item.id}: {item.first_line}"
    for number, posed in enumerate(item.posed, 1):
        if posed.state in ("open", "answered"):
            yield f"  - {question_id(item.id, number)} ({posed.state}): {posed.question.event}"
            yield from (f"    - {each.label}: {each.effect}" for each in posed.question.choices)


class CallOff(Cue, tag="handoff.call-off"):
    """Ends the handoff at the first step that can safely be left."""


class Surplus(Data, tag="handoff.surplus"):
    """Of an operator's two sessions, the one that has to go."""

    seat: Seat
    terms: Terms


class HandoffOutcome(Message):
    error: str  # empty if the successor has taken over
    surplus: Surplus | None


class Stayed(HandoffOutcome, tag="handoff.stayed"):
    """The old session keeps the role."""

    exited: bool


class Replaced(HandoffOutcome, tag="handoff.replaced"):
    """The old session is gone, or about to go."""

    seat: Seat
    running: Configured | None


class Configure(Step, tag="handoff.configure"):
    interrupts = (CallOff,)


class InRounds(Step, tag="handoff.in-rounds"):
    interrupts = (CallOff,)

    configured: Configured


class LeavingFile(Step, tag="handoff.leaving-file"):
    interrupts = (CallOff,)

    configured: Configured


class Stopping(Step, tag="handoff.stopping"):
    pass


class Starting(Step, tag="handoff.starting"):
    pass


class TakingOver(Step, tag="handoff.taking-over"):
    interrupts = (CallOff,)

    running: Configured


@actor("handoff")
class Handoff(Procedure):
    """Finishes with `Stayed` or `Replaced`. It asks nothing itself, so work soon goes on.

    An operator's session is the user's way in, so its successor starts before it is stopped.
    """

    seat: Seat
    owes_rounds: bool
    is_called_off: bool = False

    @property
    def _overlaps(self) -> bool:
        return self.seat.role == "operator"

    @property
    def _successor(self) -> Seat:
        seat = self.seat
        return replace(seat, name=names.successor(seat.name)) if self._overlaps else seat

    def start(self, ctx: Context) -> None:
        request(ctx, ReadConfig(), then=Configure())

    def receive(self, message: Message, ctx: Context) -> None:
        if isinstance(message, CallOff):
            self.is_called_off = True
        else:
            super().receive(message, ctx)

    def on(self, step: Step, outcome: Message, ctx: Context) -> None:
        seat = self.seat
        match step, outcome:
            case Configure(), Configured(config) if self.owes_rounds and config.limits.rounds:
                rounds = Rounds(seat, outcome, config.limits.rounds, stopping=False)
                ctx.call(rounds, then=InRounds(outcome))
            case Configure(), Configured():
                ctx.call(LeaveFile(seat, outcome), then=LeavingFile(outcome))
            case Configure(), Trouble():
                self._stay(f"Could not read the config: {describe(outcome)}", ctx)
            case InRounds(configured), RoundsReport():
                ctx.call(LeaveFile(seat, configured), then=LeavingFile(configured))

            case LeavingFile(), Done() if self._overlaps:
                ctx.rule("handoff.operator")
                ctx.call(StartSession(self._successor, focus=True), then=Starting())
            case LeavingFile(configured), Done():
                ctx.rule("handoff.replace")
                terms = Terms(report_first=seat.looks_back, rounds=False, any_tab=True)
                stop = StopSession(seat, configured, terms)
                ctx.call(stop, then=Stopping(), name=names.stop_of(seat.name))

            case Stopping(), Ended(closed=True):
                if self.is_called_off:
                    self._lose_successor(CALLED_OFF, ctx)
                else:
                    ctx.call(StartSession(seat), then=Starting())
            case Stopping(), Ended():
                self._stay("You ended its stop.", ctx)
            case Stopping(), NotStopped(_, text):
                self._stay(text, ctx)

            case Starting(), Configured() if self.is_called_off:
                self._lose_successor(CALLED_OFF, ctx, outcome)
            case Starting(), Configured():
                take_over = TakeOver(ctx.read(HANDOVERS)[names.role_of(seat.name)].text)
                ctx.call(
                    RunInstruction(self._successor, outcome, take_over), then=TakingOver(outcome)
                )
            case Starting(), Trouble(error):
                self._lose_successor(error, ctx)

            case TakingOver(running), Ready():
                self._succeed(running, ctx)
            case TakingOver(running), Lost(why, exited):
                left = None if exited else running
                self._lose_successor(f"Its successor {why}.", ctx, left, is_silent=True)
            case TakingOver(running), _:
                self._lose_successor(_why(outcome), ctx, running)

            case _, Lost(why, exited):
                self._stay(f"It {why}.", ctx, exited=exited)
            case _:
                self._stay(_why(outcome), ctx)

    def _succeed(self, running: Configured, ctx: Context) -> None:
        role, surplus = names.role_of(self.seat.name), None
        if self._overlaps:
            ctx.write(HANDOVERS).delete(role)  # its work begins now, with no instruction
            ctx.write(INCUMBENTS).put(role, Incumbent(self._successor.name))
            surplus = Surplus(self.seat, Terms(report_first=False, rounds=False, any_tab=True))
        ctx.finish(Replaced("", surplus, self._successor, running))

    def _stay(self, error: str, ctx: Context, *, exited: bool = False) -> None:
        ctx.finish(Stayed(error, None, exited))

    def _lose_successor(
        self, error: str, ctx: Context, running: Configured | None = None, is_silent: bool = False
    ) -> None:
        """The file stays in `HANDOVERS`, for whichever session comes next."""
        if self._overlaps:
            terms = Terms(report_first=True, rounds=False, at_once=is_silent, spares_blocked=True)
            surplus = Surplus(self._successor, terms) if running else None
            ctx.finish(Stayed(error, surplus, exited=False))
        else:
            ctx.finish(Replaced(error, None, self.seat, running))


def _why(outcome: Message) -> str:
    return describe(outcome) if isinstance(outcome, Trouble) else CALLED_OFF


class SurplusStopped(Cue, tag="handoff.retired"):
    pass


@actor("retirement")
class StopSurplus(Procedure):
    """Runs beside the work of the session's actor, so a question about the stop holds nothing."""

    surplus: Surplus

    def start(self, ctx: Context) -> None:
        ctx.call(StopOrAsk(self.surplus.seat, self.surplus.terms), then=Stopping())

    def on(self, step: Step, outcome: Message, ctx: Context) -> None:
        ctx.send(names.session_actor(self.surplus.seat.name), SurplusStopped())
        ctx.finish()
