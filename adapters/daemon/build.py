"""Tells whether the daemon runs the same code as this command. After an upgrade it does not."""

import os
from pathlib import Path

from adapters.daemon.layout import Layout
from adapters.daemon.lock import holder
from adapters.project.home import Home
from adapters.support.errors import SetupError

_PACKAGES = ("actors", "adapters", "runtime")
_SOURCES = (".py", ".jinja")


class OtherBuildError(SetupError):
    def __init__(self) -> None:
        cause = "the daemon runs another build of huntaway, so its tickets may fail"
        super().__init__(cause, "`huntaway down`, then `huntaway run`")


class UpgradedError(SetupError):
    def __init__(self) -> None:
        cause = "huntaway was upgraded or removed while it ran"
        super().__init__(cause, "`huntaway run` goes on where it stopped")


class Running:
    """The code that this process started with. It imports late, so it must not outlive that."""

    def __init__(self) -> None:
        self._install, self._digest = _install(), _digest()
        self.is_replaced = False

    def record(self) -> bytes:
        """What a daemon leaves in `Layout.build`, before it answers anyone."""
        return f"{os.getpid()} {self._install} {self._digest}\n".encode()

    def is_installed(self) -> bool:
        try:
            if not self.is_replaced and (install := _install()) != self._install:
                self._install, self.is_replaced = install, _digest() != self._digest
        except FileNotFoundError:
            self.is_replaced = True
        return not self.is_replaced


def differs(home: Home, *, quickly: bool = False) -> bool:
    """Of a daemon that has answered. `quickly` trusts that an install was not edited in place."""
    if (daemon := holder(home)) is None:
        return False
    try:
        pid, install, digest = Layout(home).build.read_text(encoding="utf-8").split()
    except (FileNotFoundError, ValueError):
        return True  # the first release leaves no record
    if pid != str(daemon):
        return True
    return not (quickly and install == _install()) and digest != _digest()


def _install() -> str:
    """Changes with each install, and costs one system call."""
    stat = Path(__file__).stat()
    return f"{stat.st_ino}-{stat.st_ctime_ns}"


def _digest() -> str:
    import hashlib  # `status` seldom gets here

    root, digest = Path(__file__).parents[2], hashlib.sha256()
    for path in sorted(path for package in _PACKAGES for path in (root / package).rglob("*")):
        if path.suffix in _SOURCES:
            digest.update(f"{path.relative_to(root)}\0".encode() + path.read_bytes())
    return digest.hexdigest()
