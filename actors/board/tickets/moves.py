"""A ticket on the board: its slot, its moves, and setting it aside."""

from msgspec.structs import replace

from actors.base.items import ITEMS, is_pending
from actors.board import stages, triggers
from actors.board.findings import UNSETTLED, those
from actors.board.graph import held_up_by, is_blocked_by
from actors.board.ledger import Ledger
from actors.board.messages import Claim, EnterLimit, Move, SetFiles, Transition, Trigger
from actors.board.refusals import RefusalError
from actors.board.runs import lifecycle, pauses
from actors.board.runs.lookup import held_by_budget
from actors.board.stages import FROM_ACCEPT, LIMITED, RUNNING, Event, Stage
from actors.board.task import CORRECTIONS, FOLLOWERS, SLOT_LIMITS, Task, base_of
from actors.board.tickets import gate_notes
from actors.board.tickets.added import require_nothing_owed
from actors.board.tickets.base import require_clear_way
from actors.board.tickets.ordering import drop_orders, order_overlaps
from actors.board.tickets.readiness import obstacle, stack_parent
from actors.board.tickets.slots import give_up, is_slot_free


def claim(ledger: Ledger, request: Claim) -> None:
    ctx, tasks, config = ledger.ctx, ledger.tasks, request.config
    ticket = ledger.at(request.task, request.revision)
    if not ticket.wants_agent:
        raise RefusalError("invalid_transition", f"{ticket.id} does not wait for an agent")
    if not (ticket.repair or is_slot_free(tasks, ticket.slug, config.limits)):
        raise RefusalError("run_at_capacity", "no slot is free")
    if not ticket.repair and (run := held_by_budget(ledger, ticket.slug)):
        raise pauses.refusal(ledger, run)
    if waiting := obstacle(tasks, ticket, base_of(ctx), config):
        raise RefusalError("dependency_unmet", f"{ticket.id} waits on {waiting.reason}")
    work = ticket.work
    if work.worktree:
        work = replace(
            work, stale=ticket.stage not in FROM_ACCEPT and ticket.origin not in FROM_ACCEPT
        )
    elif (parent := stack_parent(tasks, ticket)) and not parent.has_landed:
        # The head is fixed in this step, so it does not matter what the parent does next.
        ctx.rule("pick.stack")
        work = replace(work, parent=parent.id, base=parent.work.head, era=parent.work.era)
    else:
        work = replace(work, parent="", base="")
    ledger.change(ticket.id, agent=request.agent, started=ctx.next_id(), yields=False, work=work)
    ledger.store(SLOT_LIMITS, ticket.slug, config.limits)
    if ticket.stage in FROM_ACCEPT:
        give_up(ledger, ledger[ticket.id])
    gate_notes.seat_agent(ledger, ledger[ticket.id])
    ledger.change(ticket.id, being_corrected=ticket.id in ctx.read(CORRECTIONS))
    if not ticket.has_landed:
        order_overlaps(ledger, ticket.id, config)


def release(ledger: Ledger, ticket: Task) -> None:
    lifecycle.end_seats_of(
        ledger, ticket.id, ticket.stage.value if ticket.has_ended else "set-aside"
    )
    ledger.change(ticket.id, agent="", block=None, gave_up_slot=False, slot_asks=())


def move(ledger: Ledger, request: Move) -> None:
    ticket = ledger.at(request.task, request.revision)
    event, work = request.event, request.work
    if ticket.block and is_pending(ledger.ctx.read(ITEMS), ticket.block.decision):
        raise RefusalError("blocked", f"{ticket.id} waits on {ticket.block.decision}")
    stage, origin = ticket.stage, ticket.origin
    if event:
        ledger.ctx.rule("ticket.stages")
        moved = None if event == "abort" else stages.after(stage, origin, event)
        if moved is None:
            reason = f"{ticket.id} is {stage}, which takes no {event}"
            raise RefusalError("invalid_transition", reason, allowed=stages.events_from(stage))
        stage, origin = moved
    gate_notes.write_notes(ledger, ticket, work)
    gate_notes.follow_review(ledger, ticket, stage)
    if event in ("accept", "merge"):
        _require_right_to_land(ledger, replace(ticket, work=work))
    if event == "accept" and those(work.findings, *UNSETTLED):
        raise RefusalError("work_added", f"{ticket.id} has findings to settle")
    if event == "merge" and (work.judged != work.patch or work.unapproved):
        raise RefusalError("gate_blocked", f"{ticket.id} lacks the user's word")
    if event == "mark-landed":  # somebody merged it, so a park or a take comes too late
        ledger.change(ticket.id, parked=False, taken=False, yields=False)
    ledger.change(ticket.id, stage=stage, origin=origin, work=work, block=None)
    if stage in FROM_ACCEPT:
        give_up(ledger, ledger[ticket.id])


def trigger(ledger: Ledger, request: Trigger) -> Transition:
    """Blocks a ticket on a question, resumes it or cancels it."""
    ticket, name = ledger[request.task], request.trigger
    ledger.ctx.rule("board.triggers")
    block = triggers.requested_block(ledger, ticket, request)
    target = triggers.checked_target(ledger, ticket, name)
    waiting = held_up_by(ledger.tasks, ticket)
    if block:
        ledger.ctx.rule("board.block")
        ledger.put(replace(ticket, block=block), name)
        if ticket.stage not in RUNNING:  # there its session may be hard at work
            give_up(ledger, ledger[ticket.id])
    elif name == "cancel":
        cancel(ledger, ticket)
    else:
        ledger.put(replace(ticket, block=None), name)
    moved = ledger[ticket.id]
    return Transition(
        ticket.phase,
        target,
        unblocked=triggers.unblocked_of(ledger, waiting),
        task=ticket.id,
        trigger=name,
        expected_notes=triggers.expected_notes(ledger, moved),
        guidance_key=gate_notes.next_gate(ledger, moved).guidance_key,
    )


def enter_limit(ledger: Ledger, request: EnterLimit) -> None:
    ticket = ledger[request.task]
    if not ticket.number:
        return  # any other task's stage is its phase, which a limit does not move
    event: Event = "ask-credits" if request.needs_credits else "quota"
    if moved := stages.after(ticket.stage, ticket.origin, event):
        stage, origin = moved
        ledger.change(ticket.id, stage=stage, origin=origin, limited_in=ticket.stage)


def leave_limit(ledger: Ledger, ticket: Task) -> None:
    """Its command goes on where it was. One that was set aside begins that command again later."""
    if ticket.stage in LIMITED and ticket.limited_in and ticket.is_active:
        ledger.change(ticket.id, stage=ticket.limited_in, limited_in=None)


def set_files(ledger: Ledger, request: SetFiles) -> None:
    if ledger[request.task].is_active:
        ledger.change(request.task, files=request.files)
        order_overlaps(ledger, request.task, request.config, request.clashes)


def park(ledger: Ledger, ticket: Task) -> None:
    require_stoppable(ticket)
    ledger.ctx.rule("pick.defer")
    ledger.change(ticket.id, parked=True)
    step_aside(ledger, ticket.id)


def cancel(ledger: Ledger, ticket: Task) -> None:
    require_stoppable(ticket)
    ledger.change(ticket.id, stage=Stage.CANCELLED, origin=ticket.resting_stage, block=None)
    step_aside(ledger, ticket.id)


def revive(ledger: Ledger, ticket: Task) -> None:
    work = replace(ticket.work, trouble="")
    if ticket.is_with_the_user:
        raise RefusalError("invalid_transition", f"{ticket.id} is with you until you give it back")
    if ticket.stage == Stage.CANCELLED and not ticket.closed:
        if ticket.agent:
            raise RefusalError("invalid_transition", f"{ticket.id} is still being stopped")
        ledger.change(ticket.id, stage=ticket.origin, parked=False, work=work)
    elif ticket.parked or ticket.work.trouble:
        # While its old agent winds down, it stays aside until it is picked again.
        yields = ticket.yields or (ticket.parked and bool(ticket.agent))
        ledger.change(ticket.id, parked=False, yields=yields, work=work)
    else:
        raise RefusalError("invalid_transition", f"{ticket.id} is not parked, halted or cancelled")


def step_aside(ledger: Ledger, ticket_id: str) -> None:
    """Frees whatever waited for a ticket that will not land soon."""
    leaving = [ticket_id]
    while leaving:
        ticket = ledger[leaving.pop()]
        drop_orders(ledger, ticket.id)
        for follower in ledger.tasks.find(FOLLOWERS, ticket.id):
            if is_blocked_by(follower, ticket.id) and can_yield(follower):
                ledger.change(follower.id, yields=True)
                leaving.append(follower.id)


def can_yield(ticket: Task) -> bool:
    return ticket.is_active and not is_past_stopping(ticket)


def is_past_stopping(ticket: Task) -> bool:
    return ticket.has_landed or ticket.stage == Stage.MERGING


def require_stoppable(ticket: Task) -> None:
    if not ticket.number:
        raise RefusalError("invalid_request", f"{ticket.id} is not a ticket")
    if ticket.has_ended or is_past_stopping(ticket):
        raise RefusalError("too_late", f"{ticket.id} is already {ticket.stage}")


def _require_right_to_land(ledger: Ledger, ticket: Task) -> None:
    require_nothing_owed(ticket)
    require_clear_way(ledger, ticket)
    if parent := ticket.work.parent:
        raise RefusalError("gate_blocked", f"{ticket.id} is still stacked on {parent}")
    gate_notes.require_open_gate(ledger, ticket)
