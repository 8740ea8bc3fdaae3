"""What the promises say of several kinds of assistant, judged by what the sessions have met."""

from actors.base import names, words
from actors.base.config import Config, SessionRole, Sessions
from actors.base.items import ITEMS, OPEN, SHELF
from actors.board.messages import EnterLimit, HoldReviews, HoldStarts, KeepReserve
from actors.ports.assistant import AwaitReport, Deliver, Limited
from actors.ports.files import ReadConfig
from actors.ports.instructions import Notice, TicketWork
from actors.ports.terminal import StartAgent
from actors.session.quota import MetLimit, WindowsShown
from actors.session.tabs import TABS
from adapters.sim.promises.violations import Violations
from adapters.sim.twins.assistant import MINDS, Mind
from adapters.sim.twins.terminal import BY_SESSION, PANES, RESUME_FLAG
from adapters.support.observer import Observer
from runtime.state import Envelope


def asks_for_credits(watch: Observer) -> bool:
    posed = (each for item in watch.read(ITEMS).scan(SHELF, OPEN) for each in item.posed)
    return any(each.state == "open" and each.question.choice("paid") for each in posed)


class KindPromises:
    def __init__(self, watch: Observer, violations: Violations) -> None:
        self._watch = watch
        self._require = violations.require
        self._configs: list[Sessions] = []  # of every config that was read
        self._kinds: dict[str, str] = {}  # by session, that of its latest start
        self._halted: set[str] = set()  # sessions that a limit has stopped, as far as is known
        self._have_met: set[str] = set()  # sessions that ever met a limit
        self._limited: set[str] = set()  # kinds that ever did
        self._filled: set[str] = set()  # kinds that have shown a usage window
        self._known: dict[str, tuple[int, int]] = {}  # by kind, a limit's report and its reset
        self._need_credits: set[str] = set()  # kinds that ever did, whose hold an answer may end
        self._began: dict[str, int] = {}  # by procedure, in steps. A start reads the config first
        watch.on_config(self._configured)
        watch.on_write(MINDS, self._mind_changed)
        watch.on_message(AwaitReport, self._looked)
        watch.on_message(Limited, self._told_of_a_limit)
        watch.on_message(Deliver, self._delivered)
        watch.on_message(WindowsShown, lambda shown, _: self._filled.add(shown.kind))
        watch.on_message(MetLimit, self._reported)
        watch.on_message(words.Pause, lambda *_: self._known.clear())
        watch.on_message(ReadConfig, self._read_config)
        watch.on_message(StartAgent, self._started)
        watch.on_message(EnterLimit, self._sits_out)
        watch.on_message(HoldStarts, self._held)
        watch.on_message(HoldReviews, self._held)
        watch.on_message(KeepReserve, self._held)

    def may_give_way(self, session: str) -> bool:
        """For promise.safe-close. It may go on by itself between the last look and the close."""
        listed = self._watch.read(TABS).get(session)
        lists = self._lists(listed.seat.role) if listed else []
        has_another = any(set(kinds) - {self._kinds.get(session)} for kinds in lists)
        return has_another and session in self._halted

    def _configured(self, config: Config) -> None:
        if config.sessions not in self._configs:
            self._configs.append(config.sessions)

    def _lists(self, role: SessionRole) -> list[tuple[str, ...]]:
        return [sessions.kinds_of(role) for sessions in self._configs]

    def _mind_changed(self, old: Mind | None, new: Mind | None) -> None:
        if new and isinstance(new.halted_by, Limited) and not (old and old.halted_by):
            session = self._watch.key
            self._halted.add(session)
            self._have_met.add(session)
            self._limited.update(p.kind for p in self._watch.read(PANES).scan(BY_SESSION, session))

    def _looked(self, look: AwaitReport, _: Envelope) -> None:
        mind = self._watch.read(MINDS).get(look.session)
        if mind and isinstance(mind.halted_by, Limited):
            self._halted.add(look.session)
        else:
            self._halted.discard(look.session)

    def _told_of_a_limit(self, _: Limited, envelope: Envelope) -> None:
        self._limited.add(self._kinds.get(envelope.to.partition("/")[0], ""))

    def _delivered(self, deliver: Deliver, _: Envelope) -> None:
        if not isinstance(deliver.instruction, Notice):
            self._halted.discard(deliver.session)

    def _reported(self, met: MetLimit, _: Envelope) -> None:
        if met.limit.needs_credits:
            self._need_credits.add(met.kind)
        self._known[met.kind] = self._watch.state().steps, met.limit.resets_at

    def _read_config(self, _: ReadConfig, envelope: Envelope) -> None:
        if "/start-session" in envelope.sender:
            self._began[envelope.sender] = self._watch.state().steps

    def _started(self, start: StartAgent, envelope: Envelope) -> None:
        name, began = start.name, self._began.pop(envelope.sender, 0)
        before, self._kinds[name] = self._kinds.get(name, start.kind), start.kind
        if RESUME_FLAG in start.args:
            detail = f"{name} ran on {before}, and is resumed on {start.kind}"
            self._require(before == start.kind, "one-session", detail)
            return
        listed = self._watch.read(TABS).get(name)
        if listed is None or name in self._have_met:  # that one may have been told its kind before
            return
        lists, (since, until) = self._lists(listed.seat.role), self._known.get(start.kind, (0, 0))
        is_known = since < began and self._watch.record.at < until
        if is_known and start.kind not in self._need_credits:
            has_no_other = any(set(kinds) <= self._limited for kinds in lists)
            self._require(has_no_other, "no-waste", f"{name} starts on {start.kind} at its limit")

    def _sits_out(self, wait: EnterLimit, envelope: Envelope) -> None:
        session = names.role_of(envelope.sender.partition("/")[0])
        listed, mind = self._watch.read(TABS).get(session), self._watch.read(MINDS).get(session)
        if listed and mind and isinstance(mind.instruction, TicketWork):
            is_due = any(set(kinds) <= self._limited for kinds in self._lists(listed.seat.role))
            self._require(is_due, "progress", f"{wait.task} sits a limit out, and a kind is free")

    def _held(self, hold: HoldStarts | HoldReviews | KeepReserve, _: Envelope) -> None:
        role: SessionRole = "reviewer" if isinstance(hold, HoldReviews) else "agent"
        short = self._limited | (self._filled if isinstance(hold, KeepReserve) else set())
        if hold.on and self._configs:
            is_due = any(set(kinds) <= short for kinds in self._lists(role))
            self._require(is_due, "no-idle-slot", f"{role}s are held, and a kind of theirs is free")
