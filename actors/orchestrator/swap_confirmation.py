"""A swap that another orchestrator relays is not yet the user's word, so the user is asked."""

from actors.base import names
from actors.base.items import Choice, Question
from actors.board.messages import Changed, Subscribe, Swap
from actors.board.task import TASKS
from actors.board.tickets.ordering import why_no_swap
from actors.consult import Decided, Voice
from actors.messages.orchestrator import Confirmed, Rejected
from runtime import Context, Message, Procedure, Step, actor

CONFIRM = "confirm-swap"


class Subscribing(Step, tag="confirmation.subscribing"):
    pass


class AskUser(Step, tag="confirmation.ask-user"):
    interrupts = (Changed,)


@actor("confirmation")
class SwapConfirmation(Procedure):
    """Finishes with `Confirmed`, `Rejected`, or `Refused` once the board would refuse the swap."""

    voice: Voice
    later: str
    earlier: str
    occasion: str

    def start(self, ctx: Context) -> None:
        ctx.rule("order.user-swap")
        ctx.ask(names.BOARD, Subscribe((self.later, self.earlier)), then=Subscribing())

    def on(self, step: Step, outcome: Message, ctx: Context) -> None:
        refused = why_no_swap(ctx.read(TASKS), Swap(self.later, self.earlier, None))
        match step, outcome:
            case AskUser(), Decided(choice) if choice == CONFIRM:
                ctx.finish(Confirmed())  # the board has the last word
            case AskUser(), Decided():
                ctx.finish(Rejected())
            case _ if refused:
                ctx.finish(refused)
            case Subscribing(), _:
                self._ask(ctx)
            case AskUser(), Changed():
                pass
            case _:
                ctx.finish(Rejected())

    def _ask(self, ctx: Context) -> None:
        later, earlier = self.later, self.earlier
        choices = (
            Choice(
                CONFIRM, "Confirm the swap", f"{later} lands first, and {earlier} waits for it."
            ),
            Choice("keep-order", "Keep the order", f"{later} goes on waiting for {earlier}."),
        )
        event = f"{self.occasion} Is {later} to land before {earlier}?"
        question = Question("landing-order", event, choices, CONFIRM)
        self.voice.ask(ctx, "asks you to confirm a swap", question, then=AskUser())
