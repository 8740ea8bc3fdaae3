"""Codex CLI, bound through an app-server of its own that runs in the session's tab."""
