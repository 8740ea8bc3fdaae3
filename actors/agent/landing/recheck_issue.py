"""Looks again at the guard and the issue before a change lands, and asks about what is new."""

from actors.agent.landing.consent import Guarding
from actors.agent.work.job import ABORT, PARK, Job, Result, retold
from actors.agent.work.reread_issue import AskAboutText
from actors.base import names
from actors.base.items import Choice, Question
from actors.board.messages import Sync
from actors.board.stages import FROM_ACCEPT, Event
from actors.board.task import Mandate, Task
from actors.consult import Decided
from actors.ports.issues import Issue, ReadIssue, digest_of
from actors.ports.request import read_once
from runtime import Context, Done, Message, Step, Trouble, actor

_REFINE = Choice("refine", "Refine it", "The agent reads the issue again, and adapts its work.")
_LAND = Choice("land", "Land it as it is", "The issue then closes as done.")
_HEAR = Choice("hear", "Check it again", "The change is held to what was said since its review.")


class GuardAgain(Step, tag="outside.guard-again"):
    pass


class Read(Step, tag="outside.read"):
    pass


class TellBoard(Step, tag="outside.tell-board"):
    now: Mandate
    issue: Issue | None = None


class AskAboutStranger(Step, tag="outside.ask-about-stranger"):
    pass


class AskAboutNews(Step, tag="outside.ask-about-news"):
    voices: tuple[str, ...]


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
                ctx.ask(names.BOARD, Sync(task.slug, (outcome,)), then=TellBoard(now, outcome))
            case AskUser(now), Decided("refine", [answer]):
                ctx.rule("word.relay")
                edit = f"The issue was edited. It now says: {now.title}\n\n{now.body}"
                event: Event = "reopen" if task.stage in FROM_ACCEPT else "refine"
                self.end(ctx, event, mandate=now, briefed=now, feedback=(edit, *answer.relayed))
            case AskUser(now), Decided("land"):
                self.end(ctx, None, mandate=now)
            case AskAboutNews(), Decided("hear"):
                self._go_back(ctx)
            case AskAboutNews(voices), Decided("land"):
                self.end(ctx, None, reviewed_voices=voices)
            case AskAboutStranger(), Done():
                self.end(ctx, None)
            case AskUser() | AskAboutNews() | AskAboutStranger(), Decided():
                ctx.finish(outcome)
            case _, Trouble():
                self.halt(ctx, "read the issue before the landing", outcome)
            case TellBoard(now), _ if (deeds := _deeds(task, now)) and not task.is_aside:
                self._ask(deeds, now, ctx)
            case TellBoard(issue=Issue() as issue), _ if task.unseen and not task.is_aside:
                ctx.call(AskAboutText(self.charge, issue), then=AskAboutStranger())
            case TellBoard(), _ if task.has_news and not task.is_aside:
                self._hear(ctx)
            case TellBoard(), _:
                self.end(ctx, None if task.stage in FROM_ACCEPT else "accept", issue_changed=False)

    def _hear(self, ctx: Context) -> None:
        """Sessions and scripts comment under a writer's name too, so the rounds are counted."""
        task = self.task(ctx)
        if task.work.late_voices < self.charge.config.limits.review_loops:
            self._go_back(ctx)
            return
        event = "\n".join(
            (f"{task.id} is ready to land, but its issue has news again.", *_news(task))
        )
        question = Question("user-only", event, (_HEAR, _LAND, PARK, ABORT), _HEAR.key)
        topic = f"asks whether {task.id} lands"
        self.charge.voice.ask(ctx, topic, question, then=AskAboutNews(task.voices))

    def _go_back(self, ctx: Context) -> None:
        """The reviewer says whether the change meets the news, so a mere thanks costs one turn."""
        ctx.rule("forge.voices")
        task = self.task(ctx)
        work = task.work
        # From its accept on, the only way back to a review leads through the author.
        requests = (*work.requests, *_news(task)) if task.stage in FROM_ACCEPT else work.requests
        late = work.late_voices + 1
        self.end(ctx, None, reviewed="", requests=requests, late_voices=late, issue_changed=False)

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


def _news(task: Task) -> tuple[str, ...]:
    unread = (
        each for each in task.comments if digest_of(each.text) not in task.work.reviewed_voices
    )
    return tuple(map(retold, unread)) or ("The issue has been edited. Read it again.",)


def changes_to(task: Task, now: Mandate) -> bool:
    """Whether its agent must look at the issue before it lands."""
    return task.has_news or bool(_deeds(task, now))


def _deeds(task: Task, now: Mandate) -> list[str]:
    known = task.work.mandate or now
    has_happened = {
        "edited": not task.stranger and (now.title, now.body) != (known.title, known.body),
        "moved": now.milestone not in (known.milestone, task.milestone),
        "closed": now.state not in (known.state, "open"),
    }
    return [change for change, happened in has_happened.items() if happened]
