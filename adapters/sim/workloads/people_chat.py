"""What people do in chat, and what goes wrong there."""

import re
from collections.abc import Callable

import attrs
from msgspec.structs import replace

from actors.assignments.rows import ASSIGNMENTS, Assignment
from actors.base.config import DeskSettings
from actors.base.items import FROM_THE_USER
from actors.chat.relay.letters import RELAY_BUTTON
from actors.ports.chat import Attachment, Person, Place
from adapters.sim.twins import chat
from adapters.sim.twins.chat import THREADS, Line, MakeChat, Presses, Writes
from adapters.sim.twins.twin import Happening, Outage
from adapters.sim.workloads.script import Luck
from runtime import MINUTE, Context

CONTROLLER, STRANGER = Person("chat:1", "Cleo"), Person("chat:9", "Cleo")
ALLOWED = (Person("chat:2", "Ada"), Person("chat:3", "Ben"))
GROUPS = (MakeChat("chat:forum", has_threads=True), MakeChat("chat:group"))
CHECKS = ("true", "false")

_OWN_CHAT = Place(CONTROLLER.id)
_QUESTION_ID = re.compile(r"^\S+-\d+\.\d+$", re.MULTILINE)


def desk_settings(workers: int, *, relays: bool) -> DeskSettings:
    allowed = tuple(person.id for person in ALLOWED)
    return DeskSettings(allowed, (CONTROLLER.id,), _OWN_CHAT.chat if relays else "", workers)


@attrs.frozen
class ChatView:
    ctx: Context
    luck: Luck
    lines: list[Line]  # oldest first, as the next are
    screens: list[Line]

    def anybody(self) -> Person:
        return self.luck.pick((CONTROLLER, CONTROLLER, *ALLOWED, *ALLOWED, STRANGER))

    def mostly(self, sender: str) -> Person:
        meant = next((each for each in ALLOWED if each.id == sender), CONTROLLER)
        return self.luck.mostly(meant, self.anybody())

    def task(self) -> Assignment | None:
        tasks = [task for _, task in self.ctx.read(ASSIGNMENTS).items() if task.conversation]
        tasks.sort(key=lambda task: (task.is_open, task.number))
        return self.luck.recent(tasks) if tasks else None

    def results(self, task: Assignment) -> list[Line]:
        return [line for line in self.screens if f":{task.id}:" in line.buttons[0].data]

    def marked(self, words: str) -> str:
        """No two texts are alike, so that each can be told again wherever it turns up."""
        return f"{words} {self.luck.below(100_000)}"

    def job(self) -> str:
        luck = self.luck
        terms = (
            self.marked("Done: a table of"),
            f"Approver: {luck.pick(('me', ALLOWED[0].id, CONTROLLER.id))}",
            f"Check: {luck.pick(CHECKS)}",
            "Due: tomorrow",
            "Session: yes",
        )
        return "\n".join((self.marked("Sum up"), *(term for term in terms if luck.chance(0.17))))

    def about(self, text: str, *, replying: bool = False) -> Writes:
        """Says it where a task is: in its thread, in a reply, after its handle or just so."""
        task, luck = self.task(), self.luck
        if task is None:
            return _assign(self)
        writes = Writes(self.mostly(task.requester.id), Place.of(task.conversation), text)
        if replying and (results := self.results(task)):
            result = luck.pick(results)
            return replace(writes, place=result.place, reply_to=result.message)
        by_handle = replace(writes, text=f"{task.handle}: {text}")
        ways = (writes, replace(writes, reply_to=task.card), replace(writes, mentions=True))
        return luck.mostly(luck.pick(ways), by_handle, replace(by_handle, place=_OWN_CHAT))


def _assign(view: ChatView) -> Writes:
    sender, luck = view.anybody(), view.luck
    place = Place(luck.pick((sender.id, *(group.chat for group in GROUPS))))
    text = luck.mostly(f"Task: {view.job()}", view.job(), f"Task: {view.job()}\nTask: {view.job()}")
    files = (Attachment(view.marked("file"), "figures.csv"),) if luck.chance(0.2) else ()
    return Writes(sender, place, text, attachments=files, mentions=True)


def _steer(view: ChatView) -> Writes:
    luck, words = view.luck, view.marked("Also add row")
    writes = view.about(luck.mostly(words, f"{words}\n{FROM_THE_USER}{view.marked('drop row')}"))
    own = [
        line.message
        for line in view.lines
        if (line.sender, line.place) == (writes.sender.id, writes.place)
    ]
    return luck.mostly(
        writes,
        replace(writes, is_forwarded=True),
        replace(writes, text="", attachments=(Attachment(view.marked("file"), "more.csv"),)),
        replace(writes, edits=own[-1] if own else ""),
    )


def _redefine(view: ChatView) -> Writes:
    others = (f"Check: {view.luck.pick((*CHECKS, 'clear'))}", f"Approver: {view.anybody().id}")
    return view.about(view.luck.pick((view.marked("Done: a chart of"), *others)))


def _judge(view: ChatView) -> Writes:
    verdicts = ("yes", "no", "1", "thanks", "this is done", f"LGTM. Now {view.job()}")
    text = view.luck.pick(("looks good", view.luck.pick(verdicts)))
    return view.about(text, replying=view.luck.chance(0.6))


def _drop(view: ChatView) -> Writes:
    job = view.job()
    texts = (f"Instead, {job}", f"After this, {job}", "park this", view.marked("Cancel: see memo"))
    return view.about(view.luck.pick(texts))


def _command(view: ChatView) -> Writes:
    names = ("help", "status", "standup", "mute", "unmute", "restart", "park", "milestones")
    with_words = (view.marked("lesson Mind row"), view.marked("cancel see memo"))
    return view.about(f"!{view.luck.pick((*names, *with_words))}")


def _press(view: ChatView) -> Presses | None:
    if not view.screens:
        return None
    post = view.luck.recent(view.screens)
    asker = next((line.sender for line in view.lines if line.message == post.reply_to), "")
    button = view.luck.pick((post.buttons[0], view.luck.pick(post.buttons)))
    return Presses(view.mostly(asker), post.place, post.message, button.data)


def _answer_the_inbox(view: ChatView) -> Happening:
    luck, sender = view.luck, view.mostly(CONTROLLER.id)
    posts = [line for line in view.screens if line.buttons[0].data.startswith(RELAY_BUTTON)]
    if not posts:
        return Writes(sender, _OWN_CHAT, "/inbox")
    post, words = luck.recent(posts), luck.mostly(luck.pick("aab"), view.marked("Hm, see memo"))
    named = found[0] if (found := _QUESTION_ID.search(post.text)) else "1"
    ways = (
        Presses(sender, post.place, post.message, luck.pick(post.buttons).data),
        Writes(sender, post.place, words, post.message),
        Writes(
            sender, post.place, luck.mostly(f"/answer {named} {words}", "/answer 1 a", "/inbox")
        ),
    )
    return luck.pick(ways)


def _mishap(view: ChatView) -> Happening:
    threads = [chat.DeleteThread(thread.place) for _, thread in view.ctx.read(THREADS).items()]
    posts = [chat.DeleteMessage(line.place, line.message) for line in view.lines[-2:]]
    others = (chat.LoseReply(), chat.RateLimit(2 * MINUTE), Outage(5 * MINUTE))
    return view.luck.pick((*threads[-3:], *posts, *others))


# By kind of move: how often it comes, and what makes it.
DEEDS: dict[str, tuple[int, Callable[[ChatView], Happening | None]]] = {
    "chat-assign": (6, _assign),
    "chat-steer": (4, _steer),
    "chat-redefine": (3, _redefine),
    "chat-judge": (6, _judge),
    "chat-drop": (3, _drop),
    "chat-command": (3, _command),
    "chat-press": (8, _press),
    "chat-inbox": (4, _answer_the_inbox),
    "chat-repeat": (2, lambda _: chat.RepeatUpdates()),
    "chat-mishap": (2, _mishap),
}
