"""From messages and tools to what the model believes."""
