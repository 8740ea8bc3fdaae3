"""Milestones and issues on GitHub."""
