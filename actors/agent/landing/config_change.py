"""A change of huntaway's own settings waits for the user: they say how changes are checked."""

from actors.agent.work.job import ABORT, PARK, Job
from actors.base.items import Choice, Question
from actors.board.task import Work
from actors.consult import Decided
from runtime import Context, Message, Step, Trouble, actor

CONFIG_FILE = "huntaway.toml"

_LAND = Choice("land", "Land it", "Once your checkout has the change, its settings hold.")
_CHANGE = Choice("change", "Change it", "Say how, and the agent refines it.")


def changes_config(work: Work) -> bool:
    return CONFIG_FILE in work.changed_files and work.may_change_config != work.patch


class AskUser(Step, tag="config-change.ask-user"):
    pass


@actor("config-change")
class AskAboutConfig(Job):
    def start(self, ctx: Context) -> None:
        ctx.rule("land.clean")
        task = self.task(ctx)
        event = (
            f"{task.id} changes {CONFIG_FILE}, which holds the commands that check every change."
            f" `huntaway show {task.number}` prints its diff."
        )
        question = Question("user-only", event, (_LAND, _CHANGE, PARK, ABORT), "land", "change")
        self.charge.voice.ask(ctx, f"asks whether {task.id} lands", question, then=AskUser())

    def on(self, step: Step, outcome: Message, ctx: Context) -> None:
        match outcome:
            case Decided("land"):
                self.end(ctx, None, may_change_config=self.task(ctx).work.patch)
            case Decided("change", [answer]):
                ctx.rule("word.relay")
                refused = f"The user does not let this change of {CONFIG_FILE} land."
                self.end(ctx, "refine", feedback=(refused, *answer.relayed))
            case Decided():
                ctx.finish(outcome)
            case Trouble():
                self.halt(ctx, f"ask about {CONFIG_FILE}", outcome)
