"""One typed registry of tools, served alike to Claude, the built-in conversation, MCP and the web page."""
