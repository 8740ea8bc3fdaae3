"""Plain rules for what a message in chat asks for. docs/reference/chat-words.md lists them."""

import re
from datetime import tzinfo

from msgspec.structs import replace

from actors.ports.judge import Intent, Interpret, Reading, Terms, Wish
from adapters.ports.judge.terms import TermError, read_wish

MAX_TASKS = 10  # in one message


def _pattern(text: str) -> re.Pattern[str]:
    return re.compile(text.replace("'", "['’]?"), re.IGNORECASE | re.DOTALL)


_PRAISE = (
    r"(?:(?:that|this|it|all) )?(?:lgtm|looks? (?:good|great|right|fine)(?: to me)?)"
    r"|(?:i )?(?:accept|approve|confirm)(?: it| this| that)?|accepted|approved|confirmed|ship it"
)
_THANKS = r"thanks?(?: you| a lot)?|thx"
_NOD = rf"{_THANKS}|ok(?:ay)?|yes|yep|sure|got it|noted|cool|nice|great|good|perfect|👍|🙏"
_ACCEPTANCE = rf"(?:(?:{_NOD})[,.! ]+)?(?:{_PRAISE})(?:[,.! ]+(?:{_THANKS}|{_PRAISE}))?"
_THIS = r"(?:this|that|it|(?:this|that|the(?: current)?) (?:task|work|one))"
_END = r"[.! ]*"
_BREAK = r"(?: *[,.!:;\n]| [-–—])[,.!:;\s]*"

# Each must be all of the message.
_SAYINGS: tuple[tuple[Intent, re.Pattern[str]], ...] = (
    ("accept", _pattern(_ACCEPTANCE + _END)),
    ("finished", _pattern(rf"{_THIS}(?: is|'s) (?:done|finished)(?:[,.! ]+(?:{_THANKS}))?{_END}")),
    ("reject", _pattern(rf"(?:no|nope|rejected|(?:i )?reject(?: {_THIS})?|not accepted){_END}")),
    ("acknowledge", _pattern(rf"(?:(?:{_NOD}|done|hi|hello|hey)[,.! ]*){{1,3}}")),
    ("status", _pattern(r"(?:(?:what(?: is|'s) the )?status|what are you working on)[?.! ]*")),
)
# Each starts a message, and the rest is its wish.
_OPENINGS: tuple[tuple[Intent, re.Pattern[str]], ...] = (
    ("park", _pattern(rf"(?:please )?(?:park|pause|hold)(?: {_THIS})?(?: for now)?(?:{_BREAK}|$)")),
    ("cancel", _pattern(rf"(?:please )?cancel(?: {_THIS})?(?: *:\s*|{_END}$|,? (?=because ))")),
    (
        "queue",
        _pattern(
            rf"(?:after {_THIS}|afterwards"
            rf"|(?:when|once) (?:{_THIS}(?: is|'s)|you(?: are|'re)) done)[,:]\s*(?=\S)"
        ),
    ),
    ("replace", _pattern(rf"(?:instead[,:]|(?:drop|forget) {_THIS}(?:,? and|[,.:]))\s+(?=\S)")),
)
_AFTER = _pattern(r"after ([\w-]+)[,:]\s*(?=\S)")
_HANDLE = _pattern(r"([\w-]+)[:,]\s+")
_ACCEPTS_FIRST = _pattern(_ACCEPTANCE + _BREAK + r"(?=\S)")
_GOES_ON = _pattern(r"(?:and )?(?:now|next(?: phase)?|new task|task)\b[,:]?\s+(?=\S)")
_CORRECTS = _pattern(r"(?:but|except|however|though|although|only|just|if|unless|once)\b")
_FOLLOWS_UP = _pattern(r"(?:also|and|actually|but)\b")
_NEW_TASK = re.compile(r"^(?:new task|new|task): *", re.IGNORECASE | re.MULTILINE)
_SEPARATE = _pattern(r"(?:as )?separate tasks[:.]? *\n")
_LIST_ITEM = re.compile(r"^(?:[-*•]|[0-9]{1,2}[.)]) +", re.MULTILINE)


def interpret(request: Interpret, zone: tzinfo | None = None) -> Reading:
    """Dates are those of `zone`, or of this machine."""
    text, handle = request.words.strip(), ""
    handles = {task.handle.casefold(): task.handle for task in request.tasks}
    if (named := _HANDLE.match(text)) and named[1].casefold() in handles:
        text, handle = text[named.end() :], handles[named[1].casefold()]
    if (after := _AFTER.match(text)) and after[1].casefold() in handles:
        text, handle = f"After this, {text[after.end() :]}", handles[after[1].casefold()]
    intent, parts = _split(text)
    if len(parts) > MAX_TASKS:
        return Reading(intent, problem=f"One message can ask for at most {MAX_TASKS} tasks.")
    try:
        wishes = tuple(read_wish(part, request.now, zone) for part in parts)
    except TermError as error:
        return Reading(intent, problem=str(error))
    reading = Reading(intent, wishes, handle)
    if intent != "words":
        return reading
    return replace(reading, intent=_intent_of(wishes[0], request.is_placed or bool(handle)))


def _split(text: str) -> tuple[Intent, list[str]]:
    for intent, saying in _SAYINGS:
        if saying.fullmatch(text):
            return intent, []
    if tasks := _tasks(text):
        return "assign", tasks
    if accepted := _ACCEPTS_FIRST.match(text):
        rest = text[accepted.end() :]
        if _CORRECTS.match(rest):
            return "steer", [text]
        if (goes_on := _GOES_ON.match(rest)) and not rest.endswith("?"):
            return "accept", _tasks(rest) or [rest[goes_on.end() :]]
        return "accept-or-steer", [rest]
    for intent, opening in _OPENINGS:
        if (opened := opening.match(text)) and not text.endswith("?"):
            return intent, [text[opened.end() :]]
    return "words", [text]


def _tasks(text: str) -> list[str]:
    """A list is one task's steps, unless the message asks for separate tasks."""
    if _NEW_TASK.match(text):
        return _NEW_TASK.split(text)[1:]
    if (separate := _SEPARATE.match(text)) and _LIST_ITEM.match(rest := text[separate.end() :]):
        return _LIST_ITEM.split(rest)[1:]
    return []


def _intent_of(wish: Wish, is_placed: bool) -> Intent:
    if wish.terms == Terms() and wish.words.endswith(("?", "\N{FULLWIDTH QUESTION MARK}")):
        return "question"
    if not wish.words or _FOLLOWS_UP.match(wish.words):
        return "steer"
    return "assign" if wish.terms.done and not is_placed else "words"
