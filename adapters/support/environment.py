"""A worktree's own environment, made from one that may be active in the user's checkout.

What the user's shell has activated leads to the checkout's code, so a command in a worktree would
test that and not the ticket. A session's tab runs this file as a script, since only the tab knows
what herdr and the shell's profile have set. So it imports nothing of huntaway's.
"""

import os
import shlex
import shutil
import sys
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

# Each says that an environment is active, or has a tool use that one.
_ACTIVATION = (
    *("VIRTUAL_ENV", "_OLD_VIRTUAL_", "PYTHONHOME", "PYENV_VIRTUAL_ENV", "UV_PROJECT_ENVIRONMENT"),
    *("PIPENV_ACTIVE", "POETRY_ACTIVE", "HATCH_ENV_ACTIVE", "DIRENV_", "__MISE_"),
    *("CONDA_PREFIX", "CONDA_DEFAULT_ENV", "CONDA_SHLVL", "CONDA_PROMPT_MODIFIER"),
    *("PIXI_ENVIRONMENT_", "PIXI_IN_SHELL"),
)
# Where code is looked for or built. A set-up may have yet to make the place.
_CODE_PLACES = ("PATH", "LIB", "_LIBS", "BIN", "GEM_HOME", "_TARGET_DIR")
# Logins, sockets and settings of the programs that run a session.
_NOT_THE_PROJECTS = ("CLAUDE_", "CODEX_", "GH_", "GIT_", "HERDR_", "HUNTAWAY_", "XDG_")
# They may be installed in the environment that goes, and none leads to the checkout's code.
_NEEDED_BY_SESSIONS = ("huntaway", "node", "git", "git-crypt", "git-lfs", "gh", "bwrap", "socat")
_OWN_PACKAGES = ("actors", "adapters", "runtime")


def for_worktree(env: Mapping[str, str], checkout: Path, worktree: Path) -> dict[str, str]:
    """No environment is active, and what led into the checkout leads into the worktree."""
    places = _Places(checkout.resolve(), worktree, env.get("HOME", ""))
    own = {}
    for name, value in env.items():
        if name.startswith(_NOT_THE_PROJECTS):
            own[name] = value
        elif not name.startswith(_ACTIVATION):
            is_code = name.endswith(_CODE_PLACES)
            parts = (places.translate(part, is_code=is_code) for part in value.split(os.pathsep))
            if kept := [part for part in parts if part is not None]:
                own[name] = os.pathsep.join(kept)
    if "PYENV_VIRTUAL_ENV" in env:  # by this name, pyenv's shims would find it again
        own.pop("PYENV_VERSION", None)
    own["PATH"] = os.pathsep.join((str(worktree / ".venv/bin"), own.get("PATH", os.defpath)))
    return own


def script_for(checkout: Path, worktree: Path, launchers: Path, program: str) -> str:
    """Lines for `sh`, which give it the worktree's environment or end it.

    `program` stays the one that the tab has now, by a script in the folder `launchers`.
    """
    arguments = map(str, (checkout, worktree, launchers, program))
    command = shlex.join((sys.executable, "-I", "-S", __file__, *arguments))
    return f'changes=$({command}) || exit\neval "$changes"\n'


class _Places:
    def __init__(self, checkout: Path, worktree: Path, home: str) -> None:
        self._checkout, self._worktree = checkout, worktree
        # A repository of dotfiles holds all of the user's tools.
        self._holds_home = bool(home) and Path(os.path.realpath(home)).is_relative_to(checkout)

    def translate(self, part: str, *, is_code: bool) -> str | None:
        """What stands for a part of a variable's value in the worktree, if anything does."""
        if not part.startswith("/") or part.startswith("//"):  # the latter is of a URL
            return part
        path = Path(part)
        with suppress(OSError):  # it only looks like a path, or is closed to the user
            if (inside := self._inside_a_checkout(path)) is not None:
                own = self._worktree / inside
                # Anything else that only the checkout has is the user's data, such as a key.
                if is_code or own.exists():
                    return str(own)
            if self._is_of_an_environment(path, is_code=is_code):
                return None
        return part

    def _inside_a_checkout(self, path: Path) -> Path | None:
        """The user's other worktrees count too."""
        for folder in () if self._holds_home else (path, *path.parents):
            if Path(os.path.realpath(folder)) == self._checkout or self._is_linked(folder):
                return path.relative_to(folder)
        return None

    def _is_linked(self, folder: Path) -> bool:
        link, entries = folder / ".git", os.fsencode(self._checkout / ".git/worktrees")
        return link.is_file() and link.read_bytes().startswith(b"gitdir: " + entries + b"/")

    def _is_of_an_environment(self, path: Path, *, is_code: bool) -> bool:
        """A search path in it, or its interpreter, as `UV_PYTHON` may name."""
        if not (is_code or path.name.startswith("python")):
            return False
        for prefix in path.parents:
            if (prefix / "pyvenv.cfg").exists():
                return True
            if (prefix / "conda-meta").is_dir():
                # conda's base is the only Python that many have, and holds `conda` itself.
                is_base = (prefix / "condabin").is_dir()
                return not is_base or (path.name != "condabin" and self._is_installed_in(prefix))
        return False

    def _is_installed_in(self, prefix: Path) -> bool:
        """Whether the checkout is, as by `pip install -e`."""
        patterns = ("*.pth", "*.egg-link", "__editable__*.py")
        files = (f for each in patterns for f in prefix.glob(f"lib/python*/site-packages/{each}"))
        return any(os.fsencode(self._checkout) in file.read_bytes() for file in files)


def _hides_huntaway(folder: Path) -> bool:
    """A session's hooks and tools would import the project's package for huntaway's own."""
    files = (f"{name}{end}" for name in _OWN_PACKAGES for end in (".py", "/__init__.py"))
    return any((folder / file).exists() for file in files)


def _print_changes(checkout: str, worktree: str, launchers: str, program: str) -> None:
    own = for_worktree(os.environ, Path(checkout), Path(worktree))
    for name in (program, *_NEEDED_BY_SESSIONS):
        is_kept = name != program and shutil.which(name, path=own["PATH"])
        if not is_kept and (found := shutil.which(name)):
            # Not a link: some programs look for their files beside the name they are called by.
            (launcher := Path(launchers, name)).write_bytes(
                os.fsencode(f'#!/bin/sh\nexec {shlex.quote(found)} "$@"\n')
            )
            launcher.chmod(0o700)
    own["PATH"] = os.pathsep.join((launchers, own["PATH"]))
    if "PYTHONPATH" in own:
        entries = own["PYTHONPATH"].split(os.pathsep)
        kept = (each for each in entries if not _hides_huntaway(Path(worktree, each)))
        own["PYTHONPATH"] = os.pathsep.join(kept)
    for name, value in {**os.environ, **own}.items():
        if name.isascii() and name.isidentifier() and own.get(name) != os.environ.get(name):
            line = f"export {name}={shlex.quote(value)}" if name in own else f"unset {name}"
            sys.stdout.buffer.write(os.fsencode(f"{line}\n"))


if __name__ == "__main__":
    _print_changes(*sys.argv[1:])
