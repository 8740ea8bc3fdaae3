"""The assistant: launching a session, delivering to it, and hearing from it."""

from typing import Literal

from actors.base.config import SessionRole
from actors.base.names import ASSISTANT
from actors.ports.request import Request
from runtime import AnyMessage, Data, Message

TYPED_KEPT = 20

# Talking with the user is what these are for, so the user never steps in on them.
TALKING_ROLES: tuple[SessionRole, ...] = ("operator", "planner")

# By the user at a prompt; by a rule or the assistant's own check; or that check broke down.
Cause = Literal["declined", "denied", "check-failed"]

# What forbids typing: a dialog before the first turn, a later one, words of the user's that are not
# sent, or a screen that is not as the last turn left it.
Obstacle = Literal["opening", "dialog", "draft", "changed"]
# Or the assistant cannot use its model; no receipt comes for its first message ("unread") or a
# later one ("stuck"); or it shows a prompt of which its `TabState` tells.
TroubleCause = Literal["login", "outage", "unread", "stuck", "prompt"] | Obstacle


class AssistantRequest(Request):
    port = ASSISTANT


class Launch(Message, tag="assistant.launch"):
    args: tuple[str, ...]


class Receipt(Message, tag="assistant.receipt"):
    """The session has read the message."""


class TurnEnded(Message, tag="assistant.turn-ended"):
    """The session has read everything, is idle, and has not reported."""

    was_told_to: bool = False  # perhaps, since its last step or a question had that turn too
    error: str = ""  # marked as output, if the turn has failed in a way that no wait would mend


class Exited(Message, tag="assistant.exited"):
    """The session does not run."""

    screen: str = ""  # marked as output, if it ended before it had read anything


class Limited(Message, tag="assistant.limited"):
    """The turn ended on a usage limit. The session may go on by itself after the reset."""

    resets_at: int  # milliseconds since the epoch; 0 if it is not known
    needs_credits: bool = False  # no reset will help: somebody has to pay


class Troubled(Message, tag="assistant.troubled"):
    """Something keeps the session from its work, and is no fault of its own."""

    cause: TroubleCause
    text: str = ""  # the assistant's own words, or its screen. The port marks them as output
    fix: str = ""  # a sentence, such as how to log in
    can_type: bool = False  # whether `TryAgain` could type in spite of it


class Prompting(Message, tag="assistant.prompting"):
    """The session shows a prompt that only the user may answer."""

    id: str
    text: str
    screen: str = ""  # marked as output, if no hook has named the prompt

    def is_in(self, mark: str) -> bool:
        """Whether the scene with that mark showed it."""
        return mark.partition("/")[0] == self.id


class DenialHints(Data, tag="assistant.denial-hints"):
    """What a kind of assistant adds to the questions about a denial. Either may be empty."""

    status_page: str = ""  # tells of an outage of the permission check
    by_hand: str = ""  # another way to run the command, as a clause


class Denied(Message, tag="assistant.denied"):
    """A call did not run. The session is held until a `Lift`, or until the user types to it."""

    id: str
    cause: Cause
    command: str
    folder: str
    text: str  # the reason, in the assistant's own words
    purpose: str = ""
    hints: DenialHints = DenialHints()


class Lift(Data, tag="assistant.lift"):
    """Ends a hold. With "same", the denied call is the only one that the session may try next."""

    denial: str
    rerun: Literal["none", "same", "as-named"] = "none"


class Spoken(Message, tag="assistant.spoken"):
    """The denial holds the session no longer."""


class Usage(Message, tag="assistant.usage"):
    """What a session has used since its launch, as measured. What is not known is 0."""

    context: int = 0  # percent of its context window
    tokens: int = 0
    microdollars: int = 0


class Said(Data, tag="assistant.said"):
    at: int  # milliseconds since the epoch
    text: str


class Typed(Message, tag="assistant.typed"):
    said: tuple[Said, ...]  # oldest first, and at most `TYPED_KEPT`


class WithUser(Message, tag="assistant.with-user"):
    """The user has typed or pressed Esc in the tab. That holds until a report or a `HandBack`."""


class TabState(Message, tag="assistant.scene"):
    """What goes on in a session's tab. A session that does not run has no prompt and no visitor."""

    prompt: Prompting | None = None
    is_with_user: bool = False
    stirred_at: int = 0  # the last sign of life during a visit
    said: tuple[Said, ...] = ()  # as in `Typed`
    revision: AnyMessage | None = None  # a further report on the last message, after a visit

    @property
    def mark(self) -> str:
        """Changes whenever the scene does."""
        prompt, words = self.prompt.id if self.prompt else "", self.said[-1].at if self.said else 0
        return f"{prompt}/{self.is_with_user:d}/{self.stirred_at}/{words}"


class Idle(Message, tag="assistant.idle"):
    """Closing the session would break into nothing, and lose nothing that it was sent."""

    context: int = 0  # in tokens, as of its last request; 0 if it is not known
    can_resume: bool = False


class InUse(Message, tag="assistant.in-use"):
    """It works, is held, or is with the user, or it has a prompt, a draft or mail to deal with."""

    scene: TabState


class CheckIdle(AssistantRequest, tag="assistant.check-idle"):
    """Gives `Idle`, `InUse` or `Exited`, at once."""

    session: str


class ReadUsage(AssistantRequest, tag="assistant.read-usage"):
    """Gives the `Usage` of the session's latest launch."""

    retry = None

    session: str


class ReadTyped(AssistantRequest, tag="assistant.read-typed"):
    """Gives the latest of what the user has `Typed` in the session's tab. No delivery counts."""

    session: str


class Prepare(AssistantRequest, tag="assistant.prepare"):
    """Gives the `Launch` arguments that bind a new session to huntaway."""

    session: str
    role: SessionRole
    kind: str
    cwd: str
    prompts: str


class Resume(AssistantRequest, tag="assistant.resume"):
    """Gives the `Launch` arguments with which the session's latest launch goes on.

    It keeps its mail, its holds and its usage. `Failed` if it has no conversation, or still runs.
    """

    session: str


class AwaitResumed(AssistantRequest, tag="assistant.await-resumed"):
    """Gives `Done` once the session that was resumed can report, or shows a dialog."""

    retry = None

    session: str


class Deliver(AssistantRequest, tag="assistant.deliver"):
    """Gives `Receipt`, `Exited` or `Troubled`. Each id is read once, however often it is sent.

    A `Notice` may go at any time. It supersedes no message, and no `AwaitReport` hears of it.
    A session that is `WithUser` gets only what goes on their word, which then hands it back,
    unless it is a `Notice`.
    """

    session: str
    id: int
    instruction: AnyMessage
    prompts: str
    lift: Lift | None = None
    on_users_word: bool = False


class AwaitClear(AssistantRequest, tag="assistant.await-clear"):
    """Gives `Done` once that cause no longer keeps the message from the session. It sends none."""

    session: str
    id: int
    cause: TroubleCause


class TryAgain(AssistantRequest, tag="assistant.try-again"):
    """Gives `Done`. A message that was given up unread has all its attempts again.

    With `types`, on the user's word, its line is typed in spite of the obstacle that was named.
    """

    session: str
    id: int
    types: bool = False


class AwaitTabState(AssistantRequest, tag="assistant.await-scene"):
    """Gives the `TabState` as soon as its mark is not the known one, so with none, at once."""

    session: str
    known: str = ""


class HandBack(AssistantRequest, tag="assistant.hand-back"):
    """Gives `Done`. The session is no longer with the user, if it was."""

    session: str


class AwaitWord(AssistantRequest, tag="assistant.await-word"):
    """Gives `Spoken` once the user has typed to a session that this denial holds, or `Exited`."""

    session: str
    denial: str


class AwaitReport(AssistantRequest, tag="assistant.await-report"):
    """Gives the first report since message `since` was read, or why there is none.

    That is `TurnEnded`, `Exited`, `Limited` or `Troubled` (while the last turn ended so and no new
    one has begun), `Prompting` for any prompt but the one called `told`, `WithUser`, or `Denied`.
    A hold outlasts its instruction, and what a held session reports counts only for a `Stop`.
    """

    retry = None

    session: str
    since: int
    told: str = ""
