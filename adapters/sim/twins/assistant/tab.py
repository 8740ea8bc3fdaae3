"""What goes on between a simulated session and the user, in its tab."""

from msgspec.structs import replace

from actors.ports import assistant as port
from actors.ports.instructions import Asked, Plan
from adapters.sim.twins.assistant import model, turns
from adapters.sim.twins.assistant.mind import MINDS, Mind, change_pane
from adapters.sim.twins.assistant.turns import TakesTurns, hold
from adapters.sim.twins.twin import Happening
from runtime import AnyMessage, Context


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


def hear(twin: TakesTurns, types: Types, mind: Mind, ctx: Context) -> None:
    session = types.session
    typed = (*mind.typed, port.Said(ctx.now, types.text))[-port.TYPED_KEPT :]
    freed = _visited(session, replace(mind, typed=typed, denial=None, word_listener=0), ctx)
    ctx.reply(port.Spoken(), to=mind.word_listener)
    last = mind.revision or mind.report
    may_revise = freed.is_with_user and isinstance(last, Asked | Plan) and last.questions
    if mind.cut_short and (mind.held_by or (types.goes_on and not mind.halted_by)):
        twin.go_on(mind.cut_short, freed, ctx)
    elif types.revision and mind.instruction and may_revise:
        model.act(mind.instruction, types.revision, twin.world, ctx)
        ctx.write(MINDS).put(session, replace(freed, revision=types.revision, is_with_user=False))
    else:
        ctx.write(MINDS).put(session, freed)


def leave_prompt(twin: TakesTurns, session: str, mind: Mind, ctx: Context) -> None:
    change_pane(session, ctx, blocked=False)
    for read in mind.behind_prompt:
        ctx.after(turns.READS_AFTER, then=read)
    freed = replace(mind, behind_prompt=(), halted_by=None)
    if mind.cut_short:
        twin.go_on(mind.cut_short, freed, ctx)
    else:
        ctx.write(MINDS).put(session, freed)


def show_prompt(session: str, text: str, mind: Mind, ctx: Context) -> None:
    if not (mind.is_working or mind.owes_report or mind.halted_by):
        prompt = port.Prompting(str(ctx.next_id()), text)
        ctx.write(MINDS).put(session, replace(mind, halted_by=prompt))
        change_pane(session, ctx, blocked=True)


def interrupt(session: str, mind: Mind, ctx: Context) -> None:
    visited = _visited(session, mind, ctx) if mind.is_working and not mind.halted_by else None
    if visited and visited.is_with_user and mind.ending:
        rest = replace(mind.ending, turn=ctx.next_id())  # so that the old end passes unheeded
        hold(rest, replace(visited, turn=rest.turn), ctx)
        change_pane(session, ctx, busy_until=ctx.now)


def _visited(session: str, mind: Mind, ctx: Context) -> Mind:
    if session.partition("-")[0] in port.TALKING_ROLES:
        return mind
    ctx.reply(port.WithUser(), to=mind.listener)
    return replace(mind, is_with_user=True, stirred_at=ctx.now, listener=0)
