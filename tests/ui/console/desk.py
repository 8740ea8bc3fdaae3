"""A console under a pilot, and a backend whose run is whatever the test says."""

import asyncio
import time
from contextlib import asynccontextmanager
from datetime import datetime, timedelta
from functools import wraps

from msgspec.structs import replace
from textual import events

from actors.base.words import Pause, Say
from adapters.daemon import api
from adapters.support.errors import SetupError
from adapters.ui.console.app import Console, Overview
from adapters.ui.console.review import Review
from adapters.views import shapes


def on_asyncio(test):
    """Textual runs on asyncio, and the suite on trio."""

    @wraps(test)
    def run(*arguments, **fixtures):
        asyncio.run(test(*arguments, **fixtures))

    return run


class Clock:
    now = 0.0

    def __call__(self):
        return self.now


class Desk:
    def __init__(self, app, pilot, clock):
        self.app, self.pilot, self.clock = app, pilot, clock

    @property
    def screen(self):
        """As the terminal would have it."""
        return "\n".join(strip.text for strip in self.app.screen._compositor.render_strips())

    def linger(self):
        self.clock.now += 1

    async def press(self, *keys):
        """All at once, as from a quick typist: the console gets no rest between them."""
        for key in keys:
            name = {" ": "space", "?": "question_mark", "+": "plus"}.get(key, key)
            self.app.post_message(events.Key(name, key if len(key) == 1 else None))
        await self.settle()

    async def look(self):
        for screen in self.app.screen_stack:
            if isinstance(screen, Overview | Review):
                await (screen.client if isinstance(screen, Overview) else screen).look()
        await self.settle()

    async def settle(self):
        for _ in range(2):
            await self.pilot.pause(0.01)

    async def sees(self, text, seconds=30):
        deadline = time.monotonic() + seconds
        while text not in self.screen:
            assert time.monotonic() < deadline, f"{text!r} is not on\n{self.screen}"
            await asyncio.sleep(0.05)

    def row(self, text):
        return next(line for line in self.screen.split("\n") if text in line)


@asynccontextmanager
async def desk_of(backend, size=(80, 24), screen=Overview):
    clock = Clock()
    app = Console(screen(backend, clock))
    async with app.run_test(size=size) as pilot:
        desk = Desk(app, pilot, clock)
        await desk.look()
        desk.linger()
        yield desk


def ticket(number, stage="executing", **fields):
    plain = shapes.Ticket(number, "m1", f"Ticket {number}", stage, "", 60, None, None, False, False)
    return replace(plain, **fields)


def change(number, question="", **fields):
    plain = shapes.Change(
        question=question or f"agent-m1-{number}-1.1",
        replaces="",
        ticket=number,
        title=f"Ticket {number}",
        kind="change",
        holds=(shapes.Hold("", "every change waits for you"),),
        waives=(),
        summary=f"Builds {number}.",
        decisions=(),
        untested=(),
        findings=(),
        files=("a.py",),
        pull_url="",
    )
    return replace(plain, **fields)


class Scripted:
    name = "widgets"
    look_seconds = forecast_seconds = 1000

    def __init__(self, *tickets):
        self.tickets = list(tickets)
        self.questions, self.items, self.reports = {}, {}, {}
        self.plan = self.diff = self.draft = self.refusal = ""
        self.paused, self.time = False, 0
        self.finish, self.forecasts = None, 0
        self.sent, self.seen = [], []
        self.lander = shapes.Lander()
        self.changes, self.blocked = [], ()

    def ask(self, name, text="", label="Keep it", holds_up=(), **fields):
        choices = shapes.Choice("a", label, "As it is."), shapes.Choice("b", "Change it", "")
        text = text or f"What of {name}?"
        self.questions[f"{name}.1"] = shapes.Question(
            f"{name}.1", name, text, choices, "b", holds_up
        )
        self.items[name] = replace(shapes.Item(name, f"{name} asks.", ""), **fields)

    def report(self, name):
        self.reports[name] = shapes.Item(name, f"{name} reports.", f"All of {name}.")

    def now(self):
        return self.time

    def time_of_day(self, at):
        return datetime(2001, 1, 1, 9) + timedelta(milliseconds=at)

    async def forecast(self):
        self.forecasts += 1
        return self.finish

    async def call(self, request, kind):
        match request:
            case api.ReadStatus():
                milestones = (shapes.Milestone("m1", "M1", "running", len(self.tickets)),)
                tickets = tuple(self.tickets)
                return shapes.Status(
                    True, self.paused, "", 0, milestones, tickets, (), (), (), False, 0, self.lander
                )
            case api.PeekInbox():
                shelves = self.questions, self.items, self.reports
                return shapes.Inbox(*(tuple(each.values()) for each in shelves), (), self.blocked)
            case api.Show(int(number)):
                return shapes.ShownTicket(number, "", "", "", self.plan, "", "", self.diff)
            case api.Show(name):
                return shapes.ShownItem(name, "", self.draft)
            case api.ReadChanges():
                return shapes.Changes(tuple(self.changes))
            case api.ReadDiff() if not self.refusal:
                return api.Said(self.diff)
            case api.MarkSeen(items):
                self.seen += items
                self.reports = {name: it for name, it in self.reports.items() if name not in items}
                return api.Said("")
            case _ if self.refusal:
                raise SetupError(self.refusal)
            case api.Word(Say(question)):
                del self.questions[question]
            case api.Approve(questions):
                self.changes = [each for each in self.changes if each.question not in questions]
            case api.SendBack(question):
                self.changes = [each for each in self.changes if each.question != question]
            case api.Word(Pause(on)):
                self.paused = on
        self.sent.append(request.word if isinstance(request, api.Word) else request)
        return api.Said("Heard.")
