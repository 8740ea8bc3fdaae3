"""What the user can say to the inbox, and what it says back."""

from typing import Literal

from runtime import Data, Message

StopWord = Literal["state", "close", "wait", "end"]
Priority = Literal["urgent", "high", "medium", "none", "low"]


class Heard(Message, tag="word.heard"):
    text: str


class Declined(Message, tag="word.declined"):
    reason: str


class ReadInbox(Message, tag="word.read-inbox"):
    """Gives `Listing`."""


class AwaitArrivals(Message, tag="word.await-arrivals"):
    """Gives `Arrivals` once there are any. A client asks only while the user is not busy."""


class Seen(Message, tag="word.seen"):
    """The arrival lines of these items have been shown."""

    items: tuple[str, ...]


class ReadItem(Message, tag="word.read-item"):
    item: str


class ShowDraft(Message, tag="word.show-draft"):
    item: str


class Say(Message, tag="word.say"):
    """Answers a question by its permanent id. A letter on the first line, alone, is a `choice`."""

    question: str
    words: str
    choice: str = ""  # its key, if the user has picked one. Then no judge reads the words


class SayToNumber(Message, tag="word.say-to-number"):
    """Answers a question by the number that it had in one list."""

    listing: int
    number: int
    words: str


class MilestoneWord(Message):
    """A word for the operator of a slug."""

    slug: str


class Begin(MilestoneWord, tag="word.begin"):
    title: str = ""
    description: str = ""
    skip_planning: bool = False
    outline: str = ""  # tickets that the user has in mind, for the planner


class EndPlanning(MilestoneWord, tag="word.end-planning"):
    words: str


class BeginClose(MilestoneWord, tag="word.begin-close"):
    """With no orchestrator, this stands for its report that the milestone is done."""


class CloseOnTracker(MilestoneWord, tag="word.close-on-tracker"):
    if_complete: bool = False  # said at the start: with anything left at the end, the user is asked


class Dismiss(MilestoneWord, tag="word.dismiss"):
    """Stops a role or a session."""

    name: str


class HandOff(MilestoneWord, tag="word.hand-off"):
    """Replaces a session by a fresh one, which reads the old one's handoff file."""

    name: str


class PassOn(MilestoneWord, tag="word.pass-on"):
    """From the operator's session: an answer that it claims the user typed in its tab."""

    question: str
    words: str


class Recommend(MilestoneWord, tag="word.recommend"):
    on: bool


class SteerStop(Message, tag="word.steer-stop"):
    """While a stop waits for its report."""

    session: str
    word: StopWord


class ParkTicket(Message, tag="word.park"):
    task: str


class RetryTicket(Message, tag="word.retry"):
    """Takes up a parked, halted or cancelled ticket again."""

    task: str


class AbortTicket(Message, tag="word.abort"):
    task: str


class TakeTicket(Message, tag="word.take"):
    """The user takes a ticket over, with its worktree and session, or gives it back."""

    task: str
    on: bool


class RunLoose(Message, tag="word.run-loose"):
    """Issues to run with no planner and no close: by number, by label, or from a line of text."""

    numbers: tuple[int, ...] = ()
    label: str = ""
    text: str = ""


class ApproveText(Message, tag="word.approve-text"):
    """The user has read a stranger's issue in the preview, and agreed to build it so."""

    number: int
    wording: str


class Undo(Message, tag="word.undo"):
    """Reverts a landed ticket, by a loose ticket that goes through the lander."""

    task: str


class HoldTicket(Message, tag="word.hold"):
    """Puts a ticket's issue on hold, or ends its hold."""

    task: str
    on: bool


class Prioritize(Message, tag="word.prioritize"):
    """By its issue's number, since its milestone may not have begun."""

    number: int
    priority: Priority


class Correct(Message, tag="word.correct"):
    """Changes what a ticket is to build. A new requirement gets an issue of its own."""

    task: str
    words: str
    is_new: bool = False


class Tell(Message, tag="word.tell"):
    """Words for a session. For an agent that is between its turns, they are added work."""

    session: str
    words: str


class Ask(Message, tag="word.ask"):
    """A question to a ticket's agent. The answer is a report too."""

    task: str
    words: str


class SwapTickets(Message, tag="word.swap"):
    """Lets `later` land before `earlier`."""

    later: str
    earlier: str


class Pause(Message, tag="word.pause"):
    """While paused, no ticket or worker starts, and no ticket begins its next command."""

    on: bool


# What the user's verbs say. The daemon takes these from its socket, and no other message.
UserWord = (
    Say
    | SayToNumber
    | RunLoose
    | ApproveText
    | Undo
    | Pause
    | Tell
    | Ask
    | Correct
    | ParkTicket
    | RetryTicket
    | AbortTicket
    | HoldTicket
    | Prioritize
    | TakeTicket
    | SwapTickets
    | EndPlanning
    | BeginClose
    | CloseOnTracker
    | Recommend
    | Dismiss
    | SteerStop
    | HandOff
)


class Arrival(Data, tag="arrival"):
    item: str
    line: str


class Arrivals(Message, tag="word.arrivals"):
    arrivals: tuple[Arrival, ...]
    blocked: tuple[str, ...] = ()  # a line for each session that shows a prompt


class ListedChoice(Data, tag="listed-choice"):
    letter: str
    label: str
    effect: str


class ListedQuestion(Data, tag="listed-question"):
    number: int
    id: str
    event: str
    choices: tuple[ListedChoice, ...]
    recommended: str  # a letter


class ListedItem(Data, tag="listed-item"):
    id: str
    first_line: str
    text: str
    draft: str
    questions: tuple[ListedQuestion, ...]


class Unsent(Data, tag="unsent"):
    question: str
    words: tuple[str, ...]


class Listing(Message, tag="word.listing"):
    id: int
    items: tuple[ListedItem, ...]
    unsent: tuple[Unsent, ...]
    reports: tuple[Arrival, ...]
    blocked: tuple[str, ...] = ()  # a line for each session that shows a prompt

    @property
    def questions(self) -> list[ListedQuestion]:
        return [question for item in self.items for question in item.questions]
