"""What goes on in a session's tab, whether or not it owes a report."""

from actors.ports.assistant import Scene
from adapters.prompts.reports import parse_report
from adapters.sessions.hearing import prompt_in
from adapters.sessions.watch import Watch


async def next_scene(watch: Watch, known: str) -> Scene:
    sight = await watch.look()
    history, runs = sight.history, sight.pane is not None
    return Scene(
        prompt_in(watch, sight, known) if runs else None,
        history.visit.is_on and runs,
        history.visit.stirred_at,
        tuple(history.typed),
        parse_report(history.visit.revision) if history.visit.revision else None,
    )
