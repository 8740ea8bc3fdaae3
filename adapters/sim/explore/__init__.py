"""The bug hunter: many small worlds, each with its own faults, and what to do with a failure."""
