"""In place of the rote, an agent may follow cues: shell scripts that a test has left for it.

Each is used once, at the next step of its kind for the ticket with that title. What it prints is
the report's text. At a step with no cue the agent changes nothing and finds nothing.
"""

import re
import subprocess
from urllib.parse import quote

from tests.soak import diary, rote

_TICKET = re.compile(r"^## Ticket #(\d+): (.*)", re.MULTILINE)
_FILES = re.compile(r"## Files expected to change\n((?:- .*\n)+)")


def leave(desk, title, kind, scripts):
    folder = _folder(desk, title, kind)
    folder.mkdir(parents=True, exist_ok=True)
    for script in scripts:
        (folder / f"{len(list(folder.iterdir())):02}.sh").write_text(script)


def follow(desk, step):
    """The report that the step shows."""
    kind, said = rote.report_kind(step), ""
    if ticket := _TICKET.search(step):
        diary.note(desk, "step", ticket=int(ticket[1]), kind=kind, text=step)
        said = _run_next(desk, _folder(desk, ticket[2], kind))
    match kind:
        case "plan":
            files = re.findall(r"- (.*)", listed[1]) if (listed := _FILES.search(step)) else []
            return {"kind": kind, "text": "Do as the issue says.", "files": files}
        case "implemented":
            return {"kind": kind, "decisions": said}
        case "resolution":
            return {"kind": kind, "resolved": True, "note": said}
    return {"kind": kind, kind: said.splitlines()}


def _run_next(desk, folder):
    if not (script := min(folder.glob("*.sh"), default=None)):
        return ""
    done = subprocess.run(["sh", "-e", script], capture_output=True, text=True)
    if done.returncode:
        diary.note(desk, "miscue", text=f"{script.read_text()}\n{done.stderr}")
    script.rename(script.with_suffix(".done"))
    return done.stdout.strip()


def _folder(desk, title, kind):
    return desk / "cues" / quote(title, safe="") / kind
