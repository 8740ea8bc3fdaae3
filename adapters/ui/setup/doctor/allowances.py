"""Reads from a command's output what a sandbox has refused it, and names the setting for that."""

import json
import re
from pathlib import Path

from adapters.ports.git.messages import listed
from adapters.project.home import CONFIG_NAME

_HOST = re.compile(r"deny network-outbound ([\w.-]+):\d+|resolve host:? '?([\w.-]*\w)")
_NETWORK = re.compile(
    r"name resolution|network is unreachable|ENOTFOUND|EAI_AGAIN|dns error|allowlist", re.IGNORECASE
)
_SOCKET = re.compile(r"socket|\.sock\b|\.pipe\b|\blisten\b", re.IGNORECASE)
_FORBIDDEN = re.compile(r"operation not permitted|EPERM", re.IGNORECASE)
_SERVICE = re.compile(r"connection refused|ECONNREFUSED|couldn.t connect", re.IGNORECASE)
_READ_ONLY = re.compile(r"^.*(?:read-only file system|EROFS).*$", re.IGNORECASE | re.MULTILINE)
_PATH = re.compile(r"""(?<=['"`‘])/[^'"`’]+|(?<!\S)/[^\s:]+""")  # noqa: RUF001


def what_to_allow(output: str) -> str:
    hosts = sorted({ours or theirs for ours, theirs in _HOST.findall(output)})
    lines = _READ_ONLY.findall(output)
    folders = sorted({_folder_of(paths[-1]) for line in lines if (paths := _PATH.findall(line))})
    settings = []
    if hosts or _NETWORK.search(output):
        settings.append(f"network = {json.dumps(hosts or ['THE.HOST'])}")
    if _SOCKET.search(output) and _FORBIDDEN.search(output):
        settings.append("sockets = true")
    if folders:
        settings.append(f"writable = {json.dumps(folders, ensure_ascii=False)}")
    if settings:
        fix = f"under [confinement] in {CONFIG_NAME}, add {' and '.join(settings)}"
        missing = [folder for folder in folders if not Path(folder).exists()]
        return f"{fix}. First make {listed(missing)}" if missing else fix
    if _SERVICE.search(output):
        return (
            "a confined command may not reach this machine's own ports. Have the command start its "
            "server, or use a Unix socket with confinement.sockets = true, or set "
            "confinement.enabled = false"
        )
    return (
        f"allow what it needs under [confinement] in {CONFIG_NAME}: network = [HOSTS], "
        "sockets = true or writable = [FOLDERS]. Or set enabled = false there"
    )


def _folder_of(path: str) -> str:
    """A sandbox can open only what exists. All of the home folder would be too much."""
    below = Path(path)
    for each in (below, *below.parents):
        if each.is_dir():
            return str(below if Path.home().is_relative_to(each) else each)
        below = each
    return path
