"""What a simulated run came to, for people and programs."""
