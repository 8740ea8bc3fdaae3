"""Keeps a store's ids apart from those of any store that it has replaced.

The ports' records outlast a store that is moved away, and know what was done by its id. With an id
given again, a new ticket would be taken for an old one, and a new message for one that was read.
"""

import msgspec

from adapters.daemon.layout import Layout
from adapters.support.durable import load_json, save_json
from runtime import snapshot
from runtime.codec import encode
from runtime.store import Batch, Store

IDS_FOR_EACH = 10**9

_NAME = "opened.json"


class _Opening(msgspec.Struct, frozen=True):
    count: int = 0
    replacements: int = 0


def note_opening(layout: Layout, store: Store) -> None:
    """The note is kept in the store and beside it. If they differ, this is another store."""
    beside, within = layout.home.state / _NAME, layout.store / _NAME
    last = load_json(beside, _Opening, _Opening())
    is_another = load_json(within, _Opening, _Opening()) != last
    opening = _Opening(last.count + 1, last.replacements + is_another)
    save_json(beside, opening)
    if is_another:
        state = store.load()
        state.last_id = max(state.last_id, opening.replacements * IDS_FOR_EACH)
        counters = encode(snapshot.counters_of(state))
        store.commit(Batch({"counters": {0: counters}}, {}, [], restarts_journal=True))
    save_json(within, opening)
