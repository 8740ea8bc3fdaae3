"""Commands, as `!name` or `/name`. None of them opens a task."""

import re

from msgspec.structs import replace

from actors.assignments.messages import ListAssignments, ReadStandup
from actors.assignments.rows import Assignment, Speaker
from actors.assignments.verbs import AddEntry, Cancel, Mute, Park, Restart
from actors.chat.acts import LATER, Acts, Reply
from actors.chat.relay.letters import RELAY_COMMANDS, RelayCommand
from actors.chat.situation import Situation
from actors.chat.wording import HELP
from actors.ports.digest import ReadDigest
from runtime import Message

_COMMAND = re.compile(r"[!/]([a-z]+)(?:\s+(.*))?", re.IGNORECASE | re.DOTALL)


def command(scene: Situation) -> Acts | None:
    """None if the message is no command."""
    if not (found := _COMMAND.fullmatch(scene.said.text.strip())):
        return None
    scene.ctx.rule("desk.commands")
    name, words, speaker = found[1].lower(), found[2] or "", scene.speaker
    match name:
        case "help" | "start":
            return (Reply(HELP),)
        case "whoami":
            return (Reply(f"You are {speaker.id}, and this is {scene.said.place.key}."),)
        case "status":
            return (status(scene, words),)
        case "standup":
            return (ReadStandup(speaker if _shows_all(scene, words) else _as_guest(scene)),)
        case "mute" | "unmute" if task := scene.in_thread:
            return (Mute(*LATER, task.id, name == "mute"),)
        case "mute" | "unmute":
            return (Reply(f"!{name} works only in the thread of an open task."),)
        case "park" | "cancel" | "restart" | "lesson":
            return (_on_a_task(name, words, scene),)
        case "digest" if speaker.is_admin:
            return (ReadDigest(words.strip().removeprefix("since ")),)
        case _ if name in RELAY_COMMANDS and speaker.is_admin:
            return (RelayCommand(name, words, scene.said),)
        case _ if name in (*RELAY_COMMANDS, "digest"):
            return (Reply(f"!{name} is only for controllers."),)
        case _:
            return () if scene.is_overheard else (Reply(f"There is no !{name}. Try !help."),)


def status(scene: Situation, words: str = "") -> ListAssignments:
    return ListAssignments(scene.speaker if _shows_all(scene, words) else _as_guest(scene))


def _shows_all(scene: Situation, words: str) -> bool:
    """In a group others read along, so there a controller has to ask for other chats' tasks."""
    return scene.is_confidential or words.casefold() == "all"


def _as_guest(scene: Situation) -> Speaker:
    return replace(scene.speaker, standing="person")


def _on_a_task(name: str, words: str, scene: Situation) -> Message:
    first, _, rest = words.partition(" ")
    named = scene.named(first.rstrip(":,"))
    # In a thread, the first word of a reason must not pick some other task.
    if named and named.is_open and not (scene.placed and rest and not first.endswith(":")):
        return _verb(name, named, rest.strip())
    if name == "restart" and words:
        return Reply(f"No open task is called {first}.")
    if scene.placed:
        return _verb(name, scene.placed, words)
    if handles := ", ".join(task.handle for task in scene.in_chat):
        return Reply(f"!{name} needs a task's thread or its handle: {handles}.")
    return Reply(f"!{name} needs an open task, and there is none here.")


def _verb(name: str, task: Assignment, words: str) -> Message:
    match name:
        case "park":
            return Park(*LATER, task.id, words)
        case "cancel":
            return Cancel(*LATER, task.id, words)
        case "restart":
            return Restart(*LATER, task.id)
        case _:
            return AddEntry(*LATER, task.id, "lesson", words)
