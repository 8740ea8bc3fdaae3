"""Checks that a run has all it needs, and says how to mend what it lacks."""
