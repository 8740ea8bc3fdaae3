"""Builds huntaway as a release is built, and installs it far from the checkout, with no network."""

import subprocess
import sys
import sysconfig
import venv
from importlib import metadata
from pathlib import Path

from packaging.requirements import Requirement

from tests.checkout import ROOT


def build(folder):
    """The wheel is made of the sdist, so it lacks whatever the sdist does."""
    _python("-m", "hatchling", "build", "--target=sdist", f"--directory={folder}", cwd=ROOT)
    (sdist,) = folder.glob("*.tar.gz")
    subprocess.run(["tar", "-xzf", sdist, "-C", folder], check=True)
    source = folder / sdist.name.removesuffix(".tar.gz")
    _python("-m", "hatchling", "build", "--target=wheel", f"--directory={folder}", cwd=source)
    (wheel,) = folder.glob("*.whl")
    return wheel


def install(wheel, folder, requirements):
    """Gives the command. Of the tests' own libraries it can import only those that it declares."""
    venv.create(folder, symlinks=True)
    libraries = Path(sysconfig.get_path("purelib", "venv", {"base": folder}))
    for library in _needed_for(requirements):
        for name in {file.parts[0] for file in library.files} - {"..", "__pycache__"}:
            if not (libraries / name).exists():
                (libraries / name).symlink_to(library.locate_file(name))
    python = folder / "bin" / "python"
    _python("-m", "pip", "--python", python, "install", "--no-index", "--no-compile", wheel)
    return folder / "bin" / "huntaway"


def _needed_for(requirements, extras=()):
    for requirement in map(Requirement, requirements):
        marker = requirement.marker
        if not marker or any(marker.evaluate({"extra": extra}) for extra in ("", *extras)):
            library = metadata.distribution(requirement.name)
            yield library
            yield from _needed_for(library.requires or (), requirement.extras)


def _python(*arguments, cwd=None):
    done = subprocess.run([sys.executable, *arguments], cwd=cwd, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
