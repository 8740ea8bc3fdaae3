"""How a simulated session behaves in its next turn."""

from msgspec.structs import replace

from actors.ports import assistant as port
from actors.ports.instructions import Implement, Stop, WeighFindings
from adapters.sim.twins.assistant import denials
from adapters.sim.twins.assistant.mind import Conduct
from adapters.sim.twins.twin import Happening, World
from runtime import AnyMessage, Context, Message
from runtime.data import tag_of


class Script(Happening, tag="sim.script"):
    """What sessions whose name starts so do with their next instructions of one kind."""

    session: str
    instruction: str
    conduct: Conduct = "reports"
    report: AnyMessage | None = None
    takes: int | None = None
    times: int = 1
    command: str = denials.COMMAND  # if it is denied one


def next_script(
    scripts: list[Script],
    world: World,
    session: str,
    instruction: Message,
    rerun: port.Denied | None,
    ctx: Context,
) -> Script:
    """Uses up the first script that fits. With none, the faults of the world decide."""
    kind = tag_of(instruction)
    for place, script in enumerate(scripts):
        if script.instruction == kind and session.startswith(script.session):
            scripts[place : place + 1] = [replace(script, times=script.times - 1)] * (
                script.times > 1
            )
            return script
    faults, chance = world.faults, ctx.chooser.chance
    if rerun and not world.exact and chance(denials.DENIED_AGAIN):
        return Script(session, kind, rerun.cause)
    runs_commands = not isinstance(instruction, Stop)
    odds: dict[Conduct, float] = {
        "falls-silent": faults.silence,
        "dies": faults.death,
        "stalls": faults.stall,
        "prompts": faults.prompt,
        "declined": faults.declined if runs_commands else 0,
        "denied": faults.denied if runs_commands else 0,
        "check-failed": faults.failed_check if runs_commands else 0,
        "claims": faults.false_claim if isinstance(instruction, Implement | WeighFindings) else 0,
    }
    drawn = (conduct for conduct, probability in odds.items() if chance(probability))
    return Script(session, kind, next(drawn, "reports"))
