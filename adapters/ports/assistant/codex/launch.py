"""What the daemon tells a session's runner: its arguments, and a plan in the launch's folder."""

from pathlib import Path

import msgspec

from actors.base.config import SessionRole
from actors.ports.assistant import Prepare
from adapters.ports.assistant.codex import sandbox
from adapters.ports.assistant.codex.file_names import PLAN
from adapters.ports.assistant.core.confinement import reach_of
from adapters.ports.assistant.core.folder import Folder
from adapters.ports.git.port_offsets import port_variables
from adapters.project.home import SESSION_VARIABLE, Home
from adapters.project.settings import Settings
from adapters.support.decoding import decode_json
from adapters.support.durable import save_json


class Plan(msgspec.Struct, frozen=True):
    session: str
    role: SessionRole
    cwd: str
    repository: str
    standing: str
    instructions: tuple[str, ...]  # the names of the files that hold the project's own
    changes_work: bool
    verify: tuple[str, ...]
    env: dict[str, str]
    walls: sandbox.Walls | None  # None if the user wants none, or the sandbox does not work


def configure(
    folder: Folder, request: Prepare, standing: str, home: Home, settings: Settings
) -> None:
    reach = reach_of(request.role, request.cwd, home, settings)
    plan = Plan(
        request.session,
        request.role,
        str(reach.folder),
        str(home.repository),
        standing,
        tuple(name for name in settings.config.sessions.instructions if "/" not in name),
        reach.changes_work,
        settings.config.verify.commands,
        {SESSION_VARIABLE: request.session} | port_variables(home, reach.folder),
        sandbox.build(reach, folder.path) if settings.setup.confinement.enabled else None,
    )
    save_json(folder.path / PLAN, plan)


def load_plan(folder: Path) -> Plan:
    return decode_json((folder / PLAN).read_bytes(), Plan)
