"""What a run has come to since some time: worked out once, for the terminal, JSON and chat."""
