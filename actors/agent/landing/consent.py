"""A reviewed change waits for the user's word if it touches what is guarded, or if all do."""

from actors.agent.work.job import ABORT, PARK, Job, sent_back
from actors.base import names
from actors.base.config import ApprovalSettings
from actors.base.items import Choice, Question
from actors.base.wording import bullets
from actors.board.messages import Changed, Subscribe
from actors.board.task import Task, Work
from actors.consult import Decided
from actors.ports.files import Configured, ReadConfig
from actors.ports.repo import FindGuarded, Hold, Holds
from actors.ports.request import request
from runtime import Context, Message, Step, Trouble, actor

_LAND = Choice("land", "Land it", "It goes to the lander as it is.")
_CHANGE = Choice("change", "Send it back", "Say why, and the agent changes it.")


class ReadSettings(Step, tag="guard.read-settings"):
    pass


class ReadDiff(Step, tag="guard.read-diff"):
    approval: ApprovalSettings


@actor("guard")
class Guarding(Job):
    """Finds why the change must wait, by the settings as the user has them now."""

    def start(self, ctx: Context) -> None:
        task = self.task(ctx)
        if task.reverts and not task.work.reviews:  # the undo is their word on a clean revert
            self.end(ctx, None, judged=task.work.patch)
        else:
            request(ctx, ReadConfig(), then=ReadSettings())

    def on(self, step: Step, outcome: Message, ctx: Context) -> None:
        task = self.task(ctx)
        work = task.work
        match step, outcome:
            case ReadSettings(), Configured(config) if config.approval.guard:
                find = FindGuarded(work.base, work.head, config)
                request(ctx, find, then=ReadDiff(config.approval))
            case ReadSettings(), Configured(config):
                self.end(ctx, None, judged=work.patch, holds=_whole(task, config.approval))
            case ReadDiff(approval), Holds(holds):
                self.end(ctx, None, judged=work.patch, holds=(*holds, *_whole(task, approval)))
            case _, Trouble():
                self.halt(ctx, "see whether the change needs your word", outcome)


def _whole(task: Task, approval: ApprovalSettings) -> tuple[Hold, ...]:
    """The holds that rest on no path."""
    is_unvetted = approval.guard and task.unvetted and not task.repair
    applies = {
        "no person wrote or approved its issue": is_unvetted,
        "every change waits for you (approval.every_change)": approval.every_change,
    }
    return tuple(Hold("", why, task.work.patch) for why, holds in applies.items() if holds)


def why_it_waits(holds: tuple[Hold, ...]) -> str:
    return bullets([f"{each.path} {each.why}".lstrip() for each in holds])


def with_their_word(work: Work) -> tuple[Hold, ...]:
    return (*work.approved, *work.unapproved)


class AskUser(Step, tag="consent.ask-user"):
    interrupts = (Changed,)


@actor("consent")
class AskConsent(Job):
    def start(self, ctx: Context) -> None:
        ctx.rule("review.guard")
        task = self.task(ctx)
        event = (
            f"{task.id} has passed its review, and waits for your word:\n"
            f"{why_it_waits(task.work.unapproved)}\n"
            f"`huntaway review {task.number}` shows the change."
        )
        question = Question("change", event, (_LAND, _CHANGE, PARK, ABORT), "land", "change")
        self.charge.voice.ask(ctx, f"asks whether {task.id} lands", question, then=AskUser())
        ctx.send(names.BOARD, Subscribe((task.id,)))

    def on(self, step: Step, outcome: Message, ctx: Context) -> None:
        task = self.task(ctx)
        work = task.work
        match outcome:
            case Changed() if task.owes_a_refine:
                self.end(ctx, None)  # nobody should approve a change that is out of date
            case Decided("land"):
                self.end(ctx, None, approved=with_their_word(work))
            case Decided("change", [answer]):
                ctx.rule("word.relay")
                guarded = (f"{each.path} {each.why}" for each in work.unapproved if each.path)
                reason = "\n".join(("The user has read the change, and sends it back.", *guarded))
                self.end(ctx, None, **sent_back(work, answer, reason))
            case Decided():
                ctx.finish(outcome)
            case Trouble():
                self.halt(ctx, "ask for your word", outcome)
