"""Puts the content, the style and the script into one file that asks the network for nothing."""

import base64
import hashlib
from collections.abc import Callable
from importlib.resources import files
from pathlib import Path
from string import Template

import click
import msgspec

from adapters.support.text import lines
from adapters.views.timeline.content import Content

MARK = b'<meta name="generator" content="huntaway">'

# They make one script, so each may use what those before it define.
_SCRIPTS = ("basics.js", "summary.js", "details.js", "chart.js", "controls.js")


class BadPathError(click.ClickException):
    exit_code = 2

    def __init__(self, message: str) -> None:
        super().__init__(lines(message))


def render(content: Content, hide: Callable[[str], str] = str) -> bytes:
    """Each text of the content goes through `hide`."""
    style, script = _asset("page.css"), "\n".join(map(_asset, _SCRIPTS))
    policy = (
        f"default-src 'none'; style-src {_hash(style)}; script-src {_hash(script)}; img-src data:;"
        " base-uri 'none'; form-action 'none'; require-trusted-types-for 'script'"
    )
    # With no "<" in it, no text can end its element.
    hidden = _with_texts(msgspec.to_builtins(content), hide)
    data = msgspec.json.encode(hidden).decode().replace("<", "\\u003c")
    page = Template(_asset("page.html"))
    return page.substitute(policy=policy, style=style, script=script, data=data).encode()


def write(path: Path, page: bytes) -> None:
    """Replaces an earlier page, but no other file. With no bytes, it only tries the path."""
    try:
        if _holds_something_else(path):
            advice = "name another file, or delete it"
            raise BadPathError(f"{path} exists, and is no timeline: {advice}")
        with path.open("wb" if page else "ab") as file:
            file.write(page)
    except OSError as error:
        raise BadPathError(f"{path}: cannot write the report: {error.strerror}") from error


def _with_texts(value: object, change: Callable[[str], str]) -> object:
    match value:
        case str():
            return change(value)
        case list() | tuple():
            return [_with_texts(each, change) for each in value]
        case dict():
            return {key: _with_texts(each, change) for key, each in value.items()}
    return value


def _holds_something_else(path: Path) -> bool:
    if not path.is_file():
        return False
    with path.open("rb") as file:
        head = file.read(1024)
    return bool(head) and MARK not in head


def _asset(name: str) -> str:
    return (files(__package__) / "assets" / name).read_text(encoding="utf-8")


def _hash(source: str) -> str:
    return f"'sha256-{base64.b64encode(hashlib.sha256(source.encode()).digest()).decode()}'"
