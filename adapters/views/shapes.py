"""What the commands show of a live run. These fields are their JSON, and so are public."""

from msgspec import Struct

from adapters.support.text import labelled


class Milestone(Struct, frozen=True):
    slug: str
    title: str
    life: str
    ticket_count: int = 0
    finished_count: int = 0


class Ticket(Struct, frozen=True):
    number: int
    slug: str
    title: str
    stage: str
    waits_on: str
    seconds: int | None
    cost_usd: float | None
    context_percent: float | None
    taken: bool
    with_you: bool  # you have stepped into one of its tabs
    stage_seconds: int | None = None  # in its present stage, from its start to its end
    lands_after: tuple[int, ...] = ()  # the tickets that a landing order still puts first
    blocked_by: tuple[int, ...] = ()  # its blockers that are still open
    parked: bool = False
    session: str = ""  # its agent's, while it is in flight
    train: int | None = None  # that it is in
    at_prompt: bool = False  # one of its sessions waits for you there
    review: str = ""  # "disputed" or "awaiting your word", which its stage does not tell
    resting: tuple[str, ...] = ()  # its sessions that are closed until they are needed
    task_id: str = ""  # in its task list

    @property
    def label(self) -> str:
        return labelled(self.task_id, self.title)


class Train(Struct, frozen=True):
    number: int
    tickets: tuple[int, ...]
    doing: str

    @property
    def doing_in_words(self) -> str:
        """They go before its tickets."""
        return "finding the fault of" if self.doing == "finding-fault" else self.doing


class TrainEnd(Struct, frozen=True):
    ticket: int
    end: str
    why: str


class EndedTrain(Struct, frozen=True):
    number: int
    at: int  # milliseconds since the epoch
    summary: str
    tickets: tuple[TrainEnd, ...]


class Lander(Struct, frozen=True):
    train: Train | None = None
    queue: tuple[int, ...] = ()  # the first to come is first
    queue_waits_on: str = ""
    ended_trains: tuple[EndedTrain, ...] = ()  # the latest, oldest first


class Assignment(Struct, frozen=True):
    id: str
    title: str
    labels: tuple[str, ...]
    worker: str
    due: int | None  # milliseconds since the epoch


class Budget(Struct, frozen=True):
    run: str  # a milestone's slug, or else the run's id
    title: str
    state: str
    spending: str
    tokens: int
    token_limit: int | None
    cost_usd: float
    cost_limit_usd: float | None


class UsageWindow(Struct, frozen=True):
    name: str
    percent: int
    resets_at: int  # milliseconds since the epoch
    kind: str  # of assistant


class UsageLimit(Struct, frozen=True):
    """One that a kind of assistant has reached."""

    kind: str
    retry_at: int | None  # milliseconds since the epoch; None if it waits for credits


class Cost(Struct, frozen=True):
    usd: float
    by_role: dict[str, float]  # the dearest first

    @property
    def in_words(self) -> str:
        shares = (f"{role}s ${usd:,.2f}" for role, usd in self.by_role.items())
        return f"${self.usd:,.2f} ({', '.join(shares)})"


class Status(Struct, frozen=True):
    running: bool
    paused: bool
    problem: str
    open_questions: int
    milestones: tuple[Milestone, ...]
    tickets: tuple[Ticket, ...]
    assignments: tuple[Assignment, ...]
    budgets: tuple[Budget, ...]
    usage_windows: tuple[UsageWindow, ...]
    keeps_reserve: bool
    tickets_left_out: int = 0  # they ended long ago
    lander: Lander = Lander()
    cost: Cost | None = None  # of all sessions so far
    prompting: tuple[str, ...] = ()  # the sessions that wait for you at a prompt
    rate_limit_resets_at: int | None = None  # while the tracker's rate limit holds
    usage_limits: tuple[UsageLimit, ...] = ()
    troubles: tuple[str, ...] = ()  # each cause that keeps sessions from their work, with them

    def label_of(self, window: UsageWindow) -> str:
        are_several = len({each.kind for each in self.usage_windows}) > 1
        return f"{window.kind} {window.name}" if are_several else window.name


class Choice(Struct, frozen=True):
    letter: str
    label: str
    effect: str


class Question(Struct, frozen=True):
    id: str
    item: str
    text: str
    choices: tuple[Choice, ...]
    recommended: str  # a letter
    holds_up: tuple[int, ...] = ()  # the tickets that cannot land until it is answered
    is_review: bool = False  # it is on a change, which `review` shows
    said: tuple[str, ...] = ()  # your words that picked no choice, and go with the answer


class Item(Struct, frozen=True):
    id: str
    summary: str
    text: str
    draft: str = ""  # a path
    ticket: int | None = None  # that it is about


class Unsent(Struct, frozen=True):
    question: str
    words: tuple[str, ...]


class Inbox(Struct, frozen=True):
    questions: tuple[Question, ...]
    items: tuple[Item, ...]  # those that ask the questions
    reports: tuple[Item, ...]
    unsent: tuple[Unsent, ...]
    blocked: tuple[str, ...]


class Listed(Struct, frozen=True):
    """The questions are numbered from 1, and `id` gives those numbers their meaning."""

    id: int
    inbox: Inbox


class ShownItem(Struct, frozen=True):
    id: str
    text: str
    draft: str
    diff: str = ""  # of a pull request that it asks about


class Finding(Struct, frozen=True):
    text: str
    state: str
    reason: str = ""  # the agent's, for disputing it
    reply: str = ""  # the reviewer's, for upholding it


class Hold(Struct, frozen=True):
    path: str  # empty if it is about the whole change
    why: str


class Change(Struct, frozen=True):
    """One that waits for the user's word."""

    question: str
    replaces: str  # the last question on an earlier state of it
    ticket: int
    title: str
    kind: str
    holds: tuple[Hold, ...]
    waives: tuple[Finding, ...]  # those of its findings that an approval dismisses
    summary: str
    decisions: tuple[str, ...]
    untested: tuple[str, ...]
    findings: tuple[Finding, ...]
    files: tuple[str, ...]
    pull_url: str  # if an approval merges it
    diff: str | None = None
    task_id: str = ""  # in its task list

    @property
    def label(self) -> str:
        return labelled(self.task_id, self.title)


class Changes(Struct, frozen=True):
    changes: tuple[Change, ...]


class ShownTicket(Struct, frozen=True):
    number: int
    title: str
    body: str
    stage: str
    plan: str
    worktree: str
    landed_as: str
    diff: str
    landed_after: str = ""  # the commit before its own, if those landed one by one
    decisions: tuple[str, ...] = ()
    untested: tuple[str, ...] = ()
    findings: tuple[Finding, ...] = ()
    task_id: str = ""  # in its task list

    @property
    def label(self) -> str:
        return labelled(self.task_id, self.title)


class Told(Struct, frozen=True):
    """One line of the story."""

    at: int  # milliseconds since the epoch
    slug: str
    subject: str
    text: str
    tone: str
