"""One instruction, from its delivery to its report. Only a report ends it well."""

import attrs
from msgspec.structs import replace

from actors.base import names
from actors.base.items import Choice, Question
from actors.board.messages import GiveUpSlot
from actors.board.task import TASKS, Task
from actors.consult import RETRY, Decided, describe, notes_on, only_for_the_user
from actors.ports.assistant import (
    AwaitReport,
    Deliver,
    Denied,
    Exited,
    Lift,
    Limited,
    Prompting,
    Receipt,
    Spoken,
    Troubled,
    TurnEnded,
    WithUser,
)
from actors.ports.files import Configured
from actors.ports.instructions import (
    Answers,
    Asked,
    Instruction,
    LookBack,
    Notice,
    Remind,
    Report,
    Stop,
    TicketWork,
)
from actors.ports.request import PASSING_FAULTS, request
from actors.session import recap
from actors.session.asking import Asking, Revised
from actors.session.denial import Denial, GoOn, may_retry
from actors.session.quota import UseKind
from actors.session.ref_watch import check_refs
from actors.session.rest import MayRest, Renewed, Rouse
from actors.session.slot import RegainSlot
from actors.session.start import RELAUNCHES, Relaunch
from actors.session.tab_watch import prompt_report
from actors.session.tabs import Seat, session_of
from actors.session.troubles import SitOutTrouble, is_its_own
from actors.session.usage import SitOutLimit, is_metered, pass_on_reading, read_meter
from actors.session.visits import StandBy, has_users_words
from runtime import (
    SECOND,
    AnyMessage,
    Context,
    Done,
    Elapsed,
    Failed,
    Message,
    Procedure,
    Step,
    Trouble,
    actor,
)

# After this many, recommendation mode no longer answers what a session asks about one instruction.
ASKS_WITHOUT_THE_USER = 5

_WAIT = Choice("wait", "Wait on", "A report that has come meanwhile counts.")
_REPLACE = Choice("close", "Replace it", "A new session goes on in the same folder.")


class Lost(Message, tag="errand.lost"):
    """No report will come."""

    why: str
    exited: bool = False
    instead: str = ""  # the kind to go on with, if a usage limit is why
    screen: str = ""  # marked as output, if it tells why
    erred: bool = False


class AwaitReceipt(Step, tag="errand.await-receipt"):
    since: int
    message: Deliver


class AwaitSlot(Step, tag="errand.await-slot"):
    waiting: AwaitReceipt


class Rousing(Step, tag="errand.rousing"):
    waiting: AwaitReceipt


class AskAboutDelivery(Step, tag="errand.ask-about-delivery"):
    failed: AwaitReceipt


class Listen(Step, tag="errand.listen"):
    since: int
    until: int
    faults: int = 0
    sat_out: Limited | None = None
    prompt: str = ""  # one that may still show
    follows_visit: bool = False
    instead: str = ""  # a kind that is free, if the limit that was sat out still holds


class Relaunching(Step, tag="errand.relaunching"):
    broken: AwaitReceipt | Listen
    screen: str = ""


class SittingOut(Step, tag="errand.sitting-out"):
    since: int
    limit: Limited


class Hindered(Step, tag="errand.hindered"):
    unread: AwaitReceipt


class WithoutModel(Step, tag="errand.without-model"):
    since: int


class Pause(Step, tag="errand.pause"):
    listen: Listen


class StandingBy(Step, tag="errand.standing-by"):
    broken: AwaitReceipt | Listen


class AwaitUser(Step, tag="errand.await-user"):
    since: int
    questions: tuple[Question, ...]


class Held(Step, tag="errand.held"):
    since: int
    command: str


class AskAboutLongTurn(Step, tag="errand.ask-about-long-turn"):
    since: int


class AskAboutListening(Step, tag="errand.ask-about-listening"):
    since: int


class Metering(Step, tag="errand.metering"):
    result: AnyMessage


@actor("errand")
class RunInstruction(Procedure):
    """Finishes with the report, `Lost`, `Renewed`, or trouble that is not the session's fault."""

    seat: Seat
    configured: Configured
    instruction: AnyMessage
    missed: Notice | None = None  # it goes first, so no work begins without it
    reminders: int = 0
    counted: int = 0  # the last of them, by its id
    relaunches: int = 0
    asleep: int = 0  # how long the machine had slept when the last message went out
    asks: int = 0
    told: str = ""  # the last prompt that the user heard of
    retried: list[str] = attrs.Factory(list)  # commands, after a failed permission check
    may_rest: bool = False  # so its actor is asked for the session before the next message

    def start(self, ctx: Context) -> None:
        self._deliver(self.missed or self.instruction, ctx)

    def on(self, step: Step, outcome: Message, ctx: Context) -> None:
        config, pauses = self.configured.config, PASSING_FAULTS.pauses
        match step, outcome:
            case Metering(result), _:
                pass_on_reading(self.seat, outcome, ctx)
                ctx.finish(result)

            case Rousing(), Renewed():
                ctx.finish(outcome)
            case AwaitSlot(waiting) | Rousing(waiting), _:
                self._hand_over(waiting, ctx)
            case AwaitReceipt(message=Deliver(instruction=Notice())), Receipt():
                self._deliver(self.instruction, ctx)
            case AwaitReceipt(since), Receipt():
                self._listen_anew(since, ctx)
            case AwaitReceipt(), Failed():
                self._ask_about_delivery(step, outcome, ctx)  # the session may be in good health
            case AskAboutDelivery(failed), Decided("retry"):
                self._send(failed, ctx)
            case AskAboutDelivery(), Decided():
                self._end(Lost("could not be given its instruction"), ctx)
            case AwaitReceipt(), Troubled():
                self._sit_out(step, outcome, ctx)
            case Hindered(unread), Done():
                self._send(unread, ctx)
            case AwaitReceipt() | Hindered(), Trouble(error):
                self._end(Lost(f"did not read its instruction ({error})"), ctx)

            case AwaitReceipt() | Listen(), WithUser():
                ctx.call(StandBy(self.seat.name), then=StandingBy(step))
            case StandingBy(Listen(since) | AwaitReceipt(since, Deliver(instruction=Remind()))), _:
                self._listen(Listen(since, ctx.awake + config.waits.turn, follows_visit=True), ctx)
            case StandingBy(AwaitReceipt() as unread), _:
                self._send(unread, ctx)
            case Listen(since), TurnEnded() if step.follows_visit or outcome.was_told_to:
                self._deliver(Remind(), ctx, since)  # it was made to end that turn: none is spent

            case AwaitReceipt() | Listen(), Exited() if self.relaunches < RELAUNCHES:
                self.relaunches += 1
                ctx.call(Relaunch(self.seat), then=Relaunching(step, outcome.screen))
            case Relaunching(AwaitReceipt() as unread), Done():
                self._send(unread, ctx)
            case Relaunching(Listen(since)), Done():
                self._deliver(Remind(), ctx, since)  # its turn goes on, and no reminder is spent
            case (Relaunching(_, screen), _) | (_, Exited(screen)):
                self._end(Lost("exited", exited=True, screen=screen), ctx)

            case Listen(since), Asked(questions) if questions:
                self._ask(since, questions, ctx)
            case AwaitUser(since), Revised(report):
                self.on(Listen(since, ctx.awake), report, ctx)
            case AwaitUser(_, questions), Decided(answers=answers):
                ctx.rule("word.relay")
                notes = notes_on(questions, answers)
                recap.keep(self.seat.name, notes, ctx)
                self._deliver(Answers(notes), ctx)
            case AwaitUser() | Held() | AskAboutDelivery(), Trouble():
                self._end(outcome, ctx)

            case Listen(since), Denied(command=command):
                self._give_up_slot(ctx)
                ctx.call(self._denial(outcome), then=Held(since, command))
            case Held(_, command), GoOn(notes, lift, on_users_word):
                self.retried = [] if on_users_word else [*self.retried, command]
                if on_users_word:
                    recap.keep(self.seat.name, notes, ctx)
                self._deliver(Answers(notes), ctx, lift=lift)
            case Held(since), Spoken():
                self.retried = []
                self._listen_anew(since, ctx)

            case Listen(instead=instead), Limited() if instead:
                self._end(Lost("met the usage limit", instead=instead), ctx)
            case Listen(since, sat_out=Limited() as old), Limited() if _is_old(outcome, old, ctx):
                ctx.rule("ticket.quota")
                self._deliver(Remind(), ctx, since)  # which spends none of the reminders
            case Listen(since), Limited():
                # Only the session itself can look back over its work.
                is_replaceable = not isinstance(self.instruction, LookBack | Stop)
                wait = SitOutLimit(self.seat, outcome, config, is_replaceable)
                ctx.call(wait, then=SittingOut(since, outcome))
            case SittingOut(since, limit), _:
                # Look first: the session may have gone on by itself.
                instead = outcome.kind if isinstance(outcome, UseKind) else ""
                until = ctx.awake + config.waits.turn
                self._listen(Listen(since, until, sat_out=limit, instead=instead), ctx)

            case Listen(since), Troubled("outage") if ctx.asleep > self.asleep:
                ctx.rule("week.sleep")
                self._deliver(Remind(), ctx, since)  # the sleep broke its connection
            case Listen(since), Troubled():
                sitting_out = SitOutTrouble(self.seat.name, self.seat.voice, outcome)
                ctx.call(sitting_out, then=WithoutModel(since))
            case WithoutModel(since), _:
                self._deliver(Remind(), ctx, since)  # which spends none of the reminders

            case Listen(since), Prompting(prompt):
                self._tell_of(outcome, ctx)
                self._listen(Listen(since, ctx.awake + config.waits.turn, prompt=prompt), ctx)
            case Listen(since, until, prompt=prompt), Trouble() if prompt and ctx.awake >= until:
                # That time was the user's, in part or in full. A prompt that still shows says so.
                self._listen_anew(since, ctx)

            # An error of the port says nothing about the session, which may be hard at work.
            case Listen(_, until, faults), Trouble() if ctx.awake < until and faults < len(pauses):
                ctx.rule("failure.retry")
                ctx.after(pauses[faults], then=Pause(replace(step, faults=faults + 1)))
            case Listen(since, until), Trouble() if ctx.awake < until and self._ticket(ctx):
                self._ask_about_listening(since, outcome, ctx)
            case AskAboutListening(since), Decided("retry"):
                self._listen_anew(since, ctx)
            case AskAboutListening(), _:
                self._end(Lost("could not be heard"), ctx)
            case Listen(until=until), Trouble() if ctx.awake < until:
                self._end(outcome, ctx)
            case Pause(listen), Elapsed():
                self._listen(listen, ctx)

            case Listen(), Report() if self._fits(outcome):
                self._end(outcome, ctx)
            case Listen(since), TurnEnded() if ctx.asleep > self.asleep:
                ctx.rule("week.sleep")
                self._deliver(Remind(), ctx, since)  # the sleep broke its turn: none is spent
            case Listen(since), _ if self.reminders < config.limits.reminders:
                ctx.rule("ticket.silent")
                self.reminders += 1
                # A report that is only late still counts; one of the wrong kind does not.
                since = 0 if isinstance(outcome, Report) else since
                self.counted = self._deliver(Remind(), ctx, since)
            case Listen(since), Trouble():
                self._ask_about_long_turn(since, ctx)  # it reads its mail, so it is alive
            case AskAboutLongTurn(since), Decided("wait"):
                self._listen_anew(since, ctx)
            case Listen(), TurnEnded(error=error) if error:
                self._end(Lost("had its turns end on an error", screen=error, erred=True), ctx)
            case Listen() | AskAboutLongTurn(), _:
                self._end(Lost(f"gave no report after {self.reminders} reminders"), ctx)

    def _end(self, result: Message, ctx: Context) -> None:
        check_refs(self.seat, ctx)
        if is_metered(self.seat, self.configured.config, ctx):
            read_meter(self.seat, ctx, then=Metering(result))
        else:
            ctx.finish(result)

    def _deliver(
        self, instruction: Message, ctx: Context, since: int = 0, lift: Lift | None = None
    ) -> int:
        if isinstance(instruction, Answers):  # they begin a new turn
            self.reminders = 0
        prompts, is_theirs = self.configured.prompts, has_users_words(instruction)
        message = Deliver(self.seat.name, ctx.next_id(), instruction, prompts, lift, is_theirs)
        self._send(AwaitReceipt(since or message.id, message), ctx)
        return message.id

    def _send(self, step: AwaitReceipt, ctx: Context) -> None:
        ticket = self._ticket(ctx)
        if ticket and ticket.gave_up_slot:
            ctx.call(RegainSlot(ticket.id, self.configured.config.limits), then=AwaitSlot(step))
            if not isinstance(step.message.instruction, Remind):  # which follows a turn's break
                self._let_rest(ctx)
        else:
            self._hand_over(step, ctx)

    def _ticket(self, ctx: Context) -> Task | None:
        """The ticket whose work this is, which takes a slot."""
        is_work = isinstance(self.instruction, TicketWork)
        return ctx.read(TASKS).get(self.seat.voice.task) if is_work else None

    def _give_up_slot(self, ctx: Context) -> None:
        if ticket := self._ticket(ctx):
            ctx.send(names.BOARD, GiveUpSlot(ticket.id))

    def _let_rest(self, ctx: Context) -> None:
        if self.seat.works_on_a_ticket:
            self.may_rest = True
            ctx.send(names.session_actor(self.seat.name), MayRest())

    def _hand_over(self, step: AwaitReceipt, ctx: Context) -> None:
        if self.may_rest:
            self.may_rest = False
            ctx.ask(names.session_actor(self.seat.name), Rouse(), then=Rousing(step))
            return
        self.asleep = ctx.asleep
        request(ctx, step.message, then=step, within=self.configured.config.waits.receipt)

    def _sit_out(self, unread: AwaitReceipt, trouble: Troubled, ctx: Context) -> None:
        message = unread.message.id
        if message == self.counted:  # its turn had only seemed to end, as under a dialog
            self.reminders, self.counted = self.reminders - 1, 0
        if is_its_own(trouble):  # or else the ticket that took the slot would meet the same
            self._give_up_slot(ctx)
        wait = SitOutTrouble(self.seat.name, self.seat.voice, trouble, message)
        ctx.call(wait, then=Hindered(unread))

    def _ask_about_delivery(self, step: AwaitReceipt, failure: Failed, ctx: Context) -> None:
        if not isinstance(step.message.instruction, Remind):  # or its turn may be going on
            self._give_up_slot(ctx)
        event = f"A message did not reach {self.seat.name}: {describe(failure)}"
        self._offer_retry("could not reach a session", event, ctx, then=AskAboutDelivery(step))

    def _ask_about_listening(self, since: int, trouble: Trouble, ctx: Context) -> None:
        """A halt would free its ticket's slot, though its turn goes on."""
        event = f"Could not wait for the report of {self.seat.name}: {describe(trouble)}"
        self._offer_retry("cannot hear a session", event, ctx, then=AskAboutListening(since))

    def _offer_retry(self, topic: str, event: str, ctx: Context, *, then: Step) -> None:
        ctx.rule("failure.tell")
        question = Question("user-only", event, (RETRY, _REPLACE), "retry")
        self.seat.voice.ask(ctx, topic, question, then=then)

    def _listen_anew(self, since: int, ctx: Context) -> None:
        self._listen(Listen(since, ctx.awake + self.configured.config.waits.turn), ctx)

    def _listen(self, step: Listen, ctx: Context) -> None:
        within = max(step.until - ctx.awake, SECOND)
        request(ctx, AwaitReport(self.seat.name, step.since, step.prompt), then=step, within=within)

    def _ask(self, since: int, questions: tuple[Question, ...], ctx: Context) -> None:
        self._give_up_slot(ctx)
        self._let_rest(ctx)
        self.asks += 1
        if self.asks > ASKS_WITHOUT_THE_USER:
            questions = only_for_the_user(questions)
        asking = Asking(self.seat.name, self.seat.voice, "needs an answer to go on", questions)
        ctx.call(asking, then=AwaitUser(since, questions))

    def _denial(self, denied: Denied) -> Denial:
        seat, retries = self.seat, may_retry(denied.command, self.retried)
        step = str(self.instruction.__struct_config__.tag).removeprefix("instruction.")
        return Denial(seat.name, seat.voice, denied, f"{step} {seat.voice.task}".strip(), retries)

    def _ask_about_long_turn(self, since: int, ctx: Context) -> None:
        ctx.rule("ticket.silent")
        event = (
            f"{self.seat.name} is still at work after {self.reminders} reminders."
            " If its turns take this long, raise `waits.turn`."
        )
        question = Question("user-only", event, (_WAIT, _REPLACE), "wait")
        self.seat.voice.ask(ctx, "takes very long", question, then=AskAboutLongTurn(since))

    def _tell_of(self, prompting: Prompting, ctx: Context) -> None:
        """An operator's successor has no `TabWatch` to do so until it has taken over."""
        seat = self.seat
        if prompting.id != self.told and seat.name != session_of(ctx, names.role_of(seat.name)):
            ctx.rule("blocked.tell")
            self.told = prompting.id
            ctx.send(names.keeper(seat.voice.slug), prompt_report(prompting, seat))

    def _fits(self, report: Report) -> bool:
        instruction = self.instruction
        return isinstance(instruction, Instruction) and isinstance(report, instruction.expects)


def _is_old(limit: Limited, sat_out: Limited, ctx: Context) -> bool:
    """False if the session went on by itself, and met another limit that still holds."""
    return limit == sat_out or not (limit.needs_credits or limit.resets_at > ctx.now)
