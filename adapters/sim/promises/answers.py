"""promise.words and promise.items for what comes from chat, the desk's verbs and the wire."""

from actors.assignments import verbs
from actors.assignments.rows import WORKER_PREFIX
from actors.base import names, words
from actors.base.items import FROM_THE_USER, ITEMS, Answered, Item, question_id
from actors.board.runs.rows import DECISIONS, Decision
from actors.board.tasks.ops import Write
from actors.board.tasks.run_ops import AnswerDecision
from actors.chat.relay.letters import RelayCommand, RelayPress, RelayReply
from actors.ports.assistant import Deliver
from actors.ports.chat import Pressed, Said, Update
from actors.ports.instructions import CarryOut, Notice
from adapters.ports.prompts.filters import note
from adapters.sim.promises.chats import Chats
from adapters.sim.promises.violations import Violations
from adapters.sim.twins.assistant import Types
from adapters.support.observer import Observer
from runtime.state import Envelope

# Who may answer each class of decision by an op. A milestone's budget is for the inbox alone.
_ANSWERERS = {"question": ("agent", "director", "human"), "approval": ("human",)}
_OTHERWISE = ("director", "human")


class RelayedAnswers:
    """The relay gives the inbox only what a controller said, for the question that they meant."""

    def __init__(self, watch: Observer, violations: Violations, chats: Chats) -> None:
        self._require = violations.require
        self._chats = chats
        self._handed: list[str] = []  # updates that the relay has been given, and has not used
        watch.on_message(RelayPress, lambda press, _: self._handed.append(press.pressed.id))
        watch.on_message(RelayReply, lambda reply, _: self._handed.append(reply.said.id))
        watch.on_message(RelayCommand, lambda word, _: self._handed.append(word.said.id))
        watch.on_message(words.Say, self._said)

    def _said(self, say: words.Say, envelope: Envelope) -> None:
        if (envelope.sender, envelope.to) != (names.RELAY, names.INBOX):
            return
        updates = (self._chats.updates[each] for each in reversed(self._handed))
        sources = [update for update in updates if self._says(update, say.words)]
        self._require(sources, "words", f"no controller said {say.words!r}")
        source = next((each for each in sources if self._is_for(each, say.question)), None)
        self._require(source or not sources, "items", f"{say.words!r} was not for {say.question}")
        if source:
            self._handed.remove(source.id)

    def _says(self, update: Update, said: str) -> bool:
        if not self._chats.speaks_for_the_user(update):
            return False
        if isinstance(update, Pressed):
            return said == f"option {update.data.rpartition(':')[2]}"
        return update.text.strip().endswith(said.strip())

    def _is_for(self, update: Update, question: str) -> bool:
        if isinstance(update, Said) and update.text.lstrip().startswith(("/", "!")):
            named = update.text.split()[1:2]
            return named == [question] or "".join(named).isdecimal()
        message = update.reply_to if isinstance(update, Said) else update.message
        line = self._chats.line(update.place, message)
        while line and question not in line.text.split() and line.reply_to:
            line = self._chats.line(update.place, line.reply_to)  # a note that asks back
        return line is not None and (question in line.text.split() or bool(line.sender))


class WorkersWords:
    """A worker is told as the user's only what the user or a controller said."""

    def __init__(self, watch: Observer, violations: Violations, chats: Chats) -> None:
        self._require = violations.require
        self._chats = chats
        self._typed: set[str] = set()  # in the terminal, or to the inbox
        watch.on_message(verbs.Verb, self._asked)
        watch.on_message(Answered, lambda answered, _: self._typed.update(answered.answer.words))
        watch.on_message(words.Tell, lambda word, _: self._typed.add(word.words))
        watch.on_message(words.Say, self._said)
        watch.on_message(words.SayToNumber, self._said)
        watch.on_message(Types, lambda typed, _: self._typed.add(typed.text))
        watch.on_message(Deliver, self._delivered)

    def _said(self, say: words.Say | words.SayToNumber, envelope: Envelope) -> None:
        """Words that settle nothing are no answer, and yet reach the worker."""
        if envelope.to == names.INBOX:
            self._typed.add(say.words)

    def _asked(self, verb: verbs.Verb, envelope: Envelope) -> None:
        is_typed = envelope.to == names.DESK and not envelope.sender.startswith(names.RECEPTION)
        if is_typed and verb.by.standing in ("user", "controller"):
            if isinstance(verb, verbs.Steer):
                self._typed.add(verb.words)
            elif isinstance(verb, verbs.Decide):
                self._typed.update((verb.words, verb.reply))

    def _delivered(self, deliver: Deliver, _: Envelope) -> None:
        match deliver.instruction:
            case CarryOut(history=texts) | Notice(texts) if deliver.session.startswith(
                WORKER_PREFIX
            ):
                for text in texts:
                    self._check(deliver.session, text)

    def _check(self, worker: str, text: str) -> None:
        for line in note(text).splitlines():  # as its prompt shows it
            if (said := line.removeprefix(FROM_THE_USER)) != line:
                is_theirs = any(said in each for each in (*self._typed, *self._said_in_chat()))
                self._require(is_theirs, "words", f"the user never typed {said!r} for {worker}")

    def _said_in_chat(self) -> list[str]:
        return [
            update.text if isinstance(update, Said) else update.data.rpartition(":")[2]
            for update in self._chats.updates.values()
            if self._chats.speaks_for_the_user(update)
        ]


class WireAnswers:
    """A decision gets one ruling, from somebody who may give it, and its item says the same."""

    def __init__(self, watch: Observer, violations: Violations) -> None:
        self._watch = watch
        self._require = violations.require
        watch.on_write(DECISIONS, self._decision_changed)
        watch.on_write(ITEMS, self._item_changed)

    def _decision_changed(self, old: Decision | None, new: Decision | None) -> None:
        if old is None or new is None or new.ruling is None or old.ruling == new.ruling:
            return
        self._require(not (old.ruling or old.is_withdrawn), "items", f"{new.id} was answered twice")
        option, item = new.ruling.option, self._watch.read(ITEMS).get(new.id.rpartition(".")[0])
        answer = item.posed[0].answer if item else None
        is_alike = item is None or (answer and answer.choice == option)
        self._require(is_alike, "items", f"{new.id} has another answer in the inbox")
        match self._watch.record.envelope.body:
            case Write(caller, ops):
                given = [op.option for op in ops if isinstance(op, AnswerDecision)]
                self._require(option in given, "items", f"{new.id} got the wrong choice")
                may = caller.profile in _ANSWERERS.get(new.kind, _OTHERWISE) and not caller.task
                is_the_inboxes = new.kind == "run-budget" and item and item.slug != names.GENERAL
                detail = f"{new.id} was not for {caller.principal} to answer"
                self._require(may and not is_the_inboxes, "consent", detail)
            case other:
                is_its_own = isinstance(other, Answered) and question_id(other.item, 1) == new.id
                self._require(is_its_own, "items", f"{new.id} was answered by nobody")

    def _item_changed(self, old: Item | None, new: Item | None) -> None:
        if old and new and old.sender == names.BOARD and old.posed and old.posed[0].answer:
            is_kept = old.posed[0].answer == new.posed[0].answer
            self._require(is_kept, "items", f"{new.id} was answered twice")
