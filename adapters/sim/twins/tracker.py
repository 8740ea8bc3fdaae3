"""The twin of the tracker."""

from zlib import crc32

import attrs
from msgspec.structs import replace

from actors.base.names import slug_of
from actors.ports import issues as port
from actors.ports.forge import (
    Checks,
    Dequeue,
    EditPull,
    Enqueue,
    MergePull,
    OpenPull,
    ReadChecks,
    ReadProtection,
    ReadPull,
    ReadStanding,
    RerunChecks,
)
from actors.ports.issues import BlockingIssue, Issue, IssueComment, Milestone
from adapters.sim.twins.ci import Workflow, read_checks, rerun_checks
from adapters.sim.twins.protection import serve_protection
from adapters.sim.twins.pulls import Protect, Somebody, protection_of_base, serve_pull
from adapters.sim.twins.twin import Happening, Twin
from runtime import (
    HOUR,
    MINUTE,
    Context,
    Data,
    Done,
    Failed,
    Message,
    Postponed,
    Table,
    actor,
)

ISSUE_URL = "https://example.com/acme/widgets/issues/"
EDIT = "\n\nIt must also cope with empty input."


class KeyedWrite(Data, tag="sim.written"):
    """A write that has happened, under its key."""

    number: int = 0
    text: str = ""
    is_repair: bool = False


class Reserved(Data, tag="sim.reserved"):
    """The number that a plan gives to an issue that is still to be drafted."""

    milestone: int
    place: int  # among the drafts, counted from 1
    number: int
    on_hold: bool


class MarkIssue(Happening, tag="sim.mark-issue"):
    """Somebody labels an issue, takes it on, or opens a pull request for it."""

    number: int
    labels: tuple[str, ...] = ()
    assigned_to: tuple[str, ...] = ()
    pulls: tuple[int, ...] = ()


MARKS = Table("sim-marks", MarkIssue, writers=["sim-tracker"])
BY_LABEL = MARKS.index(
    lambda marks: [label.casefold() for label in marks.labels], lambda marks: marks.number
)
MILESTONES = Table("sim-milestones", Milestone, writers=["sim-tracker"])
ISSUES = Table("sim-issues", Issue, writers=["sim-tracker"])
BY_MILESTONE = ISSUES.index(lambda issue: (issue.milestone,), lambda issue: issue.number)
OPEN_BY_TITLE = ISSUES.index(lambda issue: (issue.title.casefold(),) * (issue.state == "open"))
WRITTEN = Table("sim-written", KeyedWrite, writers=["sim-tracker"])
REPAIRS = WRITTEN.index(lambda written: (written.number,) if written.is_repair else ())


class PutIssue(Happening, tag="sim.put-issue"):
    """Somebody else files, edits or closes an issue."""

    issue: Issue


class SpendQuota(Happening, tag="sim.spend-quota"):
    """Some other program of the user's uses up the rate limit."""

    resets_in: int


@actor("sim-tracker")
class TrackerTwin(Twin):
    milestones: tuple[Milestone, ...] = ()
    issues: tuple[Issue, ...] = ()
    milestone_numbers: dict[str, int] = attrs.Factory(dict)
    reserved: list[Reserved] = attrs.Factory(list)
    last_number: int = 0
    edits: int = 0  # by others
    watchers: dict[int, port.ListIssues] = attrs.Factory(dict)  # by ask
    quota_resets: int = 0
    workflow: Workflow | None = attrs.Factory(Workflow)  # none in a project with no CI

    def receive(self, message: Message, ctx: Context) -> None:
        if isinstance(message, SpendQuota):
            self.quota_resets = ctx.now + message.resets_in
            ctx.reply(Done())
        elif not isinstance(message, Happening) and self._is_limited(ctx):
            ctx.reply(Postponed("the rate limit is reached", self.quota_resets - ctx.now))
        else:
            super().receive(message, ctx)

    def start(self, ctx: Context) -> None:
        for milestone in self.milestones:
            ctx.write(MILESTONES).put(str(milestone.number), milestone)
        for issue in self.issues:
            self._put(self._as_filed(issue, ctx), ctx)
        self.milestones, self.issues = (), ()

    def serve(self, request: Message, ask: int, ctx: Context) -> Message | None:
        issues, milestones, written = ctx.read(ISSUES), ctx.read(MILESTONES), ctx.read(WRITTEN)
        match request:
            case ReadChecks(commit, occasion) if self.workflow:
                return read_checks(commit, occasion, self.workflow, self.world, ctx)
            case ReadChecks():
                return Checks("off")
            case RerunChecks():
                return rerun_checks(request, self.workflow or Workflow(), self.world, ctx)
            case OpenPull() | EditPull() | ReadPull() | MergePull() | Somebody():
                return serve_pull(request, self.world, ctx)
            case ReadProtection() | ReadStanding() | Enqueue() | Dequeue() | Protect():
                return serve_protection(request, self.world, ctx)
            case port.ReadIssue(number) if str(number) in issues:
                return self._read_issue(issues[str(number)], ctx)
            case port.ListIssues(version=version) if version == str(self.edits):
                self.watchers[ask] = request  # so a run in which nothing changes comes to rest
                return None
            case port.ListIssues():
                return self._list(request, ctx)
            case port.FindIssues():
                return _find(request, ctx)
            case port.SearchIssues(title):
                return port.Issues(tuple(issues.scan(OPEN_BY_TITLE, title.casefold())))
            case port.ListMilestones():
                return port.Milestones(tuple(_counted(each, ctx) for _, each in milestones.items()))
            case port.PostMilestone():
                return self._post_milestone(request, ctx)
            case port.PostIssue(key):
                number = written[key].number if key in written else self._post_issue(request, ctx)
                return _current(issues[str(number)], ctx)

            case port.CloseMilestone(number):
                ctx.write(MILESTONES).put(
                    str(number), replace(milestones[str(number)], is_open=False)
                )
            case port.Comment(key, number, text) if str(number) in issues:
                ctx.write(WRITTEN).put(key, KeyedWrite(number, text))
                return port.Commented(f"{ISSUE_URL}{number}#comment-{crc32(key.encode())}")
            case port.SetHold(number, on) if str(number) in issues:
                self._edit(replace(issues[str(number)], on_hold=on), ctx)
                return _current(issues[str(number)], ctx)
            case port.SetPriority(number, priority) if str(number) in issues:
                self._edit(replace(issues[str(number)], priority=priority), ctx)
                return _current(issues[str(number)], ctx)
            case port.CloseIssue() if protection_of_base(ctx).protection.read_only:
                return Failed("this login may not write", port.READ_ONLY)
            case port.CloseIssue(number) if str(number) in issues:
                self._put(replace(issues[str(number)], state="done"), ctx)
            case port.RemoveBlocker(number, blocker) if str(number) in issues:
                issue = issues[str(number)]
                kept, parts = (
                    tuple(each for each in links if each.number != blocker)
                    for links in (issue.blocked_by, issue.sub_issues)
                )
                self._put(replace(issue, blocked_by=kept, sub_issues=parts), ctx)
            case Workflow():
                self.workflow = request
            case MarkIssue(number):
                ctx.write(MARKS).put(str(number), request)
            case PutIssue(issue):
                self._edit(issue, ctx)
            case (
                port.ReadIssue()
                | port.Comment()
                | port.SetHold()
                | port.SetPriority()
                | port.CloseIssue()
                | port.RemoveBlocker()
            ):
                return Failed("no such issue", "not_found")
            case _:
                return self.unknown(request, ctx)
        return Done()

    def _is_limited(self, ctx: Context) -> bool:
        if ctx.now >= self.quota_resets and ctx.chooser.chance(self.world.faults.rate_limit):
            self.quota_resets = ctx.now + ctx.chooser.between(MINUTE, HOUR)
        return ctx.now < self.quota_resets

    def _as_filed(self, issue: Issue, ctx: Context) -> Issue:
        faults, chance = self.world.faults, ctx.chooser.chance
        if chance(faults.strangers_issue):
            issue = replace(issue, stranger="passer-by")
        before = ctx.read(ISSUES).get(str(self.last_number))
        if before and chance(faults.parent_issue):
            issue = replace(issue, sub_issues=(BlockingIssue(before.number, before.state),))
        return issue

    def _put(self, issue: Issue, ctx: Context) -> None:
        self.last_number = max(self.last_number, issue.number)
        ctx.write(ISSUES).put(str(issue.number), issue)

    def _edit(self, issue: Issue, ctx: Context) -> None:
        self._put(issue, ctx)
        self.edits += 1
        for ask in sorted(self.watchers):
            ctx.reply(self._list(self.watchers.pop(ask), ctx), to=ask)

    def _list(self, wanted: port.ListIssues, ctx: Context) -> port.Issues:
        issues = ctx.read(ISSUES)
        named = (issues[str(number)] for number in sorted(wanted.numbers) if str(number) in issues)
        found = issues.scan(BY_MILESTONE, wanted.milestone) if wanted.milestone else named
        return port.Issues(tuple(_current(issue, ctx) for issue in found), str(self.edits))

    def _read_issue(self, issue: Issue, ctx: Context) -> Issue:
        if not issue.body.endswith(EDIT) and ctx.chooser.chance(self.world.faults.edited_issue):
            issue = replace(issue, body=issue.body + EDIT)
            self._edit(issue, ctx)
        if ctx.chooser.chance(self.world.faults.commented_issue):
            comment = IssueComment("colleague", f"Mind case {len(issue.comments) + 1} too.")
            issue = replace(issue, comments=(*issue.comments, comment))
            self._edit(issue, ctx)
        return _current(issue, ctx)

    def _post_milestone(self, post: port.PostMilestone, ctx: Context) -> Milestone:
        numbers = self.milestone_numbers
        number = numbers.setdefault(slug_of(post.title), max(numbers.values(), default=0) + 1)
        milestone = Milestone(number, post.title, post.description)
        ctx.write(MILESTONES).put(str(number), milestone)
        return _counted(milestone, ctx)

    def _post_issue(self, post: port.PostIssue, ctx: Context) -> int:
        kind, _, place = post.key.partition(" ")
        draft = (post.milestone, place.partition(".")[2]) if kind == "draft" else None
        if reserved := next(
            (r for r in self.reserved if (r.milestone, str(r.place)) == draft), None
        ):
            self.reserved.remove(reserved)
        number = reserved.number if reserved else self.last_number + 1
        blockers = tuple(BlockingIssue(blocker, "open") for blocker in post.blocked_by)
        issue = Issue(number, post.milestone, post.title, post.body, post.files, blockers)
        self._put(
            replace(issue, priority=post.priority, on_hold=bool(reserved and reserved.on_hold)), ctx
        )
        ctx.write(WRITTEN).put(post.key, KeyedWrite(number, is_repair=kind == "repair"))
        return number


def _find(find: port.FindIssues, ctx: Context) -> Message:
    issues, marks = ctx.read(ISSUES), ctx.read(MARKS)
    labelled = (each.number for each in marks.scan(BY_LABEL, find.label.casefold()))
    candidates = []
    for number in sorted(set(find.numbers)) or labelled:
        if (issue := issues.get(str(number))) is None:
            return Failed(f"there is no issue #{number}", "not_found")
        if find.numbers or issue.state == "open":
            marked = marks.get(str(number)) or MarkIssue(number)
            candidate = port.Candidate(_current(issue, ctx), marked.assigned_to, marked.pulls)
            candidates.append(candidate)
    return port.Candidates(tuple(candidates))


def _current(issue: Issue, ctx: Context) -> Issue:
    if issue.state != "open" and (issue.comments or issue.sub_issues):
        issue = replace(issue, comments=(), sub_issues=())
    if not (issue.blocked_by or issue.sub_issues):
        return issue
    issues = ctx.read(ISSUES)

    def now(link: BlockingIssue) -> BlockingIssue:
        other = None if link.elsewhere else issues.get(str(link.number))
        return replace(link, state=other.state) if other else link

    blockers, parts = tuple(map(now, issue.blocked_by)), tuple(map(now, issue.sub_issues))
    return replace(issue, blocked_by=blockers, sub_issues=parts)


def _counted(milestone: Milestone, ctx: Context) -> Milestone:
    issues = ctx.read(ISSUES).scan(BY_MILESTONE, milestone.number)
    return replace(milestone, open_issues=sum(issue.state == "open" for issue in issues))
