"""Turns findings into issues: posted, merged into an open issue, or dropped."""

import attrs
from msgspec.structs import replace

from actors.base import names
from actors.base.items import Choice, Kind, Question, Raise
from actors.base.words import Declined, Heard
from actors.board.messages import Amend, MarkUnvetted, Refused
from actors.board.task import IN_FLIGHT, STARTABLE, TASKS
from actors.consult import RETRY, Decided, Voice, describe
from actors.messages.planner import Posted
from actors.messages.session import Instruct
from actors.planner.drafts import REDRAFTS, as_finding, as_text, failed_check, in_brief
from actors.ports.files import Draft, WriteDraft
from actors.ports.instructions import Proposal, Proposals, SortFindings
from actors.ports.issues import (
    Comment,
    Commented,
    Issue,
    Issues,
    Milestone,
    PostIssue,
    SearchIssues,
)
from actors.scope import ScopeChange
from runtime import Context, Data, Done, Message, Procedure, Step, Table, Trouble, actor

_ACCEPT = Choice("accept", "Accept it", "It is posted as drafted.")
_CHANGE = Choice("change", "Change it", "Add a colon and say how. The planner drafts it again.")
_REJECT = Choice("reject", "Reject it", "The finding is dropped.")
_GIVE_UP = Choice("give-up", "Give up", "The findings are left to you, in a report.")

_BY_GRAVITY = ("fix", "feature", "design", "scope", "security")


class Pending(Data, tag="findings.pending"):
    """A proposal that waits on the user. It outlives the planner that made it."""

    proposal: Proposal


PENDING = Table("pending-proposals", Pending, writers=["sort-findings", "planner"])


class AwaitProposals(Step, tag="findings.await-proposals"):
    pass


class AskRetry(Step, tag="findings.ask-retry"):
    pass


class Search(Step, tag="findings.search"):
    proposal: Proposal


class Save(Step, tag="findings.save"):
    proposal: Proposal
    ref: str


class AwaitRedraft(Step, tag="findings.await-redraft"):
    proposal: Proposal


class Forewarn(Step, tag="findings.forewarn"):
    proposal: Proposal


class Publish(Step, tag="findings.publish"):
    proposal: Proposal


class PassOn(Step, tag="findings.pass-on"):
    proposal: Proposal


@actor("sort-findings")
class Sorting(Procedure):
    """Finishes with `Posted`. What needs approval is raised, and does not hold it up."""

    voice: Voice
    milestone: Milestone
    findings: tuple[str, ...] = ()
    approved: Proposal | None = None
    redrafts: Proposal | None = None  # what the user asked to have changed
    is_vetted: bool = False  # a person has approved it, and not recommendation mode
    proposals: list[Proposal] = attrs.Factory(list)
    attempt: int = 1  # at the draft in hand
    posted: list[int] = attrs.Factory(list)
    outcomes: list[str] = attrs.Factory(list)

    def start(self, ctx: Context) -> None:
        if self.approved:
            self._publish(self.approved, ctx)
        else:
            self._instruct(self.findings, AwaitProposals(), ctx)

    def on(self, step: Step, outcome: Message, ctx: Context) -> None:
        match step, outcome:
            case AwaitProposals(), Proposals(proposals):
                self.proposals = [_as_grave(each, self.redrafts or each) for each in proposals]
                if len(proposals) < len(self.findings):
                    self.outcomes += "Not all of these got a proposal:", *self.findings
            case AwaitProposals(), Trouble():
                ctx.rule("failure.tell")
                question = Question("user-only", describe(outcome), (RETRY, _GIVE_UP), "retry")
                self.voice.ask(ctx, "could not sort its findings", question, then=AskRetry())
                return None
            case AskRetry(), Decided("retry"):
                return self.start(ctx)
            case AskRetry(), _:
                self.outcomes += "Not sorted:", *self.findings

            case Search(proposal), Issues([like, *_]):
                return self._save(replace(proposal, action="merge", into=like.number), ctx)
            case Search(proposal), Issues():
                return self._save(proposal, ctx)
            case Save(proposal), Draft(problems=problems) if problems:
                return self._send_back(proposal, failed_check(problems), ctx)
            case AwaitRedraft(before), Proposals([proposal, *_]):
                self.proposals.insert(0, _as_grave(proposal, before))
                return self._next(ctx, self.attempt + 1)
            case Save(Proposal("post", kind="fix") as proposal), Draft() if not self.redrafts:
                return self._publish(proposal, ctx)
            case Save(proposal, ref), Draft(path):
                self._raise(proposal, ref, path, ctx)

            case Forewarn(proposal), Done():
                return self._post(proposal, ctx)
            case Publish(proposal), Issue(number):
                if not self.is_vetted:
                    ctx.send(names.BOARD, MarkUnvetted(proposal.draft.title, number))
                self.posted.append(number)
                self.outcomes.append(f"Posted {names.ticket_id(number)}: {proposal.draft.title}")
            case Publish(proposal), Commented():
                # An agent reads the text of its issue, but not the comments.
                into, line = names.ticket_id(proposal.into), f"A finding: {as_finding(proposal)}"
                ctx.ask(names.BOARD, Amend(into, (line,)), then=PassOn(proposal))
                return None
            case PassOn(proposal), Declined(why) | Refused("too_late" | "too_large", why):
                self.outcomes.append(f"Not taken up: {as_finding(proposal)}\n{why}")
            case PassOn(proposal), Heard() | Done() | Refused():
                into = names.ticket_id(proposal.into)
                self.outcomes.append(f"Added to {into}: {proposal.draft.title}")
            case Search() | Save() | AwaitRedraft() | Forewarn() | Publish() | PassOn(), _:
                self.outcomes.append(f"Not posted: {as_finding(step.proposal)}")
        return self._next(ctx)

    def _instruct(self, findings: tuple[str, ...], then: Step, ctx: Context) -> None:
        tasks, slug = ctx.read(TASKS), self.voice.slug
        existing = in_brief(
            Issue(
                each.number,
                each.milestone,
                each.title,
                each.body,
                each.files,
                stranger=each.stranger,
            )
            for each in (*tasks.find(IN_FLIGHT, slug), *tasks.find(STARTABLE, slug))
            if not each.has_landed
        )
        instruction = Instruct(SortFindings(self.milestone.title, findings, existing))
        ctx.ask(names.session_actor(self.voice.name), instruction, then=then)

    def _send_back(self, proposal: Proposal, problem: str, ctx: Context) -> None:
        finding = f"{as_finding(proposal)}\n{problem}"
        if self.attempt < REDRAFTS:
            self._instruct((finding,), AwaitRedraft(proposal), ctx)
        else:
            self.outcomes.append(f"Not posted: {finding}")
            self._next(ctx)

    def _next(self, ctx: Context, attempt: int = 1) -> None:
        self.attempt = attempt
        while self.proposals:
            ctx.rule("planning.findings")
            proposal = self.proposals.pop(0)
            if proposal.action == "post":
                search = SearchIssues(proposal.draft.title)
                self.voice.ask_or_escalate(
                    ctx, search, "search for duplicates", then=Search(proposal)
                )
                return
            if proposal.action == "merge":
                self._save(proposal, ctx)
                return
            self.outcomes.append(f"Dropped: {proposal.draft.title} ({proposal.draft.body})")
        if self.outcomes:
            self.voice.report(ctx, "has handled findings", "\n".join(self.outcomes))
        ctx.finish(Posted(tuple(self.posted)))

    def _save(self, proposal: Proposal, ctx: Context) -> None:
        ref = f"finding-{ctx.next_id()}"
        write = WriteDraft(self.voice.slug, ref, as_text((replace(proposal.draft, after=()),)))
        self.voice.ask_or_escalate(ctx, write, "save a draft", then=Save(proposal, ref))

    def _raise(self, proposal: Proposal, ref: str, path: str, ctx: Context) -> None:
        merges = proposal.action == "merge"
        what = f"a comment on {names.ticket_id(proposal.into)}" if merges else "a new issue"
        event = f"The planner proposes {what}: {proposal.draft.title}"
        choices = (_ACCEPT, _CHANGE, _REJECT)
        question = Question(_kind_of(proposal, ctx), event, choices, "accept", on_words="change")
        item = Raise(self.voice.name, f"proposes {what}", "", (question,), path, ref=ref)
        ctx.write(PENDING).put(ref, Pending(proposal))
        ctx.send(names.planner(self.voice.slug), item)  # the answer must find someone who lasts

    def _publish(self, proposal: Proposal, ctx: Context) -> None:
        draft = proposal.draft
        text = f"{draft.title}\n\n{draft.body}"
        if _is_under_way(proposal, ctx):
            into, voice = names.ticket_id(proposal.into), self.voice
            change = ScopeChange(voice, into, text, is_new=False, requester=voice.name)
            ctx.call(change, then=PassOn(proposal))
        elif proposal.action == "merge":
            comment = Comment(_new_key(ctx), proposal.into, text)
            self.voice.ask_or_escalate(
                ctx, comment, "add a finding to its issue", then=Publish(proposal)
            )
        elif self.is_vetted:
            self._post(proposal, ctx)
        else:
            ctx.ask(names.BOARD, MarkUnvetted(draft.title), then=Forewarn(proposal))

    def _post(self, proposal: Proposal, ctx: Context) -> None:
        key, draft = _new_key(ctx), proposal.draft
        number, files, blockers = self.milestone.number, draft.files, draft.blocked_by
        post = PostIssue(key, number, draft.title, draft.body, files, blockers, draft.priority)
        self.voice.ask_or_escalate(ctx, post, "post a finding", then=Publish(proposal))


def _new_key(ctx: Context) -> str:
    return f"finding {ctx.next_id()}"


def _as_grave(proposal: Proposal, before: Proposal) -> Proposal:
    """A new draft must not get past the user by calling itself a lesser kind."""
    return replace(proposal, kind=max(proposal.kind, before.kind, key=_BY_GRAVITY.index))


def _kind_of(proposal: Proposal, ctx: Context) -> Kind:
    """Of its question. Recommendation mode may settle only one of design."""
    if _is_under_way(proposal, ctx) or proposal.kind == "scope":
        return "scope"
    return "security" if proposal.kind == "security" else "design"


def _is_under_way(proposal: Proposal, ctx: Context) -> bool:
    """It goes into a ticket that has begun, and so changes that ticket's scope."""
    ticket = ctx.read(TASKS).get(names.ticket_id(proposal.into))
    return proposal.action == "merge" and ticket is not None and bool(ticket.started)
