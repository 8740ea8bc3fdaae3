"""An open pull request: its checks, what people say or do there, and the word to merge it."""

from actors.agent.landing.ci import WAIT_AGAIN
from actors.agent.landing.consent import why_it_waits, with_their_word
from actors.agent.landing.pull import (
    PullChanged,
    WatchPull,
    WatchStanding,
    is_ours,
    occasion_of,
    unheard,
)
from actors.agent.landing.verdict import NoVerdict, WatchChecks
from actors.agent.landing.wording import as_edited_by_hand
from actors.agent.work.job import ABORT, PARK, Job, sent_back
from actors.base.items import Choice, Kind, Question
from actors.base.wording import MAX_LISTED, bullets, some_of
from actors.board.findings import DISMISSED, in_full
from actors.board.task import Task, base_of
from actors.consult import Decided
from actors.ports.forge import Checks, Pull, ReadPull, ReadStanding, Standing
from actors.ports.request import read_once
from runtime import Context, Elapsed, Failed, Message, Step, Trouble, actor

_MERGE = Choice("merge", "Merge it for me", "huntaway merges it, after an update if need be.")
_CHANGE = Choice("change", "Change it", "Say how, and the agent refines it.")
_RETURN = Choice("refine", "Give it to the agent", "It refines, with whatever you say here.")
_PASS_OVER = Choice("pass-over", "Go on all the same", "The agent does not hear of it.")
_NO_CHECKS = Choice("no-checks", "Go on without CI", "This head counts as checked.")
_OPEN_ANOTHER = Choice("open", "Open another", "The same branch gets a new pull request.")
_LOOK_AGAIN = Choice("look", "Look again", "huntaway goes on if those commits are gone.")
_WAIT_ON = Choice("look", "Look again", "huntaway goes on waiting if it is still open.")
_ASK_AGAIN = Choice("look", "Look again", "huntaway merges it if GitHub allows that by now.")


class Look(Step, tag="peer-review.look"):
    pass


class Watchful(Step):
    """News of the pull request ends the step, and so withdraws its question."""

    interrupts = (PullChanged,)


class AwaitHead(Watchful, tag="peer-review.await-head"):
    pass


class AwaitChecks(Watchful, tag="peer-review.await-checks"):
    pass


class LookAtStanding(Watchful, tag="peer-review.look-at-standing"):
    is_waived: bool = False


class AskUser(Watchful, tag="peer-review.ask-user"):
    feedback: tuple[str, ...] = ()
    heard: tuple[str, ...] = ()


@actor("peer-review")
class PeerReview(Job):
    def start(self, ctx: Context) -> None:
        read_once(ctx, ReadPull(self.task(ctx).work.pull), then=Look())

    def on(self, step: Step, outcome: Message, ctx: Context) -> None:
        task, config = self.task(ctx), self.charge.config
        work = task.work
        match step, outcome:
            case Look(), Pull():
                ctx.spawn(f"{ctx.name}/watch", WatchPull(ctx.name, outcome, config.waits.poll))
                self._consider(outcome, ctx)
            case _, PullChanged(pull):
                self._consider(pull, ctx)
            case AwaitHead(), Elapsed():
                late = Failed(f"{work.pull_url} does not show {work.pull_head}")
                self.halt(ctx, "find the pushed head", late, published="")

            case AwaitChecks(), Checks("failed", detail):
                self._checks_failed(detail, ctx)
            case (AwaitChecks(), Checks()) | (AskUser(), Decided("no-checks")):
                self._checks_passed(ctx, is_waived=isinstance(outcome, Decided))
            case LookAtStanding(is_waived), Standing(lacks=""):
                self._clear(ctx, is_waived=is_waived)
            case LookAtStanding(), Standing(lacks=lacks):
                self._await_others(lacks, ctx)
            case AwaitChecks(), NoVerdict(problem):
                self._ask(
                    "has no green checks", f"Its checks {problem}", ctx, WAIT_AGAIN, _NO_CHECKS
                )

            case AskUser(feedback, heard), Decided("refine" | "change", [answer]):
                ctx.rule("word.relay")
                reasons = feedback or ("The user sends the pull request back.",)
                self._return(heard, ctx, **sent_back(work, answer, *reasons))
            case AskUser(heard=heard), Decided("pass-over"):
                self.end(ctx, None, heard=(*work.heard, *heard))
            case AskUser(), Decided("merge"):
                self.end(ctx, None, may_merge=work.patch, approved=with_their_word(work))
            case AskUser(), Decided("open"):
                self.end(ctx, "push", pull=0, pull_url="")
            case AskUser(), Decided("wait" | "look"):
                self.end(ctx, None)
            case AskUser(), Decided():
                ctx.finish(outcome)
            case _, Trouble():
                self.halt(ctx, "follow the pull request", outcome)

    def _consider(self, pull: Pull, ctx: Context) -> None:
        ctx.rule("ticket.pull-request")
        task, config = self.task(ctx), self.charge.config
        work = task.work
        if pull.state == "merged":
            self.end(ctx, "mark-landed", merged=pull.merged_as, merged_head=pull.head)
        elif pull.state == "closed":
            self._ask("was closed", "It was not merged.", ctx, _OPEN_ANOTHER)
        elif not is_ours(pull, work):
            event = "huntaway merges only a head that it verified, so this one is yours to merge."
            self._ask("has somebody else's commits", event, ctx, _LOOK_AGAIN)
        elif pull.wording and pull.wording != work.shown:
            ctx.rule("forge.wording")
            self.end(ctx, None, checked="", **as_edited_by_hand(work, pull.wording))
        elif work.published != work.head:
            self.end(ctx, "push")
        elif pull.head != work.pull_head:  # it shows a push only after a moment
            ctx.after(config.ci.appear, then=AwaitHead())
        elif remarks := unheard(pull, work):
            said = tuple(
                f"{each.author} wrote on the pull request: {each.text}" for each in remarks
            )
            heard = tuple(each.id for each in remarks)
            self._return_or_ask(AskUser(said, heard), _PASS_OVER, ctx)
        elif pull.conflicts and (conflict := f"conflict of {pull.head}") not in work.heard:
            # It can be neither checked nor merged so. Once for each head, since the forge may lag.
            self.end(ctx, None, stale=True, heard=(*work.heard, conflict))
        elif work.checked != work.head:
            ctx.call(WatchChecks(work.pull_head, config, occasion_of(work)), then=AwaitChecks())
        elif work.is_for_a_maintainer:
            ctx.rule("forge.fork")
            event = "Your login may not merge it. Once it is merged, this question goes away."
            self._ask("waits for a maintainer", event, ctx, _WAIT_ON, _CHANGE)
        else:
            ctx.rule("week.protected")
            self._ask("is ready to merge", _summary(task), ctx, _MERGE, _CHANGE)

    def _checks_passed(self, ctx: Context, *, is_waived: bool) -> None:
        work = self.task(ctx).work
        is_guarded = work.protection and work.protection.guards_merges
        if is_guarded and not work.awaits_a_merge_by_the_user(self.charge.config.landing):
            read_once(ctx, ReadStanding(work.pull), then=LookAtStanding(is_waived))
        else:
            self._clear(ctx, is_waived=is_waived)

    def _clear(self, ctx: Context, *, is_waived: bool) -> None:
        self.end(ctx, None, checked=self.task(ctx).work.head, is_ci_waived=is_waived)

    def _await_others(self, lacks: str, ctx: Context) -> None:
        ctx.rule("week.protected")
        name, number = f"{ctx.name}/standing", self.task(ctx).work.pull
        if not ctx.is_alive(name):
            ctx.spawn(name, WatchStanding(ctx.name, number, self.charge.config.waits.poll))
        event = "huntaway goes round no rule. Once it is met, this question goes away."
        self._ask(f"needs {lacks}", event, ctx, _ASK_AGAIN, _CHANGE)

    def _checks_failed(self, detail: str, ctx: Context) -> None:
        task, base = self.task(ctx), base_of(ctx)
        if not task.repair and (base.broken or task.work.era < base.era):
            ctx.rule("ticket.broken-base")
            self.end(ctx, None, stale=True)
        else:
            feedback = f"The checks of the pull request failed twice: {detail}"
            head, edits = task.work.head, task.work.edits
            failure = f"{head} after edit {edits}" if edits else head
            self._return_or_ask(AskUser((feedback,), (failure,)), WAIT_AGAIN, ctx)

    def _return_or_ask(self, news: AskUser, otherwise: Choice, ctx: Context) -> None:
        work = self.task(ctx).work
        is_new = set(news.heard).isdisjoint(work.heard)
        if is_new and work.returns < self.charge.config.limits.review_loops:
            self._return(news.heard, ctx, requests=news.feedback)
        else:
            event = "\n".join(("The agent has had its tries.", *news.feedback))
            self._ask("has come back again", event, ctx, _RETURN, otherwise, then=news)

    def _return(self, heard: tuple[str, ...], ctx: Context, **asked: object) -> None:
        ctx.rule("ticket.pull-request")
        work = self.task(ctx).work
        heard = (*work.heard, *heard)
        self.end(ctx, None, heard=heard, returns=work.returns + 1, **asked)

    def _ask(
        self, state: str, more: str, ctx: Context, *choices: Choice, then: AskUser | None = None
    ) -> None:
        task = self.task(ctx)
        event = f"The pull request of {task.id} {state}: {task.work.pull_url}\n{more}"
        on_words = next((each.key for each in choices if each in (_RETURN, _CHANGE)), "")
        kind: Kind = "change" if _MERGE in choices else "user-only"
        question = Question(kind, event, (*choices, PARK, ABORT), choices[0].key, on_words)
        topic = f"needs you for the pull request of {task.id}"
        self.charge.voice.ask(ctx, topic, question, then=then or AskUser())


def _summary(task: Task) -> str:
    """What the user reads of a pull request that is theirs to merge."""
    work = task.work
    files = some_of(work.changed_files, MAX_LISTED, last=", ") or "no file"
    lines = [
        f"It changes {files}. `huntaway review {task.number}` shows the change.",
        *(["Look closely:", why_it_waits(work.holds)] if work.holds else []),
        *_listed("Untested", work.untested),
        *_listed("Found in review, and mended", in_full(work.findings, "fixed")),
        *_listed("Found in review, and dismissed", in_full(work.findings, *DISMISSED)),
    ]
    if not work.findings:
        lines.append("The review found nothing.")
    if reviews := work.protection and work.protection.reviews:
        lines.append(f"The base branch asks for {reviews} approving review{'s' * (reviews > 1)}.")
    return "\n".join((*lines, "Merge it there, and this question goes away."))


def _listed(heading: str, entries: tuple[str, ...]) -> list[str]:
    return [f"{heading}:", bullets(entries)] if entries else []
