"""Takes the desk's requests, and carries out each verb once, for whoever may say it."""

from msgspec.structs import replace

from actors.assignments import requests, verbs
from actors.assignments.board import changes, closing, deciding, intake, upkeep, workers
from actors.assignments.limits import KEYS_KEPT, MAX_NAME, require_text
from actors.assignments.rows import ASSIGNMENTS, BY_DEDUPE_KEY, EVERY, Assignment, find
from actors.assignments.verbs import Recorded
from actors.board.ledger import Ledger
from actors.board.refusals import RefusalError, Refused
from runtime import Data, Message, Table, UnhandledError


class Handled(Data, tag="desk.handled"):
    key: str
    order: int
    reply: Recorded | Refused


HANDLED = Table("desk-keys", Handled, writers=["board"])
BY_AGE = HANDLED.index(lambda _: (EVERY,), lambda handled: handled.order)

_LENGTHEN_THE_HISTORY = (
    verbs.Steer | verbs.Redefine | verbs.SetCheck | verbs.Amend | verbs.Park | verbs.Restart
)


def serve(request: verbs.Verb | requests.DeskRequest, ledger: Ledger) -> Message | None:
    match request:
        case verbs.Verb():
            return _once(request, ledger)
        case requests.PostResult():
            return workers.post_result(request, ledger)
        case requests.PostStall():
            workers.post_stall(request, ledger)
        case requests.LoseWorker():
            workers.lose_worker(request, ledger)
        case requests.Staff():
            workers.staff(request, ledger)
        case requests.ReleaseWorker():
            workers.release(request, ledger)
        case requests.RecordCheck():
            upkeep.record_check(request, ledger)
        case requests.LinkQuestion():
            upkeep.link_question(request, ledger)
        case requests.LeaveLine():
            upkeep.leave_line(request, ledger)
        case _:
            raise UnhandledError(f"the board takes no {type(request).__name__}")
    return None


def _once(verb: verbs.Verb, ledger: Ledger) -> Recorded | Refused:
    """A refusal is kept too: said again later, the same words might mean something else."""
    require_text(verb.key, "key", MAX_NAME)
    key, handled = f"{verb.__struct_config__.tag} {verb.by.id} {verb.key}", ledger.read(HANDLED)
    if earlier := handled.get(key):
        reply = earlier.reply
        return replace(reply, is_repeat=True) if isinstance(reply, Recorded) else reply
    try:
        with ledger.attempt():
            reply = _carry_out(verb, ledger)
    except RefusalError as refusal:
        reply = refusal.refused
    ledger.store(HANDLED, key, Handled(key, ledger.ctx.next_id(), reply))
    if len(handled) > KEYS_KEPT and (oldest := handled.first(BY_AGE, EVERY)):
        ledger.store(HANDLED, oldest.key, None)
    return reply


def _carry_out(verb: verbs.Verb, ledger: Ledger) -> Recorded:
    if isinstance(verb, verbs.Assign):
        return intake.assign(ledger, verb.order, verb.by)
    if not isinstance(verb, verbs.TaskVerb):
        raise UnhandledError(f"the desk has no verb {type(verb).__name__}")
    _require_standing(verb, ledger)
    before = _subject(verb, ledger)
    if not (before.is_open or isinstance(verb, verbs.Mute)):
        raise RefusalError("not_open", f"{before.id} is closed")
    reply = _change(verb, before, ledger)
    after = ledger.read(ASSIGNMENTS)[before.id]
    has_closed = before.is_open and not after.is_open
    is_news = has_closed or (isinstance(verb, verbs.Park) and after != before)
    is_there = bool(after.conversation) and after.conversation == verb.by.conversation
    return replace(reply, is_announced=is_news and is_there and reply.task == after.id)


def _require_standing(verb: verbs.TaskVerb, ledger: Ledger) -> None:
    by = verb.by
    is_proof = by.standing == "duty" and isinstance(verb, verbs.Prove)
    if not (by.is_human or is_proof or isinstance(verb, verbs.AddEntry)):
        ledger.ctx.rule("desk.close")
        raise RefusalError("forbidden", f"only a person steers or closes a task, and not {by.id}")


def _subject(verb: verbs.TaskVerb, ledger: Ledger) -> Assignment:
    assignments, name = ledger.read(ASSIGNMENTS), verb.task
    if isinstance(verb, verbs.Decide) and not name:
        return deciding.the_one_pending(ledger, verb.by)
    if isinstance(verb, verbs.Prove) and not name:
        name, found = verb.dedupe_key, assignments.first(BY_DEDUPE_KEY, verb.dedupe_key)
    else:
        found = find(assignments, name)
    if found is None or not found.is_visible_to(verb.by):
        raise RefusalError("not_found", f"there is no assignment {name[:MAX_NAME]}")
    if verb.by.standing == "session" and verb.by.id != found.worker:
        raise RefusalError("forbidden", f"{verb.by.id} is not the worker of {found.id}")
    return found


def _change(verb: verbs.TaskVerb, assignment: Assignment, ledger: Ledger) -> Recorded:
    if isinstance(verb, _LENGTHEN_THE_HISTORY):
        changes.require_room_for(1, assignment)
    match verb:
        case verbs.Steer():
            return changes.steer(ledger, assignment, verb)
        case verbs.Redefine():
            return changes.redefine(ledger, assignment, verb)
        case verbs.SetCheck():
            return changes.set_check(ledger, assignment, verb)
        case verbs.Amend():
            return changes.amend(ledger, assignment, verb)
        case verbs.AddEntry():
            return changes.add_entry(ledger, assignment, verb)
        case verbs.Park():
            return changes.park(ledger, assignment, verb.words, verb.by)
        case verbs.Mute():
            return changes.mute(ledger, assignment, verb)
        case verbs.Restart():
            return changes.restart(ledger, assignment, verb)
        case verbs.Decide():
            return deciding.decide(ledger, assignment, verb)
        case verbs.Confirm():
            return closing.confirm(ledger, assignment, verb)
        case verbs.Cancel():
            return closing.cancel(ledger, assignment, verb.reason, verb.by)
        case verbs.Replace():
            return closing.replace_work(ledger, assignment, verb)
        case verbs.Prove():
            return closing.prove(ledger, assignment, verb)
    raise UnhandledError(f"the desk has no verb {type(verb).__name__}")
