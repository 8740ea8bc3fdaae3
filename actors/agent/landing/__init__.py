"""The jobs that take a reviewed ticket onto the base branch, and finish it."""
