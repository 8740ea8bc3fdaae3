"""The twin of the judge: the real rules, behind the faults of a port."""

from datetime import UTC

from actors.ports.judge import Interpret, Judge
from adapters.ports.judge.answers import judge
from adapters.ports.judge.chat import interpret
from adapters.sim.twins.twin import Twin
from runtime import Context, Message, actor


@actor("sim-judge")
class JudgeTwin(Twin):
    def serve(self, request: Message, ask: int, ctx: Context) -> Message | None:
        if isinstance(request, Interpret):
            return interpret(request, UTC)
        return judge(request) if isinstance(request, Judge) else self.unknown(request, ctx)
