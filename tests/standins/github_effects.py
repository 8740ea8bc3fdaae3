"""What GitHub does on reading a text: whom it notifies, and which issues it closes."""

import re

from markdown_it import MarkdownIt

_KEYWORD = "close|closes|closed|fix|fixes|fixed|resolve|resolves|resolved"
_REFERENCE = r"(?:[\w.-]+/[\w.-]+)?#|GH-|https://github\.com/[\w.-]+/[\w.-]+/(?:issues|pull)/"
_CLOSING = re.compile(rf"\b(?:{_KEYWORD})\s*:?\s*(?:{_REFERENCE})(\d+)", re.IGNORECASE)
_MENTION = re.compile(r"(?<![\w/])@([A-Za-z0-9][\w/-]*)")


def closed_by(text):
    """As a commit's message, or as a pull request's rendered text."""
    return {int(number) for each in (text, _prose(text, "")) for number in _CLOSING.findall(each)}


def mentioned_in(text):
    return set(_MENTION.findall(_prose(text, " ")))


def _prose(text, between):
    tokens = (child for block in MarkdownIt().parse(text) for child in block.children or ())
    breaks = {"softbreak": "\n", "code_inline": " "}
    return between.join(t.content if t.type == "text" else breaks.get(t.type, "") for t in tokens)
