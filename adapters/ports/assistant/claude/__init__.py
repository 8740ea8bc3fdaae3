"""What is particular to Claude Code: its flags, hooks, status line, inbox and checks."""
