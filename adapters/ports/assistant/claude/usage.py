"""What a launch of Claude Code has used. The status line counts only its last request's tokens."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

import msgspec

from actors.board.runs.rows import MICRODOLLARS
from actors.ports.assistant import Usage
from adapters.ports.assistant.claude.file_names import STATUS, STATUS_OF
from adapters.ports.assistant.claude.status import read_status
from adapters.ports.assistant.core.kind import Spending
from adapters.support.decoding import decode_json


class _Tokens(msgspec.Struct):
    input_tokens: int | None = None
    output_tokens: int | None = None
    cache_creation_input_tokens: int | None = None
    cache_read_input_tokens: int | None = None


class _Answer(msgspec.Struct):
    id: str
    usage: _Tokens


class _Row(msgspec.Struct):
    message: _Answer


def shown(folder: Path) -> Spending | None:
    """As of the launch's status lines, which are quick to read. None if it has shown none."""
    last = read_status(folder / STATUS)
    if last is None:
        return None
    statuses = filter(None, map(read_status, folder.glob(STATUS_OF.format("*"))))
    costs = [cost for status in statuses if (cost := status.cost.total_cost_usd) is not None]
    return Spending(last.context_window.used_percentage, sum(costs) if costs else None)


def measure(folder: Path, transcripts: Iterable[str]) -> Usage:
    """`transcripts` has one for each conversation of the launch."""
    # An answer takes a row for each of its blocks, and the last one has its full count.
    answers = {
        answer.id: answer.usage
        for transcript in map(Path, transcripts)
        for path in (transcript, *transcript.with_suffix("").glob("subagents/*.jsonl"))
        for answer in _answers(path)
    }
    tokens = sum(count or 0 for each in answers.values() for count in msgspec.structs.astuple(each))
    context, cost = msgspec.structs.astuple(shown(folder) or Spending())
    return Usage(round(context or 0), tokens, round((cost or 0) * MICRODOLLARS))


def _answers(transcript: Path) -> Iterator[_Answer]:
    """The format is undocumented, so what cannot be read counts for nothing."""
    with suppress(OSError), transcript.open("rb") as file:
        for line in file:
            if b'"usage"' in line:
                with suppress(msgspec.DecodeError):
                    yield decode_json(line, _Row).message
