"""What was said in chat and by whom, and promise.chat-once."""

from collections import Counter

from actors.assignments import verbs
from actors.assignments.verbs import Verb
from actors.base import names
from actors.base.config import Config
from actors.chat.relay.letters import RelayCommand, RelayPress, RelayReply
from actors.ports.chat import Place, Pressed, Said, Update, Updates, message_key, precedes
from adapters.sim.promises.violations import Violations
from adapters.sim.twins.chat import LINES, Line
from adapters.support.observer import Observer
from runtime.state import Envelope

_TURNS = f"{names.RECEPTION}/updates/"


# What was said in chat and by whom, from the traffic of the chat port alone.


def is_from_a_turn(envelope: Envelope) -> bool:
    """Whether the reception sends this because of an update."""
    return envelope.sender.startswith(_TURNS)


class Chats:
    def __init__(self, watch: Observer) -> None:
        self.updates: dict[str, Update] = {}
        self.controllers: set[str] = set()  # in any config that was read
        self.allowed: set[str] = set()
        self._lines: dict[str, Line] = {}  # as each first appeared
        watch.on_config(self._configured)
        watch.on_message(Updates, self._polled)
        watch.on_write(LINES, self._line_changed)

    def update_of(self, verb: Verb) -> Update | None:
        return self.updates.get(verb.key.partition("/")[0])

    def line(self, place: Place, message: str) -> Line | None:
        return self._lines.get(message_key(place, message))

    def lines_before(self, line: Line) -> list[Line]:
        in_chat = (each for each in self._lines.values() if each.place.chat == line.place.chat)
        return [each for each in in_chat if precedes(each.message, line.message)]

    def speaks_for_the_user(self, update: Update) -> bool:
        is_their_own = isinstance(update, Pressed) or not update.is_forwarded
        return is_their_own and update.sender.id in self.controllers

    def texts_of(self, sender: str) -> list[str]:
        said = (update for update in self.updates.values() if isinstance(update, Said))
        return [each.text for each in said if each.sender.id == sender]

    def _configured(self, config: Config) -> None:
        desk = config.desk
        self.controllers.update(desk.controllers)
        self.allowed.update(desk.allowed, desk.controllers)

    def _polled(self, polled: Updates, _: Envelope) -> None:
        self.updates.update((update.id, update) for update in polled.updates)

    def _line_changed(self, _: Line | None, line: Line | None) -> None:
        if line:
            self._lines.setdefault(message_key(line.place, line.message), line)


# promise.chat-once.


class ChatOncePromise:
    """It judges what the reception asks for, so the desk's own keys can hide nothing."""

    def __init__(self, watch: Observer, violations: Violations, chats: Chats) -> None:
        self._require = violations.require
        self._chats = chats
        self._acts: set[str] = set()
        self._used: Counter[tuple[str, str]] = Counter()  # by sender and words
        watch.on_message(verbs.Verb, self._asked)
        watch.on_message(RelayPress, lambda press, _: self._act(press.pressed, press.pressed.id))
        watch.on_message(RelayReply, lambda reply, _: self._act(reply.said, reply.said.id))
        watch.on_message(RelayCommand, lambda word, _: self._act(word.said, word.said.id))

    def _asked(self, verb: verbs.Verb, envelope: Envelope) -> None:
        if envelope.to != names.DESK or not is_from_a_turn(envelope):
            return
        update = self._chats.update_of(verb)
        self._require(update, "chat-once", f"{verb.key} answers to no message")
        if update:
            self._act(update, verb.key)
            self._spend(update.sender.id, _words_of(verb))

    def _act(self, update: Update, key: str) -> None:
        sender = update.sender.id
        self._require(key not in self._acts, "chat-once", f"{update.id} was acted on twice")
        self._require(sender in self._chats.allowed, "consent", f"the stranger {sender} was heard")
        self._acts.add(key)

    def _spend(self, sender: str, words: str) -> None:
        """A message can come back under another update, such as a second press of a button."""
        written = sum(text.count(words) for text in self._chats.texts_of(sender)) if words else 0
        self._used[sender, words] += 1
        holds = not written or self._used[sender, words] <= written
        self._require(holds, "chat-once", f"{words!r} was acted on more often than it was said")


def _words_of(verb: verbs.Verb) -> str:
    match verb:
        case verbs.Assign(order=order) | verbs.Replace(order=order):
            return order.brief
        case verbs.Steer(words=words) | verbs.Confirm(words=words) | verbs.Park(words=words):
            return words
        case verbs.Redefine(done=words) | verbs.Cancel(reason=words) | verbs.AddEntry(text=words):
            return words
    return ""
