"""Ways in for whoever owns the loop: a trainer, Inspect, an MCP client or a person. Each holds a `Guest`."""
