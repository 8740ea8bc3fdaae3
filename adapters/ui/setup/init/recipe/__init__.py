"""Proposes the commands that set a worktree up and verify it."""
