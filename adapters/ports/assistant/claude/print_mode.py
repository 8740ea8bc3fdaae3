"""One question to a model through `claude --print`, which can do nothing but answer."""

import math
import tempfile
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import msgspec

from adapters.support import process
from adapters.support.decoding import decode_json
from adapters.support.errors import SetupError
from adapters.support.text import one_line

OUTPUT_BYTES = 256 * 1024
_COMPLAINT_CHARACTERS = 300

_ONLY_ANSWER = (
    "--print",
    "--output-format=json",
    "--tools=",
    # No hooks, plugins or CLAUDE.md. `--bare` would also drop a subscriber's login.
    "--safe-mode",
    "--setting-sources=user",  # which may say how to reach the API
    "--strict-mcp-config",
    "--disable-slash-commands",
    "--permission-mode=dontAsk",
    "--no-session-persistence",
)


class NoAnswerError(Exception):
    """Says why, in one line."""


class _Result(msgspec.Struct):
    is_error: bool  # `subtype` says "success" even after a refused request
    result: str = ""
    subtype: str = ""
    structured_output: dict[str, Any] | None = None


async def ask(
    program: str,
    model: str,
    *,
    task: str,
    data: Mapping[str, object],
    schema: Mapping[str, object],
) -> dict[str, Any]:
    """The caller limits the time, and checks the answer. Raises `NoAnswerError`."""
    command = (
        program,
        *_ONLY_ANSWER,
        f"--model={model}",
        f"--system-prompt={task}",
        f"--json-schema={msgspec.json.encode(schema).decode()}",
    )
    # Claude Code attaches the file that a prompt names after an @. To JSON both forms are one.
    prompt = msgspec.json.encode(data).replace(b"@", rb"\u0040")
    try:
        with tempfile.TemporaryDirectory(prefix="huntaway-") as no_project:
            ran = await process.run(
                command, seconds=math.inf, cwd=Path(no_project), stdin=prompt, keep=OUTPUT_BYTES
            )
    except SetupError as error:
        raise NoAnswerError(error.cause) from error
    except OSError as error:
        raise NoAnswerError(f"cannot use a temporary folder: {error.strerror}") from error
    return _answer(ran)


def _answer(ran: process.Ran) -> dict[str, Any]:
    if ran.is_cut:
        raise NoAnswerError(f"claude printed over {OUTPUT_BYTES // 1024} KiB")
    try:
        # With `verbose` in the user's settings, the result comes last in a list of all messages.
        printed = decode_json(ran.stdout)
        last = printed[-1] if isinstance(printed, list) and printed else printed
        result = msgspec.convert(last, _Result)
    except msgspec.DecodeError:
        raise _failed(ran.complaint) from None
    if result.is_error or ran.code != 0:
        raise _failed(result.result or result.subtype or ran.complaint)
    if result.structured_output is None:
        raise NoAnswerError("the model answered in prose")
    return result.structured_output


def _failed(complaint: str) -> NoAnswerError:
    return NoAnswerError(f"claude gave no answer: {one_line(complaint[:_COMPLAINT_CHARACTERS])}")
