"""Kairo as an MCP server: it lends the memory of one persona to other agents."""
