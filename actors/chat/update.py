"""One update from chat: who sent it, what it means, and which acts follow."""

from msgspec.structs import replace

from actors.assignments.news import YES_OR_NO
from actors.assignments.rows import Speaker
from actors.base import names
from actors.base.config import DeskSettings
from actors.chat import buttons
from actors.chat.acts import Acts, Reply
from actors.chat.commands import command
from actors.chat.meaning import plain
from actors.chat.performing import Performing
from actors.chat.posting import report
from actors.chat.relay.letters import RELAY_BUTTON, RELAYED, RelayPress, RelayReply
from actors.chat.routing import route, route_forwarded
from actors.chat.rows import ALL, DOUBTS, Aging, Doubt, last_question
from actors.chat.situation import Situation
from actors.chat.wording import shortened
from actors.ports import chat
from actors.ports.chat import Pressed, Said, Update, message_key
from actors.ports.files import Configured, ReadConfig
from actors.ports.judge import Interpret, OpenTask, Reading
from actors.ports.request import request
from runtime import (
    DAY,
    MINUTE,
    AnyMessage,
    Context,
    Message,
    Procedure,
    Step,
    Table,
    Trouble,
    actor,
)

_GONE = Reply("That question is no longer open.")
_NOT_YOURS = Reply("Only a controller can answer that.")

STRANGERS_A_DAY = 20
NAME_CHARACTERS = 40


class Configure(Step, tag="reception.configure"):
    is_reported: bool = False


class AwaitMending(Step, tag="reception.await-mending"):
    pass


class AwaitReading(Step, tag="reception.await-reading"):
    said: Said
    speaker: Speaker
    desk: DeskSettings


class AwaitClosing(Step, tag="reception.await-closing"):
    said: Said
    speaker: Speaker
    acts: tuple[AnyMessage, ...]


class AwaitActs(Step, tag="reception.await-acts"):
    pass


@actor("chat-turn")
class HandleUpdate(Procedure):
    """Gives `Done`, or the trouble that has left the update unheard."""

    update: Said | Pressed

    def start(self, ctx: Context) -> None:
        request(ctx, ReadConfig(), then=Configure())  # so that the allow list is today's

    def on(self, step: Step, outcome: Message, ctx: Context) -> None:
        match step, outcome:
            case Configure(), Configured(config):
                self._admit(config.desk, ctx)
            case Configure(is_reported), Trouble(error):
                if not is_reported:
                    text = f"{error}\nThey are heard once the config can be read."
                    report(ctx, f"keeps the messages of {self.update.place.chat} waiting", text)
                ctx.after(MINUTE, then=AwaitMending())
            case AwaitMending(), _:
                request(ctx, ReadConfig(), then=Configure(is_reported=True))
            case AwaitReading(said, speaker, desk), Reading():
                self._act(route(outcome, Situation(said, speaker, desk, ctx)), speaker, ctx)
            case AwaitClosing(said, speaker, acts), _:
                self._act(acts, speaker, ctx, said)
            case AwaitReading(speaker=speaker), Trouble(error):
                self._act((Reply(f"I could not read that: {error}. Say it again."),), speaker, ctx)
            case _:
                ctx.finish(outcome)

    def _admit(self, desk: DeskSettings, ctx: Context) -> None:
        ctx.rule("desk.authorize")
        update = self.update
        if (speaker := speaker_of(update, desk)) is None:
            self._act(turn_away(update, ctx), Speaker(update.sender.id, "person"), ctx)
        elif isinstance(update, Pressed):
            self._press(update, speaker, ctx)
        else:
            self._hear(Situation(update, speaker, desk, ctx))

    def _press(self, press: Pressed, speaker: Speaker, ctx: Context) -> None:
        key, place = buttons.doubt_of(press.data)
        doubt = ctx.read(DOUBTS).get(key)
        if press.data.startswith(RELAY_BUTTON):
            self._act((RelayPress(press) if speaker.is_admin else _NOT_YOURS,), speaker, ctx)
        elif not doubt or doubt.said.place.chat != press.place.chat or place >= len(doubt.options):
            self._act((buttons.decision_of(press.data) or _GONE,), speaker, ctx)
        elif doubt.said.sender.id == speaker.id:
            self._settle(doubt, place, press.message, speaker, ctx)
        else:
            self._act((Reply("Only the one who wrote it can say what it meant."),), speaker, ctx)

    def _hear(self, scene: Situation) -> None:
        said, speaker, ctx = scene.said, scene.speaker, scene.ctx
        if (acts := _without_reading(scene)) is not None:
            self._act(acts, speaker, ctx)
        elif not self._answers_a_doubt(scene):
            known = _nameable(scene)
            words = Interpret(said.text, ctx.now, known, bool(scene.placed), scene.is_overheard)
            request(ctx, words, then=AwaitReading(said, speaker, scene.desk))

    def _answers_a_doubt(self, scene: Situation) -> bool:
        said, ctx = scene.said, scene.ctx
        about = scene.reply if said.reply_to else last_question(said, ctx)
        doubt = ctx.read(DOUBTS).get(about.doubt) if about else None
        if not doubt or doubt.said.sender.id != said.sender.id:
            return False
        words = plain(said.text)
        for place, option in enumerate(doubt.options):
            if words in (plain(option.label), str(place + 1)):
                self._settle(doubt, place, "", scene.speaker, ctx)
                return True
        if words not in YES_OR_NO:
            return False
        # Or it would answer an earlier question, and perhaps accept a result.
        choices = ", ".join(option.label for option in doubt.options)
        self._act((Reply(f"Press a button, or say one of: {choices}."),), scene.speaker, ctx)
        return True

    def _settle(self, doubt: Doubt, place: int, post: str, speaker: Speaker, ctx: Context) -> None:
        ctx.write(DOUBTS).delete(doubt.key)
        option = doubt.options[place]
        if post:
            edit = chat.Edit(self.update.place, post, f"{doubt.question}\n→ {option.label}")
            then = AwaitClosing(doubt.said, speaker, option.acts)
            ctx.ask(names.CHAT, edit, then=then, within=edit.limit)
        else:
            self._act(option.acts, speaker, ctx, doubt.said)

    def _act(self, acts: Acts, speaker: Speaker, ctx: Context, said: Said | None = None) -> None:
        """`said` is the message that the acts come from, if it is not this update."""
        update = self.update
        if isinstance(update, Pressed):
            update = Said(update.id, update.place, update.sender, update.message, "")
        said = said or update
        if said.is_forwarded:
            speaker = replace(speaker, standing="person")  # never words of the user's
        ctx.call(Performing(update.id, said, speaker, list(acts)), then=AwaitActs())


def _without_reading(scene: Situation) -> Acts | None:
    said = scene.said
    unread = said.is_edit or not (said.text.strip() or said.attachments)
    if not (unread or said.is_forwarded) and (acts := command(scene)) is not None:
        return acts
    if (task := scene.in_thread) and task.muted and not said.is_addressed:
        scene.ctx.rule("desk.commands")
        return ()
    if unread and scene.is_overheard:
        return ()
    if said.is_edit:
        return (Reply("I do not read edits. Send the change as a new message."),)
    if unread:
        return (Reply("I can read only text and files."),)
    if said.is_forwarded:
        return route_forwarded(scene)
    if relayed := scene.ctx.read(RELAYED).get(message_key(said.place, said.reply_to)):
        return (RelayReply(relayed.about, said) if scene.speaker.is_admin else _NOT_YOURS,)
    return None


def _nameable(scene: Situation) -> tuple[OpenTask, ...]:
    """The first word may also be an id, or name a task of another chat."""
    tasks = tuple(OpenTask(task.handle, task.title) for task in scene.in_chat)
    first_word = next(iter(scene.said.text.split()), "").rstrip(":,")
    named = scene.named(first_word)
    return (*tasks, OpenTask(first_word, named.title)) if named and named.is_open else tasks


# Who is heard, and what becomes of those who are not.


class Stranger(Aging, tag="reception.stranger"):
    """Its order is the time at which they were told their id."""


STRANGERS = Table("chat-strangers", Stranger, writers=["chat-turn"])
STRANGERS_BY_AGE = STRANGERS.index(lambda _: (ALL,), lambda stranger: stranger.order)


def speaker_of(update: Update, desk: DeskSettings) -> Speaker | None:
    sender, place = update.sender, update.place
    name = shortened(sender.name, NAME_CHARACTERS)
    if sender.id in desk.controllers:
        return Speaker(sender.id, "controller", name, place.key)
    return Speaker(sender.id, "person", name, place.key) if sender.id in desk.allowed else None


def turn_away(update: Update, ctx: Context) -> Acts:
    """They and the user learn the id, once a day. Their words go nowhere."""
    strangers, sender = ctx.read(STRANGERS), update.sender
    for stranger in strangers.find(STRANGERS_BY_AGE, ALL):
        if stranger.order <= ctx.now - DAY:
            ctx.write(STRANGERS).delete(stranger.key)
    is_chatter = isinstance(update, Said) and not (
        update.is_addressed or update.text.startswith(("/", "!"))
    )
    if is_chatter or sender.id in strangers or len(strangers) >= STRANGERS_A_DAY:
        return ()
    ctx.write(STRANGERS).put(sender.id, Stranger(sender.id, ctx.now))
    report(
        ctx,
        f"did not hear {sender.id}, who is not allowed",
        f"They wrote in {update.place.chat}, under the name "
        f"“{shortened(sender.name, NAME_CHARACTERS)}”, which anybody can choose. "
        f'To allow them, add "{sender.id}" to desk.allowed or desk.controllers.',
    )
    return (Reply(f"You are not on my allow list. Your id is {sender.id}."),)
