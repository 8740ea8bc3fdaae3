"""Whether the user has stepped into a launch's tab."""

from typing import Any

import attrs


@attrs.define
class Visit:
    is_possible: bool = False  # not where talking with the user is the session's work
    has_begun: bool = False
    stirred_at: int = 0
    revision: dict[str, Any] | None = None  # a further report on the message last read

    @property
    def is_on(self) -> bool:
        return self.is_possible and self.has_begun

    def begin(self, at: int) -> None:
        self.has_begun, self.stirred_at = True, at

    def stir(self, at: int) -> None:
        if self.has_begun:
            self.stirred_at = at

    def end(self, at: int) -> None:
        self.stir(at)
        self.has_begun = False
