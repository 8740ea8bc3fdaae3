"""Reads the issue before a session is given work, and asks if it is closed or its text unseen."""

from msgspec.structs import replace

from actors.agent.work.job import ABORT, PARK, Charge, Job
from actors.base import names
from actors.base.items import Choice, Question
from actors.board.messages import RuleOnText, Sync
from actors.board.stages import Stage
from actors.board.task import TASKS, Mandate, Task
from actors.board.tickets.sync import is_old_news
from actors.consult import Decided
from actors.ports.files import Draft, WriteDraft
from actors.ports.issues import Issue, IssueState, ReadIssue
from actors.ports.request import read_once, request
from actors.session.tabs import TABS
from runtime import Context, Done, Message, Procedure, Step, Trouble, actor

TEXT_SHOWN = 3_000  # characters in a question. A longer text goes into a file

_GO_ON = Choice("go-on", "Go on all the same", "It is built, and lands like any other.")
_BUILD = Choice("build", "Build it as it reads", "The sessions get this text.")
_KEEP = Choice("keep", "Keep the earlier text", "The sessions do not hear of this edit.")


class Read(Step, tag="reread-issue.read"):
    pass


class TellBoard(Step, tag="reread-issue.tell-board"):
    issue: Issue


class AskAboutClose(Step, tag="reread-issue.ask-about-close"):
    issue: Issue


class AskAboutStranger(Step, tag="reread-issue.ask-about-stranger"):
    pass


@actor("reread-issue")
class RereadIssue(Job):
    """Ends with the work as it was if the command may begin."""

    def start(self, ctx: Context) -> None:
        read_once(ctx, ReadIssue(self.task(ctx).number), then=Read())

    def on(self, step: Step, outcome: Message, ctx: Context) -> None:
        task = self.task(ctx)
        match step, outcome:
            case Read(), Issue() if is_old_news(outcome, task, ctx) and not task.unseen:
                self.end(ctx, None)
            case Read(), Issue():
                ctx.ask(names.BOARD, Sync(None, (outcome,)), then=TellBoard(outcome))
            case Read(), Trouble() if self._has_its_session(task, ctx) and not task.unseen:
                self.end(ctx, None)  # an outage of the tracker stops no work that is under way
            case _, Trouble():
                self.halt(ctx, "read the issue before a session starts", outcome)
            case TellBoard(issue), _ if is_newly_closed(issue.state, task) and not task.is_aside:
                self._ask_about_close(issue, ctx)
            case TellBoard(issue), _ if task.unseen and not task.is_aside:
                ctx.call(AskAboutText(self.charge, issue), then=AskAboutStranger())
            case TellBoard(), _:
                self.end(ctx, None)
            case AskAboutClose(issue), Decided("go-on"):
                known = task.work.mandate or Mandate(task.title, task.body, task.milestone)
                self.end(ctx, None, mandate=replace(known, state=issue.state))
            case AskAboutStranger(), Done():
                self.start(ctx)  # it may have been edited again meanwhile
            case _, Decided():
                ctx.finish(outcome)

    def _has_its_session(self, task: Task, ctx: Context) -> bool:
        seat = self.charge.reviewer if task.stage == Stage.REVIEWING else self.charge.author
        return seat(task).name in ctx.read(TABS)

    def _ask_about_close(self, issue: Issue, ctx: Context) -> None:
        ctx.rule("ticket.outside")
        task = self.task(ctx)
        event = f"{task.id} is under way, but somebody has closed its issue."
        question = Question("scope", event, (ABORT, _GO_ON), ABORT.key)
        topic = f"asks whether {task.id} goes on"
        self.charge.voice.ask(ctx, topic, question, then=AskAboutClose(issue))


def is_newly_closed(state: IssueState, task: Task) -> bool:
    """And the user has not yet said to go on."""
    known = task.work.mandate
    return state not in ("open", known and known.state)


# Shows the user a stranger's text, as the sessions would get it.


class SaveText(Step, tag="stranger.save-text"):
    pass


class AskUser(Step, tag="stranger.ask-user"):
    pass


class Record(Step, tag="stranger.record"):
    pass


class Apply(Step, tag="stranger.apply"):
    pass


@actor("ask-about-text")
class AskAboutText(Procedure):
    """Finishes with `Done` once the board has the user's word, with `Decided`, or with trouble."""

    charge: Charge
    issue: Issue

    def start(self, ctx: Context) -> None:
        ctx.rule("forge.voices")
        text = f"{self.issue.title}\n\n{self.issue.body}".strip()
        if len(text) > TEXT_SHOWN:
            draft = WriteDraft(self.charge.voice.slug, f"issue-{self.issue.number}", text)
            request(ctx, draft, then=SaveText())
        else:
            self._ask("\n".join(f"> {line}".rstrip() for line in text.splitlines()), "", ctx)

    def on(self, step: Step, outcome: Message, ctx: Context) -> None:
        issue = self.issue
        match step, outcome:
            case SaveText(), Draft(path=path):
                self._ask(f"It is too long to show here: {path}", path, ctx)
            case AskUser(), Decided("build" | "keep" as choice):
                ruling = RuleOnText(issue.number, issue.wording, approved=choice == "build")
                ctx.ask(names.BOARD, ruling, then=Record())
            case Record(), Done():
                ctx.ask(names.BOARD, Sync(None, (issue,)), then=Apply())
            case Apply(), _ if not isinstance(outcome, Trouble):
                ctx.finish()
            case _:
                ctx.finish(outcome)

    def _ask(self, shown: str, draft: str, ctx: Context) -> None:
        task = ctx.read(TASKS)[self.charge.task]
        was_built = bool(task.work.plans)
        why = "Its text has changed" if was_built else "You have not approved this text"
        event = f"{task.id} is by @{self.issue.stranger}, who has no write access. {why}.\n{shown}"
        choices = (_BUILD, _KEEP, PARK, ABORT) if was_built else (_BUILD, PARK, ABORT)
        # Whoever takes a recommendation unread must not thereby approve the text.
        question = Question("user-only", event, choices, (_KEEP if was_built else PARK).key)
        topic = f"asks you to read {task.id}"
        self.charge.voice.ask(ctx, topic, question, then=AskUser(), draft=draft)
