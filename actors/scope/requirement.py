"""A new requirement gets an issue of its own, and the ticket goes on undisturbed."""

from actors.base import names
from actors.base.words import Declined, Heard
from actors.consult import describe
from actors.messages.orchestrator import Announce
from actors.ports.issues import (
    Issue,
    Issues,
    ListMilestones,
    Milestone,
    Milestones,
    PostIssue,
    SearchIssues,
)
from actors.ports.request import request
from runtime import Context, Message, Procedure, Step, Trouble, actor

MAX_TITLE = 100


class Search(Step, tag="requirement.search"):
    pass


class ReadMilestones(Step, tag="requirement.read-milestones"):
    pass


class Post(Step, tag="requirement.post"):
    milestone: Milestone


class Announcing(Step, tag="requirement.announce"):
    reply: Heard | Declined


@actor("new-requirement")
class NewRequirement(Procedure):
    """Finishes with `Heard` or `Declined`."""

    ticket: Issue
    words: str

    @property
    def title(self) -> str:
        line = self.words.strip().splitlines()[0].rstrip()
        return line if len(line) <= MAX_TITLE else f"{line[: MAX_TITLE - 1]}…"

    def start(self, ctx: Context) -> None:
        ctx.rule("scope.new")
        request(ctx, SearchIssues(self.title), then=Search())

    def on(self, step: Step, outcome: Message, ctx: Context) -> None:
        match step, outcome:
            case Search(), Issues([like, *_]):
                title = "" if like.stranger else f", “{like.title}”"  # a session may have asked
                problem = f"it looks like {names.ticket_id(like.number)}{title}"
                fix = "Correct that ticket, or begin with a line that tells them apart."
                ctx.finish(Declined(f"Nothing is filed: {problem}. {fix}"))
            case Search(), Issues():
                request(ctx, ListMilestones(), then=ReadMilestones())
            case ReadMilestones(), Milestones(milestones):
                self._post(milestones, ctx)
            case Post(milestone), Issue(number):
                slug = names.slug_of(milestone.title)
                filed = f"Filed as {names.ticket_id(number)}, in {slug}."
                if not ctx.is_alive(names.operator(slug)):
                    filed += " That does not run, so it waits until you begin it."
                ctx.call(Announce(slug), then=Announcing(Heard(filed)))
            case Post(milestone), Trouble():
                # An attempt whose reply was lost may have filed it, and then it must run.
                announce = Announce(names.slug_of(milestone.title))
                ctx.call(announce, then=Announcing(_failure(outcome, ctx)))
            case Announcing(reply), _:
                ctx.finish(reply)
            case _, Trouble():
                ctx.finish(_failure(outcome, ctx))

    def _post(self, milestones: tuple[Milestone, ...], ctx: Context) -> None:
        ticket, key = self.ticket, names.ticket_id(self.ticket.number)
        homes = [
            each for each in milestones if each.is_open and each.number >= ticket.milestone > 0
        ]
        home = min(homes, key=lambda each: each.number, default=None)
        if home is None:
            why = f"{key} has no open milestone, and none follows"
            ctx.finish(Declined(f"Nothing is filed: {why}. `huntaway add` needs none."))
            return
        body = f"{self.words}\n\nThis adds to {key}."
        blockers = (ticket.number,) if ticket.state == "open" else ()
        name, verbatim = f"requirement {ctx.next_id()}", (self.title, self.words)
        post = PostIssue(name, home.number, self.title, body, (), blockers, verbatim=verbatim)
        request(ctx, post, then=Post(home))


def _failure(trouble: Trouble, ctx: Context) -> Declined:
    ctx.rule("failure.tell")
    return Declined(f"Could not file the new issue: {describe(trouble)}")
