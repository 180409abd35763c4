"""From what the model believes to its next call."""
