"""Outside tools, from the MCP servers that the operator configured."""
