"""The owner's MCP servers."""
