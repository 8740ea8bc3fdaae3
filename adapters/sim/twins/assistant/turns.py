"""A simulated session's turn, from the message that begins it to its report or its halt."""

import attrs
from msgspec.structs import replace

from actors.base.config import Sessions
from actors.base.names import slug_of
from actors.ports import assistant as port
from actors.ports.inquiry import Inquiry
from actors.ports.instructions import Answers, DraftIssues, IssueDraft, Notice, Remind
from adapters.sim.twins import strays
from adapters.sim.twins.account import NO_LIMIT, UsesUp, draw_limit
from adapters.sim.twins.assistant import denials, model, replies
from adapters.sim.twins.assistant.hindrances import HAS_MODEL, Hinders, LosesModel, draw_loss
from adapters.sim.twins.assistant.mind import MINDS, EndTurn, Mind, change_pane, pane_of
from adapters.sim.twins.assistant.scripts import Script, next_script
from adapters.sim.twins.twin import Twin
from adapters.sim.twins.usage import after_catching_up, after_instruction, after_resume
from runtime import DAY, SECOND, Context, Data, Step, actor

READS_AFTER = SECOND // 2
TURN_ENDS_AFTER = 2 * SECOND  # the report comes before the end of the turn
REST_OF_A_TURN = 90 * SECOND
READ_IDS_KEPT = 8


class GoOnAlone(Step, tag="sim.go-on-alone"):
    rest: EndTurn


class Lull(Data, tag="sim.lull"):
    """A session was found idle, as it is before a rest."""

    launch: int
    since: int
    was_resumed: bool = False


@actor("sim-turns")
class TakesTurns(Twin):
    drafts: dict[str, tuple[IssueDraft, ...]] = attrs.Factory(dict)
    scripts: list[Script] = attrs.Factory(list)
    limits: dict[str, UsesUp] = attrs.Factory(dict)  # by kind
    losses: dict[str, LosesModel] = attrs.Factory(dict)  # likewise
    planned: list[Hinders] = attrs.Factory(list)
    lulls: dict[str, Lull] = attrs.Factory(dict)  # by session, until its next instruction

    def read(self, message: port.Deliver, mind: Mind, ctx: Context) -> None:
        session, instruction = message.session, message.instruction
        mind = replace(mind, read=(*mind.read, message.id)[-READ_IDS_KEPT:])
        if isinstance(instruction, Inquiry):
            replies.read(session, instruction, ctx)
        if isinstance(instruction, Notice):
            unread = tuple(other for other in mind.unread if other != message.id)
            ctx.write(MINDS).put(session, replace(mind, unread=unread))
            return
        if message.on_users_word:
            mind = replace(mind, is_with_user=False)
        # A later message supersedes one that was given up.
        mind = replace(mind, unread=tuple(other for other in mind.unread if other > message.id))
        if isinstance(instruction, Remind) and mind.cut_short and not mind.held_by:
            self.go_on(mind.cut_short, mind, ctx)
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
        script = next_script(self.scripts, self.world, session, instruction, rerun, ctx)
        median = model.median_time(instruction, self.world.settings.durations, ctx)
        takes = self._unless_limited(session, script.takes or self.world.duration(median, ctx), ctx)
        turn = ctx.next_id()
        fresh = Mind(mind.launch, mind.unread, mind.read, turn, instruction, script.conduct, True)
        kind = pane_of(session, ctx).kind
        usage = after_instruction(self._after_lull(session, kind, mind, ctx), kind, self.world, ctx)
        fresh = replace(fresh, usage=usage, typed=mind.typed, denial=mind.denial)
        end = EndTurn(session, turn, script.report, script.command)
        fresh = replace(
            fresh, ending=end, is_with_user=mind.is_with_user, stirred_at=mind.stirred_at
        )
        if fresh.held_by:
            hold(end, fresh, ctx)
            return
        ctx.write(MINDS).put(session, fresh)
        stalls = script.conduct == "stalls"
        busy_until = ctx.now + (365 * DAY if stalls else takes + TURN_ENDS_AFTER)
        change_pane(session, ctx, busy_until=busy_until)
        if not stalls:
            ctx.after(takes, then=end)

    def _after_lull(self, session: str, kind: str, mind: Mind, ctx: Context) -> port.Usage:
        """Only instructions are charged, so the first one after a rest pays for the return."""
        lull = self.lulls.pop(session, None)
        if lull and lull.launch != mind.launch:
            return after_catching_up(mind.usage, kind, self.world, ctx)
        if lull and lull.was_resumed:
            return after_resume(mind.usage, kind, ctx.now - lull.since, self.world, ctx)
        return mind.usage

    def _limit_of(self, session: str, ctx: Context) -> UsesUp:
        return self.limits.get(pane_of(session, ctx).kind) or self.limits.get("", NO_LIMIT)

    def _loss_of(self, session: str, ctx: Context) -> LosesModel:
        return self.losses.get(pane_of(session, ctx).kind) or self.losses.get("", HAS_MODEL)

    def _unless_limited(self, session: str, takes: int, ctx: Context) -> int:
        halts = self._limit_of(session, ctx), self._loss_of(session, ctx)
        return SECOND if any(each.holds(ctx.now + SECOND) for each in halts) else takes

    def go_on(self, rest: EndTurn, mind: Mind, ctx: Context) -> None:
        takes = self._unless_limited(rest.session, REST_OF_A_TURN, ctx)
        working = replace(mind, is_working=True, cut_short=None, halted_by=None)
        ctx.write(MINDS).put(rest.session, working)
        change_pane(rest.session, ctx, busy_until=ctx.now + takes + TURN_ENDS_AFTER)
        ctx.after(takes, then=rest)

    def _halt_on_limit(self, rest: EndTurn, mind: Mind, limit: UsesUp, ctx: Context) -> None:
        halted = replace(mind, is_working=False, cut_short=rest, halted_by=limit.notice)
        ctx.write(MINDS).put(rest.session, halted)
        ctx.reply(limit.notice, to=mind.listener)
        if limit.goes_on:
            ctx.after(limit.until - ctx.now, then=GoOnAlone(rest))

    def end_turn(self, turn: EndTurn, mind: Mind, ctx: Context) -> None:
        session, instruction = turn.session, mind.instruction or Remind()
        limit = self._limit_of(session, ctx)
        if not limit.holds(ctx.now) and ctx.chooser.chance(self.world.faults.usage_limit):
            kind = pane_of(session, ctx).kind
            limit = self.limits[kind] = draw_limit(kind, ctx)
        if limit.holds(ctx.now):
            self._halt_on_limit(turn, mind, limit, ctx)
            return
        loss, kind = self._loss_of(session, ctx), pane_of(session, ctx).kind
        if not loss.holds(ctx.now) and (drawn := draw_loss(kind, self.world.faults, ctx)):
            loss = self.losses[kind] = drawn
        if loss.holds(ctx.now):
            halted = replace(mind, is_working=False, cut_short=turn, halted_by=loss.notice)
            ctx.write(MINDS).put(session, halted)
            ctx.reply(loss.notice, to=mind.listener)
            return
        if mind.conduct == "prompts":
            _halt_at_prompt(turn, mind, ctx)
            return
        if mind.conduct in ("declined", "denied", "check-failed"):
            denied = denials.denial(mind.conduct, turn.turn, turn.command, f"folders/{session}")
            denied = replace(denied, hints=_default_hints())
            mind = replace(mind, denial=denied)
            if mind.held_by:
                hold(turn, mind, ctx)
                ctx.reply(denied, to=mind.listener)
                return
        if mind.conduct == "dies":
            change_pane(session, ctx, session="", busy_until=0)
            ctx.reply(port.Exited(), to=mind.listener)
            return
        slug = slug_of(instruction.title) if isinstance(instruction, DraftIssues) else ""
        report = turn.report or model.respond(
            instruction, self.world, self.drafts.get(slug, ()), ctx
        )
        if mind.conduct != "claims":
            model.act(instruction, report, self.world, ctx)
        if ctx.chooser.chance(self.world.faults.stray_move):
            strays.stray(session, ctx.chooser.pick(strays.REFS), ctx)
        if mind.conduct in ("falls-silent", "ignores"):
            mind = replace(mind, is_working=False, withheld=report)
        else:
            mind = replace(mind, is_working=False, report=report, is_with_user=False)
        ctx.write(MINDS).put(session, mind)
        ctx.reply(mind.report or port.TurnEnded(), to=mind.listener)


def _default_hints() -> port.DenialHints:
    from adapters.ports.assistant.core.kind import kind_named  # most runs meet no denial

    return kind_named(Sessions().kind).denial_hints


def _halt_at_prompt(rest: EndTurn, mind: Mind, ctx: Context) -> None:
    prompt = port.Prompting(str(rest.turn), "Allow `make install`?")
    halted = replace(mind, conduct="reports", cut_short=rest, halted_by=prompt)
    ctx.write(MINDS).put(rest.session, halted)
    change_pane(rest.session, ctx, blocked=True)
    ctx.reply(prompt, to=mind.listener)


def hold(rest: EndTurn, mind: Mind, ctx: Context) -> None:
    held = replace(mind, conduct="reports", is_working=False, cut_short=rest)
    ctx.write(MINDS).put(rest.session, held)
