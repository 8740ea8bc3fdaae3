"""Claude Code's sandbox mounts over `.git/config.lock` for each command, and worktrees share it.

If it is there as a command is planned, and gone before that starts, the sandbox fails to start.
Nothing in its settings prevents that. So a command waits a moment for the lock to go, and one
that fails all the same is to be run again.
"""

import re
import shlex

RUN_AGAIN = (
    "The sandbox failed to start, since another session's command was ending."
    " Nothing of your command has run. Run the same command again."
)

_LOOKS = 10  # the daemon frees the lock within about five
_FAILED_START = re.compile(r"Exit code 1\nbwrap: Can't .*/config\.lock: .*\s*")


def wait_for(git_folder: str) -> str:
    """A line for `sh`, in which `$call` is the input of a hook."""
    is_held = f"[ -e {shlex.quote(git_folder)}/config.lock ] && [ $n -lt {_LOOKS} ]"
    wait = f"n=0; while {is_held}; do sleep 0.05; n=$((n + 1)); done"
    return f"case $call in *'\"Bash\"'*) {wait};; esac"


def has_stopped(error: object) -> bool:
    """Whether the error of a failed call is that failure, and no word of the command's."""
    return isinstance(error, str) and bool(_FAILED_START.fullmatch(error))
