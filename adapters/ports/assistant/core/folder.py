"""The private folder of one launch of one session. Its path is the session's token."""

import shlex
import sysconfig
from contextlib import suppress
from pathlib import Path

import attrs
import msgspec

from adapters.ports.assistant.core import log
from adapters.ports.assistant.core.events import AnyEvent, CallDenied, Posted, Sent
from adapters.ports.assistant.core.history import LaunchHistory
from adapters.support.decoding import decode_json
from adapters.support.durable import write_atomically


def console_script(name: str) -> str:
    """By its full path: a tab's PATH may lack it, and `python -m` could find the user's code."""
    scripts = Path(sysconfig.get_path("scripts")) / name
    own = Path(sysconfig.get_path("scripts", sysconfig.get_preferred_scheme("user"))) / name
    return str(own if own.exists() and not scripts.exists() else scripts)


@attrs.define(eq=False)
class Folder:
    path: Path
    _history: LaunchHistory = attrs.field(init=False, factory=LaunchHistory)
    _offset: int = attrs.field(init=False, default=0)
    # Each round and each ring looks at these, and joining a path costs more than the look.
    _log: Path = attrs.field(init=False)
    _messages: Path = attrs.field(init=False)

    def __attrs_post_init__(self) -> None:
        self._log, self._messages = self.path / log.EVENTS, self.path / log.MESSAGES

    @property
    def briefing(self) -> Path:
        """The standing prompt of a session that took none at its launch."""
        return self.path / "briefing.md"

    @property
    def exists(self) -> bool:
        return self._messages.is_dir()

    @property
    def log_bytes(self) -> int:
        try:
            return self._log.stat().st_size
        except OSError:
            return -1

    def create(self, doorbell: Path) -> None:
        self.path.mkdir(mode=0o700)
        self._messages.mkdir()
        (self.path / log.DOORBELL).symlink_to(doorbell)

    def command(self, name: str) -> str:
        """The shell command by which this session runs `huntaway NAME`."""
        return shlex.join((console_script("huntaway"), name, "--session", str(self.path)))

    def save_message(self, message: int, text: str) -> None:
        write_atomically(self._message(message), text.encode(errors="replace"))

    def load_message(self, message: int) -> str:
        return self._message(message).read_bytes().decode()

    def record(self, event: AnyEvent) -> None:
        # A power cut that loses one of these ends the session too, and the message is sent anew.
        is_repeatable = isinstance(event, Posted | Sent)
        log.append(str(self.path), msgspec.json.encode(event), sync=not is_repeatable)

    def hold(self, denial: CallDenied) -> None:
        self.record(denial)
        log.mark(str(self.path), log.HELD)
        self.ring()

    def ring(self) -> None:
        log.ring(str(self.path))

    def history(self) -> LaunchHistory:
        """Reads on from where it left off."""
        if self.log_bytes == self._offset:
            return self._history
        with suppress(FileNotFoundError), self._log.open("rb") as file:
            file.seek(self._offset)
            for line in file:
                if not line.endswith(b"\n"):
                    break  # its writer is not done
                self._offset += len(line)
                with suppress(msgspec.DecodeError):  # blank, or cut short
                    self._history.apply(decode_json(line, AnyEvent))
        return self._history

    def _message(self, message: int) -> Path:
        return self._messages / f"{message}.md"
