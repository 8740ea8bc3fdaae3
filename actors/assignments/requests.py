"""What the desk's own actors ask of the board. Each gives `Done` or `Refused`."""

from runtime import Data, Message


class DeskRequest(Message):
    """From one of the desk's own actors."""


class Staff(DeskRequest, tag="desk.staff"):
    """Gives the free slots to the oldest tasks that wait, and has idle workers make room."""

    limit: int


class Basis(Data, tag="desk.basis"):
    """Who reports, and what it knew of the task. A report on any other basis does not count."""

    task: str
    worker: str
    heard: int  # the last entry


class PostResult(DeskRequest, tag="desk.post-result"):
    basis: Basis
    result: str
    delivered_as: tuple[int, int]


class PostStall(DeskRequest, tag="desk.post-stall"):
    basis: Basis
    status: str
    next_step: str
    options: tuple[str, ...] = ()
    needs_maintainer: bool = False


class LoseWorker(DeskRequest, tag="desk.lose-worker"):
    """No session could be brought to report."""

    task: str
    worker: str
    error: str


class ReleaseWorker(DeskRequest, tag="desk.release-worker"):
    worker: str
    is_left_open: bool


class RecordCheck(DeskRequest, tag="desk.record-check"):
    task: str
    revision: int
    passed: bool
    output: str


class LinkQuestion(DeskRequest, tag="desk.link-question"):
    task: str
    generation: int
    question: str


class LeaveLine(DeskRequest, tag="desk.leave-line"):
    """The task that this one is behind has ended, and was no assignment."""

    task: str
