"""The page behind `?`."""

from collections.abc import Mapping

from textual.content import Content

from adapters.console import ink

Sections = Mapping[str, Mapping[str, str]]

_KEY_WIDTH = 11

KEYS: Sections = {
    "Inbox": {
        "a b c …": "Answer with that choice",
        "enter": "Answer in your own words. esc puts them aside",
        "pgup pgdn": "Scroll the question, and what is beside it",
        "m": "Mark every report as read",
    },
    "Board": {
        "s": "Swap: let the ticket land before one that it waits for",
        "p  r": "Park the ticket; retry it",
        "x  X": "Stop the ticket; stop a role of its milestone",
    },
    "Both": {
        "tab": "Go between the inbox and the board",
        "↑ ↓  k j": "Move",
        "v": "View it whole, with its draft, plan and diff",
        "o": "Open the ticket's tab in herdr",
        "P": "Pause the run, or let it go on",
        "t  q": "Light or dark; quit, which stops nothing",
    },
    "Signs": {
        "■■■■■": "Plan, build, verify, review, land",
        "for  ctx": "Time in the stage; how full the agent's context is",
        "after": "#4 is a blocker; ↑4 lands first by a landing order",
        "done ~": "The median forecast, and its 10–90% band",
    },
}


def page(sections: Sections) -> Content:
    return ink.joined("\n\n", (_section(title, keys) for title, keys in sections.items()))


def _section(title: str, keys: Mapping[str, str]) -> Content:
    rows = (
        Content.assemble((key.ljust(_KEY_WIDTH), f"bold {ink.ACCENT}"), what)
        for key, what in keys.items()
    )
    return ink.joined("\n", (ink.line(title, "bold"), *rows))
