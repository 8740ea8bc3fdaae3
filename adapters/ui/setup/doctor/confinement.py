"""Whether each kind confines its sessions here, what will prompt, and what the trial found."""

from collections.abc import Iterator

from adapters.ports.assistant.core.confinement import Sandbox
from adapters.ports.assistant.core.kind import kind_named
from adapters.ports.git.preflight import Preflight
from adapters.project.home import Home
from adapters.project.settings import Settings
from adapters.support.check_results import CheckResult, failure, ok, warning
from adapters.ui.setup.doctor.confined_trial import Hitch, prove

_NEEDS = {
    "verify": "Agents could not run it before they report; huntaway itself still would",
    "set-up": "huntaway runs it outside, but an agent could not run it again, as for a new package",
}


async def sandboxes(home: Home, settings: Settings) -> dict[str, Sandbox]:
    """By kind."""
    kinds = settings.config.sessions.roles_by_kind()
    return {name: await kind_named(name).sandbox(home, settings) for name in kinds}


async def check_confinement(
    home: Home, settings: Settings, *, with_trial: bool
) -> list[CheckResult]:
    found = await sandboxes(home, settings)
    findings = [each for kind, sandbox in found.items() for each in _of_sandbox(kind, sandbox)]
    if with_trial and (kinds := [kind for kind, sandbox in found.items() if sandbox.works]):
        if isinstance(proof := await prove(home, settings, kinds, with_set_up=True), Preflight):
            detail = "set-up or verify failed on a second run, outside the sandbox too"
            findings.append(warning("confined", detail, "run this again"))
        else:
            findings += map(of_hitch, proof.hitches)
            if not proof.hitches:
                findings.append(ok("confined", "set-up and verify pass in the sandbox too"))
    return findings


def of_hitch(hitch: Hitch) -> CheckResult:
    end = "\n".join(f"  | {line}" for line in hitch.output.splitlines())
    if hitch.step == "sandbox":
        return failure("confined", f"the sandbox of {hitch.kind} does not work:\n{end}", hitch.fix)
    detail = (
        f"`{hitch.command}` fails in the sandbox of {hitch.kind}. {_NEEDS[hitch.step]}. "
        f"Its output ends:\n{end}"
    )
    return warning(f"confined {hitch.step}", detail, hitch.fix)


def _of_sandbox(kind: str, sandbox: Sandbox) -> Iterator[CheckResult]:
    state = "sessions are confined" if sandbox.works else f"none, since {sandbox.lack}"
    name, detail = f"{kind} sandbox", f"{state}. What will prompt: {sandbox.prompts}"
    yield warning(name, detail, sandbox.fix) if sandbox.fix else ok(name, detail)
    if sandbox.escapes:
        fix = f"if you do not want that here, take it out of your settings for {kind}"
        yield warning(f"{kind} settings", "\n".join(sandbox.escapes), fix)
