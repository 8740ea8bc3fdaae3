"""The board's nine tools, as the daemon serves them to MCP clients and `huntaway task`."""
