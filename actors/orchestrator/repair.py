"""Files the one urgent ticket that repairs a broken base."""

from actors.base import names
from actors.base.output import without_output
from actors.board.messages import FileRepair, MarkBroken, Refused
from actors.consult import Voice
from actors.messages.orchestrator import BaseBroken
from actors.ports.issues import Issue, PostIssue
from runtime import Context, Done, Message, Procedure, Step, Trouble, actor

TITLE = "Repair the base branch"


class Mark(Step, tag="repair.mark"):
    pass


class Post(Step, tag="repair.post"):
    pass


class File(Step, tag="repair.file"):
    pass


@actor("repair")
class Repair(Procedure):
    voice: Voice
    milestone: int
    broken: BaseBroken

    def start(self, ctx: Context) -> None:
        ctx.ask(names.BOARD, MarkBroken(self.broken.commit, self.broken.era), then=Mark())

    def on(self, step: Step, outcome: Message, ctx: Context) -> None:
        voice, broken = self.voice, self.broken
        match step, outcome:
            case Mark(), Done():
                ctx.rule("forge.private")
                cause = without_output(broken.evidence)
                body = f"The base branch is broken at {broken.commit}.\n\n{cause}"
                key = f"repair {broken.commit}"
                issue = PostIssue(key, self.milestone, TITLE, body, priority="urgent")
                voice.ask_or_escalate(ctx, issue, "file the repair of the base", then=Post())
            case Mark(), Refused("duplicate"):
                ctx.finish()
            case Post(), Issue(number):
                topic = f"has filed {names.ticket_id(number)}: the base is broken, and starts wait"
                voice.report(ctx, topic, broken.evidence)
                ctx.ask(names.BOARD, FileRepair(voice.slug, outcome, broken.evidence), then=File())
            case Post(), Trouble():
                ctx.ask(names.BOARD, FileRepair(voice.slug, None), then=File())
            case _:
                ctx.finish(outcome)
