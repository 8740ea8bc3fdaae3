"""Set-up and verify, for real. It takes as long as they do, so `run` leaves it out."""

from adapters.ports.git.messages import listed
from adapters.ports.git.preflight import Preflight, Rehearsal, run_preflight
from adapters.project.home import CONFIG_NAME, Home
from adapters.project.settings import Settings
from adapters.support.check_results import CheckResult, failure, ok, warning
from adapters.ui.setup.doctor.evidence import examine_verify
from adapters.ui.setup.init.ignored import instructions

_FIXES = {
    "worktree": "mend that, and run this again",
    "set-up": f"correct repo.setup or repo.copy in {CONFIG_NAME}",
    "verify": (
        f"mend the base branch, or correct verify.commands in {CONFIG_NAME}. They see only "
        "committed files, those of repo.copy, and the variables of verify.env"
    ),
}


async def check_worktree(home: Home, settings: Settings) -> list[CheckResult]:
    evidence: list[CheckResult] = []

    async def examine(rehearsal: Rehearsal) -> None:
        evidence.extend(await examine_verify(rehearsal))

    result = await run_preflight(home, settings, then=examine)
    if result.commit:
        evidence += await _check_instructions(home, result.copied)
    if result.failed_at:
        return [of_failed(result), *evidence]
    place = f"{settings.setup.repo.base} ({result.commit[:8]})"
    copied = f", with {listed(result.copied)}" if result.copied else ""
    findings = [ok("worktree", f"set-up and verify pass in a fresh one of {place}{copied}")]
    if result.left:
        detail = f"set-up and verify leave files that a session may commit: {listed(result.left)}"
        findings.append(warning("leftovers", detail, "name them in .gitignore, and commit that"))
    return findings + evidence


async def _check_instructions(home: Home, copied: tuple[str, ...]) -> list[CheckResult]:
    found = await instructions(home.repository)
    if missing := [entry for entry, files in found.items() if not {*files} <= {*copied}]:
        detail = f"git ignores these, and no session gets them: {', '.join(missing)}"
        fix = f"name them in repo.copy in {CONFIG_NAME}, and commit the lines that ignore them"
        return [warning("instructions", detail, fix)]
    return []


def of_failed(result: Preflight) -> CheckResult:
    return failure("worktree", _what_failed(result), _FIXES[result.failed_at])


def _what_failed(result: Preflight) -> str:
    if not result.command:
        return f"{result.failed_at} failed: {result.output}"
    end = "\n".join(f"  | {line}" for line in result.output.splitlines())
    return f"the {result.failed_at} command `{result.command}` failed. Its output ends:\n{end}"
