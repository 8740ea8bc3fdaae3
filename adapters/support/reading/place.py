"""Where in the input a value stands, so that every error can say so."""

import attrs


class InputError(Exception):
    """Bad input. The message names the place and the cause."""


@attrs.frozen
class Place:
    """Reads like `plan.toml, ticket #3, files` or `plan.toml, waits.poll`."""

    source: str
    keys: tuple[str, ...] = ()

    def __str__(self) -> str:
        return f"{self.source}, {'.'.join(self.keys)}" if self.keys else self.source

    def key(self, name: str) -> "Place":
        return Place(self.source, (*self.keys, name))

    def part(self, description: str) -> "Place":
        return Place(f"{self}, {description}")

    def ticket(self, number: int) -> "Place":
        return self.part(f"ticket #{number}")

    def error(self, cause: str) -> InputError:
        return InputError(f"{self}: {cause}")
