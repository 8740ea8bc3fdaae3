"""Where an operator stands in its milestone's life, and what it may be waiting for."""

from typing import Literal

from actors.base.words import Begin
from actors.messages.operator import HoldEnded
from actors.ports.issues import Milestone
from runtime import Step

Life = Literal["idle", "opening", "planning", "running", "done", "closed"]


class Configure(Step, tag="operator.configure"):
    before: Life
    cause: Begin | HoldEnded


class AwaitOpening(Step, tag="operator.await-opening"):
    before: Life


class StopOldPlanner(Step, tag="operator.stop-old-planner"):
    before: Life
    milestone: Milestone


class AwaitPlanning(Step, tag="operator.await-planning"):
    pass


class StopInitialPlanner(Step, tag="operator.stop-initial-planner"):
    pass


class Moving(Step, tag="operator.moving"):
    pass


class AwaitTickets(Step, tag="operator.await-tickets"):
    pass


class FindNext(Step, tag="operator.find-next"):
    begin: Begin
    ask: int


class AwaitClose(Step, tag="operator.await-close"):
    pass


class AskAboutTracker(Step, tag="operator.ask-about-tracker"):
    pass


class CloseOnTracker(Step, tag="operator.close-on-tracker"):
    pass


class LookForTickets(Step, tag="operator.look-for-tickets"):
    ask: int


class Relay(Step, tag="operator.relay"):
    ask: int


class Reviving(Step, tag="operator.reviving"):
    task: str
    ask: int


class GivingGo(Step, tag="operator.giving-go"):
    ask: int


class Dismissing(Step, tag="operator.dismissing"):
    pass


class StopOwnSession(Step, tag="operator.stop-own-session"):
    pass
