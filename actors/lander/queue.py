"""Who waits for the lander, and which train is under way. Everyone may read both."""

from typing import Literal

from actors.agent.next_step import next_step
from actors.base.config import Landing
from actors.board.task import ALL, TASKS, Task, base_of
from runtime import Context, Data, Table

CURRENT = "current"

Doing = Literal["building", "verifying", "finding-fault", "merging"]


class Offered(Data, tag="lander.offered"):
    task: str
    order: int
    landing: Landing


class TrainUnderWay(Data, tag="lander.train-under-way"):
    number: int
    tickets: tuple[str, ...]
    doing: Doing
    is_split: bool  # it is a part of a train that failed


QUEUE = Table("lander-queue", Offered, writers=["lander"])
IN_ORDER = QUEUE.index(lambda _: (ALL,), lambda offered: offered.order)
TRAINS = Table("lander-trains", TrainUnderWay, writers=["lander", "train"])  # only `CURRENT`


def is_ready(task: str, ctx: Context) -> bool:
    """Whether its offer stands. This is the agent's own rule, so the two never both move it."""
    tasks, offered = ctx.read(TASKS), ctx.read(QUEUE).get(task)
    ticket = tasks[task]
    if offered is None or ticket.block or not ticket.is_active:
        return False
    return next_step(tasks, ticket, base_of(ctx), offered.landing) == "offer"


def ready_tickets(ctx: Context) -> list[Task]:
    """The first to come is first."""
    queue, tasks = ctx.read(QUEUE).scan(IN_ORDER, ALL), ctx.read(TASKS)
    return [tasks[each.task] for each in queue if is_ready(each.task, ctx)]
