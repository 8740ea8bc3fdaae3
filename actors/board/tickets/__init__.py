"""The board's rules for tickets: slots, stages, landing orders, and why one waits."""
