"""The daemon's own process: its socket, its ports and its background work."""
