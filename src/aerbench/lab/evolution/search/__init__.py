"""A proposer and a challenger that need no model. Neither is told which cues exist, or which edits are shortcuts."""
