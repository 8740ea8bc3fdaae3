"""A case that breaks a promise, and the file that keeps it."""

import re
from pathlib import Path

import msgspec
from msgspec import Struct

from adapters.sim.explore.case import Case
from adapters.sim.promises.violations import Violation
from adapters.support.decoding import decode_json
from adapters.support.reading.place import Place
from adapters.support.reading.text import read_text

_PARTICULARS = re.compile(r"“.*?”|'.*?'|\S*[\d-]\S*")


class FailingCase(Struct, frozen=True, forbid_unknown_fields=True):
    violation: Violation
    case: Case

    def save(self, folder: Path) -> Path:
        promise = self.violation.promise.removeprefix("promise.")
        path = folder / f"{promise}-{self.case.seed}.json"
        folder.mkdir(parents=True, exist_ok=True)
        path.write_bytes(msgspec.json.encode(self) + b"\n")
        return path

    @classmethod
    def load(cls, path: Path) -> "FailingCase":
        """Raises `InputError`."""
        place = Place(str(path))
        try:
            return decode_json(read_text(path, place).encode(), cls)
        except msgspec.DecodeError as error:
            raise place.error(f"not a failure file of this version: {error}") from error


def symptom(violation: Violation) -> str:
    """What failures with one cause are likely to share: their words, less names and numbers."""
    return f"{violation.promise} {_PARTICULARS.sub('_', violation.detail)}"
