"""Serves the `assistant` port, and lets things happen to its sessions."""

from msgspec.structs import replace

from actors.ports import assistant as port
from actors.ports.inquiry import AwaitReply
from actors.ports.instructions import Notice
from adapters.sim.twins.account import AddsCredits, FillsWindow, UsesUp
from adapters.sim.twins.assistant import hindrances, replies, tab, turns
from adapters.sim.twins.assistant.hindrances import (
    ClearsTab,
    Hinders,
    LogsIn,
    LosesModel,
    Noticing,
    WatchHindrance,
)
from adapters.sim.twins.assistant.mind import (
    MINDS,
    EndTurn,
    Mind,
    Read,
    latest_mind,
    mind_of,
    pane_of,
    show_scene,
    watch_scene,
)
from adapters.sim.twins.assistant.scripts import Script
from adapters.sim.twins.assistant.tab import AnswersPrompt, PressesEsc, ShowsPrompt, Types
from adapters.sim.twins.assistant.turns import GoOnAlone, Lull, TakesTurns
from adapters.sim.twins.terminal import RESUME_FLAG
from adapters.sim.twins.twin import Happening
from adapters.sim.twins.usage import tokens_in
from runtime import Context, Done, Failed, Message, Step, actor


class FillsContext(Happening, tag="sim.fills-context"):
    """From now on the session's context is this full."""

    session: str
    percent: int


class LosesConnection(Happening, tag="sim.loses-connection"):
    """Each turn that is under way ends with no report, as after a sleep."""


@actor("sim-assistant")
class AssistantTwin(TakesTurns):
    def serve(self, request: Message, ask: int, ctx: Context) -> Message | None:
        reply = self._serve(request, ask, ctx)
        show_scene(getattr(request, "session", ""), ctx)
        return reply

    def _serve(self, request: Message, ask: int, ctx: Context) -> Message | None:
        match request:
            case port.Prepare(session):
                if (ended := ctx.read(MINDS).get(session)) and not mind_of(session, ctx):
                    # The next launch starts from nothing, also if it ends before any delivery.
                    ctx.write(MINDS).put(session, replace(ended, usage=port.Usage()))
                return port.Launch(("-n", session))
            case port.Resume(session) if latest_mind(session, ctx).read:
                if lull := self.lulls.get(session):
                    self.lulls[session] = replace(lull, was_resumed=True)
                return port.Launch(("-n", session, RESUME_FLAG))
            case port.Resume(session):
                return Failed(f"{session} has no conversation to resume")
            case port.AwaitResumed():
                return Done()
            case LosesConnection():
                for session, each in list(ctx.read(MINDS).items()):
                    if each.is_working and each.conduct == "reports":
                        ctx.write(MINDS).put(session, replace(each, conduct="falls-silent"))
                return Done()
            case port.Deliver(session) if mind := mind_of(session, ctx):
                if request.id in mind.read:
                    return port.Receipt()
                if mind.is_with_user and not request.on_users_word:
                    return port.WithUser()
                unread = tuple(dict.fromkeys((*mind.unread, request.id)))
                met = hindrances.met_by(request, mind, self.planned, self.world.faults, ctx)
                ctx.write(MINDS).put(session, replace(mind, unread=unread, hindrance=met))
                if met:
                    ctx.after(hindrances.NOTICED_AFTER, then=Noticing(request, ask))
                else:
                    ctx.after(turns.READS_AFTER, then=Read(request, mind.launch, ask))
            case port.AwaitClear():
                return hindrances.watch(request, ask, ctx)
            case port.TryAgain(session, types=True) | ClearsTab(session):
                hindrances.clear(session, ctx)
                return Done()
            case port.TryAgain():
                return Done()
            case port.AwaitReport(session) if mind := mind_of(session, ctx):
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
            case port.AwaitWord(session, denial) if mind := mind_of(session, ctx):
                if mind.denial is None or mind.denial.id != denial:
                    return port.Spoken()
                ctx.write(MINDS).put(
                    session, replace(mind, word_listener=ask or mind.word_listener)
                )
            case port.CheckIdle(session) if mind := mind_of(session, ctx):
                return self._check_idle(session, mind, ctx)
            case port.Deliver() | port.AwaitReport() | port.AwaitWord() | port.CheckIdle():
                return port.Exited()
            case AwaitReply():
                return replies.listen(request, ask, ctx)
            case port.ReadUsage(session):
                return latest_mind(session, ctx).usage
            case port.ReadTyped(session):
                return port.Typed(latest_mind(session, ctx).typed)
            case port.AwaitTabState():
                watch_scene(request, ask, ctx)
            case port.HandBack(session):
                if (mind := ctx.read(MINDS).get(session)) and mind.is_with_user:
                    ctx.write(MINDS).put(session, replace(mind, is_with_user=False))
                return Done()
            case Types(session) if mind := mind_of(session, ctx):
                tab.hear(self, request, mind, ctx)
                return Done()
            case PressesEsc(session) if mind := mind_of(session, ctx):
                tab.interrupt(session, mind, ctx)
                return Done()
            case ShowsPrompt(session, text) if mind := mind_of(session, ctx):
                tab.show_prompt(session, text, mind, ctx)
                return Done()
            case FillsWindow():
                request.show(ctx)
                return Done()
            case FillsContext(session, percent) if mind := mind_of(session, ctx):
                usage = replace(mind.usage, context=percent)
                ctx.write(MINDS).put(session, replace(mind, usage=usage))
                return Done()
            case (
                Types(session) | PressesEsc(session) | ShowsPrompt(session) | FillsContext(session)
            ):
                return Failed(f"no session {session} runs")
            case AnswersPrompt(session):
                mind = mind_of(session, ctx)
                if mind and mind.scene.prompt:
                    tab.leave_prompt(self, session, mind, ctx)
                return Done()
            case UsesUp(kind=kind):
                self.limits = (self.limits if kind else {}) | {kind: request}
                return Done()
            case AddsCredits():
                self.limits = {}
                return Done()
            case LosesModel(kind=kind):
                self.losses[kind] = request
                return Done()
            case LogsIn():
                self.losses = {k: loss for k, loss in self.losses.items() if loss.cause != "login"}
                return Done()
            case Hinders():
                self.planned.append(request)
                return Done()
            case Script():
                self.scripts.append(request)
                return Done()
            case _:
                return self.unknown(request, ctx)
        return None

    def _check_idle(self, session: str, mind: Mind, ctx: Context) -> Message:
        pane = pane_of(session, ctx)
        has_mail = mind.unread or mind.owes_report
        if pane.state(ctx.now) != "idle" or has_mail or mind.denial or mind.is_with_user:
            return port.InUse(mind.scene)
        lull = self.lulls.get(session)
        if lull is None or (lull.launch == mind.launch and not lull.was_resumed):
            self.lulls[session] = Lull(mind.launch, pane.busy_until)
        return port.Idle(tokens_in(mind.usage.context), can_resume=bool(mind.read))

    def on(self, step: Step, outcome: Message, ctx: Context) -> None:
        match step:
            case Read(message, launch, ask):
                mind = mind_of(message.session, ctx)
                if mind is None or mind.launch != launch:
                    ctx.reply(port.Exited(), to=ask)
                elif mind.conduct != "stalls" and not pane_of(message.session, ctx).blocked:
                    ctx.reply(port.Receipt(), to=ask)
                    if message.id not in mind.read:
                        self.read(message, mind, ctx)
                elif mind.scene.prompt and (
                    isinstance(message.instruction, Notice) or not mind.cut_short
                ):
                    waiting = replace(mind, behind_prompt=(*mind.behind_prompt, step))
                    ctx.write(MINDS).put(message.session, waiting)
                show_scene(message.session, ctx)
            case EndTurn(session, turn):
                mind = ctx.read(MINDS)[session]
                if mind.turn == turn and mind_of(session, ctx) == mind:
                    self.end_turn(step, mind, ctx)
                elif mind.turn == turn:  # if it is resumed, a reminder takes the turn up again
                    ctx.write(MINDS).put(session, replace(mind, is_working=False, cut_short=step))
                    ctx.reply(port.Exited(), to=mind.listener)
                show_scene(session, ctx)
            case Noticing(message, ask) if ctx.is_open(ask):
                mind = mind_of(message.session, ctx)
                if reply := (mind and mind.hindrance) or self.serve(message, ask, ctx):
                    ctx.reply(reply, to=ask)
            case WatchHindrance(watch, ask) if ctx.is_open(ask):
                if gone := hindrances.watch(watch, ask, ctx):
                    ctx.reply(gone, to=ask)
            case Noticing() | WatchHindrance():
                pass
            case replies.Replying(reply, ask):
                ctx.reply(reply, to=ask)
            case GoOnAlone(rest):
                if (mind := mind_of(rest.session, ctx)) and mind.cut_short == rest:
                    self.go_on(rest, mind, ctx)
            case _:
                super().on(step, outcome, ctx)
