"""What an arm's conditions change in a task: what the agent is given, and what it is told."""
