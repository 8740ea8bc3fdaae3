"""The planner does one job at a time, in the order in which they were asked for."""

import attrs

from actors.base import names
from actors.base.items import FROM_THE_USER, Answer, Answered, Raise
from actors.consult import Voice, describe
from actors.messages import planner as m
from actors.messages.orchestrator import Announce, TicketsChanged
from actors.messages.session import Ended, EndSession, RoundsReport, RunRounds
from actors.planner.drafts import as_finding
from actors.planner.findings import PENDING, Sorting
from actors.planner.initial import InitialPlanning
from actors.ports.instructions import Proposal
from actors.ports.issues import CloseMilestone, Milestone
from actors.session.session import ensure_session
from actors.session.tabs import Seat
from runtime import Actor, AnyMessage, Context, Data, Done, Message, Step, Trouble, actor


class Approved(Message, tag="planner.approved"):
    proposal: Proposal
    is_vetted: bool = False  # by a person


class Redraft(Message, tag="planner.redraft"):
    proposal: Proposal
    finding: str


class ReportPass(Message, tag="planner.report-pass"):
    pass


class PlannerJob(Data, tag="planner.job"):
    request: AnyMessage
    ask: int = 0


class Doing(Step, tag="planner.doing"):
    job: PlannerJob


@actor("planner")
class Planner(Actor):
    slug: str
    milestone: Milestone
    jobs: list[PlannerJob] = attrs.Factory(list)
    busy: bool = False
    added: list[int] = attrs.Factory(list)  # since the close began
    silence: str = ""  # why the rounds of this pass gave no report

    @property
    def voice(self) -> Voice:
        return Voice(self.slug, names.planner(self.slug))

    def start(self, ctx: Context) -> None:
        ensure_session(ctx, Seat(ctx.name, "planner", self.voice))

    def receive(self, message: Message, ctx: Context) -> None:
        match message:
            case m.PlanMilestone() | m.CloseIt() | EndSession() | m.Leave():
                self.jobs.append(PlannerJob(message, ctx.asked))
            case m.HandleFindings():
                ctx.reply(Done())
                self.jobs.append(PlannerJob(message))
            case m.ClosePass(findings):
                ctx.rule("close.pass")
                self.jobs += PlannerJob(m.HandleFindings(findings)), PlannerJob(RunRounds())
                self.jobs.append(PlannerJob(ReportPass(), ctx.asked))
            case m.CloseBegan():
                ctx.reply(Done())
                self.added = []
            case m.PlanningEnds():
                ctx.forward(f"{ctx.name}/initial", message)
            case Raise():
                ctx.send(names.keeper(self.slug), message)
            case Answered(ref=ref, answer=answer):
                ctx.reply(Done())
                self._take_answer(ref, answer, ctx)
            case _:
                super().receive(message, ctx)
        self._work(ctx)

    def on(self, step: Step, outcome: Message, ctx: Context) -> None:
        match step, outcome:
            case Doing(PlannerJob(m.Leave(), ask)), Ended(closed=True):
                self._leave(outcome, ask, ctx)
                return
            case Doing(job), _:
                self.busy = False
                ctx.reply(outcome, to=job.ask)
                self._follow_up(job, outcome, ctx)
        self._work(ctx)

    def _work(self, ctx: Context) -> None:
        voice, session = self.voice, names.session_actor(ctx.name)
        while self.jobs and not self.busy:
            job = self.jobs.pop(0)
            doing, self.busy = Doing(job), True
            match job.request:
                case m.PlanMilestone(milestone, outline):
                    self.milestone = milestone
                    planning = InitialPlanning(voice, milestone, outline)
                    ctx.call(planning, then=doing, name=f"{ctx.name}/initial")
                case m.HandleFindings(findings) if findings:
                    ctx.call(Sorting(voice, self.milestone, findings), then=doing)
                case Approved(proposal, is_vetted):
                    sorting = Sorting(voice, self.milestone, approved=proposal, is_vetted=is_vetted)
                    ctx.call(sorting, then=doing)
                case Redraft(proposal, finding):
                    sorting = Sorting(voice, self.milestone, (finding,), redrafts=proposal)
                    ctx.call(sorting, then=doing)
                case TicketsChanged():
                    ctx.call(Announce(self.slug), then=doing)
                case RunRounds() | EndSession():
                    ctx.ask(session, job.request, then=doing)
                case m.Leave():
                    ctx.ask(session, EndSession(announce=True), then=doing)
                case m.CloseIt():
                    close = CloseMilestone(self.milestone.number)
                    voice.ask_or_escalate(ctx, close, "close the milestone", then=doing)
                case ReportPass():
                    ctx.reply(m.PassReport(tuple(self.added), self.silence), to=job.ask)
                    self.busy, self.silence = False, ""
                case _:
                    self.busy = False

    def _follow_up(self, job: PlannerJob, outcome: Message, ctx: Context) -> None:
        match outcome:
            case m.Posted(issues) if issues:
                self.added += issues
                self.jobs.insert(0, PlannerJob(TicketsChanged()))
            case RoundsReport(new_findings=findings) | Ended(findings=findings):
                self.jobs.insert(0, PlannerJob(m.HandleFindings(findings)))
            case Trouble() if isinstance(job.request, RunRounds):
                ctx.rule("failure.tell")
                self.voice.report(ctx, "could not run its rounds", describe(outcome))
                self.silence = describe(outcome)

    def _take_answer(self, ref: str, answer: Answer, ctx: Context) -> None:
        pending = ctx.read(PENDING).get(ref)
        if pending is None:
            return
        ctx.write(PENDING).delete(ref)
        if answer.choice == "accept":
            is_vetted = answer.by != "recommendation"
            self.jobs.append(PlannerJob(Approved(pending.proposal, is_vetted)))
        elif answer.choice == "change":
            ctx.rule("word.relay")
            # In one text with the draft, each line has to say for itself whose it is.
            said = (FROM_THE_USER + line for words in answer.words for line in words.splitlines())
            finding = "\n".join((as_finding(pending.proposal), *said))
            self.jobs.append(PlannerJob(Redraft(pending.proposal, finding)))

    def _leave(self, ended: Ended, ask: int, ctx: Context) -> None:
        unhandled = list(ended.findings)
        for job in self.jobs:
            match job.request:
                case m.HandleFindings(findings):
                    unhandled += findings
                case Redraft(_, finding):
                    unhandled.append(finding)
                case Approved(proposal):
                    unhandled.append(as_finding(proposal))
        if unhandled:
            self.voice.report(ctx, "leaves findings to you", "\n".join(unhandled))
        ctx.reply(ended, to=ask)
        ctx.finish()
