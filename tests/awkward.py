"""Texts that some program would take for more than text. Every sink is tried with all of them."""

import json
import re

TRACE = "it-ran"  # the file that a shell would make

SHELL = (
    f"$(touch {TRACE})",
    f"`touch {TRACE}`",
    f"a'; touch {TRACE}; '",
    f'a"&&touch {TRACE}|"',
    "$HOME ~ * {a,b} !!",
    "back\\slash\\",
)
OPTIONS = ("-rf", "--help", "--output=x", "--", "@file", ":(top)x", "HEAD@{1}..x.lock")
ESCAPES = (
    "a\x1b[2Jb",
    "a\x1b]0;title\x07b",
    "a\x9b31mb",
    "a\rb\x08c\x7f",
    "one\ntwo\tthree",
    "a\u202eb\u2066c",
)
MARKUP = (
    "[bold]a[/] [/x] :smile:",
    "[@click=app.quit]a",
    '</script><img src=x onerror="document.title=1">',
    "<!-- &amp; ]]>",
    "*a* _b_ [c](d) ```",
    "{{ 7*7 }} {% x %} %s {0} ${x}",
)
SCRIPTS = ("日本語の題", "עברית والعربية", "हिन्दी", "İß e\u0301", "👩\u200d🌾🐑")

TEXTS = (*SHELL, *OPTIONS, *ESCAPES, *MARKUP, *SCRIPTS)
# For a sink that is slow to reach. It begins with a dash.
ALL_IN_ONE = " ".join((*OPTIONS, *SHELL, *ESCAPES, *MARKUP, *SCRIPTS))
PRINTABLE = (*SHELL, *OPTIONS, *MARKUP, *SCRIPTS)
FILE_NAMES = sorted({text.replace("/", "_") for text in TEXTS})

_OBEYED = re.compile("[\x00-\x09\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


def quoted(value):
    """As TOML."""
    return json.dumps(value, ensure_ascii=False).replace("\x7f", "\\u007f")


def obeyed_in(output):
    """The lines that hold something a terminal would act on."""
    return [line for line in output.split("\n") if _OBEYED.search(line)]


def lost_from(output, texts=(*PRINTABLE, r"a\x1b[2Jb", r"a\u202eb")):
    """The texts that are not there to read, however the lines were wrapped."""
    joined = "".join(output.split())
    return [text for text in texts if "".join(text.split()) not in joined]
