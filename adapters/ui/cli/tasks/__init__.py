"""The parts of `huntaway task`."""
