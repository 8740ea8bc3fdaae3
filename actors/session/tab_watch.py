"""Watches a session's tab for as long as it is open, for prompts and for the user."""

import attrs
from msgspec.structs import replace

from actors.base import names
from actors.base.items import Choice, Question, Raise
from actors.consult import Decided
from actors.ports.assistant import HandBack, Prompting, TabState
from actors.session import recap, visits
from actors.session.tabs import TABS, Seat
from actors.session.visits import (
    PAUSE_AFTER_TROUBLE,
    PROMPTS,
    VISITS,
    OpenPrompt,
    Visit,
    await_scene,
)
from runtime import MINUTE, Actor, Context, Done, Message, Step, Trouble, actor

LONG_QUIET = 30 * MINUTE

GO_ON = Choice("go-on", "Go on", "The session is handed back, and gets what waits for it.")


class Watching(Step, tag="attendant.watching"):
    pass


class Pause(Step, tag="attendant.pause"):
    pass


class Telling(Step, tag="attendant.telling"):
    pass


class Quiet(Step, tag="attendant.quiet"):
    pass


class AskToGoOn(Step, tag="attendant.ask-to-go-on"):
    pass


class HandingBack(Step, tag="attendant.handing-back"):
    pass


def prompt_report(prompt: Prompting, seat: Seat) -> Raise:
    topic = f"waits for you: {seat.name} shows a prompt in the tab of that name"
    return Raise(seat.voice.name, topic, prompt.screen or prompt.text, task=seat.voice.task)


@actor("attendant")
class TabWatch(Actor):
    seat: Seat
    scene: TabState = TabState()
    report: int = 0  # of the prompt that shows. Giving up that ask takes it out of the inbox
    quiet: int = 0  # during a visit: the timer, then the question, then the handing back

    def start(self, ctx: Context) -> None:
        # A task that the question blocked would stay blocked when the user types again.
        self.seat = replace(self.seat, voice=replace(self.seat.voice, blocks=False))
        await_scene(self.seat.name, self.scene, ctx, then=Watching())

    def on(self, step: Step, outcome: Message, ctx: Context) -> None:
        seat = self.seat
        match step, outcome:
            case Watching(), TabState():
                self._note_prompt(outcome.prompt, ctx)
                self._note_words(outcome, ctx)
                self._note_visit(outcome, ctx)
                self.scene = outcome
                await_scene(seat.name, outcome, ctx, then=Watching())
            case Watching(), _:
                ctx.after(PAUSE_AFTER_TROUBLE, then=Pause())
            case Pause(), _:
                await_scene(seat.name, self.scene, ctx, then=Watching())

            case Quiet(), _:
                self._ask_to_go_on(ctx)
            case AskToGoOn(), Decided():
                purpose = f"hand {seat.name} back"
                self.quiet = seat.voice.ask_or_escalate(
                    ctx, HandBack(seat.name), purpose, then=HandingBack()
                )
            case AskToGoOn() | HandingBack(), Trouble():
                self.quiet = ctx.after(LONG_QUIET, then=Quiet())
            case (HandingBack(), Done()) | (Telling(), _):
                pass

    def _note_prompt(self, prompt: Prompting | None, ctx: Context) -> None:
        if (prompt and prompt.id) == (self.scene.prompt and self.scene.prompt.id):
            return
        seat = self.seat
        _give_up(self.report, ctx)
        if prompt is None:
            ctx.write(PROMPTS).delete(seat.name)
            return
        ctx.rule("week.prompt")
        ctx.rule("blocked.tell")
        ctx.write(PROMPTS).put(seat.name, OpenPrompt(ctx.name, prompt.text))
        keeper = names.keeper(seat.voice.slug)
        self.report = ctx.ask(keeper, prompt_report(prompt, seat), then=Telling())

    def _note_words(self, scene: TabState, ctx: Context) -> None:
        new = tuple(each for each in scene.said if each not in self.scene.said)
        if new and self.seat.voice.task:
            visits.keep_talk(self.seat.voice.task, new, ctx)
        if new and scene.is_with_user:
            recap.keep(self.seat.name, visits.relayed(new), ctx)

    def _note_visit(self, scene: TabState, ctx: Context) -> None:
        seat, was_with_user = self.seat, self.scene.is_with_user
        if (scene.is_with_user, scene.stirred_at) == (was_with_user, self.scene.stirred_at):
            return
        _give_up(self.quiet, ctx)
        if scene.is_with_user:
            self.quiet = ctx.after(LONG_QUIET, then=Quiet())
        if scene.is_with_user and not was_with_user:
            ctx.rule("week.step-in")
            ctx.write(VISITS).put(seat.name, Visit(seat.name, seat.voice.task, ctx.now))
        elif was_with_user and not scene.is_with_user:
            ctx.write(VISITS).delete(seat.name)

    def _ask_to_go_on(self, ctx: Context) -> None:
        seat = self.seat
        event = (
            f"You stepped in on {seat.name}, and its tab has been quiet for"
            f" {LONG_QUIET // MINUTE} minutes. Should it go on? To keep it, leave this open or"
            " type there again."
        )
        question = Question("user-only", event, (GO_ON,), GO_ON.key)
        self.quiet = seat.voice.ask(ctx, "is still with you", question, then=AskToGoOn())


def _give_up(wait: int, ctx: Context) -> None:
    if ctx.is_open(wait):
        ctx.cancel(wait)


@attrs.define
class TabWatchSlot:
    """The part of a session's actor that keeps one `TabWatch` on its tab."""

    session: str = ""
    attendant: str = ""

    def keep(self, seat: Seat, is_wanted: bool, ctx: Context) -> None:
        session = seat.name if is_wanted and seat.name in ctx.read(TABS) else ""
        if session == self.session:
            return
        if self.session:
            ctx.stop(self.attendant)
        visits.forget(self.session or session, ctx)  # also what an earlier actor has left
        self.session, self.attendant = session, ""
        if session:
            self.attendant = f"{ctx.name}/attendant-{ctx.next_id()}"
            ctx.spawn(self.attendant, TabWatch(seat))
