"""Every change to the pool. The API, admin, CLI, bridge and MCP all call these."""
