"""A simulated user, who comes to the inbox some time after an arrival and answers what is there."""

import re

import attrs

from actors.base import names, words
from actors.base.words import ListedQuestion
from actors.board.task import ALL, IN_FLIGHT, TASKS
from actors.inbox.inbox import PATIENCE
from adapters.sim.twins.account import AddsCredits
from adapters.sim.twins.assistant import AnswersPrompt, ClearsTab, LogsIn
from adapters.sim.twins.pulls import PULL_URL, Somebody
from adapters.sim.twins.terminal import UserClosesNamesake
from adapters.sim.twins.twin import World
from runtime import (
    HOUR,
    SECOND,
    AnyMessage,
    Context,
    Elapsed,
    Message,
    Procedure,
    Step,
    Trouble,
    actor,
)

USER = "user"
GLANCE = PATIENCE + SECOND
VAGUE = "Hm, it depends."
YOU_DECIDE = "You decide."

# This user wants every ticket of the plan done, and means what they say,
# so takes these before any recommendation.
_PREFERRED = ("Post them all", "Take ", "Stop it all the same")
# Some settings can never succeed. After so many tries they give the ticket up.
SAME_QUESTION_TIMES = 25
_WAYS_OUT = (
    "Stop it there",
    "Park it",
    "Finish without CI",
    "Finish as it is",
    "Record it undelivered",
    "Go on without it",
)
# What the user does elsewhere than in the inbox.
_PLACES: dict[type[Message], str] = {
    Somebody: names.TRACKER,
    AddsCredits: names.ASSISTANT,
    AnswersPrompt: names.ASSISTANT,
    ClearsTab: names.ASSISTANT,
    LogsIn: names.ASSISTANT,
    UserClosesNamesake: names.TERMINAL,
}
_CLOSED = re.compile(r"Report: operator-(\S+) says that the milestone is closed on the tracker")
_PLANNER_STOPPED = re.compile(r"Report: operator-(\S+) has stopped planner-")
_PROMPT = re.compile(r"(\S+) shows a prompt in ")
_HELD_UP = re.compile(r"Held up in the tabs? ([^:]+): (.*)")
_TAKEN = re.compile(r"the name (\S+) is taken")
_TWO_WORKERS = re.compile(r"(worker-\S+) .* sessions have that name")  # its stall offers no way out
_MERGEABLE = re.compile(rf"(ready to merge|else's commits): {re.escape(PULL_URL)}(\d+)")


class Speak(Step, tag="sim.speak"):
    pass


class Away(Step, tag="sim.away"):
    pass


class Approach(Step, tag="sim.approach"):
    pass


@actor("sim-user")
class UserTwin(Procedure):
    outside = True

    world: World
    to_say: list[AnyMessage] = attrs.Factory(list)
    next_visit: list[AnyMessage] = attrs.Factory(list)
    owes_answers: bool = False
    answered_vaguely: list[str] = attrs.Factory(list)
    times_asked: dict[str, int] = attrs.Factory(dict)

    def start(self, ctx: Context) -> None:
        self._go_on(ctx)

    def on(self, step: Step, outcome: Message, ctx: Context) -> None:
        match step, outcome:
            case Away(), words.Arrivals():
                self._approach(ctx)
            case Approach(), Elapsed():
                self.to_say += *self.next_visit, words.AwaitArrivals(), words.ReadInbox()
                self.next_visit, self.owes_answers = [], False
                self._meddle(ctx)
                self._go_on(ctx)
            case Speak(), Trouble() if not isinstance(self.to_say[0], words.AwaitArrivals):
                self._go_on(ctx)  # huntaway was restarting, so they say it again
            case Speak(), _:
                self._follow_up(self.to_say.pop(0), ctx)
                self._read(outcome, ctx)
                self._go_on(ctx)
            case Away(), _:
                self._go_on(ctx)

    def _go_on(self, ctx: Context) -> None:
        if self.to_say:
            glance = isinstance(self.to_say[0], words.AwaitArrivals)
            to = _PLACES.get(type(self.to_say[0]), names.INBOX)
            ctx.ask(to, self.to_say[0], then=Speak(), within=GLANCE if glance else None)
        elif self.next_visit or self.owes_answers:
            self._approach(ctx)
        else:
            ctx.ask(names.INBOX, words.AwaitArrivals(), then=Away())

    def _follow_up(self, said: Message, ctx: Context) -> None:
        """As in agreeing to the preview of `run`. A contrary user gives it `--no-close`."""
        is_contrary = self.world.faults.contrary_answer
        if isinstance(said, words.Begin) and not ctx.chooser.chance(is_contrary):
            self.to_say.insert(0, words.CloseOnTracker(said.slug, if_complete=True))

    def _approach(self, ctx: Context) -> None:
        settings = self.world.settings
        delay = self.world.duration(settings.durations.answer, ctx)
        if ctx.chooser.chance(self.world.faults.late_answer):
            delay += ctx.chooser.between(1, 4) * HOUR
        ctx.after(settings.user.next_present(ctx.now + delay) - ctx.now, then=Approach())

    def _meddle(self, ctx: Context) -> None:
        in_flight = ctx.read(TASKS).find(IN_FLIGHT, ALL)
        if in_flight and ctx.chooser.chance(self.world.faults.park):
            ticket = ctx.chooser.pick(in_flight).id
            self.to_say.append(words.ParkTicket(ticket))
            self.next_visit.append(words.RetryTicket(ticket))
        if in_flight and ctx.chooser.chance(self.world.faults.pause):
            self.to_say.append(words.Pause(on=True))
            self.next_visit.append(words.Pause(on=False))

    def _read(self, reply: Message, ctx: Context) -> None:
        match reply:
            case words.Arrivals(arrivals):
                self.to_say.insert(0, words.Seen(tuple(arrival.item for arrival in arrivals)))
                for arrival in arrivals:
                    if found := _CLOSED.search(arrival.line):
                        self.to_say.append(words.Dismiss(found[1], names.planner(found[1])))
                    elif found := _PROMPT.search(arrival.line):
                        self.to_say.append(AnswersPrompt(found[1]))
                    elif found := _PLANNER_STOPPED.search(arrival.line):
                        self.to_say.append(words.Dismiss(found[1], names.operator(found[1])))
            case words.Listing(id=listing):
                if any("only credits" in question.event for question in reply.questions):
                    self.to_say.append(AddsCredits())
                for question in reply.questions:
                    self.to_say += _mending(question.event)
                events = (question.event for question in reply.questions)
                clashes = (_TAKEN.search(event) or _TWO_WORKERS.search(event) for event in events)
                self.to_say += (UserClosesNamesake(found[1]) for found in clashes if found)
                skips = self.world.faults.skipped_answer
                taken = [each for each in reply.questions if not ctx.chooser.chance(skips)]
                deeds = [self._deal_with(each, listing, ctx) for each in taken]
                self.to_say += deeds
                if len(taken) < len(reply.questions):
                    self.owes_answers = True
                elif any(isinstance(deed, words.SayToNumber) for deed in deeds):
                    self.to_say.append(words.ReadInbox())  # to see whether any is still open

    def _deal_with(self, question: ListedQuestion, listing: int, ctx: Context) -> Message:
        found = _MERGEABLE.search(question.event)
        if found and (found[1] != "ready to merge" or self.world.exact or ctx.chooser.chance(0.7)):
            return Somebody("merges", int(found[2]))
        return words.SayToNumber(listing, question.number, self._words(question, ctx))

    def _words(self, question: ListedQuestion, ctx: Context) -> str:
        if not question.choices:
            return "Go on as you see fit."
        if question.id not in self.answered_vaguely:
            if ctx.chooser.chance(self.world.faults.vague_answer):
                self.answered_vaguely.append(question.id)
                return VAGUE
        else:
            self.answered_vaguely.remove(question.id)
        if ctx.chooser.chance(self.world.faults.contrary_answer):
            return ctx.chooser.pick([*(each.letter for each in question.choices), YOU_DECIDE])
        # Many tickets may each ask the same once. An id is the asker's name, a dash and numbers.
        same = f"{question.id.rpartition('-')[0]}: {question.event}"
        times = self.times_asked[same] = self.times_asked.get(same, 0) + 1
        ways_out = [choice for choice in question.choices if choice.label in _WAYS_OUT]
        if times > SAME_QUESTION_TIMES and ways_out:
            return ways_out[0].letter
        for choice in question.choices:
            not_begun = choice.label == "Look again" and "no running milestone" in question.event
            if not_begun or choice.label.startswith(_PREFERRED):
                return choice.letter
        return question.recommended or question.choices[0].letter


def _mending(event: str) -> list[Message]:
    """What they do about sessions that are kept from their work."""
    if not (found := _HELD_UP.match(event)):
        return []
    return [LogsIn()] if "not logged in" in found[2] else [*map(ClearsTab, found[1].split(", "))]
