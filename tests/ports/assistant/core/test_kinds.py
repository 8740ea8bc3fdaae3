"""A kind of assistant is one class and one line in the registry."""

import subprocess
import sys

import pytest

from actors.ports.assistant import DenialHints, Launch, Receipt
from adapters.ports.assistant.core.kind import kind_named
from adapters.ports.assistant.core.mailbox import fetch, submit
from adapters.ports.assistant.kinds import KINDS
from adapters.ports.assistant.plain.kind import Plain
from tests.ports.assistant.core.rig import SESSION

DENIAL = {"kind": "denied", "cause": "denied", "command": "make", "folder": ".", "purpose": "Build"}


class Parrot(Plain):
    denial_hints = DenialHints(by_hand="or say it twice")

    def arguments(self, session, folder, resumes=""):
        return ("--perch", session)


@pytest.fixture
def parrot(monkeypatch):
    monkeypatch.setitem(KINDS, "parrot", f"{__name__}:Parrot")
    yield
    kind_named.cache_clear()


async def denied_in(rig, text):
    rig.panes.shown, rig.panes.on_line = "idle", lambda line: fetch(rig.folder)
    assert await rig.deliver(1) == Receipt()
    submit(rig.folder, DENIAL | {"text": text})
    return await rig.hear(1)


async def test_a_registered_kind_gives_the_arguments_and_the_hints(rig, parrot):
    assert await rig.prepare("parrot") == Launch(("--perch", SESSION))
    assert (await denied_in(rig, "No.")).hints == Parrot.denial_hints


def modules_after(code, rig):
    command = [sys.executable, "-c", f"import sys; {code}; print(*sys.modules)"]
    return set(subprocess.check_output(command, env=rig.env, text=True).split())


def test_no_kind_is_loaded_before_it_is_used(rig):
    loaded = modules_after(
        "import adapters.ports.assistant.core.assistant, adapters.ports.herdr.terminal", rig
    )
    assert not {"adapters.ports.assistant.claude", "adapters.ports.assistant.plain"} & loaded


def test_a_kind_loads_nothing_slow_for_a_status(rig):
    loaded = modules_after(
        "from adapters.ports.assistant.core.kind import known_kinds; known_kinds()", rig
    )
    assert not {"anyio", "adapters.project.settings"} & loaded
