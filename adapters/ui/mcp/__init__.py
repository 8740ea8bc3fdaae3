"""The MCP servers: the board's for any client, and the one that gives a session its tools."""
