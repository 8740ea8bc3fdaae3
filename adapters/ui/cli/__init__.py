"""The `huntaway` command."""
