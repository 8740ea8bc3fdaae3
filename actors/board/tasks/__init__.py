"""The generic board behind MCP and `huntaway task`. No ticket passes through it."""
