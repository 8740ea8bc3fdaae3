"""Writes one JSON line for each step."""

from typing import BinaryIO

import msgspec

from runtime.kernel import Record


class Trace:
    def __init__(self, file: BinaryIO) -> None:
        self._file = file
        self._encode = msgspec.json.Encoder().encode

    def __call__(self, record: Record) -> None:
        envelope = record.envelope
        line = {
            "step": record.number,
            "at": record.at / 1000,
            "from": envelope.sender,
            "to": envelope.to,
            "message": envelope.body,
            "rules": record.rules,
        }
        self._file.write(self._encode(line) + b"\n")
