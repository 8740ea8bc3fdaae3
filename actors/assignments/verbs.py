"""What the terminal and the reception ask of the desk. Each verb gives `Recorded` or `Refused`.

The codes of `Refused` are listed in docs/assignments.md.
"""

from typing import Literal

from actors.assignments.rows import Speaker
from actors.ports.judge import Effort
from runtime import Data, Message


class Order(Data, tag="desk.order"):
    """New work. Whoever speaks is its requester."""

    brief: str  # what was asked for, word for word
    done: str  # the definition of done
    title: str = ""  # else the brief's first line
    check: str = ""  # a shell command, which only the user or a controller may give
    approver: str = ""  # a speaker's id
    due: int = 0  # milliseconds since the epoch
    after: str = ""  # an assignment, or any other task of the board
    attachments: tuple[str, ...] = ()  # paths
    effort: Effort = ""
    own_session: bool = False
    tags: tuple[str, ...] = ()
    is_proposal: bool = False  # it waits for the consent of the user or a controller
    dedupe_key: str = ""  # a duty's begins with its name and a colon
    claims: tuple[str, ...] = ()  # tasks of the board whose completion would prove it done
    conversation: str = ""  # where its news goes; else to the inbox
    origin: str = ""
    card: str = ""  # the acknowledgement, which a front sends before it asks for the record


class Verb(Message):
    """A verb whose kind, speaker and key have come before gets that reply, and changes nothing."""

    key: str
    by: Speaker


class Assign(Verb, tag="desk.assign"):
    order: Order


class TaskVerb(Verb):
    task: str  # an id or a handle


class Steer(TaskVerb, tag="desk.steer"):
    """A follow-up. It also answers a stall, and sends a posted result back as a correction."""

    words: str
    attachments: tuple[str, ...] = ()


class Redefine(TaskVerb, tag="desk.redefine"):
    done: str
    check: str = ""


class SetCheck(TaskVerb, tag="desk.set-check"):
    check: str  # empty clears it


class Amend(TaskVerb, tag="desk.amend"):
    """None leaves a field as it is."""

    due: int | None = None
    approver: str | None = None
    card: str | None = None


class AddEntry(TaskVerb, tag="desk.add-entry"):
    """Adds to the history, and disturbs no worker."""

    kind: Literal["progress", "decision", "approval", "lesson"]
    text: str


class Park(TaskVerb, tag="desk.park"):
    words: str = ""


class Confirm(TaskVerb, tag="desk.confirm"):
    revision: int | None  # of the result that the person saw; None if they saw none
    words: str
    says_done: bool = False  # in so many words. With no result, nothing less closes it
    then: Order | None = None  # asked for in the same breath. It inherits an own session


class Cancel(TaskVerb, tag="desk.cancel"):
    reason: str


class Replace(TaskVerb, tag="desk.replace"):
    """Once the person has confirmed it: both changes are made, or neither."""

    fate: Literal["cancel", "park"]
    words: str
    order: Order


class Decide(TaskVerb, tag="desk.decide"):
    """With no task, it is for the one decision that is pending in the speaker's conversation.

    An answer to a result needs the generation or the revision that the person saw.
    """

    reply: str  # yes, no, a number, or an option's label or the start of it
    generation: int | None = None
    revision: int | None = None
    words: str = ""  # what they really said, if `reply` is a reading of it


class Prove(TaskVerb, tag="desk.prove"):
    """Closes by check: on a linked claim that holds or, from its duty, on its dedupe key."""

    claim: str = ""
    dedupe_key: str = ""  # with it, the task may be left empty


class Mute(TaskVerb, tag="desk.mute"):
    on: bool


class Restart(TaskVerb, tag="desk.restart"):
    """Stops the worker, and only then starts a fresh one."""


class Recorded(Message, tag="desk.recorded"):
    task: str  # the new one, if the verb opened one
    handle: str
    revision: int
    labels: tuple[str, ...]
    text: str  # what has happened, for the speaker
    created: bool = False
    position: int = 0  # in its queue
    next_queued: str = ""  # what a close has let start
    is_announced: bool = False  # an `Announce` tells its conversation the same
    is_repeat: bool = False
    is_held: bool = False  # it would start now, but for the user's pause
