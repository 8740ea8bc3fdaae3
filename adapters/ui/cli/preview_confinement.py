"""What the preview says of the sandboxes, and the one question that they may raise."""

from functools import partial

import anyio
import attrs
import click

from adapters.ports.assistant.core.confinement import Sandbox
from adapters.ports.git.preflight import Preflight
from adapters.project.home import Home
from adapters.project.settings import Settings
from adapters.support.errors import SetupError
from adapters.support.text import one_line
from adapters.ui.cli.doctor import describe
from adapters.ui.cli.printing import echo
from adapters.ui.setup.doctor.confined_trial import Proof, accept, known_proof, prove
from adapters.ui.setup.doctor.confinement import of_hitch, sandboxes
from adapters.ui.setup.doctor.worktree import of_failed


@attrs.frozen
class Confining:
    home: Home
    sandboxes: dict[str, Sandbox]  # by kind
    proof: Proof | None  # None if there was no trial, or it could not tell
    failed: Preflight | None = None  # why it could not: that fails with no sandbox too

    @classmethod
    def look(cls, home: Home, settings: Settings, *, may_try: bool) -> "Confining":
        """A trial takes as long as set-up and verify, so its outcome is kept."""
        found = anyio.run(sandboxes, home, settings, backend="trio")
        kinds = [kind for kind, sandbox in found.items() if sandbox.works]
        proof = known_proof(home, settings, kinds) if kinds else None
        is_broken = proof and any(hitch.step == "sandbox" for hitch in proof.hitches)
        if kinds and (is_broken or (may_try and not proof)):
            echo("Trying verify in the sandbox, once for these settings…", err=True)
            trial = partial(prove, home, settings, kinds, with_set_up=False)
            outcome = anyio.run(trial, backend="trio")
            if isinstance(outcome, Preflight):
                return cls(home, found, None, outcome)
            proof = outcome
        for hitch in proof.hitches if proof else ():
            if hitch.step == "sandbox":
                raise SetupError(of_hitch(hitch).detail, hitch.fix)
        return cls(home, found, proof)

    @property
    def rows(self) -> dict[str, str]:
        states, prompts = [], []
        for kind, sandbox in self.sandboxes.items():
            label = f"{kind}: " if len(self.sandboxes) > 1 else ""
            states += [label + self._state(kind, sandbox), *sandbox.escapes]
            prompts.append(label + sandbox.prompts)
        rows = {"Confined": states, "Will prompt": prompts}
        return {name: "\n".join(map(one_line, lines)) for name, lines in rows.items()}

    def warn(self) -> bool:
        """Shows how the trial has failed, unless the user has accepted that. Whether it did."""
        if self.failed:
            click.echo(f"{describe(of_failed(self.failed))}\n")
            return True
        hitches = self.proof.hitches if self.proof and not self.proof.is_accepted else ()
        failed = [hitch for hitch in hitches if hitch.step == "verify"]
        for hitch in failed:
            click.echo(f"{describe(of_hitch(hitch))}\n")
        return bool(failed)

    def accept(self) -> None:
        if self.proof:
            accept(self.home, self.proof)

    def _state(self, kind: str, sandbox: Sandbox) -> str:
        if not sandbox.works:
            return f"no, since {sandbox.lack}" + (f". Fix: {sandbox.fix}" if sandbox.fix else "")
        state = "yes: agents write only their worktrees, and reviewers nothing"
        if self.proof is None:
            return f"{state}. Verify is untried there: `huntaway doctor` tries it"
        if any((hitch.kind, hitch.step) == (kind, "verify") for hitch in self.proof.hitches):
            return f"{state}. Verify fails there, so only huntaway can run it"
        return state
