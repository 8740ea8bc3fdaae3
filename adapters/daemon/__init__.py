"""The one process that runs a repository's actors. These modules reach it, and its store."""
