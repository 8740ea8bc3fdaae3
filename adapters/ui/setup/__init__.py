"""Sets a repository up, checks it, and cleans up after runs."""
