"""The two ways in which a request ends without its reply."""


class RefusedError(Exception):
    """Nothing happened. The text names cause and fix."""

    def __init__(self, text: str, code: str = "git", *, transient: bool = False) -> None:
        super().__init__(text)
        self.code = code
        self.transient = transient


class DoubtError(Exception):
    """It may or may not have happened."""
