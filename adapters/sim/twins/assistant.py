"""The twin of the coding assistant: sessions that read late, fall silent, stall and die."""

from typing import Literal

import attrs
from msgspec.structs import replace

from actors.names import slug_of
from actors.ports import assistant as port
from actors.ports.instructions import (
    Answers,
    Asked,
    DraftIssues,
    Implement,
    IssueDraft,
    Notice,
    Plan,
    Remind,
    Stop,
)
from actors.ports.resuming import RESUME_FLAG, AwaitResumed, Resume
from adapters.sim.twins import denials, model
from adapters.sim.twins.account import AddsCredits, FillsWindow, UsesUp, draw_limit
from adapters.sim.twins.terminal import BY_SESSION, PANES, Pane
from adapters.sim.twins.twin import Happening, Twin
from adapters.sim.twins.usage import after_instruction
from runtime import (
    DAY,
    SECOND,
    AnyMessage,
    Context,
    Data,
    Done,
    Failed,
    Message,
    Step,
    Table,
    actor,
)
from runtime.data import tag_of

READS_AFTER = SECOND // 2
TURN_ENDS_AFTER = 2 * SECOND  # the report comes before the end of the turn
REST_OF_A_TURN = 90 * SECOND
READ_IDS_KEPT = 8

Conduct = (
    Literal["reports", "claims", "falls-silent", "ignores", "stalls", "dies", "prompts"]
    | port.Cause
)


class Script(Happening, tag="sim.script"):
    """What sessions whose name starts so do with their next instructions of one kind."""

    session: str
    instruction: str
    conduct: Conduct = "reports"
    report: AnyMessage | None = None
    takes: int | None = None
    times: int = 1
    command: str = denials.COMMAND  # if it is denied one


class AnswersPrompt(Happening, tag="sim.answers-prompt"):
    """The user does, in the session's tab."""

    session: str


class Types(Happening, tag="sim.types"):
    """The user says something to the session, in its tab."""

    session: str
    text: str
    goes_on: bool = False  # it takes up a turn that was cut short
    revision: AnyMessage | None = None  # it gives this in place of a report that had questions


class PressesEsc(Happening, tag="sim.presses-esc"):
    """The user does, in the session's tab. It ends a turn under way."""

    session: str


class ShowsPrompt(Happening, tag="sim.shows-prompt"):
    """A session that is not at work on an instruction shows a permission prompt."""

    session: str
    text: str


class FillsContext(Happening, tag="sim.fills-context"):
    """From now on the session's context is this full."""

    session: str
    percent: int


class LosesConnection(Happening, tag="sim.loses-connection"):
    """Each turn that is under way ends with no report, as after a sleep."""


class Read(Step, tag="sim.read"):
    message: port.Deliver
    launch: int
    ask: int


class EndTurn(Step, tag="sim.end-turn"):
    session: str
    turn: int
    report: AnyMessage | None
    command: str = denials.COMMAND


class Mind(Data, tag="sim.mind"):
    """One launch of one session."""

    launch: int
    unread: tuple[int, ...] = ()
    read: tuple[int, ...] = ()
    turn: int = 0
    instruction: AnyMessage | None = None
    conduct: Conduct = "reports"
    is_working: bool = False
    withheld: AnyMessage | None = None
    report: AnyMessage | None = None
    listener: int = 0
    cut_short: EndTurn | None = None  # the rest of its turn
    halted_by: AnyMessage | None = None  # a usage limit or a prompt
    behind_prompt: tuple[Read, ...] = ()  # notices that it reads once its prompt is answered
    usage: port.Usage = port.Usage()
    typed: tuple[port.Said, ...] = ()
    denial: port.Denied | None = None
    word_listener: int = 0
    ending: EndTurn | None = None  # how its latest turn is to end
    is_with_user: bool = False
    stirred_at: int = 0
    revision: AnyMessage | None = None

    @property
    def scene(self) -> port.Scene:
        prompt = self.halted_by if isinstance(self.halted_by, port.Prompting) else None
        return port.Scene(prompt, self.is_with_user, self.stirred_at, self.typed, self.revision)

    @property
    def held_by(self) -> port.Denied | None:
        """A stop takes no commands, so a denial does not keep the session from answering it."""
        return None if isinstance(self.instruction, Stop) else self.denial

    @property
    def owes_report(self) -> bool:
        return self.instruction is not None and self.report is None


MINDS = Table("sim-minds", Mind, writers=["sim-assistant"])


class Watchers(Data, tag="sim.watchers"):
    marks: tuple[tuple[int, str], ...] = ()  # for each ask, the scene that it knows


WATCHERS = Table("sim-watchers", Watchers, writers=["sim-assistant"])


class GoOnAlone(Step, tag="sim.go-on-alone"):
    rest: EndTurn


@actor("sim-assistant")
class AssistantTwin(Twin):
    drafts: dict[str, tuple[IssueDraft, ...]] = attrs.Factory(dict)
    scripts: list[Script] = attrs.Factory(list)
    limit: UsesUp = UsesUp(0)

    def serve(self, request: Message, ask: int, ctx: Context) -> Message | None:
        reply = self._serve(request, ask, ctx)
        _show_scene(getattr(request, "session", ""), ctx)
        return reply

    def _serve(self, request: Message, ask: int, ctx: Context) -> Message | None:
        match request:
            case port.Prepare(session):
                if (ended := ctx.read(MINDS).get(session)) and not _mind(session, ctx):
                    # The next launch starts from nothing, also if it ends before any delivery.
                    ctx.write(MINDS).put(session, replace(ended, usage=port.Usage()))
                return port.Launch(("-n", session))
            case Resume(session) if _latest_mind(session, ctx).read:
                return port.Launch(("-n", session, RESUME_FLAG))
            case Resume(session):
                return Failed(f"{session} has no conversation to resume")
            case AwaitResumed():
                return Done()
            case LosesConnection():
                for session, each in list(ctx.read(MINDS).items()):
                    if each.is_working and each.conduct == "reports":
                        ctx.write(MINDS).put(session, replace(each, conduct="falls-silent"))
                return Done()
            case port.Deliver(session) if mind := _mind(session, ctx):
                if request.id in mind.read:
                    return port.Receipt()
                if mind.is_with_user and not request.on_users_word:
                    return port.WithUser()
                unread = tuple(dict.fromkeys((*mind.unread, request.id)))
                ctx.write(MINDS).put(session, replace(mind, unread=unread))
                ctx.after(READS_AFTER, then=Read(request, mind.launch, ask))
            case port.AwaitReport(session) if mind := _mind(session, ctx):
                if mind.is_with_user and not (mind.report or mind.held_by):
                    return port.WithUser()
                if (
                    isinstance(prompt := mind.halted_by, port.Prompting)
                    and prompt.id != request.told
                ):
                    return prompt
                if not mind.is_working:
                    return mind.report or mind.held_by or mind.halted_by or port.TurnEnded()
                ctx.write(MINDS).put(session, replace(mind, listener=ask))
            case port.AwaitWord(session, denial) if mind := _mind(session, ctx):
                if mind.denial is None or mind.denial.id != denial:
                    return port.Spoken()
                ctx.write(MINDS).put(
                    session, replace(mind, word_listener=ask or mind.word_listener)
                )
            case port.Deliver() | port.AwaitReport() | port.AwaitWord():
                return port.Exited()
            case port.ReadUsage(session):
                return _latest_mind(session, ctx).usage
            case port.ReadTyped(session):
                return port.Typed(_latest_mind(session, ctx).typed)
            case port.AwaitScene(session, known):
                marks = dict((ctx.read(WATCHERS).get(session) or Watchers()).marks) | {ask: known}
                ctx.write(WATCHERS).put(session, Watchers(tuple(marks.items())))
            case port.HandBack(session):
                if (mind := ctx.read(MINDS).get(session)) and mind.is_with_user:
                    ctx.write(MINDS).put(session, replace(mind, is_with_user=False))
                return Done()
            case Types(session) if mind := _mind(session, ctx):
                self._hear_the_user(request, mind, ctx)
                return Done()
            case PressesEsc(session) if mind := _mind(session, ctx):
                _interrupt(session, mind, ctx)
                return Done()
            case ShowsPrompt(session, text) if mind := _mind(session, ctx):
                if not (mind.is_working or mind.owes_report or mind.halted_by):
                    prompt = port.Prompting(str(ctx.next_id()), text)
                    ctx.write(MINDS).put(session, replace(mind, halted_by=prompt))
                    _change_pane(session, ctx, blocked=True)
                return Done()
            case FillsWindow():
                request.show(ctx)
                return Done()
            case FillsContext(session, percent) if mind := _mind(session, ctx):
                usage = replace(mind.usage, context=percent)
                ctx.write(MINDS).put(session, replace(mind, usage=usage))
                return Done()
            case (
                Types(session) | PressesEsc(session) | ShowsPrompt(session) | FillsContext(session)
            ):
                return Failed(f"no session {session} runs")
            case AnswersPrompt(session):
                mind = _mind(session, ctx)
                if mind and mind.scene.prompt:
                    self._leave_prompt(session, mind, ctx)
                return Done()
            case UsesUp() | AddsCredits():
                self.limit = request if isinstance(request, UsesUp) else UsesUp(0)
                return Done()
            case Script():
                self.scripts.append(request)
                return Done()
            case _:
                return self.unknown(request, ctx)
        return None

    def on(self, step: Step, outcome: Message, ctx: Context) -> None:
        match step:
            case Read(message, launch, ask):
                mind = _mind(message.session, ctx)
                if mind is None or mind.launch != launch:
                    ctx.reply(port.Exited(), to=ask)
                elif mind.conduct != "stalls" and not _pane(message.session, ctx).blocked:
                    ctx.reply(port.Receipt(), to=ask)
                    if message.id not in mind.read:
                        self._read(message, mind, ctx)
                elif mind.scene.prompt and (
                    isinstance(message.instruction, Notice) or not mind.cut_short
                ):
                    waiting = replace(mind, behind_prompt=(*mind.behind_prompt, step))
                    ctx.write(MINDS).put(message.session, waiting)
                _show_scene(message.session, ctx)
            case EndTurn(session, turn):
                mind = ctx.read(MINDS)[session]
                if mind.turn == turn and _mind(session, ctx) == mind:
                    self._end_turn(step, mind, ctx)
                elif mind.turn == turn:  # if it is resumed, a reminder takes the turn up again
                    ctx.write(MINDS).put(session, replace(mind, is_working=False, cut_short=step))
                    ctx.reply(port.Exited(), to=mind.listener)
                _show_scene(session, ctx)
            case GoOnAlone(rest):
                if (mind := _mind(rest.session, ctx)) and mind.cut_short == rest:
                    self._go_on(rest, mind, ctx)
            case _:
                super().on(step, outcome, ctx)

    def _hear_the_user(self, types: Types, mind: Mind, ctx: Context) -> None:
        session = types.session
        typed = (*mind.typed, port.Said(ctx.now, types.text))[-port.TYPED_KEPT :]
        freed = _visited(session, replace(mind, typed=typed, denial=None, word_listener=0), ctx)
        ctx.reply(port.Spoken(), to=mind.word_listener)
        last = mind.revision or mind.report
        may_revise = freed.is_with_user and isinstance(last, Asked | Plan) and last.questions
        if mind.cut_short and (mind.held_by or (types.goes_on and not mind.halted_by)):
            self._go_on(mind.cut_short, freed, ctx)
        elif types.revision and mind.instruction and may_revise:
            model.act(mind.instruction, types.revision, self.world, ctx)
            ctx.write(MINDS).put(
                session, replace(freed, revision=types.revision, is_with_user=False)
            )
        else:
            ctx.write(MINDS).put(session, freed)

    def _leave_prompt(self, session: str, mind: Mind, ctx: Context) -> None:
        _change_pane(session, ctx, blocked=False)
        for read in mind.behind_prompt:
            ctx.after(READS_AFTER, then=read)
        freed = replace(mind, behind_prompt=(), halted_by=None)
        if mind.cut_short:
            self._go_on(mind.cut_short, freed, ctx)
        else:
            ctx.write(MINDS).put(session, freed)

    def _read(self, message: port.Deliver, mind: Mind, ctx: Context) -> None:
        session, instruction = message.session, message.instruction
        mind = replace(mind, read=(*mind.read, message.id)[-READ_IDS_KEPT:])
        if isinstance(instruction, Notice):
            unread = tuple(other for other in mind.unread if other != message.id)
            ctx.write(MINDS).put(session, replace(mind, unread=unread))
            return
        if message.on_users_word:
            mind = replace(mind, is_with_user=False)
        # A later message supersedes one that was given up.
        mind = replace(mind, unread=tuple(other for other in mind.unread if other > message.id))
        if isinstance(instruction, Remind) and mind.cut_short and not mind.held_by:
            self._go_on(mind.cut_short, mind, ctx)
            return
        if isinstance(instruction, Remind):
            if mind.withheld and mind.conduct != "ignores":
                mind = replace(mind, report=mind.withheld, withheld=None, is_with_user=False)
            ctx.write(MINDS).put(session, mind)
            return
        if isinstance(instruction, Answers) and mind.instruction:
            instruction = mind.instruction
        rerun = None
        if message.lift and mind.denial and message.lift.denial == mind.denial.id:
            rerun = None if message.lift.rerun == "none" else mind.denial
            mind = replace(mind, denial=None)
        script = self._script(session, instruction, rerun, ctx)
        median = model.median_time(instruction, self.world.settings.durations, ctx)
        takes = self._unless_limited(script.takes or self.world.duration(median, ctx), ctx)
        turn = ctx.next_id()
        fresh = Mind(mind.launch, mind.unread, mind.read, turn, instruction, script.conduct, True)
        usage = after_instruction(mind.usage, self.world, ctx)
        fresh = replace(fresh, usage=usage, typed=mind.typed, denial=mind.denial)
        end = EndTurn(session, turn, script.report, script.command)
        fresh = replace(
            fresh, ending=end, is_with_user=mind.is_with_user, stirred_at=mind.stirred_at
        )
        if fresh.held_by:
            _hold(end, fresh, ctx)
            return
        ctx.write(MINDS).put(session, fresh)
        stalls = script.conduct == "stalls"
        busy_until = ctx.now + (365 * DAY if stalls else takes + TURN_ENDS_AFTER)
        _change_pane(session, ctx, busy_until=busy_until)
        if not stalls:
            ctx.after(takes, then=end)

    def _unless_limited(self, takes: int, ctx: Context) -> int:
        return SECOND if self.limit.holds(ctx.now + SECOND) else takes

    def _go_on(self, rest: EndTurn, mind: Mind, ctx: Context) -> None:
        takes = self._unless_limited(REST_OF_A_TURN, ctx)
        working = replace(mind, is_working=True, cut_short=None, halted_by=None)
        ctx.write(MINDS).put(rest.session, working)
        _change_pane(rest.session, ctx, busy_until=ctx.now + takes + TURN_ENDS_AFTER)
        ctx.after(takes, then=rest)

    def _halt_on_limit(self, rest: EndTurn, mind: Mind, ctx: Context) -> None:
        limit = self.limit
        halted = replace(mind, is_working=False, cut_short=rest, halted_by=limit.notice)
        ctx.write(MINDS).put(rest.session, halted)
        ctx.reply(limit.notice, to=mind.listener)
        if limit.goes_on:
            ctx.after(limit.until - ctx.now, then=GoOnAlone(rest))

    def _script(
        self, session: str, instruction: Message, rerun: port.Denied | None, ctx: Context
    ) -> Script:
        kind = tag_of(instruction)
        for place, script in enumerate(self.scripts):
            if script.instruction == kind and session.startswith(script.session):
                self.scripts[place : place + 1] = [replace(script, times=script.times - 1)] * (
                    script.times > 1
                )
                return script
        faults, chance = self.world.faults, ctx.chooser.chance
        if rerun and not self.world.exact and chance(denials.DENIED_AGAIN):
            return Script(session, kind, rerun.cause)
        runs_commands = not isinstance(instruction, Stop)
        odds: dict[Conduct, float] = {
            "falls-silent": faults.silence,
            "dies": faults.death,
            "stalls": faults.stall,
            "prompts": faults.prompt,
            "declined": faults.declined if runs_commands else 0,
            "denied": faults.denied if runs_commands else 0,
            "check-failed": faults.failed_check if runs_commands else 0,
            "claims": faults.false_claim if isinstance(instruction, Implement) else 0,
        }
        drawn = (conduct for conduct, probability in odds.items() if chance(probability))
        return Script(session, kind, next(drawn, "reports"))

    def _end_turn(self, turn: EndTurn, mind: Mind, ctx: Context) -> None:
        session, instruction = turn.session, mind.instruction or Remind()
        if not self.limit.holds(ctx.now) and ctx.chooser.chance(self.world.faults.usage_limit):
            self.limit = draw_limit(ctx)
        if self.limit.holds(ctx.now):
            self._halt_on_limit(turn, mind, ctx)
            return
        if mind.conduct == "prompts":
            _halt_at_prompt(turn, mind, ctx)
            return
        if mind.conduct in ("declined", "denied", "check-failed"):
            denied = denials.denial(mind.conduct, turn.turn, turn.command, f"folders/{session}")
            mind = replace(mind, denial=denied)
            if mind.held_by:
                _hold(turn, mind, ctx)
                ctx.reply(denied, to=mind.listener)
                return
        if mind.conduct == "dies":
            _change_pane(session, ctx, session="", busy_until=0)
            ctx.reply(port.Exited(), to=mind.listener)
            return
        slug = slug_of(instruction.title) if isinstance(instruction, DraftIssues) else ""
        report = turn.report or model.respond(
            instruction, self.world, self.drafts.get(slug, ()), ctx
        )
        if mind.conduct != "claims":
            model.act(instruction, report, self.world, ctx)
        if mind.conduct in ("falls-silent", "ignores"):
            mind = replace(mind, is_working=False, withheld=report)
        else:
            mind = replace(mind, is_working=False, report=report, is_with_user=False)
        ctx.write(MINDS).put(session, mind)
        ctx.reply(mind.report or port.TurnEnded(), to=mind.listener)


def _visited(session: str, mind: Mind, ctx: Context) -> Mind:
    if session.partition("-")[0] in port.TALKING_ROLES:
        return mind
    ctx.reply(port.WithUser(), to=mind.listener)
    return replace(mind, is_with_user=True, stirred_at=ctx.now, listener=0)


def _interrupt(session: str, mind: Mind, ctx: Context) -> None:
    visited = _visited(session, mind, ctx) if mind.is_working and not mind.halted_by else None
    if visited and visited.is_with_user and mind.ending:
        rest = replace(mind.ending, turn=ctx.next_id())  # so that the old end passes unheeded
        _hold(rest, replace(visited, turn=rest.turn), ctx)
        _change_pane(session, ctx, busy_until=ctx.now)


def _show_scene(session: str, ctx: Context) -> None:
    if (watchers := ctx.read(WATCHERS).get(session)) is None:
        return
    mind = _mind(session, ctx)
    scene = mind.scene if mind else port.Scene(said=_latest_mind(session, ctx).typed)
    for ask, known in watchers.marks:
        if known != scene.mark:
            ctx.reply(scene, to=ask)
    left = tuple(each for each in watchers.marks if each[1] == scene.mark and ctx.is_open(each[0]))
    if not left:
        ctx.write(WATCHERS).delete(session)
    elif left != watchers.marks:
        ctx.write(WATCHERS).put(session, Watchers(left))


def _halt_at_prompt(rest: EndTurn, mind: Mind, ctx: Context) -> None:
    prompt = port.Prompting(str(rest.turn), "Allow `make install`?")
    halted = replace(mind, conduct="reports", cut_short=rest, halted_by=prompt)
    ctx.write(MINDS).put(rest.session, halted)
    _change_pane(rest.session, ctx, blocked=True)
    ctx.reply(prompt, to=mind.listener)


def _hold(rest: EndTurn, mind: Mind, ctx: Context) -> None:
    held = replace(mind, conduct="reports", is_working=False, cut_short=rest)
    ctx.write(MINDS).put(rest.session, held)


def _pane(session: str, ctx: Context) -> Pane:
    return max(ctx.read(PANES).scan(BY_SESSION, session), key=lambda pane: pane.launch)


def _change_pane(name: str, ctx: Context, /, **changes: object) -> None:
    pane = _pane(name, ctx)
    ctx.write(PANES).put(pane.id, replace(pane, **changes))


def _latest_mind(session: str, ctx: Context) -> Mind:
    """What a session used and heard can still be read after its end."""
    return _mind(session, ctx) or ctx.read(MINDS).get(session) or Mind(0)


def _mind(session: str, ctx: Context) -> Mind | None:
    """None if no session of that name runs."""
    if not ctx.read(PANES).count(BY_SESSION, session):
        return None
    launch, mind = _pane(session, ctx).launch, ctx.read(MINDS).get(session)
    return mind if mind and mind.launch == launch else Mind(launch)
