"""The outcome of one check. A failure stops a run from starting; a warning does not."""

from typing import Literal

import msgspec


class CheckResult(msgspec.Struct, frozen=True):
    name: str
    state: Literal["ok", "warning", "failure"]
    detail: str
    fix: str = ""


def ok(name: str, detail: str) -> CheckResult:
    return CheckResult(name, "ok", detail)


def warning(name: str, detail: str, fix: str) -> CheckResult:
    return CheckResult(name, "warning", detail, fix)


def failure(name: str, detail: str, fix: str) -> CheckResult:
    return CheckResult(name, "failure", detail, fix)
