"""Finds the values that look secret, in the environment and in the text of a file.

An ordinary value that is taken for a secret garbles posts and holds changes back. So a value counts
only by its name, by its shape, or, in a file, by looking random.
"""

import json
import re
import tomllib
from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import PurePath
from typing import NamedTuple
from urllib.parse import unquote

SHORTEST = 8  # a shorter value would match ordinary words

# What a service's token looks like, wherever it stands.
TOKEN_SHAPES = (
    r"\b(?:gh[pousr]_|github_pat_|glpat-|[rs]k_live_|xox[abprs]-)[\w-]{20,}",
    r"\bsk-(?=[\w-]{0,40}[A-Z0-9])[\w-]{20,}",
    r"\bseat-[\w-]{32}",
    r"\bAKIA[0-9A-Z]{16}",
    r"(?<!\d)\d{6,12}:[\w-]{30,}",  # a Telegram bot's
)
TOKEN = re.compile("|".join(TOKEN_SHAPES))

_SECRET_NAME = re.compile(
    r"(?:secret|token|passw(?:or)?d|passphrase|credential|(?:api|access|private)_?key)s?(?:_|$)"
    r"|(?:^|_)(?:pass|pwd|pw)(?:_|$)"
)
_DOUBTFUL_NAME = re.compile(r"(?:^|_)(?:keys?|auth|authorization|salt|pat|cookie)(?:_|$)")
# Such a name tells of a secret, as TOKEN_URL does, or of something that anybody may know.
_ORDINARY_NAME = re.compile(
    r"(?:^|_)(?:public|publishable)(?:_|$)|(?:^|_)(?:file|path|dir|url|uri|endpoint|host|name|id"
    r"|user|username|email|type|header|prefix|algorithm|backend|provider|method|version|ttl|expiry"
    r"|expires|expiration|lifetime|timeout|seconds|length|limit|sha|sha256|commit|digest|hash"
    r"|audience|issuer|realm|scopes?|subject|region|source|store|helper|mode)$"
)
_ORDINARY_VALUE = re.compile(
    r"localhost|development|production|postgres(?:ql)?|password|change[-_]?me|disabled|required"
    r"|optional|undefined|(?:your|example|dummy|placeholder)(?:[-_ ][a-z]+)*|(.)\1*"
    r"|\$\{.*\}|\$\(.*\)|(?-i:\$[A-Z_]+)|\{\{.*\}\}|<.*>|[a-z][a-z0-9+.-]*://.*",
    re.IGNORECASE,
)
_PATH = re.compile(r"(?:~|\.{1,2})?/[\w.@ /-]*")
_WORD = re.compile(r"[A-Za-z0-9]+")
_IN_A_URL = re.compile(
    r"://[^\s/@:]*:([^\s/]+)@|[?&;](?:\w*(?:token|key|secret|password)|pwd|sig)=([^\s&;#\"']+)",
    re.IGNORECASE,
)
# Addresses that are a key in themselves: Slack's and Discord's webhooks, and such as Sentry's DSN.
_KEY_OF_A_URL = re.compile(
    r"(?:hooks\.slack\.com/(?:services|workflows|triggers)(?:/\w++(?=/\w)){2,3}"
    r"|discord(?:app)?\.com/api(?:/v\d+)?/webhooks/\d+)/([\w-]{16,})|://([0-9a-f]{20,})[:@]"
)
# Connection strings that are no URLs: libpq's, and those of Go's driver for MySQL.
_IN_A_DSN = re.compile(
    r"""(?<!\S)password=(?:'([^']++)'|([^\s'"]++)(?<![,)]))"""
    r"|^[\w.-]*+:(?!//)(\S+)@(?:(?:tcp[46]?|unix)[(/]|[(/])"
)
_PRIVATE_KEY = re.compile(r"-----BEGIN [A-Z ]*PRIVATE KEY[A-Z ]*-----(.*?)-----END", re.DOTALL)
_KEY_LINE = re.compile(r"[A-Za-z0-9+/=]{24,}")
# One setting of .env, YAML, INI, .npmrc or a program's source, or a password of .netrc.
_SETTING = re.compile(
    r"""(?<![\w.-])(?P<name>[\w.-]++)(?:["']?[ \t]*(?:=|:(?=[ \t"']))|(?<=password)[ \t])[ \t]*
    (?:"(?P<escaped>(?:[^"\\]|\\.)*+)"|'(?P<literal>[^'\n]*+)'|(?P<bare>(?![{\[]\s*").+))""",
    re.VERBOSE,
)
_YAML_KEY = re.compile(r"(?P<indent>[ ]*)(?:- )?(?:(?P<name>[\w.-]+):(?: |$))?(?P<value>.*)")


class Secret(NamedTuple):
    value: str
    source: str  # such as "DB_PASSWORD in .env". Unlike the value, it may be told

    def __repr__(self) -> str:
        return f"<{self.source}>"


def in_environment(env: Mapping[str, str]) -> Iterator[Secret]:
    """A random look proves nothing here, where tools keep their ids."""
    for name, value in env.items():
        if name == "PWD":  # the shell's folder. In a file, it is short for a password
            continue
        for found in _secrets_in(name, value, may_be_random=False):
            yield Secret(found, f"{name} in the environment")


def in_file(path: str, text: str) -> Iterator[Secret]:
    """Whatever its format is, and also if it is malformed."""
    file = PurePath(path)
    for name, value in (*_parsed(file.suffix, text), *_settings(text)):
        for found in _secrets_in(name, value, may_be_random=True):
            yield Secret(found, f"{name} in {path}")
    # A key file holds nothing but its value.
    whole = _secrets_in(file.name, text, may_be_random=True) if _is_one_value(text) else ()
    for found in (*whole, *_shaped(text)):
        yield Secret(found, f"a value in {path}")


def in_data(path: str, text: str) -> Iterator[Secret]:
    """Data is full of checksums and of words, so a value needs a name or a shape, and a digit."""
    for name, value in _settings(text):
        for found in _secrets_in(name, value, may_be_random=False):
            if re.search(r"\d", found):
                yield Secret(found, f"{name} in {path}")
    for found in _shaped(text):
        yield Secret(found, f"a value in {path}")


def _is_one_value(text: str) -> bool:
    return len(text.split()) == 1 and not re.search(r"[=:][^=\s]|^[{\[]", text)


def _secrets_in(name: str, value: str, *, may_be_random: bool) -> Iterator[str]:
    yield from _shaped(value)
    passwords = map("".join, _IN_A_DSN.findall(value))
    yield from (each for each in passwords if not _is_ordinary(each))
    value = re.sub(r"^(?:Bearer|Basic) ", "", value.strip())
    words = re.sub(r"(?<=[a-z])(?=[A-Z])|[\W_]+", "_", name).lower()
    if _is_ordinary(value) or _ORDINARY_NAME.search(words):
        return
    is_mixed = " " not in value and re.search(r"\d", value) and re.search("[A-Za-z]", value)
    if (
        _SECRET_NAME.search(words)
        or (is_mixed and _DOUBTFUL_NAME.search(words))
        or (is_mixed and may_be_random and _looks_random(value))
    ):
        yield value


def _shaped(text: str) -> Iterator[str]:
    yield from TOKEN.findall(text)
    yield from map("".join, _KEY_OF_A_URL.findall(text))
    for key in _PRIVATE_KEY.findall(text):  # by the line, as it is wrapped and escaped in many ways
        yield from _KEY_LINE.findall(key.replace("\\n", "\n"))
    for password, parameter in _IN_A_URL.findall(text):
        if not _is_ordinary(value := password or parameter):
            yield from (value, unquote(value))


def _is_ordinary(value: str) -> bool:
    is_path = _PATH.fullmatch(value) and not (_looks_random(value) and "." not in value)
    return len(value) < SHORTEST or bool(is_path or _ORDINARY_VALUE.fullmatch(value))


def _looks_random(value: str) -> bool:
    """It has a long word in which digits and letters keep taking turns."""
    return any(
        len(word) >= 20 and len(re.findall(r"\d+|[a-z]+|[A-Z]+", word)) > len(word) // 3
        for word in _WORD.findall(value)
        if re.search(r"\d", word)
    )


def _settings(text: str) -> Iterator[tuple[str, str]]:
    for found in _SETTING.finditer(text):
        name, escaped = found["name"], found["escaped"]
        if escaped is not None:
            yield name, escaped
            with suppress(ValueError):
                yield name, json.loads(f'"{escaped}"')
        else:
            yield name, found["literal"] or re.split(r"\s#", found["bare"] or "")[0]


def _parsed(suffix: str, text: str) -> list[tuple[str, str]]:
    """Each value under its whole name, so that `[tokens] stripe` counts."""
    with suppress(ValueError, RecursionError):
        match suffix:
            case ".json":
                return list(_leaves("", json.loads(text)))
            case ".toml":
                return list(_leaves("", tomllib.loads(text)))
            case ".yaml" | ".yml":
                return list(_outline(text))
    return []


def _leaves(name: str, node: object) -> Iterator[tuple[str, str]]:
    match node:
        case dict():
            for key, value in node.items():
                yield from _leaves(_below(name, key), value)
        case list():
            for value in node:
                yield from _leaves(name, value)
        case str():
            yield name, node


def _outline(text: str) -> Iterator[tuple[str, str]]:
    """By indent alone. A parser would refuse the templates and tags that such files often have."""
    above = [(-1, "")]
    for line in filter(None, map(_YAML_KEY.fullmatch, text.splitlines())):
        value = re.split(r"(?:^|\s)#", line["value"])[0].strip().strip("\"'")
        if line["name"]:
            while above[-1][0] >= line.start("name"):
                above.pop()
            above.append((line.start("name"), _below(above[-1][1], line["name"])))
        yield above[-1][1], value


def _below(name: str, key: str) -> str:
    """Only the nearest table has a say in what a value is."""
    return f"{name.rpartition('.')[2]}.{key}" if name else key
