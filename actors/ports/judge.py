"""The judge: what do free words mean, as an answer to a question or as a message in chat?"""

from typing import Literal

from actors.base.items import Question
from actors.base.names import JUDGE
from actors.ports.request import Request
from runtime import Data, Message

Effort = Literal["", "low", "medium", "high", "xhigh", "max"]


class Verdict(Message, tag="judge.verdict"):
    meaning: Literal["settled", "sender-decides", "unsettled"]
    choice: str = ""


class Judge(Request, tag="judge.judge"):
    """Gives `Verdict`. In doubt it is `unsettled`."""

    port = JUDGE
    retry = None

    question: Question
    words: str
    asked_who_decides: bool


class Terms(Data, tag="judge.terms"):
    """What a message says of how work is to be done. Empty is unsaid."""

    done: str = ""
    due: int = 0
    approver: str = ""
    effort: Effort = ""
    check: str = ""
    session: bool = False


class Wish(Data, tag="judge.wish"):
    """The words of one message, or of one of the tasks that it asks for."""

    words: str = ""
    terms: Terms = Terms()


Intent = Literal[
    "words",  # new work or a follow-up: only where they were said can tell
    "assign",
    "queue",  # new work, after the task
    "replace",  # new work, in place of the task
    "steer",
    "question",
    "status",
    "accept",  # of a result; with a wish, new work follows
    "accept-or-steer",  # an acceptance, and then what may be a correction
    "finished",  # says that the work is done, whether or not there is a result
    "reject",
    "acknowledge",
    "park",
    "cancel",  # the wish is the reason
]


class Reading(Message, tag="judge.reading"):
    intent: Intent
    wishes: tuple[Wish, ...] = ()
    handle: str = ""  # of the task that it names
    problem: str = ""  # of a term that cannot be read, for the sender


class OpenTask(Data, tag="judge.open-task"):
    handle: str
    title: str


class Interpret(Request, tag="judge.interpret"):
    """Gives `Reading`. In doubt it is `words`."""

    port = JUDGE

    words: str
    now: int
    tasks: tuple[OpenTask, ...] = ()  # those that the sender may mean
    is_placed: bool = False  # whether its thread, or what it replies to, names the task
    is_overheard: bool = False  # in a group, and perhaps for somebody else: no model reads it
