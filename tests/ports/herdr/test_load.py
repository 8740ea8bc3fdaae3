"""What huntaway asks of herdr when many sessions want the same."""

import socket
from pathlib import Path

import anyio

from adapters.ports.herdr import client
from adapters.ports.herdr.server import Server
from tests.ports.assistant.core.rig import short_folder


async def test_snapshots_are_shared_but_none_is_older_than_its_question(monkeypatch):
    begun, seen = [], {}

    async def call(*_):
        begun.append(number := len(begun) + 1)
        await anyio.sleep(0.05)
        return {"snapshot": {"tabs": [{"tab_id": str(number)}]}}

    async def look(asker):
        seen[asker] = (await server.snapshot()).tabs[0].tab_id

    monkeypatch.setattr(client, "call", call)
    server = Server(Path())
    async with anyio.create_task_group() as tasks:
        tasks.start_soon(look, 0)
        await anyio.wait_all_tasks_blocked()
        for asker in range(1, 30):
            tasks.start_soon(look, asker)

    assert seen == {0: "1"} | dict.fromkeys(range(1, 30), "2")


async def test_a_request_is_there_as_soon_as_its_connection_is():
    with short_folder() as folder, socket.socket(socket.AF_UNIX) as listener:
        listener.bind(str(folder / "herdr.sock"))
        listener.listen()
        listener.setblocking(False)
        async with anyio.create_task_group() as tasks:
            tasks.start_soon(client.call, folder / "herdr.sock", "ping", {})
            await anyio.wait_readable(listener)
            with listener.accept()[0] as connection:
                assert b'"ping"' in connection.recv(1000, socket.MSG_DONTWAIT)
                connection.sendall(b'{"result": {}}\n')
