"""Replaces a worn session by a fresh one: rounds, file, stop, start, take-over."""

from collections.abc import Iterator

import attrs
from msgspec.structs import replace

from actors.base import names
from actors.base.config import HandoffSettings
from actors.base.items import COUNTS, ITEMS, OPEN, SHELF, Item, question_id
from actors.consult import describe
from actors.messages.session import Ended, RoundsReport, SuggestHandoff
from actors.ports.assistant import ReadUsage, Usage
from actors.ports.files import Configured, Draft, ReadConfig, ReadDraft, WriteDraft
from actors.ports.instructions import Handover, Ready, TakeOver, WriteHandoff
from actors.ports.request import request
from actors.session.instruction import Lost, RunInstruction
from actors.session.rounds import Rounds
from actors.session.start import StartSession
from actors.session.stop import NotStopped, StopOrAsk, StopSession, Terms
from actors.session.tabs import INCUMBENTS, TABS, Incumbent, Seat
from actors.session.usage import pass_on_reading
from runtime import (
    MINUTE,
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

# In percent of the context window. A handoff that would free less is not worth a new session, and
# one that starts out full would otherwise be handed off again and again.
LEAST_GAIN = 10

GO_WITHIN = MINUTE

# By role: its newest file, for each session that starts before more work is done.
HANDOVERS = Table("handovers", Draft, writers=["leave-file", "handoff", "session"])

CALLED_OFF = "It is being stopped."


@attrs.define
class Wear:
    """How much a session has used up, and whether that calls for a handoff."""

    instructions: int = 0
    context: int = 0  # as last measured
    floor: int | None = 0  # what a handoff would not free; None until a successor is measured
    is_gauged: bool = True  # False once there is something new to look at

    @classmethod
    def of_successor(cls) -> "Wear":
        return cls(floor=None, is_gauged=False)

    def count_instruction(self) -> None:
        self.instructions += 1
        self.is_gauged = False

    def measure(self, context: int) -> None:
        if context:  # 0 is not known
            self.context = context
            self.floor = context if self.floor is None else min(self.floor, context)

    def has_done_enough(self, limits: HandoffSettings) -> bool:
        return 0 < limits.after <= self.instructions

    def is_full(self, limits: HandoffSettings) -> bool:
        gain = 0 if self.floor is None else self.context - self.floor
        return 0 < limits.context <= self.context and gain >= min(LEAST_GAIN, limits.context)

    def put_off(self) -> None:
        """After a handoff that failed, the next one has to be earned anew."""
        self.instructions, self.floor, self.is_gauged = 0, self.context, True


class WearChecked(Message, tag="gauge.gauged"):
    context: int
    hands_off: bool


class Measuring(Step, tag="gauge.measuring"):
    pass


class AwaitGo(Step, tag="gauge.await-go"):
    pass


@actor("gauge")
class CheckWear(Procedure):
    """Asks the operator for a handoff if one is due. Finishes with `WearChecked`."""

    seat: Seat
    limits: HandoffSettings
    wear: Wear  # a copy

    def start(self, ctx: Context) -> None:
        if self.wear.has_done_enough(self.limits):
            self._suggest(ctx)
        else:
            request(ctx, ReadUsage(self.seat.name), then=Measuring())

    def on(self, step: Step, outcome: Message, ctx: Context) -> None:
        if self.seat.role == "operator" and isinstance(outcome, Usage):
            pass_on_reading(self.seat, outcome, ctx)  # it has no instructions to be read after
        match step, outcome:
            case Measuring(), Usage(context) if context:
                self.wear.measure(context)
                if self.wear.is_full(self.limits):
                    self._suggest(ctx)
                else:
                    ctx.finish(WearChecked(context, hands_off=False))
            case AwaitGo(), Done():
                ctx.finish(WearChecked(self.wear.context, hands_off=True))
            case _:
                ctx.finish(WearChecked(self.wear.context, hands_off=False))

    def _suggest(self, ctx: Context) -> None:
        ctx.rule("handoff.suggest")
        suggestion = SuggestHandoff(names.role_of(self.seat.name))
        ctx.ask(names.operator(self.seat.voice.slug), suggestion, then=AwaitGo(), within=GO_WITHIN)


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
        yield from ("", "## Tabs", "", *sorted(f"- {tab.seat.name}: {tab.tab}" for tab in tabs))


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
