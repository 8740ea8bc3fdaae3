"""Gives each worktree a number to add to its ports, so that their servers do not collide."""

import fcntl
import os
from itertools import count
from pathlib import Path

from adapters.project.home import Home
from adapters.support.durable import load_json, save_json
from adapters.support.git_process import shown

VARIABLE = "HUNTAWAY_PORT_OFFSET"
STEP = 100  # room for a project's neighbouring ports. 0 is left to the user's own checkout


def port_variables(home: Home, folder: Path) -> dict[str, str]:
    """For whatever runs in `folder`. Empty unless that is one of huntaway's worktrees."""
    place, state = folder.resolve(), home.state.resolve()
    if place.parent not in (state / "worktrees", state / "scratch") or not place.is_dir():
        return {}
    return {VARIABLE: str(_claim(home, shown(os.fspath(place.relative_to(state)))))}


def _claim(home: Home, worktree: str) -> int:
    """An offset is free again once its worktree is gone, however that went."""
    file = home.state / "port-offsets.json"
    with file.with_suffix(".lock").open("ab") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)  # `doctor` claims too, and nobody holds it for long
        known = load_json(file, dict[str, int], {})
        if worktree in known:
            return known[worktree]
        live = {name: offset for name, offset in known.items() if (home.state / name).is_dir()}
        free = next(offset for offset in count(STEP, STEP) if offset not in live.values())
        save_json(file, live | {worktree: free})
        return free
