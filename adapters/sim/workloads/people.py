"""People who hand over assignments, in chat and at the terminal."""

import attrs

from actors.base import names
from actors.ports.chat import message_key
from adapters.sim.twins.chat import LINES, Line
from adapters.sim.workloads import people_chat, people_terminal
from adapters.sim.workloads.script import Deed, Luck, Workload
from runtime import Context, actor

PEOPLE = "people"

# How often each kind of move comes.
PEOPLE_MOVES = {
    kind: weight
    for kind, (weight, _) in (*people_chat.DEEDS.items(), *people_terminal.DEEDS.items())
} | {"again": 3}


@actor("sim-people")
class People(Workload):
    # Each post with buttons as they first saw it: a screen may be behind.
    screens: dict[str, Line] = attrs.Factory(dict)

    def start(self, ctx: Context) -> None:
        super().start(ctx)
        if self.last is None:
            for chat in people_chat.GROUPS:
                ctx.send(names.CHAT, chat)

    def make(self, kind: str, luck: Luck, ctx: Context) -> Deed | None:
        if kind in people_terminal.DEEDS:
            return people_terminal.DEEDS[kind][1](people_terminal.TerminalView(ctx, luck))
        lines = [line for _, line in ctx.read(LINES).items()]
        for line in lines:
            if line.buttons:
                self.screens.setdefault(message_key(line.place, line.message), line)
        view = people_chat.ChatView(
            ctx, luck, _in_order(lines), _in_order([*self.screens.values()])
        )
        happening = people_chat.DEEDS[kind][1](view)
        return (names.CHAT, happening) if happening else None


def _in_order(lines: list[Line]) -> list[Line]:
    return sorted(lines, key=lambda line: int(line.message))
