"""All promises together."""

from adapters.sim.promises.answers import RelayedAnswers, WireAnswers, WorkersWords
from adapters.sim.promises.assignments import DeskProgress
from adapters.sim.promises.briefings import BriefingPromises
from adapters.sim.promises.chats import ChatOncePromise, Chats
from adapters.sim.promises.closure import ClosurePromise
from adapters.sim.promises.consent import Consent
from adapters.sim.promises.demands import TaskDemands
from adapters.sim.promises.denials import DenialPromises
from adapters.sim.promises.gates import GatePromise
from adapters.sim.promises.items import ItemPromises
from adapters.sim.promises.landing import LandingPromises
from adapters.sim.promises.launches import LaunchPromise
from adapters.sim.promises.leases import LeasePromise
from adapters.sim.promises.leftovers import LeftoverPromises
from adapters.sim.promises.order import OrderPromises
from adapters.sim.promises.progress import ProgressPromises
from adapters.sim.promises.reviews import Reviews
from adapters.sim.promises.sessions import SessionPromises
from adapters.sim.promises.slots import SlotPromise
from adapters.sim.promises.verifies import VerifiesPromise
from adapters.sim.promises.violations import Violations
from adapters.sim.promises.voices import VoicePromises
from adapters.sim.promises.waste import NoWastePromise
from adapters.sim.promises.work_kept import WorkKeptPromise
from adapters.support.observer import Observer


class Promises:
    def __init__(self, watch: Observer) -> None:
        self.violations = Violations(watch)
        consent = Consent(watch, self.violations)
        self._items = ItemPromises(watch, self.violations)
        self._progress = ProgressPromises(watch, self.violations, consent)
        self._leftovers = LeftoverPromises(watch, self.violations, consent)
        SessionPromises(watch, self.violations, consent)
        LaunchPromise(watch, self.violations)
        SlotPromise(watch, self.violations)
        DenialPromises(watch, self.violations)
        BriefingPromises(watch, self.violations)
        reviews = Reviews(watch)
        LandingPromises(watch, self.violations, consent, reviews)
        VoicePromises(watch, self.violations)
        OrderPromises(watch, self.violations, consent)
        WorkKeptPromise(watch, self.violations, consent)
        NoWastePromise(watch, self.violations, reviews)
        demands, chats = TaskDemands(watch), Chats(watch)
        VerifiesPromise(watch, self.violations)
        GatePromise(watch, self.violations, demands)
        LeasePromise(watch, self.violations, demands)
        WireAnswers(watch, self.violations)
        ClosurePromise(watch, self.violations, chats)
        ChatOncePromise(watch, self.violations, chats)
        RelayedAnswers(watch, self.violations, chats)
        WorkersWords(watch, self.violations, chats)
        self._desk = DeskProgress(watch, self.violations)

    def at_rest(self) -> None:
        """For when nothing is left to happen, and the user has read the inbox."""
        self._items.at_rest()
        self._progress.at_rest()
        self._desk.at_rest()
        self._leftovers.at_rest()
