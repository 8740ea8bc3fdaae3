"""The jobs that take a ticket from its worktree to a passed review."""
