"""Broken promises."""

import attrs

from adapters.support.observer import Observer


@attrs.frozen
class Violation:
    promise: str
    detail: str
    step: int
    at: int


@attrs.define
class Violations:
    watch: Observer
    found: list[Violation] = attrs.Factory(list)

    def require(self, holds: object, promise: str, detail: str) -> None:
        if not holds:
            record = self.watch.record
            self.found.append(Violation(f"promise.{promise}", detail, record.number, record.at))
