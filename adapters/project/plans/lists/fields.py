"""Reads the fields that tasks in JSON have in common."""

from collections.abc import Mapping

from adapters.support.reading.place import Place
from adapters.support.reading.values import as_table, as_text, wrong_value

Record = Mapping[str, object]

MAX_ID = 100


def as_record(value: object, place: Place) -> Record:
    """Without the fields that are null or empty, which the tools write for what is absent."""
    return {key: each for key, each in as_table(value, place).items() if each not in (None, "")}


def as_id(value: object, place: Place) -> str:
    if isinstance(value, bool) or not isinstance(value, str | int | float):
        raise wrong_value("a task's id", value, place)
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    return as_text(str(value), place, MAX_ID).strip()


def text_of(record: Record, key: str, place: Place) -> str:
    value = record.get(key, "")
    if isinstance(value, list):
        return "\n".join(f"- {as_text(each, place.key(key))}" for each in value)
    return as_text(value, place.key(key)).strip()


def texts_of(record: Record, labels: Mapping[str, str], place: Place) -> list[str]:
    """Each field that has a text, under its label."""
    texts = ((label, text_of(record, key, place)) for key, label in labels.items())
    return [f"{label}:\n{text}" if label else text for label, text in texts if text]
