"""The lander: it alone moves the base branch, in trains that it verifies in a clean checkout."""
