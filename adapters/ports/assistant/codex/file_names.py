"""Codex's own files in a launch's folder. Every hook loads this, so it imports nothing."""

PROGRAM = "codex"
RUNNER = "huntaway-codex"

PLAN = "codex.json"
FIGURES = "figures.json"
SERVER_LOG = "server.log"

# Sockets. A launch's short path leaves room for six letters.
SERVER = "server"
INBOX = "inbox"
HOOK, MESSAGE = b"hook\n", b"message\n"  # how a request at the inbox begins
