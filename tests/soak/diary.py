"""One file in which the agents, the user and the havoc each note what they did and saw."""

import json
import os
import time
from types import SimpleNamespace

NAME = "diary.jsonl"


def append(path, entry):
    """One write, so that neither another writer nor a kill can split the line."""
    descriptor = os.open(path, os.O_WRONLY | os.O_APPEND | os.O_CREAT)
    os.write(descriptor, json.dumps(entry).encode() + b"\n")
    os.close(descriptor)


def note(desk, event, **fields):
    append(desk / NAME, {"event": event, "at": time.time(), **fields})


def read(desk):
    lines = (desk / NAME).read_text().split("\n")[:-1] if (desk / NAME).exists() else []
    return [SimpleNamespace(**json.loads(line)) for line in lines]
