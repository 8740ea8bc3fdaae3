"""Finds the task that a message is about, or that it is new work. In doubt it asks, once."""

from msgspec.structs import replace

from actors.assignments.rows import Assignment
from actors.assignments.verbs import Steer
from actors.chat.acts import LATER, NEVER_MIND, Acts, Ask, Open, Option, Reply
from actors.chat.commands import status
from actors.chat.meaning import TermsError, answer, meaning, new_work, vetted
from actors.chat.situation import Situation
from actors.ports.judge import Reading, Wish

TASKS_OFFERED = 8

_ON_A_RESULT = ("accept", "accept-or-steer", "reject")


def route(reading: Reading, scene: Situation) -> Acts:
    task = scene.named(reading.handle) or scene.placed
    if not task and scene.is_overheard and reading.intent != "assign":
        return _overheard(reading, scene)
    if reading.problem:
        return (Reply(f"{reading.problem} Nothing has changed."),)
    try:
        reading = replace(reading, wishes=tuple(vetted(wish, scene) for wish in reading.wishes))
    except TermsError as error:
        return (Reply(f"{error} Nothing has changed."),)
    if scene.said.attachments and reading.intent in ("acknowledge", "reject"):
        reading = replace(reading, intent="steer", wishes=(Wish(scene.said.text),))
    if reading.intent == "status":
        return (status(scene),)
    if reading.intent == "assign":
        return new_work(reading)
    return meaning(reading, task, scene) if task else _unplaced(reading, scene)


def route_forwarded(scene: Situation) -> Acts:
    """Somebody else's words are material. They accept, cancel and command nothing."""
    if scene.is_overheard:
        return ()
    words = f"Forwarded message: {scene.said.text}"
    tasks = [scene.placed] if scene.placed else scene.in_chat[-TASKS_OFFERED:]
    options = [Option(task.handle, (Steer(*LATER, task.id, words),)) for task in tasks]
    new = Option("New task", (Open(Wish(words)),))
    return (Ask("Where does this forwarded message go?", (*options, new, NEVER_MIND)),)


def _overheard(reading: Reading, scene: Situation) -> Acts:
    """Praise may be for a result or for a colleague, so it is worth a question."""
    results = [task for task in scene.in_chat if task.result and not task.is_in_thread]
    if reading.intent == "accept" and not reading.wishes and results:
        return _which(reading, results, scene)
    return ()


def _unplaced(reading: Reading, scene: Situation) -> Acts:
    tasks, intent = scene.in_chat, reading.intent
    # Where threads tell tasks apart, words outside them are about none.
    here = [] if scene.said.has_threads else tasks
    if answered := [task for task in here if task.decision and answer(reading, task, scene)]:
        return _one_of(reading, answered, scene)
    has_words = bool(reading.wishes and reading.wishes[0].words)
    match intent:
        case "question":
            new = Option("Make it a task", new_work(reading))
            return (Ask("A question opens nothing. !status shows what is open.", (new,)),)
        case "acknowledge" if not any(task.result for task in here):
            return (Reply("Nothing has changed. !help says what I can do."),)
        case "acknowledge":
            return _one_of(reading, [task for task in here if task.result], scene)
        case "words" if not here:
            return _unless_stray(reading, scene)
        case "steer" | "queue" | "replace" if not tasks and has_words:
            return new_work(reading)
        case _ if not tasks:
            return (
                Reply("No task is open here, so nothing has changed. !help says what I can do."),
            )
        case "words":
            return _which(reading, tasks, scene)
        case "queue":
            return _one_of(reading, [task for task in tasks if not task.after] or tasks, scene)
        case _ if intent in _ON_A_RESULT:
            return _one_of(reading, [task for task in tasks if task.result] or tasks, scene)
        case _:
            return _one_of(reading, tasks, scene)


def _unless_stray(reading: Reading, scene: Situation) -> Acts:
    """An answer that has missed its question must not set a worker going."""
    is_one_word = len(reading.wishes[0].words.split()) == 1 and not scene.said.attachments
    if is_one_word or (scene.said.reply_to and not scene.reply) or scene.may_answer_the_inbox:
        question = "Is this new work? To answer a question, reply to its message."
        return (Ask(question, (Option("New task", new_work(reading)), NEVER_MIND)),)
    return new_work(reading)


def _one_of(reading: Reading, tasks: list[Assignment], scene: Situation) -> Acts:
    # A "yes" to the inbox's question must not accept a result.
    if len(tasks) == 1 and not (scene.said.has_threads or scene.may_answer_the_inbox):
        return meaning(reading, tasks[0], scene)
    return _which(reading, tasks, scene)


def _which(reading: Reading, tasks: list[Assignment], scene: Situation) -> Acts:
    scene.ctx.rule("desk.thread")
    offered = tasks[-TASKS_OFFERED:]
    options = [Option(task.handle, meaning(reading, task, scene)) for task in offered]
    if reading.intent in ("words", "steer", "queue", "replace") and reading.wishes[0].words:
        options.append(Option("New task", new_work(reading)))
    lines = [f"{number}. {task.handle}: {task.title}" for number, task in enumerate(offered, 1)]
    if len(tasks) > len(offered):
        lines.append("For an older one, say it again after its handle and a colon.")
    if scene.may_answer_the_inbox:
        lines.append("To answer a question of the inbox, reply to its message.")
    return (Ask("\n".join(("Which task is this for?", *lines)), (*options, NEVER_MIND)),)
