"""How the usual kinds of project are installed and tested in a fresh worktree."""
