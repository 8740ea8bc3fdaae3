"""What a session's actor can be waiting for, and what may interrupt each wait."""

from actors.ports.files import Configured
from actors.session.messages import EndSession, HandOff, Inform, Instruct, RunRounds
from actors.session.notices import Carried
from actors.session.relaunch import Revive
from actors.session.retirement import Retired
from runtime import Abandoned, Step


class Idle(Step, tag="session.idle"):
    """It has no request, or the next one waits for a notice or for a surplus session's end."""

    interrupts = (Instruct, RunRounds, EndSession, HandOff, Inform, Carried, Retired, Revive)


class Starting(Step, tag="session.starting"):
    pass


class Reviving(Step, tag="session.reviving"):
    pass


class OnErrand(Step, tag="session.on-errand"):
    interrupts = (Abandoned,)

    configured: Configured


class TakingOver(OnErrand, tag="session.taking-over"):
    """From a file that an unfinished handoff has left."""


class AwaitCourier(Step, tag="session.await-courier"):
    """A session that is to be replaced may yet read the notice that is out."""

    interrupts = (Carried,)

    configured: Configured
    why: str


class Replacing(Step, tag="session.replacing"):
    why: str


class ConfigureRounds(Step, tag="session.configure-rounds"):
    pass


class InRounds(Step, tag="session.in-rounds"):
    pass


class Gauging(Step, tag="session.gauging"):
    pass


class HandingOff(Step, tag="session.handing-off"):
    interrupts = (EndSession, Abandoned)


class Stopping(Step, tag="session.stopping"):
    interrupts = (Abandoned,)
