"""Checks, pull requests, protection and the merge queue on GitHub."""
