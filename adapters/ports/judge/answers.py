"""The default judge: plain rules for what the user's words mean. In doubt it says so."""

import re

from actors.base.items import LETTERS, Choice, Question
from actors.ports.judge import Judge, Verdict

_SENDER = r"(you|they|it|them|(the )?(sender|agent|planner|orchestrator|operator)(-\S+)?)"
_LEAVES_IT = re.compile(
    rf"(let )?{_SENDER} (can )?(decides?|chooses?|picks?)|your call|(it's |it is )?up to you"
)
_AS_RECOMMENDED = re.compile(r"as (you )?recommend(ed)?")
# A letter before more words needs its punctuation, or "a better idea" would pick the first choice.
_MARK = re.compile(r"(?:option |choice )?\(?([a-z]|[0-9]{1,2})(?:$|\)|[.:](?= )| [-–—] )")
# What follows a choice may take it back, set a condition, or name another.
_HEDGE = re.compile(
    r"^\W*(or|and|no|not|never|don['\u2019]t|do not|but|if|only if|unless|maybe|perhaps)\b"
    r"|\b(or|actually|rather) \(?[a-z0-9]\)?$|(^| )\(?[a-z]\)|\?$"
)
_YES = frozenset(("yes", "y", "yep", "ok", "okay", "sure"))
_NO = frozenset(("no", "n", "nope"))
_MEANS_YES = frozenset(("yes", "approve", "accept"))
_MEANS_NO = frozenset(("no", "reject"))


def judge(request: Judge) -> Verdict:
    question, words = request.question, _plain(request.words)
    if request.asked_who_decides and words in _YES | _NO:
        # These answer "does the sender decide?", and not the question.
        return Verdict("sender-decides" if words in _YES else "unsettled")
    picked = _picked(words, question)
    if len(picked) == 1:
        return Verdict("settled", picked.pop())
    if _LEAVES_IT.fullmatch(words):
        return Verdict("sender-decides")
    return Verdict("unsettled" if question.choices else "settled")


def is_beyond_the_rules(request: Judge) -> bool:
    """False also where the rules know that the words settle nothing, as when they fit twice."""
    words = _plain(request.words)
    refuses = request.asked_who_decides and words in _NO
    return judge(request).meaning == "unsettled" and not (
        refuses or _picked(words, request.question)
    )


def _plain(text: str) -> str:
    return " ".join(text.casefold().split()).rstrip(".! ")


def _picked(words: str, question: Question) -> set[str]:
    """The key of every choice that the words could mean."""
    choices = question.choices
    picked = {choice.key for choice in choices if _names(words, choice)}
    if (mark := _MARK.match(words)) and not _HEDGE.search(words[mark.end() :]):
        place = int(mark[1]) - 1 if mark[1].isdigit() else LETTERS.index(mark[1])
        if 0 <= place < len(choices):
            picked.add(choices[place].key)
    if _AS_RECOMMENDED.fullmatch(words) and question.choice(question.recommended):
        picked.add(question.recommended)
    keys = _MEANS_YES if words in _YES else _MEANS_NO if words in _NO else {words}
    # A key is not shown to the user, so it counts only where nothing that is shown fits.
    return picked or {
        choice.key for choice in choices if choice.key in keys or _plain(choice.label) in keys
    }


def _names(words: str, choice: Choice) -> bool:
    label = _plain(choice.label)
    if words.startswith(f"{label}: "):
        return not _HEDGE.search(words[len(label) + 1 :])
    return words == label
