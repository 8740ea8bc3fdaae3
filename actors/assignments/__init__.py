"""Assignments: tasks that a person hands over, and that end in a result."""
