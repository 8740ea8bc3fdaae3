"""The herdr server, and whether it will show notifications."""

import os
import tomllib
from pathlib import Path

from adapters.ports.herdr import client
from adapters.project.settings import Tools
from adapters.support.check_results import CheckResult, failure, ok, warning

NEWEST_PROTOCOL = 22
PING_SECONDS = 5


async def check_herdr(tools: Tools) -> list[CheckResult]:
    socket = client.socket_path(tools.herdr_socket)
    try:
        pong = await client.call(socket, "ping", {}, seconds=PING_SECONDS)
    except client.HerdrError as error:
        cause, _, fix = str(error).partition("\nFix: ")
        return [failure("herdr", cause, fix or "restart herdr")]
    return [_check_protocol(pong.get("version"), pong.get("protocol")), _check_notifications()]


def _check_protocol(version: object, protocol: object) -> CheckResult:
    detail = f"version {version}, protocol {protocol}"
    if not isinstance(protocol, int) or protocol < client.OLDEST_PROTOCOL:
        return failure("herdr", f"{detail} is too old", "run herdr 0.8.2 or later")
    if protocol > NEWEST_PROTOCOL:
        fix = "if tabs misbehave, upgrade huntaway"
        return warning("herdr", f"{detail} is newer than huntaway knows", fix)
    return ok("herdr", detail)


def _check_notifications() -> CheckResult:
    """Reads herdr's config, since the server tells only by showing one."""
    path = Path(os.environ.get("HERDR_CONFIG_PATH") or client.config_folder() / "config.toml")
    try:
        toast = tomllib.loads(path.read_text("utf-8"))["ui"]["toast"]
        delivery = toast.get("delivery", "herdr" if toast.get("enabled") else "off")
    except (OSError, ValueError, LookupError, TypeError, AttributeError):
        delivery = "off"
    if delivery != "off":
        return ok("notifications", f"delivered by {delivery}")
    fix = f'set delivery = "herdr", "terminal" or "system" under [ui.toast] in {path}'
    return warning("notifications", "they are off, so questions will wait unannounced", fix)
