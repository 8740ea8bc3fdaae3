"""Finds or drafts the milestone of a slug. Only the user's approval posts it."""

from actors.base.items import Choice, Question
from actors.base.names import slug_of
from actors.base.words import Begin
from actors.consult import Decided, Voice
from actors.ports.files import Draft, WriteDraft
from actors.ports.issues import ListMilestones, Milestone, Milestones, PostMilestone
from runtime import Context, Message, Procedure, Step, actor

_APPROVE = Choice("approve", "Approve it", "The planner starts on its issues.")
_RUN = Choice("run", "Run its tickets", "There is no planning; the orchestrator starts.")
_CHANGE = Choice("change", "Change it", "You give a new title and description.")
_WAIT = Choice("wait", "Not now", "Nothing is posted, and nothing starts.")


class Opened(Message, tag="opening.opened"):
    milestone: Milestone
    needs_planning: bool
    outline: str = ""


def titled(begin: Begin, milestones: tuple[Milestone, ...]) -> Milestone | None:
    """The open milestone that the word names. Several may share a slug: Docs 1, Docs 2."""
    ours = (each for each in milestones if each.is_open and slug_of(each.title) == begin.slug)
    return next((each for each in ours if each.title.casefold() == begin.title.casefold()), None)


class Search(Step, tag="opening.search"):
    pass


class Confirm(Step, tag="opening.confirm"):
    milestone: Milestone


class AskForText(Step, tag="opening.ask-for-text"):
    description: str  # stands if the user gives only a title


class Save(Step, tag="opening.save"):
    title: str


class AskApproval(Step, tag="opening.ask-approval"):
    title: str
    description: str


class Post(Step, tag="opening.post"):
    pass


@actor("opening")
class Opening(Procedure):
    """Finishes with `Opened`, or with anything else if nothing is to start."""

    voice: Voice
    begin: Begin

    def start(self, ctx: Context) -> None:
        ctx.rule("milestone.find")
        self.voice.ask_or_escalate(ctx, ListMilestones(), "read the milestones", then=Search())

    def on(self, step: Step, outcome: Message, ctx: Context) -> None:
        match step, outcome:
            case Search(), Milestones(milestones):
                ours = [each for each in milestones if slug_of(each.title) == self.voice.slug]
                first = max(ours, key=lambda each: each.is_open, default=None)
                found = titled(self.begin, milestones) or first
                # A post goes to the slug's first milestone, so no other can be changed from here.
                self._found(found, ctx, may_change=found == first)

            case Confirm(milestone), Decided("approve" | "run" as choice):
                ctx.rule("milestone.approve" if choice == "approve" else "planning.skip")
                ctx.finish(Opened(milestone, choice == "approve", self.begin.outline))
            case Confirm(Milestone(description=old)) | AskApproval(_, old), Decided("change"):
                self._ask_for_text("A title alone keeps the description.", old, ctx)
            case AskForText(old), Decided(_, [answer]) if answer.by == "user":
                title, _, description = answer.words[-1].strip().partition("\n")
                self._draft(title.strip(), description.strip() or old, ctx)

            case Save(), Draft(_, description, problems) if problems:
                event = f"The description does not pass the draft check: {problems}"
                self._ask_for_text(event, description, ctx)
            case Save(title), Draft(path, description):
                self._seek_approval(AskApproval(title, description), path, ctx)

            case AskApproval(title, description), Decided("approve"):
                ctx.rule("milestone.approve")
                post = PostMilestone(title, description, verbatim=(title, description))
                self.voice.ask_or_escalate(ctx, post, "post the milestone", then=Post())
            case Post(), Milestone():
                ctx.finish(Opened(outcome, needs_planning=True, outline=self.begin.outline))
            case _:
                ctx.rule("milestone.wait")
                ctx.finish(outcome)

    def _found(self, milestone: Milestone | None, ctx: Context, *, may_change: bool) -> None:
        if milestone is None and self.begin.title:
            self._draft(self.begin.title, self.begin.description, ctx)
        elif milestone is None:
            self._ask_for_text(f"No milestone has the slug {self.voice.slug}.", "", ctx)
        elif not milestone.is_open:
            ctx.rule("milestone.confirm")
            self.voice.report(ctx, f"starts nothing, since “{milestone.title}” is closed")
            ctx.finish()
        elif milestone.open_issues and self.begin.skip_planning:
            ctx.rule("planning.skip")
            ctx.finish(Opened(milestone, needs_planning=False))
        else:
            ctx.rule("milestone.confirm")
            event = f"Is “{milestone.title}” still right?\n{milestone.description}".rstrip()
            run, change = [_RUN] * bool(milestone.open_issues), [_CHANGE] * may_change
            choices, on_words = (_APPROVE, *run, *change, _WAIT), "change" if change else "wait"
            question = Question("user-only", event, choices, "approve", on_words)
            self.voice.ask(
                ctx, "asks you to confirm the milestone", question, then=Confirm(milestone)
            )

    def _seek_approval(self, step: AskApproval, path: str, ctx: Context) -> None:
        summary = step.description.partition("\n")[0]
        event = f"The milestone would be posted as “{step.title}”. {summary}".rstrip()
        choices = (_APPROVE, _CHANGE, _WAIT)
        question = Question("user-only", event, choices, "approve", on_words="change")
        self.voice.ask(ctx, "asks you to approve the milestone", question, then=step, draft=path)

    def _ask_for_text(self, event: str, description: str, ctx: Context) -> None:
        question = Question("user-only", f"{event} Give the title, and below it the description.")
        self.voice.ask(ctx, "needs the milestone's text", question, then=AskForText(description))

    def _draft(self, title: str, description: str, ctx: Context) -> None:
        ctx.rule("milestone.draft")
        slug = self.voice.slug
        if slug_of(title) != slug:
            title = f"{slug.upper()} — {title}"
        write = WriteDraft(slug, "milestone", description)
        self.voice.ask_or_escalate(ctx, write, "save the description", then=Save(title))
