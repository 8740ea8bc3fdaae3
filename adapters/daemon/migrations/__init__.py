"""Brings a store of an earlier format up to date.

A migration works on plain JSON. It imports no stored type, since those go on changing.
"""

from adapters.daemon.migrations import format_2
from runtime.store import Migration

MIGRATIONS: dict[int, Migration] = {1: format_2.migrate}  # by the format that each one reads
