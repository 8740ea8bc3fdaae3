"""Waits for another actor to end."""

from runtime import Context, Cue, Step


class Outlive(Cue, tag="endings.outlive"):
    """Nobody answers a cue, so whoever asks this hears back just as the receiver ends."""


def await_end(ctx: Context, name: str, *, then: Step) -> int:
    return ctx.ask(name, Outlive(), then=then)
