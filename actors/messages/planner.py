"""What a planner can be asked."""

from actors.ports.issues import Milestone
from runtime import Message


class PlanMilestone(Message, tag="planner.plan-milestone"):
    """Gives `PlanningDone`."""

    milestone: Milestone  # as approved just now, which a planner that already runs has not seen
    outline: str = ""


class PlanningDone(Message, tag="planner.planning-done"):
    pass


class PlanningEnds(Message, tag="planner.planning-ends"):
    """The user's word, relayed."""

    text: str


class HandleFindings(Message, tag="planner.handle-findings"):
    """Gives `Done` as soon as the planner has them."""

    findings: tuple[str, ...]


class CloseBegan(Message, tag="planner.close-began"):
    pass


class ClosePass(Message, tag="planner.close-pass"):
    """Gives `PassReport`."""

    findings: tuple[str, ...]


class PassReport(Message, tag="planner.pass-report"):
    added: tuple[int, ...]
    silence: str = ""  # why the report of its rounds is missing


class Posted(Message, tag="planner.posted"):
    """What a planner's procedure added to the milestone."""

    issues: tuple[int, ...] = ()


class CloseIt(Message, tag="planner.close-it"):
    """Closes the milestone on the tracker. Gives `Done`, or the trouble."""


class Leave(Message, tag="planner.leave"):
    """Gives `Ended`. The planner ends with its session, unless the user leaves that open."""
