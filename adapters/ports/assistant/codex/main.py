"""`huntaway-codex`: runs a session in its tab, or is one of its hooks. A hook must start fast."""

import _socket
import sys

from adapters.ports.assistant.codex.file_names import HOOK

BLOCKED = 2  # as a hook's exit code


def main() -> int:
    match sys.argv[1:]:
        case ["hook", socket]:
            return _ask_the_runner(socket)
        case arguments:
            from adapters.ports.assistant.codex.runner import run

            return run(arguments)


def _ask_the_runner(path: str) -> int:
    """A server that has outlived its runner is heard by nobody, so it may do nothing more."""
    runner = _socket.socket(_socket.AF_UNIX)
    try:
        runner.connect(path)
        runner.sendall(HOOK + sys.stdin.buffer.read())
        runner.shutdown(_socket.SHUT_WR)
        answer = b"".join(iter(lambda: runner.recv(65536), b""))
    except OSError:
        answer = b""
    finally:
        runner.close()
    if not answer:
        print("This session is over. End your turn.", file=sys.stderr)
        return BLOCKED
    sys.stdout.buffer.write(answer)
    return 0
