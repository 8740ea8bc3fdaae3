"""Small scenarios of real actors among stubs, of which every interleaving is walked."""
