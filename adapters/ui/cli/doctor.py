"""`huntaway doctor`."""

import sys
from contextlib import suppress
from functools import partial

import anyio
import click

from adapters.project.home import Home
from adapters.project.settings import read_settings
from adapters.support.check_results import CheckResult, failure
from adapters.support.errors import SetupError
from adapters.support.text import counted, lines
from adapters.ui.cli.arguments import here
from adapters.ui.cli.printing import echo_json
from adapters.ui.setup.doctor.checks import examine

_COLOURS = {"ok": "green", "warning": "yellow", "failure": "red"}
_WORKTREE_NEEDS = frozenset(
    ("config", "install", "verify", "git", "git-crypt", "remote", "base", "state")
)
_TRIAL_NEEDS = frozenset(("config", "git", "herdr", "claude", "codex", "state"))


@click.command()
@click.option("--live", is_flag=True, help="Also take a toy ticket through your real sessions.")
@click.option("--yes", is_flag=True, help="Start --live without asking.")
@click.option("--json", "as_json", is_flag=True, help="Print the findings as JSON.")
def doctor(live: bool, yes: bool, as_json: bool) -> None:
    """Check the tools and the config, and prove set-up and verify in a scratch worktree."""
    if live and not yes:
        _agree()
    try:
        home = here()
        findings = anyio.run(examine, home, backend="trio")
    except SetupError as error:
        _conclude([failure("git", error.cause, error.fix)], {}, as_json=as_json)
        return
    failed = {finding.name for finding in findings if finding.state == "failure"}
    more: dict[str, object] = {}
    if not failed & _WORKTREE_NEEDS:
        findings += _examine_slowly(home)
    if "config" not in failed:
        findings += _examine_sandboxes(home, findings)
    if live and failed & _TRIAL_NEEDS:
        findings.append(failure("live", "the toy ticket was not tried", "mend the failures above"))
    elif live:
        from adapters.ui.setup.doctor.trial import try_a_ticket

        tried, more["used"] = try_a_ticket(home, read_settings(home), _tell)
        findings += tried
    _conclude(findings, more, as_json=as_json)


def _agree() -> None:
    from adapters.ui.setup.doctor.toy import DOLLARS

    _tell(
        "This takes a toy ticket through a temporary repository, in new tabs of your herdr.\n"
        f"Two sessions use your own accounts for a few minutes, with a budget of ${DOLLARS}."
    )
    try:
        is_agreed = click.confirm("Start?", err=True)
    except click.Abort:
        is_agreed = False
    if not is_agreed:
        raise SetupError("nothing was started", "answer y, or give --yes")


def _examine_slowly(home: Home) -> list[CheckResult]:
    from adapters.ui.setup.doctor.github import check_protection
    from adapters.ui.setup.doctor.worktree import check_worktree

    if sys.stderr.isatty():
        _tell("Running set-up and verify in a scratch worktree…")
    try:
        settings = read_settings(home)
        protection = anyio.run(check_protection, home, settings, backend="trio")
        return protection + anyio.run(check_worktree, home, settings, backend="trio")
    except SetupError as error:
        return [failure("worktree", error.cause, error.fix)]


def _examine_sandboxes(home: Home, so_far: list[CheckResult]) -> list[CheckResult]:
    from adapters.ui.setup.doctor.confinement import check_confinement

    has_passed = any((each.name, each.state) == ("worktree", "ok") for each in so_far)
    if has_passed and sys.stderr.isatty():
        _tell("Running them again in the sandbox, if there is one…")
    try:
        check = partial(check_confinement, home, read_settings(home), with_trial=has_passed)
        return anyio.run(check, backend="trio")
    except SetupError as error:
        return [failure("confined", error.cause, error.fix)]


def _tell(text: str) -> None:
    with suppress(OSError):  # a terminal that has gone must not stop the clean-up
        click.echo(lines(text), err=True)


def _conclude(findings: list[CheckResult], more: dict[str, object], *, as_json: bool) -> None:
    states = [finding.state for finding in findings]
    if as_json:
        report = {"ok": "failure" not in states, "findings": findings, **more}
        echo_json(report)
    else:
        # Failures come last, where the eye falls.
        for finding in sorted(findings, key=lambda each: list(_COLOURS).index(each.state)):
            click.echo(describe(finding))
        counts = (counted(states.count(state), state) for state in ("failure", "warning"))
        click.echo(f"\n{', '.join(counts)}.")
    if "failure" in states:
        raise SystemExit(1)


def describe(finding: CheckResult) -> str:
    text = f"{finding.name}: {finding.detail}" + (f"\nFix: {finding.fix}" if finding.fix else "")
    state = click.style(f"{finding.state:<9}", fg=_COLOURS[finding.state])
    return state + lines(text).replace("\n", "\n" + " " * 9)
