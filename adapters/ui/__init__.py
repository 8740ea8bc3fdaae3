"""The ways in: commands, the console, MCP, and setting a repository up."""
