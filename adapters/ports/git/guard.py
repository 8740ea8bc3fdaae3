"""A script that runs one command, and ends it if the daemon dies.

    python -c THIS_TEXT LIFELINE STAMP COMMAND...

LIFELINE is a pipe that only the daemon holds open. The file STAMP, if named, is touched when the
command is over. The guard holds the daemon's locks, and keeps them from the command, whose
background servers would otherwise hold them for ever.
"""

import os
import signal
import subprocess
import sys
import threading
from contextlib import suppress

GRACE_SECONDS = 2
CANNOT_START = 127
SIGNALLED = 128  # plus the signal's number, as a shell reports it


def main(lifeline: str, stamp: str, *command: str) -> int:
    signal.signal(signal.SIGTERM, lambda *_: None)  # it is meant for the command
    try:
        child = subprocess.Popen(command)
    except OSError as error:
        print(f"cannot run {command[0]}: {error.strerror}", file=sys.stderr)
        return CANNOT_START
    ending = threading.Lock()

    def end_with_the_daemon() -> None:
        os.read(int(lifeline), 1)
        with ending:
            os.killpg(0, signal.SIGTERM)
            with suppress(subprocess.TimeoutExpired):
                child.wait(GRACE_SECONDS)
            _touch(stamp)
            os.killpg(0, signal.SIGKILL)

    threading.Thread(target=end_with_the_daemon, daemon=True).start()
    code = child.wait()
    with ending:
        _touch(stamp)
    return code if code >= 0 else SIGNALLED - code


def _touch(stamp: str) -> None:
    with suppress(FileNotFoundError):
        os.utime(stamp)


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
