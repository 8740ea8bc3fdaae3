"""Reads an issue on the tracker once for all who wait on it, and tells the board of its close."""

import attrs

from actors.base import names
from actors.board.messages import IssueClosed
from actors.board.task import TASKS
from actors.ports.issues import Issue, ReadIssue
from actors.ports.request import request
from runtime import Actor, Context, Elapsed, Message, Step, actor


class WatchIssue(Message, tag="lookout.watch-issue"):
    """Holds for as long as the sender lives."""

    task: str
    every: int


class Read(Step, tag="lookout.read"):
    watch: WatchIssue
    began: int


class Pause(Step, tag="lookout.pause"):
    watch: WatchIssue


@actor("lookout")
class IssuePoller(Actor):
    watchers: dict[str, list[str]] = attrs.Factory(dict)

    def receive(self, message: Message, ctx: Context) -> None:
        match message:
            case WatchIssue(task) if task in self.watchers:
                self.watchers[task].append(ctx.sender)
            case WatchIssue(task):
                self.watchers[task] = [ctx.sender]
                self._read(message, ctx)
            case _:
                super().receive(message, ctx)

    def on(self, step: Step, outcome: Message, ctx: Context) -> None:
        match step, outcome:
            case Read(watch), Issue(state="done" | "dropped"):
                ctx.send(names.BOARD, IssueClosed(watch.task))
                del self.watchers[watch.task]
            case Read(watch, began), _:
                # After a failed read too: each wait has a clock of its own.
                ctx.poll(began + watch.every - ctx.now, then=Pause(watch))
            case Pause(watch), Elapsed():
                self._read(watch, ctx)

    def _read(self, watch: WatchIssue, ctx: Context) -> None:
        self.watchers[watch.task] = [
            name for name in self.watchers[watch.task] if ctx.is_alive(name)
        ]
        if self.watchers[watch.task]:
            number = ctx.read(TASKS)[watch.task].number
            request(ctx, ReadIssue(number, is_poll=True), then=Read(watch, ctx.now))
        else:
            del self.watchers[watch.task]
