"""What a message can come to, besides the desk's verbs and readings and the relay's hooks.

Acts are data, so those of a message in doubt can wait for a button. The speaker and the key of a
verb are filled in when it is carried out.
"""

from actors.assignments.rows import Speaker
from actors.assignments.verbs import Confirm, Replace
from actors.ports.judge import Wish
from runtime import AnyMessage, Data, Message

LATER = ("", Speaker("", "person"))  # stands for a verb's key and speaker

Acts = tuple[Message, ...]


class Reply(Message, tag="reception.tell"):
    text: str
    task: str = ""


class Option(Data, tag="reception.option"):
    label: str
    acts: tuple[AnyMessage, ...]


class Ask(Message, tag="reception.ask"):
    text: str
    options: tuple[Option, ...]


class ShowResult(Message, tag="reception.show-result"):
    """Shows a task's result as it is now, with the buttons that decide on it."""

    task: str


class Open(Message, tag="reception.open"):
    wish: Wish
    after: str = ""
    along_with: Confirm | Replace | None = None  # the verb that takes the order, if not `Assign`


NEVER_MIND = Option("Never mind", (Reply("Nothing has changed."),))
