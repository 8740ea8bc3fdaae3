"""Looks again at the guard and the issue before a change lands, and asks about what is new."""

from actors.agent.landing.consent import Guarding
from actors.agent.work.job import ABORT, PARK, Job, Result
from actors.base import names
from actors.base.items import Choice, Question
from actors.board.messages import Sync
from actors.board.stages import FROM_ACCEPT, Event
from actors.board.task import Mandate, Task
from actors.consult import Decided
from actors.ports.issues import Issue, ReadIssue
from actors.ports.request import read_once
from runtime import Context, Message, Step, Trouble, actor

_REFINE = Choice("refine", "Refine it", "The agent reads the issue again, and adapts its work.")
_LAND = Choice("land", "Land it as it is", "The issue then closes as done.")


class GuardAgain(Step, tag="outside.guard-again"):
    pass


class Read(Step, tag="outside.read"):
    pass


class TellBoard(Step, tag="outside.tell-board"):
    now: Mandate


class AskUser(Step, tag="outside.ask-user"):
    now: Mandate


@actor("check-issue")
class CheckIssue(Job):
    def start(self, ctx: Context) -> None:
        # While it waited, the settings or what the base's verify runs may have changed.
        ctx.call(Guarding(self.charge), then=GuardAgain())

    def on(self, step: Step, outcome: Message, ctx: Context) -> None:
        task = self.task(ctx)
        match step, outcome:
            case GuardAgain(), Result(None, task.work):
                ctx.rule("ticket.outside")
                read_once(ctx, ReadIssue(task.number), then=Read())
            case GuardAgain(), Result():
                ctx.finish(outcome)
            case Read(), Issue(title=title, body=body, milestone=milestone, state=state):
                # A hold or a new blocker takes effect on the board, and needs no question.
                now = Mandate(title, body, milestone, state)
                ctx.ask(names.BOARD, Sync(task.slug, (outcome,)), then=TellBoard(now))
            case AskUser(now), Decided("refine", [answer]):
                ctx.rule("word.relay")
                edit = f"The issue was edited. It now says: {now.title}\n\n{now.body}"
                event: Event = "reopen" if task.stage in FROM_ACCEPT else "refine"
                self.end(ctx, event, mandate=now, briefed=now, feedback=(edit, *answer.relayed))
            case AskUser(now), Decided("land"):
                self.end(ctx, None, mandate=now)
            case AskUser(), Decided():
                ctx.finish(outcome)
            case _, Trouble():
                self.halt(ctx, "read the issue before the landing", outcome)
            case TellBoard(now), _ if (changes := changes_to(task, now)) and not task.is_aside:
                self._ask(changes, now, ctx)
            case TellBoard(), _:
                self.end(ctx, None if task.stage in FROM_ACCEPT else "accept", issue_changed=False)

    def _ask(self, changes: list[str], now: Mandate, ctx: Context) -> None:
        task = self.task(ctx)
        choices: tuple[Choice, ...]
        if now.state != "open":
            choices = (ABORT, _LAND)
        elif "edited" in changes:
            choices = (_REFINE, _LAND, PARK, ABORT)
        else:
            choices = (_LAND, PARK, ABORT)
        event = f"{task.id} is ready to land, but somebody has {' and '.join(changes)} its issue."
        on_words = "refine" if _REFINE in choices else ""
        question = Question("scope", event, choices, choices[0].key, on_words)
        self.charge.voice.ask(ctx, f"asks whether {task.id} lands", question, then=AskUser(now))


def changes_to(task: Task, now: Mandate) -> list[str]:
    known = task.work.mandate or now
    has_happened = {
        "edited": (now.title, now.body) != (known.title, known.body),
        "moved": now.milestone not in (known.milestone, task.milestone),
        "closed": now.state not in (known.state, "open"),
    }
    return [change for change, happened in has_happened.items() if happened]
