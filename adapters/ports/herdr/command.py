"""What is typed into a pane's shell to launch a session, and the script that this runs.

herdr starts a kind by the bare name of its program. A script of that name comes first on the PATH.
It runs the program under the sweeper, with variables that the pane's own shell never has.
It holds the arguments too: on macOS a shell that is still starting loses what is typed beyond 1,024
bytes.
"""

import os
import shlex
import shutil
import sys
import unicodedata
from collections.abc import Sequence
from pathlib import Path

import anyio
import attrs

from actors.ports.terminal import StartAgent
from adapters.ports.git import locks, session_hooks
from adapters.ports.herdr import sweeper
from adapters.ports.herdr.claims import Claim
from adapters.ports.herdr.client import HerdrError
from adapters.project.home import Home
from adapters.support import environment
from adapters.support.durable import write_atomically
from adapters.support.secrets import SECRETS

_PROGRAMS = {"cursor": "cursor-agent", "kiro": "kiro-cli"}  # of the kinds that are named otherwise
_SWEEPER = (
    f"import sys; sys.path.append({str(Path(__file__).parents[3])!r}); "
    f"from {sweeper.__name__} import main; sys.exit(main(*sys.argv[1:]))"
)
# It stays as the sweeper's parent, since herdr knows the kind by its name. Only its first run is
# the launch: a later one is the user's own, whose shell remembers where it found that name.
_SCRIPT = """\
#!/bin/sh
own={folder}:
while [ "${{PATH#*"$own"}}" != "$PATH" ]; do PATH=${{PATH%%"$own"*}}${{PATH#*"$own"}}; done
rm {due} 2>/dev/null || exec {program} "$@"
trap : INT QUIT
{environment}{exports}
{command}
exit
"""


@attrs.frozen
class Scripts:
    """The folder of one pane's script, and of what that needs."""

    home: Home
    claim: Claim

    @property
    def folder(self) -> Path:
        return self.home.folder("launch") / self.claim.mark

    def prepare(
        self, start: StartAgent, programs: Path | None, move_to: str, runner: str = ""
    ) -> str:
        """Gives the line to type before the program's name, which bash, zsh and fish all take.

        A `runner` takes the program's place.
        """
        folder, program = self.folder, _PROGRAMS.get(start.kind, start.kind)
        _refuse_control_characters(start.kind, *start.args, str(programs), str(folder), move_to)
        if not start.kind.replace("-", "").isalnum():
            raise HerdrError("unsupported_agent_kind", f"herdr knows no agent kind {start.kind}")
        self._write(program, (runner or program, *start.args))

        commands = [f"cd {shlex.quote(move_to)}"] if move_to else []
        # A shell's profile or herdr's own environment may have them too. fish has no `unset`.
        commands += (f"export {name}=" for name in SECRETS if name in os.environ)
        first = shlex.quote(":".join(str(each) for each in (folder, programs) if each))
        commands += f"unalias {program} 2>/dev/null", f'export PATH={first}:"$PATH"'
        return "; ".join(commands)

    async def remove(self) -> None:
        """For a pane that has closed. It waits until the sweeper has ended what ran there."""
        if self._lock.exists():
            with anyio.move_on_after(2 * sweeper.SECONDS):
                async with locks.hold(self._lock):
                    pass
        shutil.rmtree(self.folder, ignore_errors=True)

    @property
    def _lock(self) -> Path:
        return self.folder / ".sweeper"

    def _write(self, program: str, command: Sequence[str]) -> None:
        folder, claim = self.folder, self.claim
        folder.mkdir(mode=0o700, exist_ok=True)
        sweep = (sys.executable, "-I", "-S", "-c", _SWEEPER, self._lock, self.home.daemon_lock)
        text = _SCRIPT.format(
            folder=shlex.quote(str(folder)),
            due=shlex.quote(str(folder / ".due")),
            program=program,
            environment=self._own_environment(program),
            exports=session_hooks.install(self.home, claim.session, Path(claim.cwd)),
            command=shlex.join(map(str, (*sweep, *command))),
        )
        write_atomically(folder / program, os.fsencode(text))
        (folder / program).chmod(0o700)
        (folder / ".due").touch()

    def _own_environment(self, program: str) -> str:
        """A session in the user's checkout keeps the user's."""
        checkout, cwd, launchers = self.home.repository, Path(self.claim.cwd), self.folder / ".bin"
        if cwd == checkout:
            return ""
        launchers.mkdir(exist_ok=True)
        return environment.script_for(checkout, cwd, launchers, program)


def _refuse_control_characters(*words: str) -> None:
    for word in words:
        if any(unicodedata.category(character) == "Cc" for character in word):
            raise HerdrError("invalid_agent_argument", f"{word!r} cannot be typed safely")
