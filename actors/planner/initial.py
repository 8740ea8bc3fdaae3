"""The initial planning: draft, search for duplicates, get approval, post."""

import attrs

from actors.base import names
from actors.base.items import Choice, Question
from actors.consult import RETRY, Decided, Voice, describe
from actors.messages.planner import PlanningDone, PlanningEnds
from actors.messages.session import Instruct
from actors.planner.drafts import (
    REDRAFTS,
    DraftError,
    as_text,
    failed_check,
    in_brief,
    posting_order,
    without_strangers_text,
)
from actors.ports.files import Draft, WriteDraft
from actors.ports.instructions import DraftIssues, Drafts, IssueDraft
from actors.ports.issues import Issue, Issues, ListIssues, Milestone, PostIssue, SearchIssues
from runtime import Context, Done, Failed, Message, Procedure, Step, Trouble, actor

_START = Choice("start", "Post them all", "Each draft becomes an issue, and the work starts.")
_START_NEW = Choice(
    "start-new", "Post the new ones", "A likely duplicate stands in for its draft. The work starts."
)
_POST = Choice("post", "Post and keep planning", "Each draft becomes an issue. Nothing starts yet.")
_POST_NEW = Choice(
    "post-new", "Keep planning with the new ones", "Only those are posted. Nothing starts yet."
)
_CHANGE = Choice("change", "Change them", "Add a colon and say how. The planner drafts again.")
_REJECT = Choice("reject", "Reject them", "Nothing is posted.")
_MORE = Choice("more", "Draft more", "Add a colon and say what. The planner drafts it.")
_END = Choice("end", "End the planning", "The orchestrator starts on the posted issues.")


class ReadExisting(Step, tag="initial.read-existing"):
    interrupts = (PlanningEnds,)

    feedback: tuple[str, ...]


class AwaitDrafts(Step, tag="initial.await-drafts"):
    interrupts = (PlanningEnds,)


class Search(Step, tag="initial.search"):
    draft: int


class Save(Step, tag="initial.save"):
    pass


class AskApproval(Step, tag="initial.ask-approval"):
    pass


class Post(Step, tag="initial.post"):
    draft: int
    batch: int


class AskNext(Step, tag="initial.ask-next"):
    interrupts = (PlanningEnds,)


@actor("initial-planning")
class InitialPlanning(Procedure):
    """Finishes with `PlanningDone`."""

    voice: Voice
    milestone: Milestone
    outline: str = ""
    ending: bool = False
    attempt: int = 1
    drafts: tuple[IssueDraft, ...] = ()
    duplicates: dict[int, int] = attrs.Factory(dict)  # from a draft to an issue like it
    issues: dict[int, int] = attrs.Factory(dict)  # from a draft to its issue

    def start(self, ctx: Context) -> None:
        self._draft((), ctx)

    def receive(self, message: Message, ctx: Context) -> None:
        if isinstance(message, PlanningEnds):
            # Drafts are under way, and the user's approval of them may be on its way too.
            self.ending = True
            ctx.reply(Done())
            self.voice.report(ctx, "ends the planning once its drafts are posted or rejected")
        else:
            super().receive(message, ctx)

    def on(self, step: Step, outcome: Message, ctx: Context) -> None:
        match step, outcome:
            case _, PlanningEnds():
                ctx.reply(Done())
                ctx.finish(PlanningDone())
            case ReadExisting(feedback), Issues(existing):
                self._instruct(feedback, existing, ctx)
            case AwaitDrafts(), Drafts(drafts, planning_ends):
                ctx.rule("planning.draft")
                self.ending |= planning_ends
                self._check(drafts, ctx)

            case Search(draft), Issues(found):
                if found:
                    self.duplicates[draft] = found[0].number
                self._search(draft + 1, ctx)
            case Save(), Draft(problems=problems) if problems:
                self._send_back(failed_check(problems), ctx)
            case Save(), Draft(path):
                self._seek_approval(path, ctx)

            case AskApproval(), Decided("start" | "start-new" | "post" | "post-new" as choice):
                self.ending |= choice in ("start", "start-new")
                self.issues = dict(self.duplicates) if choice in ("start-new", "post-new") else {}
                self._post(ctx.next_id(), ctx)
            case Post(draft, batch), Issue(number):
                self.issues[draft] = number
                self._post(batch, ctx)
            case AskApproval() | AskNext(), Decided("change" | "more", [answer]):
                ctx.rule("word.relay")
                self._draft(answer.relayed, ctx)
            case AskApproval(), Decided():
                self._ask_next("Nothing was posted.", ctx)

            case AskNext(), Decided("retry"):
                self._draft((), ctx)
            case AskNext(), Decided():
                ctx.finish(PlanningDone())
            case AskNext(), Trouble():
                ctx.finish(outcome)
            case _, Trouble():
                self._ask_after(outcome, ctx)

    def _draft(self, feedback: tuple[str, ...], ctx: Context, attempt: int = 1) -> None:
        self.attempt = attempt
        listing = ListIssues(self.milestone.number)
        self.voice.ask_or_escalate(ctx, listing, "read the tickets", then=ReadExisting(feedback))

    def _instruct(
        self, feedback: tuple[str, ...], existing: tuple[Issue, ...], ctx: Context
    ) -> None:
        title, description = self.milestone.title, self.milestone.description
        were_posted = bool(self.drafts) and len(self.issues) == len(self.drafts)
        instruction = DraftIssues(
            title,
            description,
            feedback,
            as_text(self.drafts),
            were_posted,
            in_brief(map(without_strangers_text, existing)),
            self.outline,
        )
        session = names.session_actor(self.voice.name)
        ctx.ask(session, Instruct(instruction), then=AwaitDrafts())

    def _check(self, drafts: tuple[IssueDraft, ...], ctx: Context) -> None:
        try:
            posting_order(drafts)
        except DraftError as error:
            self._send_back(str(error), ctx)
            return
        self.drafts, self.duplicates, self.issues = drafts, {}, {}
        if drafts:
            self._search(1, ctx)
        else:
            self._ask_next("The planner has no more drafts.", ctx)

    def _send_back(self, problem: str, ctx: Context) -> None:
        if self.attempt < REDRAFTS:
            self._draft((problem,), ctx, self.attempt + 1)
        else:
            self._ask_after(Failed(problem), ctx)

    def _search(self, draft: int, ctx: Context) -> None:
        if draft <= len(self.drafts):
            search = SearchIssues(self.drafts[draft - 1].title)
            self.voice.ask_or_escalate(ctx, search, "search for duplicates", then=Search(draft))
        else:
            write = WriteDraft(self.voice.slug, "issues", as_text(self.drafts))
            self.voice.ask_or_escalate(ctx, write, "save the drafts", then=Save())

    def _seek_approval(self, path: str, ctx: Context) -> None:
        count = len(self.drafts)
        lines = [f"The planner has drafted {count} issue{'s' * (count != 1)}:"]
        for number, draft in enumerate(self.drafts, 1):
            like = self.duplicates.get(number)
            remark = f" (looks like {names.ticket_id(like)})" if like else ""
            lines.append(f"{number}. {draft.title}{remark}")
        choices: tuple[Choice, ...] = (_START, _CHANGE, _REJECT, _POST)
        if self.duplicates:
            choices = (_START_NEW, *choices, _POST_NEW)
        question = Question("user-only", "\n".join(lines), choices, choices[0].key, "change")
        self.voice.ask(
            ctx, "asks you to approve its drafts", question, then=AskApproval(), draft=path
        )

    def _post(self, batch: int, ctx: Context) -> None:
        number = next((n for n in posting_order(self.drafts) if n not in self.issues), None)
        if number is None:
            self._ask_next("The approved drafts are posted.", ctx)
            return
        draft = self.drafts[number - 1]
        blockers = (*draft.blocked_by, *(self.issues[other] for other in draft.after))
        post = PostIssue(
            f"draft {batch}.{number}",
            self.milestone.number,
            draft.title,
            draft.body,
            draft.files,
            blockers,
            draft.priority,
        )
        self.voice.ask_or_escalate(ctx, post, f"post draft {number}", then=Post(number, batch))

    def _ask_next(self, event: str, ctx: Context) -> None:
        if self.ending:
            ctx.finish(PlanningDone())
        else:
            question = Question("user-only", event, (_END, _MORE), "end", on_words="more")
            self.voice.ask(ctx, "asks whether the planning is done", question, then=AskNext())

    def _ask_after(self, trouble: Trouble, ctx: Context) -> None:
        ctx.rule("failure.tell")
        self.ending = False  # the user now says whether it ends
        event = f"The drafts did not go through: {describe(trouble)}"
        question = Question("user-only", event, (RETRY, _END), "retry")
        self.voice.ask(ctx, "could not finish its drafts", question, then=AskNext())
