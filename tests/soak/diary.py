"""One file in which the agents, the user, the teammate and the havoc note what they did and saw."""

import json
import os
import threading
import time
from contextlib import suppress
from types import SimpleNamespace

NAME = "diary.jsonl"


def append(path, entry):
    """One write, so that neither another writer nor a kill can split the line."""
    descriptor = os.open(path, os.O_WRONLY | os.O_APPEND | os.O_CREAT)
    os.write(descriptor, json.dumps(entry).encode() + b"\n")
    os.close(descriptor)


def note(desk, event, **fields):
    append(desk / NAME, {"event": event, "at": time.time(), **fields})


class Reader:
    """Decodes each line once, since several threads look often."""

    def __init__(self, desk):
        self._path, self._entries, self._offset = desk / NAME, [], 0
        self._lock = threading.Lock()

    def read(self):
        with self._lock, suppress(FileNotFoundError), self._path.open("rb") as file:
            file.seek(self._offset)
            for line in file:
                if not line.endswith(b"\n"):
                    break
                self._entries.append(SimpleNamespace(**json.loads(line)))
                self._offset += len(line)
        return self._entries.copy()
