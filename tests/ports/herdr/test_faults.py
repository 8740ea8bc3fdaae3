"""Each fault names its cause and its fix."""

import errno
import socket

import pytest

from actors.ports.terminal import CreateTab, FindRows, Rows, Tab
from adapters.ports.assistant.core.panes import PaneError
from adapters.ports.herdr import claims, client
from runtime import Failed, Unknown
from tests.ports.herdr.bench import NAME, Bench


@pytest.mark.parametrize("kill", [False, True])
async def test_a_dead_herdr_is_a_fault_that_passes(bench, kill):
    terminal = bench.terminal()
    bench.herdr.stop(kill)
    refusal = await terminal(CreateTab(NAME, ""))
    assert isinstance(refusal, Failed)
    assert refusal.transient
    assert str(bench.herdr.socket) in refusal.error
    with pytest.raises(PaneError, match="start herdr"):
        await terminal.states({NAME})
    bench.herdr.start()
    assert await terminal(FindRows(NAME)) == Rows(())


async def test_an_old_protocol_is_refused(folder):
    bench = Bench(folder, 19)
    with bench.herdr:
        refusal = await bench.terminal()(CreateTab(NAME, ""))
        assert "update herdr" in refusal.error
        assert not refusal.transient
        assert bench.all("panes") == []


async def test_a_server_that_never_answers_runs_into_the_deadline(folder):
    with socket.socket(socket.AF_UNIX) as listener:
        listener.bind(str(folder / "mute"))
        listener.listen()
        with pytest.raises(client.HerdrError) as raised:
            await client.call(folder / "mute", "ping", {}, seconds=0.3)
    assert raised.value.code == client.NO_REPLY


async def test_a_lost_reply_leaves_doubt_and_no_second_tab(bench, monkeypatch):
    terminal, call = bench.terminal(), client.call

    async def lose_reply(socket, method, params):
        result = await call(socket, method, params)
        if method == "workspace.create":
            raise client.HerdrError(client.NO_REPLY, "no reply")
        return result

    monkeypatch.setattr(client, "call", lose_reply)
    assert isinstance(await terminal(CreateTab(NAME, "")), Unknown)
    assert isinstance(await terminal(CreateTab(NAME, "")), Tab)
    assert len(bench.all("panes")) == 1


async def test_a_full_disk_opens_no_tab_that_is_not_on_record(bench, monkeypatch):
    def full(path, value):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(claims, "save_json", full)
    assert "free some space" in (await bench.terminal()(CreateTab(NAME, ""))).error
    assert bench.all("panes") == []


@pytest.mark.parametrize(
    ("configured", "env", "path"),
    [
        ("/mine", {"HERDR_SOCKET_PATH": "/given"}, "/mine"),
        ("", {"HERDR_SOCKET_PATH": "/given", "HERDR_SESSION": "a"}, "/given"),
        ("", {"HERDR_SESSION": "a", "XDG_CONFIG_HOME": "/c"}, "/c/herdr/sessions/a/herdr.sock"),
        ("", {"HOME": "/h"}, "/h/.config/herdr/herdr.sock"),
    ],
)
def test_the_socket_is_found_as_herdr_finds_it(monkeypatch, configured, env, path):
    for name in ("HERDR_SOCKET_PATH", "HERDR_SESSION", "XDG_CONFIG_HOME"):
        monkeypatch.delenv(name, raising=False)
    for name, value in env.items():
        monkeypatch.setenv(name, value)
    assert str(client.socket_path(configured)) == path
