"""The pool as agents see it: the DSH plugin, its commands and tool, and MCP."""
