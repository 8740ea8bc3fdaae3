"""Nothing that huntaway says has a gap where a value should be. Only the explorer checks this.

It takes the word `None` for a gap, so it is of no use where people write the text.
"""

import re

import msgspec

from actors.base import names
from actors.base.items import Raise
from actors.base.words import Declined, Heard
from actors.board.refusals import Refused
from actors.ports.assistant import Deliver
from actors.ports.chat import Post
from actors.ports.issues import Comment, PostIssue
from adapters.sim.promises.violations import Violations
from adapters.support.observer import Observer
from runtime import Failed, Message
from runtime.data import tag_of
from runtime.state import Envelope

_WITH_WORDS = (Raise, Heard, Declined, Refused, Failed, Deliver, Post, Comment, PostIssue)
# An empty section of a handoff file reads `None.`, on a line of its own.
_GAP = re.compile(r'(?<!\\n\\n)\bNone\b|\bNone\b(?!\.(\\n|"))')


class NoGaps:
    def __init__(self, watch: Observer, violations: Violations) -> None:
        self._require = violations.require
        for kind in _WITH_WORDS:
            watch.on_message(kind, self._said)
        watch.on_message(Raise, self._raised)

    def _raised(self, raised: Raise, _: Envelope) -> None:
        """No advice is due on a session's question, people's work, or whether a command ran."""
        for question in raised.questions:
            is_others = question.kind != "user-only" or raised.sender == names.DESK
            if question.choices and not (is_others or question.choice("ran")):
                advice = question.choice(question.recommended)
                self._require(advice, "items", f"{raised.sender} recommends none of its choices")

    def _said(self, message: Message, envelope: Envelope) -> None:
        encoded = msgspec.json.encode(message)
        if b"None" in encoded and _GAP.search(encoded.decode()):
            self._require(False, "words", f"{tag_of(message)} of {envelope.sender} says None")
