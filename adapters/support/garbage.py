"""How often a process of huntaway's collects garbage."""

import atexit
import gc

_OBJECTS_BETWEEN_COLLECTIONS = 50_000


def collect_rarely() -> None:
    """Imports, a store's rows and a simulation make many objects and few cycles. Call it first."""
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    atexit.register(gc.freeze)  # spares the last collection, of what the exit frees anyway
