"""A hash of a run's steps, by which two runs are known to be the same."""

import hashlib

import msgspec

from runtime.state import Envelope

_pack = msgspec.msgpack.Encoder().encode
_BATCH = 512  # entries, of which a step makes three or four


class Digest:
    """Hashes many steps at once, since a call to encode or hash costs more than its bytes."""

    __slots__ = ("_batch", "_hash", "add_message")

    def __init__(self) -> None:
        self._hash = hashlib.sha256()
        self._batch: list[int | str | bytes] = []
        # As it is posted: it is encoded then in any case, to check its size.
        self.add_message = self._batch.append

    def add_step(self, time: int, envelope: Envelope) -> None:
        batch = self._batch
        batch += time, envelope.id, envelope.to
        if len(batch) >= _BATCH:
            self._hash.update(_pack(batch))
            batch.clear()

    def __str__(self) -> str:
        whole = self._hash.copy()
        whole.update(_pack(self._batch))
        return whole.hexdigest()
